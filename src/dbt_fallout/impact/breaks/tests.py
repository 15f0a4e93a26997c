"""Tests that break for what they do not name: a new column, or a new input."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from dbt_fallout.domain.impact import Break
from dbt_fallout.domain.lineage import ROW_SET, ColumnId
from dbt_fallout.domain.nodes import Alike, Consumer, Listing, Mocks, Use
from dbt_fallout.domain.project import Project
from dbt_fallout.impact.breaks.consumers import consumer_break
from dbt_fallout.impact.walk.delta import Delta
from dbt_fallout.impact.walk.ledger import NO_CAUSES, Ledger, union
from dbt_fallout.impact.walk.walk import Walk


class _Unmet(NamedTuple):
    column: str
    message: str
    use: Use
    remedy: str


def unmet_demands(walk: Walk, ledger: Ledger, delta: Delta) -> Iterator[Break]:
    unique_id = delta.node.unique_id
    for test in walk.head.consumers(unique_id) if delta.new else ():
        found = list(_unmet(walk.head, test))
        earlier = walk.base.consumers(unique_id) if found and delta.old else ()
        were = (each for each in earlier if each.unique_id == test.unique_id)
        known = {each.message for was in were for each in _unmet(walk.base, was)}
        for column, message, use, remedy in (each for each in found if each.message not in known):
            here = (ledger.structure.get(ColumnId(u.node, column), NO_CAUSES) for u in test.uses)
            causes = union(list(here)) if column != ROW_SET else NO_CAUSES
            broken = consumer_break(test, use, _name(walk.head, use.node), column, causes, message)
            yield replace(broken, remedy=remedy)


def _unmet(project: Project, test: Consumer) -> Iterator[_Unmet]:
    for use in test.uses:
        if type(use) is Use or not project.node(use.node) or project.analysis(use.node).opacity:
            continue
        if isinstance(use, Listing):
            for name in _lacking(project, use.node, use.columns):
                message = f"does not list {_name(project, use.node)}.{name}"
                yield _Unmet(name, message, use, f"Add {name} to the columns that it expects.")
        elif isinstance(use, Alike) and project.node(use.other):
            yield from _unlike(project, use)
        elif isinstance(use, Mocks):
            yield from _unmocked(project, use)


def _lacking(project: Project, unique_id: str, listed: tuple[str, ...]) -> list[str]:
    shape, lower = project.analysis(unique_id).shape, {name.lower() for name in listed}
    return [name for name in shape.columns if name.lower() not in lower]


def _unlike(project: Project, use: Alike) -> Iterator[_Unmet]:
    for one, other in ((use.node, use.other), (use.other, use.node)):
        theirs = project.analysis(other)
        if theirs.shape.completeness == "complete" and not theirs.opacity:
            for name in _lacking(project, one, (*theirs.shape.columns, *use.aside)):
                message = f"needs {_name(project, other)}.{name}, which is not there"
                yield _Unmet(name, message, use, f"Add {name} there, or leave it out of the test.")


def _unmocked(project: Project, use: Mocks) -> Iterator[_Unmet]:
    analysis, inputs = project.analysis(use.node), dict(use.inputs)
    # Its plan holds the incremental branch too, which the test may not run.
    if project.properties(use.node).materialized == "incremental":
        return
    for parent in analysis.parents:
        node = project.node(parent)
        if node and parent not in inputs and node.kind != "function":
            message = f"has no input for {node.name}, which {_name(project, use.node)} reads"
            yield _Unmet(
                ROW_SET, message, use, f"Add an `input` for {node.name} under its `given`."
            )
    guessed = dict(analysis.guessed)
    for parent, name, _ in analysis.named:
        given = inputs.get(parent)
        if given and name.lower() not in given and name not in guessed:
            message = f"has no column {name} in its input for {_name(project, parent)}"
            yield _Unmet(name, message, use, f"Add {name} to that input's SQL.")


def _name(project: Project, unique_id: str) -> str:
    node = project.node(unique_id)
    return node.name if node else unique_id
