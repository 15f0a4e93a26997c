"""The SQL to show as a change's before and after."""

from functools import partial
from typing import NamedTuple

from dbt_fallout.domain.lineage import DIRECT, ROW_SET, Analysis, Clause
from dbt_fallout.domain.project import Project
from dbt_fallout.domain.sql import plan
from dbt_fallout.impact.walk.delta import Side
from dbt_fallout.meaning.evaluate import Evaluation
from dbt_fallout.meaning.rowsets import RowSet
from dbt_fallout.meaning.terms import Term

_MAX_CLAUSES = 3


class Wording(NamedTuple):
    before: str | None
    after: str | None
    line: int | None
    """In the head side's rendered SQL."""


def definition(project: Project, side: Side, name: str) -> str | None:
    """A column's expression, or the columns that it copies."""
    output = side.output(name)
    if output is None or output.expression:
        return output.expression if output else None
    copied = (edge for edge in output.inputs if edge.kind in DIRECT)
    nodes = ((project.node(edge.node), edge.column) for edge in copied)
    return ", ".join(f"{node.name}.{column}" if node else column for node, column in nodes) or None


class Describer:
    """For the columns and the rows of one node."""

    def __init__(
        self,
        projects: tuple[Project, Project],
        sides: tuple[Side, Side],
        local: tuple[Evaluation, Evaluation],
    ) -> None:
        self._projects, self._sides, self._local = projects, sides, local
        self._behind = [_clauses_behind(side.analysis) for side in sides]

    def describe(self, name: str) -> Wording:
        """The clauses behind it that only one side has, by text and by meaning."""
        projects, sides, local = self._projects, self._sides, self._local
        old, new = map(partial(_behind, name), sides, self._behind)
        gone, came = _only(old, local[0], new, local[1]), _only(new, local[1], old, local[0])
        if name != ROW_SET:
            gone, came = _telling(gone, sides[0]), _telling(came, sides[1])
        line = next((clause.line for clause in came if clause.line), None)
        if name == ROW_SET:
            return Wording(_joined(gone), _joined(came), line)
        output = sides[1].output(name)
        before, after = (definition(p, side, name) for p, side in zip(projects, sides, strict=True))
        texts = {clause.text for clause in (*gone, *came)}
        computed = all(o and o.expression for o in (sides[0].output(name), output))
        deeper = computed and gone and came and not {before, after} & texts
        if texts and (before == after or deeper):
            return Wording(_joined(gone), _joined(came), line or (output.line if output else None))
        return Wording(before, after, output.line if output else None)


def _telling(clauses: list[Clause], side: Side) -> list[Clause]:
    """The table that a column is read from says least about it."""
    return [c for c in clauses if side.analysis.steps[c.step][0] != plan.SCAN] or clauses


def _clauses_behind(analysis: Analysis) -> list[int]:
    """For each step, a bit for every clause that it rests on."""
    masks = [0] * len(analysis.steps)
    for place, clause in enumerate(analysis.clauses):
        masks[clause.step] |= 1 << place
    for position, (op, _, args) in enumerate(analysis.steps):
        for arg in args[:1] if op == plan.KEYED else args:
            masks[position] |= masks[arg]
    return masks


def _behind(name: str, side: Side, masks: list[int]) -> list[Clause]:
    start = side.step(name)
    bits = reversed(f"{masks[start] if start >= 0 else 0:b}")
    return [clause for clause, bit in zip(side.analysis.clauses, bits, strict=False) if bit == "1"]


def _only(
    ours: list[Clause], our_values: Evaluation, theirs: list[Clause], their_values: Evaluation
) -> list[Clause]:
    texts = {clause.text.lower() for clause in theirs}
    meanings = {_term(their_values, clause) for clause in theirs}
    return [c for c in ours if c.text.lower() not in texts and _term(our_values, c) not in meanings]


def _term(evaluation: Evaluation, clause: Clause) -> object:
    value: RowSet | Term = evaluation.values[clause.step]
    if isinstance(value, RowSet):
        return evaluation.lookups.get(clause.step) or value.term
    return value


def _joined(clauses: list[Clause]) -> str | None:
    texts = list(dict.fromkeys(clause.text for clause in clauses))
    more = [f"(and {len(texts) - _MAX_CLAUSES} more)"] if len(texts) > _MAX_CLAUSES else []
    return "; ".join(texts[:_MAX_CLAUSES] + more) or None
