"""Files that are saved in a way that dbt cannot read, or misreads."""

import codecs
from collections.abc import Collection, Iterator
from functools import partial
from itertools import islice

from msgspec.structs import replace

from dbt_fallout.artifacts import project_file, seeds
from dbt_fallout.artifacts.loose import as_dict, is_on
from dbt_fallout.artifacts.text import undecodable_line
from dbt_fallout.comparison.refusals import refusal
from dbt_fallout.domain.impact import Break
from dbt_fallout.domain.seeds import SeedFile
from dbt_fallout.domain.tree import PROJECT_FILE
from dbt_fallout.project.packages.from_files import FilePackage
from dbt_fallout.project.packages.layout import is_pattern
from dbt_fallout.project.packages.package import Definition
from dbt_fallout.project.revision import Revision

_SETTINGS = (
    PROJECT_FILE, *project_file.PACKAGE_FILES, project_file.IGNORE_FILE, project_file.VARS_FILE,
    "selectors.yml",
)  # fmt: skip
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_REFUSE_A_MARK = ("postgres", "redshift", "snowflake", "bigquery")
"""The warehouses known to take a byte order mark for part of the SQL. dbt does not remove it."""


def search(base: Revision, head: Revision, edited: Collection[str]) -> Iterator[Break]:
    packages = head.directory.packages
    for package in packages.with_files:
        if package.project.name not in packages.in_revision:
            continue
        earlier = base.directory.packages.by_name.get(package.project.name)
        before = earlier if isinstance(earlier, FilePackage) else None
        paths = _newly_read(before, package)
        faults = _faults(head, package, paths)
        old: set[str] = set()
        if faults and before:
            unread = package.layout.roles.keys() - before.layout.roles.keys()
            old = {f.message for path, f in _faults(base, before, paths) if path not in unread}
        yield from (fault for _, fault in faults if fault.message not in old)
        for path in paths if before and head.dialect == "duckdb" else ():
            if package.layout.roles.get(path) == "seed":
                yield from _recased(base, head, package.defined_in(path)[0], package.prefix + path)


def _recased(base: Revision, head: Revision, seed: Definition, path: str) -> Iterator[Break]:
    """DuckDB finds a column in any case and hands on its own spelling, which a contract checks."""
    old, new = (side.seed_file(seed.unique_id) for side in (base, head))
    if old is None or new is None:
        return
    was, now = (set(seeds.header(file.data, file.delimiter)) for file in (old, new))
    recased = {name.lower() for name in was - now} & {name.lower() for name in now - was}
    below = [seed] if recased else []
    for node in below:
        below += [each for each in head.readers.of(node.unique_id) if each not in below]
        if is_on(as_dict(head.directory.configs.resolved(node).get("contract")).get("enforced")):
            message = f"changes the case of {min(recased)}, which may fail {node.name}'s contract"
            remedy = "Keep the header as it was, or give the column an alias."
            yield replace(refusal.of_file(path, message, remedy, 1), rule="suspect-edit")
            return


def _newly_read(before: FilePackage | None, after: FilePackage) -> list[str]:
    """The files that dbt reads, and that it did not read as they are now."""
    files, roles = after.tree.files(), after.layout.roles
    paths = set(files)
    if before:
        paths = {path for path, _ in files.items() - before.tree.files().items()}
        if before.layout is not after.layout:
            paths |= roles.keys() - before.layout.roles.keys()
    analyses = after.project.folders.get("analysis", ())
    return sorted(
        path
        for path in paths
        if path in roles
        or path in _SETTINGS
        or (path.startswith(analyses) and path.endswith(".sql") and not after.ignores(path))
    )


def _faults(side: Revision, package: FilePackage, paths: list[str]) -> list[tuple[str, Break]]:
    csvs = {path for path in paths if package.layout.roles.get(path) == "seed"}
    contents = package.tree.read_many(path for path in paths if path not in csvs)
    # A seed may be very large, and is read only once.
    contents |= {path: side.listed.data(package.defined_in(path)[0]) or b"" for path in csvs}
    return [
        (path, fault)
        for path in paths
        if path in contents
        for fault in islice(_faults_of(side, package, path, contents[path]), 1)
    ]


def _faults_of(side: Revision, package: FilePackage, path: str, data: bytes) -> Iterator[Break]:
    role, of_file = package.layout.roles.get(path), partial(refusal.of_file, package.prefix + path)
    if line := undecodable_line(data):
        remedy = "Save it as UTF-8" + (": in Excel, as CSV UTF-8." if role == "seed" else ".")
        yield of_file("is not UTF-8, which is the only encoding that dbt reads", remedy, line)
    if path == project_file.IGNORE_FILE:
        for line, pattern in enumerate(package.ignore.split("\n"), 1):
            if not is_pattern(pattern):
                yield of_file(
                    f"has the pattern `{pattern}`, which dbt cannot read", "Mend it.", line
                )
    is_sent = role in ("model", "test") and not path.endswith(".py")
    refuses = side.directory.packages.settings.adapter in _REFUSE_A_MARK
    is_marked = is_sent and refuses and data.startswith(codecs.BOM_UTF8)
    if is_marked and any(map(side.directory.enabled, package.defined_in(path))):
        message = "starts with a byte order mark, which dbt sends to the warehouse as SQL"
        yield of_file(message, 'Save it as UTF-8 without "BOM" or "signature".', 1)
    if role == "seed" and (file := side.listed.seed_file(package.defined_in(path)[0])):
        for message, remedy in _header_slips(file):
            yield replace(of_file(message, remedy, 1), rule="suspect-edit")


def _header_slips(file: SeedFile) -> Iterator[tuple[str, str]]:
    """dbt loads these, though hardly as they were meant."""
    for mark, name in _SEPARATORS.items() if len(file.columns) == 1 else ():
        if mark in file.columns[0]:
            yield (
                f"is loaded as one column: it has {name} between its values",
                f"Save it with {file.delimiter!r} between them, or set the seed's `delimiter`.",
            )
    for column in file.columns:
        if column != column.strip():
            yield (
                f"has a space in its header, so a column is called {column!r}",
                "Remove the space.",
            )
