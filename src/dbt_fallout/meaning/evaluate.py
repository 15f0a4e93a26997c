"""Evaluates a plan to canonical forms, and tracks which changed inputs feed each result."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from dbt_fallout.domain.lineage import ROW_SET, Analysis, ColumnId
from dbt_fallout.domain.sql import plan
from dbt_fallout.domain.sql.operators import Op
from dbt_fallout.meaning import rowsets
from dbt_fallout.meaning.groupings import Groupings
from dbt_fallout.meaning.meaning import Meaning, boundary
from dbt_fallout.meaning.rewrites.restate import Restater
from dbt_fallout.meaning.rowsets import Pair, RowSet
from dbt_fallout.meaning.terms import AGGREGATE, CONSTANT, EITHER, SUBQUERY, Term, Terms


@dataclass(slots=True)
class Evaluation:
    """Sets of changed inputs are bit masks over `inputs`."""

    meaning: Meaning
    values: list[Any]
    inputs: list[ColumnId]
    copied: list[int]
    """For each step, the changed inputs that it takes unchanged, or only looks up by."""
    computed: list[int]
    """For each step, the changed inputs that it computes from."""
    lookups: dict[int, tuple[Term, ...]]
    """For each join that only fetches values, what it fetches them by."""
    other_groups: dict[int, set[Term]]
    """For a grouping, the further row sets that some of its aggregates run over."""

    def feeding(self, step: int) -> dict[ColumnId, bool]:
        """The changed inputs behind a step, and for each whether it is computed from."""
        mask = self.copied[step] | self.computed[step]
        found = {}
        while mask:
            lowest = mask & -mask
            found[self.inputs[lowest.bit_length() - 1]] = bool(self.computed[step] & lowest)
            mask ^= lowest
        return found

    def joins(self) -> list[tuple[str, bool]]:
        return sorted((pair.kind, pair.is_lookup) for pair in self.values if type(pair) is Pair)

    def own_rows(self, analysis: Analysis) -> set[Term]:
        """The row sets that the node's rows are made from: not those of lookups and subqueries."""
        seen, stack = set(), [analysis.rows]
        while stack:
            position = stack.pop()
            op, _, args = analysis.steps[position]
            if op in plan.ROW_SETS and position not in seen:
                seen.add(position)
                stack += args[:1] if op == plan.PAIR and self.values[position].is_lookup else args
        sets = (self.values[p] for p in seen if isinstance(self.values[p], RowSet))
        others = (self.other_groups.get(position, ()) for position in seen)
        return {term for rows in sets for term in (rows.term, rows.groups)}.union(*others)


def evaluate(
    terms: Terms,
    unique_id: str,
    analysis: Analysis,
    meaning_of: Callable[[str], Meaning],
    changed: Mapping[str, "frozenset[str] | set[str]"],
    *,
    thorough: bool,
    restate: bool = False,
    fixed: bool = False,
) -> Evaluation:
    """`changed` gives each parent's changed columns, `(row-set)` among them.

    Unless `thorough`, a left join is only tested for being a lookup, and a grouping for being
    idle, where a change touches it. `restate` gives the form of `Meaning.restated`, and
    `fixed` the one that acknowledgements hold digests of, without the proofs of `Groupings`.
    """
    run = _Run(terms, unique_id, analysis, meaning_of, changed, thorough, restate, fixed)
    with terms.proofs.about(unique_id):
        values = run.evaluate()
    columns = {output.name: values[output.step] for output in analysis.outputs}
    rest = values[analysis.rest.step] if analysis.rest else None
    meaning = Meaning(terms, unique_id, values[analysis.rows], columns, rest)
    meaning.restated = lambda: (
        evaluate(terms, unique_id, analysis, meaning_of, {}, thorough=True, restate=True).meaning
    )
    lookups = {step: pair.context for step, (pair, _) in run.pairs.items() if pair.is_lookup}
    others = run.groupings.others if run.groupings else {}
    return Evaluation(meaning, values, list(run.bits), run.copied, run.computed, lookups, others)


_Args = tuple[int, ...]
_Result = tuple[Any, int, int]
"""A step's value, the changed inputs that it copies, and those that it computes from."""


