"""Evaluates a plan to canonical forms, and tracks which changed inputs feed each result."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from dbt_fallout.domain import plan
from dbt_fallout.domain.lineage import ROW_SET, UNNAMED, Analysis, ColumnId, Shape
from dbt_fallout.impact import rowsets
from dbt_fallout.impact.restating import Restater
from dbt_fallout.impact.rowsets import NO_KEYS, Keys, Pair, RowSet
from dbt_fallout.impact.terms import AGGREGATE, CONSTANT, EITHER, ROWS, SUBQUERY, Term, Terms


@dataclass(slots=True)
class Meaning:
    """What a node means to its readers. A boundary node's columns are leaves."""

    terms: Terms
    symbol: str
    rows: RowSet
    columns: dict[str, Term] = field(default_factory=dict)
    rest: Term | None = None
    restated: "Callable[[], Meaning] | None" = None
    """The same meaning after more rewrites, to tell a refactor from a change."""

    def column(self, name: str) -> Term:
        term = self.columns.get(name)
        if term is not None:
            return term
        if self.rest is None:
            return self.terms.leaf(self.symbol, name)
        return self.rest if name == UNNAMED else self.terms.pick(name, self.rest)


def boundary(
    terms: Terms, symbol: str, content: str = "", keys: Keys | Callable[[], Keys] = NO_KEYS
) -> Meaning:
    rows = terms.make(ROWS, f"{symbol}\0{content}")
    return Meaning(terms, symbol, RowSet(rows, frozenset({symbol}), symbol, keys))


def has(shape: Shape, name: str) -> bool:
    return name in shape.columns or (shape.completeness == "open" and name not in shape.excluded)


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
        return {term for rows in sets for term in (rows.term, rows.groups)}


