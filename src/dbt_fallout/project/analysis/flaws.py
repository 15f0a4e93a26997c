"""A node's flaws, and what the rest of its project says of them."""

import re
from collections.abc import Iterator

from dbt_fallout.domain.digest import digest
from dbt_fallout.domain.sql.flaws import Flaw
from dbt_fallout.domain.sql.query import Query
from dbt_fallout.project.nodes.directory import Directory
from dbt_fallout.project.packages.package import Definition
from dbt_fallout.project.session.job import Job
from dbt_fallout.project.session.shared import Shared

_CREATES = re.compile(
    r"create\s+(?:or\s+replace\s+)?(?:\w+\s+){0,2}(?:function|macro|aggregate|extension)\b", re.I
)


def begin_flaws(query: Query, shared: Shared) -> None:
    job = _job(query)
    if shared.known(job.kind, job.key, list[Flaw]) is None:
        shared.pool.begin(job)


def _job(query: Query) -> Job:
    return Job("flaws", digest(query), query)


def flaws_of(
    definition: Definition, query: Query, directory: Directory, shared: Shared
) -> list[Flaw]:
    found = shared.done(_job(query), list[Flaw])
    return [flaw for flaw in found if _is_written(flaw, definition, directory)]


def _is_written(flaw: Flaw, definition: Definition, directory: Directory) -> bool:
    """Rendering writes a star in place of `dbt_utils.star`, and gives macros the docs' types."""
    if flaw.kind == "type":
        pattern = r"\s+".join(map(re.escape, flaw.word.removesuffix("()").split()))
    elif flaw.word.startswith("`* "):
        pattern = r"\*\s*" + flaw.word.strip("`* ")
    else:
        return True
    written = re.compile(rf"{pattern}\b", re.IGNORECASE)
    macros = (macro.source for macro in directory.packages.by_name[definition.package].macros())
    return bool(written.search(directory.code(definition).text)) or any(map(written.search, macros))


def knows_function(directory: Directory, name: str, *, by_use: bool) -> bool:
    """See `Project.knows_function`."""
    word = re.compile(rf"(?<![\w$]){re.escape(name)}\b", re.I)
    if any(_CREATES.search(text) and word.search(text) for text in _scripts(directory)):
        return True
    definitions = [d for d in directory.everything if d.kind in ("model", "snapshot", "function")]
    directory.read_ahead(definitions)
    call = re.compile(rf"(?<![\w.$]){re.escape(name)}\s*\(", re.I)
    for definition in definitions:
        text = directory.code(definition).text
        if definition.kind == "function" and definition.name.lower() == name:
            return True
        # A model that branches on the adapter may call it only elsewhere.
        is_evidence = by_use and "target.type" not in text and definition.language == "sql"
        if call.search(text) and (is_evidence or _CREATES.search(text)):
            return True
    return False


def _scripts(directory: Directory) -> Iterator[str]:
    for package in directory.packages.with_files:
        yield from (macro.source for macro in package.macros())
        yield from (hook for hooks in package.project.hooks.values() for hook in hooks)
        yield str(package.project.configs)
