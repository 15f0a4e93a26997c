"""Aggregates and windows that an incremental run takes over the new rows alone."""

from collections.abc import Iterator, Sequence

from dbt_fallout.domain.sql import plan
from dbt_fallout.domain.sql.operators import Op
from dbt_fallout.domain.words import first_few
from dbt_fallout.impact.stored import increments
from dbt_fallout.impact.stored.settings import Settings
from dbt_fallout.impact.stored.table import LIKELY, Harm, Table
from dbt_fallout.impact.walk.delta import Side
from dbt_fallout.meaning.passengers import atoms, spine
from dbt_fallout.meaning.row_filters import operands
from dbt_fallout.meaning.terms import AGGREGATE, LEAF, Term, parts_of

_NEED_ALL_ROWS = (Op.SUM, Op.COUNT, Op.COUNT_IF, Op.AVG, Op.MIN, Op.FILTER, Op.STRING_AGG)


def harms(table: Table) -> Iterator[Harm]:
    if not (table.delta.edited and table.old.evaluation and table.new.evaluation):
        return
    found = _cut_short(table.new, table.now)
    known = _cut_short(table.old, table.was) if found else []
    fresh = [n for n in found if n not in {table.renamed.get(old, old) for old in known}]
    if fresh:
        message = (
            f"later runs of {table.name} compute {first_few(fresh)} from the "
            "new rows alone, and miss the earlier rows of the same group or partition"
        )
        by_hand = "under is_incremental(), select all rows of each group or partition that has news"
        yield Harm(LIKELY, fresh[0], message, by_hand, False, table.causes_of_either(fresh[0]))


def _cut_short(side: Side, settings: Settings) -> list[str]:
    if settings.kind != "incremental" or not (later := increments.later_rows(side.analysis)):
        return []
    run = _LaterRun(side, later, replaces=settings.strategy != "append")
    return [output.name for output in side.analysis.outputs if run.cuts_short(output.step)]


class _LaterRun:
    def __init__(self, side: Side, rows: int, *, replaces: bool) -> None:
        assert side.evaluation is not None
        self._side, self._steps, self._values = side, side.analysis.steps, side.evaluation.values
        self._rows, self._replaces = rows, replaces
        # The first build is bound first, so its steps come before those that only later runs have.
        first = range(self._steps[side.analysis.rows][2][0] + 1)
        self._usual = {self._bare(test) for step in first for test in self._tests(step)}

    def cuts_short(self, output: int) -> bool:
        op, text, args = self._steps[output]
        if (op, text) != (plan.EITHER, "incremental"):
            return False
        made_of = increments.made_of(self._steps, args[1])
        kinds = {step: self._steps[step][0] for step in made_of}
        # One that adds to what its table holds knows that it sees only the new rows.
        return plan.STORED not in kinds.values() and any(
            self._misses_rows(step) for step, kind in kinds.items() if kind == plan.AGGREGATE
        )

    def _misses_rows(self, aggregate: int) -> bool:
        steps = self._steps
        _, is_window, (rows, call, *rest) = steps[aggregate]
        if is_window:
            over = operands(steps, rest[-1], Op.OVER) if rest else ()
            if not over or self._is_filtered_after(aggregate):
                return False
            keys = steps[over[0]][2]
        elif steps[rows][0] == plan.GROUP and self._values[call].op in _NEED_ALL_ROWS:
            rows, *grouping = steps[rows][2]
            keys = tuple(grouping)
            if not self._replaces:
                return False
        else:
            return False
        for step in spine(steps, rows):
            if any(self._splits(test, keys) for test in self._own_tests(step)):
                return True
            if steps[step][0] == plan.GROUP:
                break
        return False

    def _is_filtered_after(self, window: int) -> bool:
        """As by `row_number() = 1`, or where a margin of old rows is read and dropped again."""
        steps = self._steps
        filters = (test for step in range(window, len(steps)) for test in self._tests(step))
        above = set(spine(steps, self._rows)) - set(spine(steps, steps[window][2][0]))
        return window in atoms(steps, filters) or any(map(self._own_tests, above))

    def _splits(self, test: int, keys: Sequence[int]) -> bool:
        """Whether rows that agree on the keys may fall on either side of the test."""
        steps = self._steps
        read = [a for a in atoms(steps, [test]) if steps[a][0] != plan.SUBQUERY]
        marks = increments.marks_under(steps, test)
        tested = {leaf for atom in read for leaf in self._leaves(atom)}
        if not tested or tested <= {self._bare(key) for key in keys}:
            return False
        # `at > max(last_at)` cuts through a day, where `at >= max(day)` takes all of it.
        is_mid_group = any(increments.first_value(self._side, m).kind == AGGREGATE for m in marks)
        is_of_the_keys = any(tested & self._leaves(key) for key in keys)
        return not is_of_the_keys or (is_mid_group and self._compares_as_it_is(test))

    def _compares_as_it_is(self, test: int) -> bool:
        """With nothing on either side, such as `date_trunc`, that may round it to a whole group."""
        calls = (self._values[step].op for step in increments.made_of(self._steps, test))
        return all(op in (Op.OTHER, Op.LESS, Op.AT_MOST, Op.MAX, Op.COALESCE) for op in calls)

    def _tests(self, step: int) -> tuple[int, ...]:
        op, _, args = self._steps[step]
        return args[1:] if op == plan.FILTER else ()

    def _own_tests(self, step: int) -> list[int]:
        return [test for test in self._tests(step) if self._bare(test) not in self._usual]

    def _bare(self, step: int) -> Term:
        return self._side.meaning.terms.without_rows(self._values[step], bare=True)

    def _leaves(self, step: int) -> set[Term]:
        return {part for part in parts_of(self._bare(step)) if part.kind == LEAF}