def evaluate(
    terms: Terms,
    unique_id: str,
    analysis: Analysis,
    meaning_of: Callable[[str], Meaning],
    changed: Mapping[str, "frozenset[str] | set[str]"],
    *,
    thorough: bool,
    restate: bool = False,
) -> Evaluation:
    """`changed` gives each parent's changed columns, `(row-set)` among them.

    Unless `thorough`, a left join is only tested for being a lookup, and a grouping for being
    idle, where a change touches it. `restate` gives the form of `Meaning.restated`.
    """
    restater = Restater(terms, analysis) if restate else None
    steps = restater.steps if restater else analysis.steps
    values: list[Any] = []
    copied: list[int] = []
    computed: list[int] = []
    bits: dict[ColumnId, int] = {}
    scans: dict[int, Meaning] = {}
    pairs: dict[int, tuple[Pair, int]] = {}

    def bit(node: str, column: str) -> int:
        if column not in changed.get(node, ()):
            return 0
        return bits.setdefault(ColumnId(node, column), 1 << len(bits))

    for position, (op, text, args) in enumerate(steps):
        copies = computes = 0
        if bits:
            for arg in args:
                copies |= copied[arg]
                computes |= computed[arg]
        result: Any
        if restater and (result := restater.value(position, values)):
            if op == plan.JOIN:
                pairs[position] = values[args[0]], 0
        elif op == plan.COLUMN:
            result = scans[args[0]].column(text)
            copies, computes = bit(steps[args[0]][1], text), 0
        elif op == plan.CALL:
            result = terms.call(text, tuple([values[arg] for arg in args]))
            copies, computes = 0, copies | computes
        elif op == plan.CONSTANT:
            result = terms.make(CONSTANT, text)
        elif op == plan.JOINED:
            pair, lookup = pairs[args[0]]
            result = pair.after(text, values[args[1]])
            copies, computes = copied[args[1]] | lookup, computed[args[1]]
        elif op == plan.BRANCH:
            result = rowsets.branches(terms, values[args[0]], values[args[1]])
            copies, computes = copied[args[1]], computed[args[1]]
        elif op == plan.RIGHT:
            result = values[args[0]].seen(values[args[1]])
            copies, computes = copied[args[1]], computed[args[1]]
        elif op in (plan.AGGREGATE, plan.SUBQUERY):
            over = values[args[0]]
            operands = (
                over.groups if op == plan.AGGREGATE and not text else over.term,
                *[values[arg] for arg in args[1:]],
            )
            result = terms.make(AGGREGATE if op == plan.AGGREGATE else SUBQUERY, text, operands)
            copies, computes = 0, copies | computes
        elif op == plan.SCAN:
            own = text == unique_id or text.startswith(plan.RECURSION)
            scans[position] = (
                boundary(terms, "self" if text == unique_id else text) if own else meaning_of(text)
            )
            result, copies = scans[position].rows, bit(text, ROW_SET)
        elif op == plan.PICK:
            result = _pick(terms, text, args[0], analysis, values, scans)
            for node in _scanned(analysis, args[0]) if changed else ():
                copies |= bit(node, text)
        elif op == plan.PAIR:
            left, right, pinned, read = args
            touched = any(copied[arg] | computed[arg] for arg in (right, read))
            if not (thorough or touched) and text == "left":
                touched = _may_be_grouped_by(steps, position, changed)
            result = Pair(
                terms, text, values[left], values[right], values[pinned], decide=thorough or touched
            )
        elif op == plan.JOIN:
            pair = values[args[0]]
            result = pair.join([values[arg] for arg in args[1:]])
            left, right = steps[args[0]][2][:2]
            lookup = 0
            for arg in args[1:] if pair.is_filter else (right, *args[1:]):
                lookup |= copied[arg] | computed[arg]
            pairs[position] = pair, lookup if pair.is_lookup else 0
            copies, computes = copied[left] | computed[left] | (0 if pair.is_lookup else lookup), 0
        elif op == plan.GROUP:
            keys = [values[arg] for arg in args[1:]]
            touched = any(copied[arg] | computed[arg] for arg in args[1:])
            result = rowsets.grouped(terms, values[args[0]], keys, decide=thorough or touched)
            if result.term is values[args[0]].term:
                copies, computes = copied[args[0]], computed[args[0]]
        elif op == plan.KEYED:
            result = rowsets.keyed(values[args[0]], [values[arg] for arg in args[1:]])
            copies, computes = copied[args[0]], computed[args[0]]
        else:
            result = _other(terms, op, text, [values[arg] for arg in args])
        values.append(result)
        copied.append(copies)
        computed.append(computes)

    columns = {output.name: values[output.step] for output in analysis.outputs}
    rest = values[analysis.rest.step] if analysis.rest else None
    meaning = Meaning(terms, unique_id, values[analysis.rows], columns, rest)
    meaning.restated = lambda: (
        evaluate(terms, unique_id, analysis, meaning_of, {}, thorough=True, restate=True).meaning
    )
    lookups = {step: pair.context for step, (pair, _) in pairs.items() if pair.is_lookup}
    return Evaluation(meaning, values, list(bits), copied, computed, lookups)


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


def _pick(
    terms: Terms,
    name: str,
    source: int,
    analysis: Analysis,
    values: list[Any],
    scans: dict[int, Meaning],
) -> Term:
    op, _, args = analysis.steps[source]
    # The other side of a comparison may list a column that this side's shape leaves unnamed.
    return scans[args[0]].column(name) if op == plan.COLUMN else terms.pick(name, values[source])


def _scanned(analysis: Analysis, position: int) -> list[str]:
    """The nodes whose unnamed columns a step copies."""
    op, _, args = analysis.steps[position]
    if op == plan.COLUMN:
        return [analysis.steps[args[0]][1]]
    if op in (plan.RIGHT, plan.JOINED, plan.OUTER, plan.BRANCH):
        return _scanned(analysis, args[-1])
    return [node for arg in args for node in _scanned(analysis, arg)] if op == plan.EITHER else []
