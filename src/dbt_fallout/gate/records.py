"""Acknowledgement records: which ones count, and what they cover."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Final, NamedTuple

from msgspec import Struct
from msgspec.structs import asdict, replace

from dbt_fallout.artifacts.text import decode
from dbt_fallout.domain.errors import FalloutError
from dbt_fallout.domain.tree import Tree
from dbt_fallout.gate.verdict import Acknowledged, Finding
from dbt_fallout.gate.wording import dotted, listing

FOLDER: Final = ".fallout/acks"
_DIGEST = "sha256:"
_IDENTIFIER = re.compile(r"""(?:^|[{,])[ \t"']*id["']?: *["']?([0-9a-f]{8})\b""", re.MULTILINE)


class Accepted(Struct, frozen=True):
    """One change, as a record holds it."""

    model: str
    column: str
    kind: str
    fingerprint: str
    reaches: dict[str, tuple[str, ...]]
    """For each rule that blocked it, what it was known to reach."""


class Record(Struct, frozen=True):
    about: Acknowledged
    changes: tuple[Accepted, ...]

    def as_data(self) -> dict[str, object]:
        """As its file and the JSON reports have it."""
        changes = [
            asdict(change) | {"reaches": {rule: [*names] for rule, names in change.reaches.items()}}
            for change in self.changes
        ]
        about = self.about
        return {"by": about.by, "at": about.at, "reason": about.reason, "changes": changes}


class Records(NamedTuple):
    readable: list[Record]
    unreadable: dict[str, str]
    """For each damaged or too new record's path, the cause."""

    def notes(self) -> list[str]:
        return [f"This record approves nothing: {cause}" for cause in self.unreadable.values()]


def read_records(files: Mapping[str, bytes]) -> Records:
    records = Records([], {})
    for path, data in sorted(files.items()):
        from dbt_fallout.gate.record_format import parse_record  # Imports YAML.

        try:
            records.readable.append(parse_record(data, path))
        except FalloutError as error:
            records.unreadable[path] = f"{error.cause} {error.remedy}".strip()
    return records


def record_blobs(tree: Tree) -> dict[str, str]:
    return {
        path: blob
        for path, blob in tree.files().items()
        if path.startswith(f"{FOLDER}/") and _is_record(path)
    }


def added_records(base: Tree, head: Tree) -> Records:
    """Only these count. An old record that is edited, moved or copied is still an old one."""
    present = record_blobs(head)
    if not present:
        return Records([], {})
    old = record_blobs(base)
    old_blobs = set(old.values())
    added = [path for path, blob in present.items() if path not in old and blob not in old_blobs]
    files = head.read_many(added) if added else {}
    spent = {_identifier(data) for data in base.read_many(old).values()} - {None} if files else ()
    return read_records({path: d for path, d in files.items() if _identifier(d) not in spent})


def _identifier(data: bytes) -> str | None:
    """Without parsing: a project may hold thousands of old records."""
    found = _IDENTIFIER.search(decode(data))
    return found[1] if found else None


def records_on_disk(project_dir: Path, skip: Iterable[str] = ()) -> Records:
    files = {
        file.relative_to(project_dir).as_posix(): file for file in (project_dir / FOLDER).rglob("*")
    }
    paths = [path for path in files.keys() - set(skip) if _is_record(path)]
    return read_records({path: files[path].read_bytes() for path in paths if files[path].is_file()})


def _is_record(path: str) -> bool:
    return path.endswith((".yml", ".yaml"))


def reach_names(finding: Finding) -> tuple[str, ...]:
    return tuple(dotted(*reach) for reach in finding.reaches)


def reach_digest(names: Iterable[str]) -> str:
    """Stands for exactly these names, in a record that would otherwise be too long to review."""
    text = "\n".join(sorted(set(names))).encode("utf-8", "surrogatepass")
    return f"{_DIGEST}{sha256(text).hexdigest()[:32]}"


def apply_records(findings: Iterable[Finding], records: Iterable[Record]) -> list[Finding]:
    """Marks the findings that the records cover between them."""
    by_name: dict[tuple[str, str], list[tuple[Acknowledged, Accepted]]] = defaultdict(list)
    for record in records:
        for change in record.changes:
            by_name[change.model, change.column].append((record.about, change))
    return [_covered(found, by_name.get((found.model, found.column), [])) for found in findings]


def _covered(finding: Finding, named: list[tuple[Acknowledged, Accepted]]) -> Finding:
    same = [(about, c) for about, c in named if c.fingerprint == finding.fingerprint]
    known = {name for _, change in same for name in change.reaches.get(finding.rule, ())}
    new = [name for name in reach_names(finding) if name not in known]
    if same and (not new or reach_digest(reach_names(finding)) in known):
        covering = (about for about, change in same if finding.rule in change.reaches)
        return replace(finding, acknowledged_by=tuple(dict.fromkeys(covering)))
    if not named or finding.level != "block":
        return finding
    if any(name.startswith(_DIGEST) for name in known):
        return replace(finding, lapsed="acknowledged before, but what it reaches has changed since")
    if same:
        return replace(finding, lapsed=f"acknowledged before, but it now reaches {listing(new)}")
    return replace(finding, lapsed="acknowledged before, but it has changed again since")