class _Run:
    """One pass over a plan, with a method for each kind of step."""

    def __init__(
        self,
        terms: Terms,
        unique_id: str,
        analysis: Analysis,
        meaning_of: Callable[[str], Meaning],
        changed: Mapping[str, Container[str]],
        thorough: bool,
        restate: bool,
        fixed: bool,
    ) -> None:
        self._terms, self._id, self._analysis = terms, unique_id, analysis
        self._meaning_of, self._changed, self._thorough = meaning_of, changed, thorough
        self._scans: dict[int, Meaning] = {}
        self._restater = Restater(terms, analysis, self._scans) if restate else None
        self._steps = self._restater.steps if self._restater else analysis.steps
        self.values: list[Any] = []
        self.groupings = None if fixed else Groupings(terms, self._steps, self.values)
        self.copied: list[int] = []
        self.computed: list[int] = []
        self.bits: dict[ColumnId, int] = {}
        self.pairs: dict[int, tuple[Pair, int]] = {}
        """For each join, its pair and the changed inputs that it looks up by."""

    def evaluate(self) -> list[Any]:
        values, copied, computed = self.values, self.copied, self.computed
        restater, call, value_at = self._restater, self._terms.call, values.__getitem__
        for position, (op, text, args) in enumerate(self._steps):
            copies = computes = 0
            if restater and (value := restater.value(position, values)):
                if op == plan.JOIN:
                    self.pairs[position] = values[args[0]], 0
            elif not isinstance(op, str):
                value = call(op, tuple(map(value_at, args)))
                for arg in args:
                    computes |= copied[arg] | computed[arg]
            elif method := _METHODS.get(op):
                value, copies, computes = method(self, text, args)
            else:
                found = _other(self._terms, op, text, self._of(args))
                value, copies, computes = self._passing(found, args)
            values.append(value)
            copied.append(copies)
            computed.append(computes)
        return values

    @cached_property
    def _matching_nulls(self) -> set[int]:
        """The pairs whose conditions compare with IS NOT DISTINCT FROM."""
        steps = self._steps
        same = [args for op, _, args in steps if not isinstance(op, str) and op.name is Op.SAME]
        operands = [steps[arg] for args in same for arg in args]
        operands += [steps[args[0]] for op, _, args in operands if op == plan.PICK]
        return {args[0] for op, _, args in operands if op == plan.RIGHT}

    def _of(self, args: _Args) -> list[Any]:
        return [self.values[arg] for arg in args]

    def _bit(self, node: str, column: str) -> int:
        if column not in self._changed.get(node, ()):
            return 0
        return self.bits.setdefault(ColumnId(node, column), 1 << len(self.bits))

    def _touching(self, args: _Args) -> int:
        """The changed inputs behind these steps, however they are used."""
        mask = 0
        for arg in args if self.bits else ():
            mask |= self.copied[arg] | self.computed[arg]
        return mask

    def _passing(self, value: Any, args: _Args) -> _Result:
        """A value that hands on what these steps copy, and what they compute from."""
        copies = computes = 0
        for arg in args if self.bits else ():
            copies |= self.copied[arg]
            computes |= self.computed[arg]
        return value, copies, computes

    def column(self, text: str, args: _Args) -> _Result:
        scan = args[0]
        bit = self._bit(self._steps[scan][1], text) if self._changed else 0
        return self._scans[scan].column(text), bit, 0

    def constant(self, text: str, args: _Args) -> _Result:
        return self._terms.make(CONSTANT, text), 0, 0

    def joined(self, text: str, args: _Args) -> _Result:
        (pair, lookup), value = self.pairs[args[0]], args[1]
        return (
            pair.after(text, self.values[value]),
            self.copied[value] | lookup,
            self.computed[value],
        )

    def branch(self, text: str, args: _Args) -> _Result:
        rows, value = args
        found = rowsets.branches(self.values[rows], self.values[value])
        return found, self.copied[value], self.computed[value]

    def right(self, text: str, args: _Args) -> _Result:
        return self._passing(self.values[args[0]].seen(self.values[args[1]]), args[1:])

    def aggregate(self, text: str, args: _Args) -> _Result:
        rows = self.values[args[0]]
        operands = (rows.term if text else rows.groups, *self._of(args[1:]))
        if self.groupings and not text:
            operands = (self.groupings.seen_by(args[0], operands[1:]), *operands[1:])
        return self._terms.make(AGGREGATE, text, operands), 0, self._touching(args)

    def subquery(self, text: str, args: _Args) -> _Result:
        operands = (self.values[args[0]].term, *self._of(args[1:]))
        return self._terms.make(SUBQUERY, text, operands), 0, self._touching(args)

    def scan(self, text: str, args: _Args) -> _Result:
        if text == self._id or text.startswith(plan.RECURSION):
            meaning = boundary(self._terms, "self" if text == self._id else text)
        else:
            meaning = self._meaning_of(text)
        self._scans[len(self.values)] = meaning
        return meaning.rows, self._bit(text, ROW_SET), 0

    def pick(self, text: str, args: _Args) -> _Result:
        op, _, inner = self._analysis.steps[args[0]]
        # The other side of a comparison may list a column that this side's shape leaves unnamed.
        if op == plan.COLUMN:
            value = self._scans[inner[0]].column(text)
        else:
            value = self._terms.pick(text, self.values[args[0]])
        _, copies, computes = self._passing(value, args)
        for node in _scanned(self._analysis, args[0]) if self._changed else ():
            copies |= self._bit(node, text)
        return value, copies, computes

    def pair(self, text: str, args: _Args) -> _Result:
        left, right, pinned, _ = self._of(args)
        decide = self._thorough or bool(self._touching((args[1], args[3])))
        if not decide and text == "left":
            decide = _may_be_grouped_by(self._steps, len(self.values), self._changed)
        plain = len(self.values) not in self._matching_nulls
        pair = Pair(self._terms, text, left, right, pinned, decide=decide, is_by_equality=plain)
        return self._passing(pair, args)

    def join(self, text: str, args: _Args) -> _Result:
        pair, (left, right) = self.values[args[0]], self._steps[args[0]][2][:2]
        rows = pair.join(self._of(args[1:]))
        lookup = self._touching(args[1:] if pair.is_filter else (right, *args[1:]))
        self.pairs[len(self.values)] = pair, lookup if pair.is_lookup else 0
        return rows, self._touching((left,)) | (0 if pair.is_lookup else lookup), 0

    def group(self, text: str, args: _Args) -> _Result:
        below, decide = self.values[args[0]], self._thorough or bool(self._touching(args[1:]))
        if self.groupings:
            rows = self.groupings.group(len(self.values), decide=decide)
        else:
            rows = rowsets.grouped(self._terms, below, self._of(args[1:]), decide=decide)
        return self._passing(rows, args[:1] if rows.term is below.term else args)

    def keyed(self, text: str, args: _Args) -> _Result:
        return self._passing(rowsets.keyed(self.values[args[0]], self._of(args[1:])), args[:1])


