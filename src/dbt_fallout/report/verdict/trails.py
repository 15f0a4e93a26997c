"""How a change reaches each column, and which of those a reader should see first."""

from collections.abc import Iterable

from dbt_fallout.domain.fields import holds_fields
from dbt_fallout.domain.impact import Affected, Impact
from dbt_fallout.domain.lineage import Analysis, ColumnId
from dbt_fallout.domain.project import Project
from dbt_fallout.domain.sql import plan
from dbt_fallout.rules import wording

_SEVERITIES = ("critical", "filter", "low_impact")
_LONGEST_PATH = 6
_PASSED_ON = (plan.RIGHT, plan.JOINED, plan.OUTER, plan.BRANCH, plan.STORED)
_Rank = tuple[tuple[int, ...], int, str, str]


class Trails:
    """The way from a change to each affected column, in time that does not grow with its length."""

    def __init__(self, impact: Impact, head: Project | None = None) -> None:
        self._head = head
        self._outputs = {each.node for each in impact.breaks if each.rule == "output-changed"}
        self._on_dashboards = {name for each in impact.exposures for name in each.depends_on_models}
        self._ranks: dict[tuple[str, str], _Rank] = {}
        self._before = impact.trails()
        self._models = {entry.node: entry.model for entry in impact.affected}
        self._models.update((change.node, change.model) for change in impact.changes)
        self._origins: dict[ColumnId, tuple[ColumnId, int]] = {}

    def name(self, column: ColumnId) -> str:
        model = self._models.get(column.node) or column.node.split(".", 2)[-1]
        return wording.dotted(model, column.column)

    def origin(self, column: ColumnId) -> tuple[ColumnId, int]:
        """Where its path starts, and how many steps away that is."""
        walked: dict[ColumnId, None] = {}
        while column not in self._origins and column in self._before and column not in walked:
            walked[column] = None
            column = self._before[column]
        start, steps = self._origins.get(column, (column, 0))
        for step in reversed(walked):
            steps += 1
            self._origins[step] = (start, steps)
        return start, steps

    def path(self, entry: Affected) -> list[str]:
        """The middle of a long one is left out: each of its steps is an entry of its own."""
        tail = [ColumnId(entry.node, entry.column)]
        start, steps = self.origin(tail[0])
        shown = steps if steps < _LONGEST_PATH else _LONGEST_PATH - 3
        while len(tail) <= shown:
            tail.append(self._before[tail[-1]])
        skipped = [self.name(start), f"({steps - shown - 1:,} more)"] if shown < steps else []
        return [*skipped, *map(self.name, reversed(tail))]

    def ranked(self, entries: Iterable[Affected]) -> list[Affected]:
        """By `weight`, and then the nearest first."""
        return sorted(entries, key=self._rank)

    def weight(self, entry: Affected) -> tuple[int, ...]:
        """Lowest for declared columns, then metrics, outputs and what dashboards read; ids last."""
        return self._rank(entry)[0]

    def _rank(self, entry: Affected) -> _Rank:
        at = entry.node, entry.column
        if (rank := self._ranks.get(at)) is None:
            steps = self.origin(ColumnId(*at))[1]
            rank = self._ranks[at] = self._weight(entry), steps, entry.model, entry.column
        return rank

    def _weight(self, entry: Affected) -> tuple[int, ...]:
        is_declared = entry.declared and entry.severity == "critical"
        is_queried = entry.node in self._outputs or entry.model in self._on_dashboards
        return (
            not is_declared,
            not is_declared and self._is_row_number(entry),
            _SEVERITIES.index(entry.severity),
            not holds_fields(entry.node),
            not is_queried,
        )

    def _is_row_number(self, entry: Affected) -> bool:
        head = self._head
        if not (head and entry.expression) or holds_fields(entry.node) or not head.node(entry.node):
            return False
        return _numbers_rows(head.analysis(entry.node), entry.column)


def _numbers_rows(analysis: Analysis, name: str) -> bool:
    """Whether it is made of `row_number()` and constants alone, as under a cast or an offset."""
    output = analysis.output(name)
    pending = [output.step] if output and output.step >= 0 else []
    seen, found = set(pending), False
    while pending:
        op, text, args = analysis.steps[pending.pop()]
        if (op, text) == (plan.AGGREGATE, plan.ROW_NUMBER):
            found = True
        elif op in (plan.AGGREGATE, plan.COLUMN, plan.PICK, plan.SUBQUERY):
            return False
        else:
            # A later run may add an offset that it reads from the table.
            args = args[:1] if (op, text) == (plan.EITHER, "incremental") else args
            fresh = set(args[-1:] if op in _PASSED_ON else args) - seen
            seen |= fresh
            pending += fresh
    return found
