"""Puts a node's own differences into words, each with what its fingerprint is made of."""

from collections.abc import Iterator
from typing import NamedTuple

from dbt_fallout.domain.impact import ChangeKind
from dbt_fallout.domain.lineage import ROW_SET
from dbt_fallout.domain.nodes import Node
from dbt_fallout.domain.sql.operators import Op
from dbt_fallout.impact.changes import wording
from dbt_fallout.impact.changes.branches import Branches
from dbt_fallout.impact.changes.own_edit import local_digest
from dbt_fallout.impact.walk import seeds_and_sources
from dbt_fallout.impact.walk.delta import Difference, Side
from dbt_fallout.impact.walk.walk import Walk
from dbt_fallout.meaning.terms import Term

_LOGIC = "with other Jinja for the warehouse's answers"


class Draft(NamedTuple):
    column: str
    kind: ChangeKind
    before: str | None = None
    after: str | None = None
    line: int | None = None
    meaning: str = ""


def structure(walk: Walk, node: Node, old: Side, new: Side, own: Difference) -> Iterator[Draft]:
    """Columns that came, went or moved."""
    digests = local_digest(walk, node.unique_id, new, [*own.added, *own.renamed.values()])

    def line(side: Side, name: str) -> int | None:
        output, project = side.output(name), walk.head if side is new else walk.base
        return project.locate(node.unique_id, output.line if output else None, name)

    def position(side: Side, name: str) -> str | None:
        columns = side.analysis.shape.columns
        return f"position {columns.index(name) + 1}" if name in columns else None

    for name in own.removed:
        before = wording.definition(walk.base, old, name)
        yield Draft(name, "removed", before, None, line(old, name), "removed")
    for name, to in own.renamed.items():
        requoted = f'"{to}"' if to in new.analysis.shape.quoted else to.upper()
        after = requoted if to == name else to
        yield Draft(name, "renamed", name, after, line(new, to), after + digests.get(to, ""))
    for name in own.added:
        definition = wording.definition(walk.head, new, name)
        yield Draft(name, "added", None, definition, line(new, name), digests.get(name, ""))
    former = {to: name for name, to in own.renamed.items()}
    for name in own.moved:
        places = position(old, former.get(name, name)), position(new, name)
        yield Draft(name, "reordered", *places, line(new, name), repr(new.analysis.shape.columns))


def data(walk: Walk, node: Node, old: Side, new: Side, names: list[str]) -> Iterator[Draft]:
    """Values and rows."""
    if not (old.analysis.steps and new.analysis.steps):
        retyped = (
            n for n in names if n == ROW_SET or seeds_and_sources.is_retyped(new.meaning.column(n))
        )
        yield from (_of_table(walk, node, old, new, name) for name in retyped)
        return
    if not names:
        return
    unique_id, meanings = node.unique_id, walk.meanings
    digests = local_digest(walk, unique_id, new, names)
    local = meanings.local(unique_id, old.analysis), meanings.local(unique_id, new.analysis)
    describer = wording.Describer((walk.base, walk.head), (old, new), local)
    for name in names:
        before, after, line = describer.describe(name)
        kind: ChangeKind = "rows_changed" if name == ROW_SET else "logic_changed"
        if name != ROW_SET:
            (was, first), (now, second) = (_uncast(each.meaning.column(name)) for each in local)
            if first is second and was != now:
                kind = "type_changed"
                before = was or (walk.base.data_type(unique_id, name) or "").lower() or before
                after = now or after
        line = walk.head.locate(unique_id, line, None if name == ROW_SET else name)
        yield Draft(name, kind, before, after, line, digests[name])


def elsewhere(walk: Walk, node: Node, hidden: Branches, names: list[str]) -> Iterator[Draft]:
    """Values and rows that change only in a Jinja branch that is not taken here."""
    for name in names:
        change = hidden.changed[name]
        for draft in data(walk, node, change.old, change.new, [name]):
            where = f"in the other branch of `{change.condition}`" if change.condition else _LOGIC
            after = f"{draft.after or 'nothing'} ({where})"
            yield draft._replace(after=after, line=None, meaning="")


def _of_table(walk: Walk, node: Node, old: Side, new: Side, name: str) -> Draft:
    if name != ROW_SET:
        before = seeds_and_sources.stated_type(walk.base, node, old.analysis, name)
        after = seeds_and_sources.stated_type(walk.head, node, new.analysis, name)
        return Draft(name, "type_changed", before, after, None, after or "")
    if node.kind == "seed":
        rows = walk.head.seed_digest(node.unique_id, sorted(new.analysis.shape.columns))
        return Draft(name, "rows_changed", None, "its rows were edited", None, rows)
    words = "its body was edited" if node.kind == "function" else f"reads {node.relation.dotted}"
    return Draft(name, "rows_changed", None, words, None, new.analysis.content)


def _uncast(term: Term) -> tuple[str | None, Term]:
    """The type that it is last cast to, and what is under all its casts."""
    data_type = None
    while term.op is Op.CAST:
        data_type, term = data_type or term.operator.detail, term.args[0]
    return data_type, term