_METHODS: dict[str, Callable[[_Run, str, _Args], _Result]] = {
    plan.COLUMN: _Run.column,
    plan.CONSTANT: _Run.constant,
    plan.JOINED: _Run.joined,
    plan.BRANCH: _Run.branch,
    plan.RIGHT: _Run.right,
    plan.AGGREGATE: _Run.aggregate,
    plan.SUBQUERY: _Run.subquery,
    plan.SCAN: _Run.scan,
    plan.PICK: _Run.pick,
    plan.PAIR: _Run.pair,
    plan.JOIN: _Run.join,
    plan.GROUP: _Run.group,
    plan.KEYED: _Run.keyed,
}


def _may_be_grouped_by(steps: Sequence[plan.Step], pair: int, changed: Container[str]) -> bool:
    """Whether a later grouping may hold a changed value of the pair's right side."""
    seen, stack = set(), [steps[pair][2][1]]
    while stack:
        op, text, args = steps[position := stack.pop()]
        if op == plan.SCAN and text in changed:
            return any(step[0] == plan.GROUP for step in steps[pair:])
        if op in plan.ROW_SETS and position not in seen:
            seen.add(position)
            stack += args
    return False


def _other(terms: Terms, op: str, text: str, operands: list[Any]) -> Any:
    if op == plan.LIST:
        return operands
    if op == plan.FILTER:
        return rowsets.filtered(terms, operands[0], operands[1:])
    if op == plan.OUTER:
        return terms.wrap(f"outer {text}", operands[0])
    if op == plan.STORED:
        return terms.wrap("stored", operands[0])
    if op == plan.EITHER and type(operands[0]) is list:
        return rowsets.across(terms, operands)
    if op == plan.EITHER:
        return terms.make(EITHER, text, tuple(operands))
    if op == plan.UNION:
        return rowsets.union(terms, operands)
    assert op == plan.ROWS, op
    return rowsets.combined(terms, text, operands)


def _scanned(analysis: Analysis, position: int) -> list[str]:
    """The nodes whose unnamed columns a step copies."""
    op, _, args = analysis.steps[position]
    if op == plan.COLUMN:
        return [analysis.steps[args[0]][1]]
    if op in (plan.RIGHT, plan.JOINED, plan.OUTER, plan.BRANCH):
        return _scanned(analysis, args[-1])
    return [node for arg in args for node in _scanned(analysis, arg)] if op == plan.EITHER else []
