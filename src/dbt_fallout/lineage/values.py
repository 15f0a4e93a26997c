"""Whether a column can be NULL, and which literal values it can have."""

from collections.abc import Callable, Iterable
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from typing import Literal, NamedTuple

from dbt_fallout.domain.claims import PROVEN, Basis, Premise
from dbt_fallout.domain.lineage import UNNAMED, Analysis
from dbt_fallout.domain.project import Project
from dbt_fallout.domain.sql import plan
from dbt_fallout.domain.sql.operators import PREDICATE, STRICT, Op, Operator
from dbt_fallout.meaning.row_filters import Conditions, RowFilters, computed_from, literal

Certainty = Literal["always", "branch", "fallback", "filtered"]
"""A value of every row, or of a union's branch; of a CASE's branch; of an ELSE or a COALESCE's
default; or one that a condition we do not follow may keep out."""
NullKind = Literal["always", "branch", "fallback", "outer join", "function", "input"]

_MAX_DEPTH = 120
_NEVER_NULL = (
    Op.IS_NULL,
    Op.SAME,
    Op.NOT_SAME,
    Op.IS,
    Op.COUNT,
    Op.ROW_NUMBER,
    Op.RANK,
    Op.DENSE_RANK,
)
_MAKES_NULLS = (Op.NULLIF, Op.TRY_CAST, Op.LAG, Op.LEAD)
_NULL_ONLY_FOR_NULL = (
    Op.AND, Op.OR, Op.NOT, Op.EQUAL, Op.LESS, Op.AT_MOST, Op.LIKE, Op.ILIKE, Op.CAST, Op.ADD,
    Op.PLUS, Op.SUBTRACT, Op.MULTIPLY, Op.NEGATE, Op.ABS, Op.ROUND, Op.FLOOR, Op.CEILING,
    Op.LOWER, Op.UPPER, Op.TRIM, Op.REPLACE, Op.LENGTH, Op.MD5, Op.CONCAT, Op.JOIN_TEXT,
)  # fmt: skip
_PICKS_ONE = (Op.MIN, Op.MAX, Op.ANY_VALUE)
FOLDS = {Op.LOWER: str.lower, Op.UPPER: str.upper}
_TEXT_TYPES = ("text", "varchar", "string")


class Null(NamedTuple):
    """One way for a NULL to get into a column."""

    kind: NullKind
    detail: str = ""


class Values(NamedTuple):
    nulls: frozenset[Null] = frozenset()
    literals: frozenset[tuple[str, Certainty]] = frozenset()
    is_open: bool = False
    """Whether it may have other values than these."""
    basis: Basis = PROVEN

    @property
    def texts(self) -> list[str]:
        return sorted({text for text, _ in self.literals})

    def within(self, certainty: Certainty) -> "Values":
        """As one result among several."""
        return Values(*_within(self.nulls, self.literals, certainty), self.is_open, self.basis)


@lru_cache(maxsize=1024)
def _within(
    nulls: frozenset[Null], literals: frozenset[tuple[str, Certainty]], certainty: Certainty
) -> tuple[frozenset[Null], frozenset[tuple[str, Certainty]]]:
    order = ("always", "branch", "fallback", "filtered")
    kind: NullKind = "input" if certainty == "filtered" else certainty
    surer = ("always", "branch") if certainty == "filtered" else ("always",)
    return (
        frozenset(Null(kind) if null.kind in surer else null for null in nulls),
        frozenset((text, max(c, certainty, key=order.index)) for text, c in literals),
    )


ANYTHING = Values(frozenset({Null("input")}), is_open=True)


def is_among(text: str, accepted: Iterable[str]) -> bool:
    """`1.0` is `1`, and YAML's `True` is SQL's `true`."""
    return _comparable(text) in map(_comparable, accepted)


def _comparable(text: str) -> object:
    try:
        number = Decimal({"true": "1", "false": "0"}.get(text.lower(), text))
    except InvalidOperation:
        return text
    return number if number.is_finite() else text


def _either(options: Iterable[Values]) -> Values:
    nulls, literals, is_open, basis = Values()
    for each in options:
        nulls, literals = nulls | each.nulls, literals | each.literals
        is_open, basis = is_open or each.is_open, basis | each.basis
    return Values(nulls, literals, is_open, basis)


class ColumnValues:
    def __init__(self, project: Project, follows: Callable[[str], bool] = lambda _: True) -> None:
        """`follows` says whose SQL is read. Of other nodes, only their claims are."""
        self.project, self._follows = project, follows
        self._known: dict[tuple[str, str], Values] = {}
        self._plans: dict[str, _Plan] = {}
        self.depth = 0
        """How many steps, of any plans, wait for the one at hand."""

    def of(self, unique_id: str, name: str) -> Values:
        """As its readers may count on it: by its SQL, and by its tests and constraints."""
        node = self.project.node(unique_id)
        values = self.by_sql(unique_id, name) if self._follows(unique_id) else ANYTHING
        for claim in self.project.claims(unique_id) if node else ():
            if not (node and claim.is_enforced and claim.columns == (name,)):
                continue
            basis = values.basis | {Premise(unique_id, node.name, claim)}
            if claim.kind == "not_null" and values.nulls:
                values = values._replace(nulls=frozenset(), basis=basis)
            elif claim.kind == "accepted_values":
                written = {each for each in values.literals if is_among(each[0], claim.values)}
                if values.is_open:
                    written.update((text, "filtered") for text in claim.values)
                if values.is_open or written != values.literals:
                    values = Values(values.nulls, frozenset(written), False, basis)
        return values

    def by_sql(self, unique_id: str, name: str) -> Values:
        """Without its own claims."""
        if (unique_id, name) in self._known:
            return self._known[unique_id, name]
        analysis = self.project.analysis(unique_id) if self.project.node(unique_id) else None
        output = analysis.output(name) if analysis else None
        found = self._known[unique_id, name] = ANYTHING
        if analysis and output and analysis.steps and not analysis.opacity:
            if unique_id not in self._plans:
                self._plans[unique_id] = _Plan(self, unique_id, analysis)
            step = output.step if output.step >= 0 or not analysis.rest else analysis.rest.step
            found = self._plans[unique_id].value(step, analysis.rows, name) if step >= 0 else found
        self._known[unique_id, name] = found
        return found


class _Plan:
    def __init__(self, owner: ColumnValues, unique_id: str, analysis: Analysis) -> None:
        self._owner, self._id, self._steps = owner, unique_id, analysis.steps
        self._filters: dict[int, RowFilters] = {}
        self._known: dict[tuple[int, int, str], Values] = {}
        self._has_subtotals = any(text == "grouping sets" for _, text, _ in self._steps)
        """ROLLUP blanks a key, whatever it was computed from."""

    def value(self, step: int, rows: int, name: str = UNNAMED) -> Values:
        """A value as it is in these rows. `name` picks one of the unnamed columns."""
        at = step, rows, name
        if at not in self._known and self._owner.depth < _MAX_DEPTH:
            if rows not in self._filters:
                self._filters[rows] = RowFilters(self._steps, rows)
            self._owner.depth += 1
            self._known[at] = self._filtered(self._unfiltered(step, rows, name), step, rows)
            self._owner.depth -= 1
        return self._known.get(at, ANYTHING)

    def _filtered(self, values: Values, step: int, rows: int) -> Values:
        filters = self._filters[rows]
        if self._has_subtotals and self._steps[step][0] != plan.CONSTANT:
            values = values._replace(nulls=values.nulls | ANYTHING.nulls)
        if step in filters.not_null:
            values = values._replace(nulls=frozenset())
        for options, is_wanted in filters.lists.get(step, ()):
            kept = (each for each in values.literals if is_among(each[0], options) == is_wanted)
            values = values._replace(literals=frozenset(kept))
        return values.within("filtered") if step in filters.otherwise_read else values

    def _unfiltered(self, step: int, rows: int, name: str) -> Values:
        op, text, args = self._steps[step]
        if isinstance(op, Operator):
            return self._call(op, args, rows)
        if op == plan.CONSTANT:
            return _constant(self._steps[step])
        if op == plan.COLUMN and (parent := self._steps[args[0]][1]) != self._id:
            return self._owner.of(parent, name if text == UNNAMED else text)
        if op == plan.PICK:
            return self.value(args[0], rows, text)
        if op == plan.BRANCH:
            return self.value(args[1], args[0], name)
        if op == plan.EITHER and text in ("union", "incremental"):
            found = _either(self.value(arg, rows, name) for arg in args)
            # Where positions are not known, a union's column stands for any that it may be.
            is_exact = text != "union" or all(self._steps[arg][0] == plan.BRANCH for arg in args)
            return found if is_exact else found.within("filtered")
        if op == plan.JOINED:
            return self._joined(text, args[0], args[1], rows, name)
        return self._aggregate(text, args, rows) if op == plan.AGGREGATE else ANYTHING

    def _joined(self, side: str, join: int, step: int, rows: int, name: str) -> Values:
        _, kind, sides = self._steps[self._steps[join][2][0]]
        values = self.value(step, sides[side == "right"], name)
        if side == "right" and (kind == "inner" or join in self._filters[rows].matched):
            return values
        if self._owner.project.dialect == "clickhouse":
            return values._replace(is_open=True)
        return values._replace(nulls=values.nulls | {Null("outer join")})

    def _aggregate(self, window: str, args: tuple[int, ...], rows: int) -> Values:
        op, _, operands = self._steps[args[1]]
        if not isinstance(op, Operator):
            return ANYTHING
        if op.name in (*_PICKS_ONE, Op.SUM, Op.AVG) and len(operands) == 1 and not window:
            kind, _, grouping = self._steps[args[0]]
            if kind != plan.GROUP:
                return ANYTHING
            values = self.value(operands[0], grouping[0]).within("filtered")
            if op.name not in _PICKS_ONE:
                values = Values(values.nulls, frozenset(), True, values.basis)
            return values if len(grouping) > 1 else _either([values, ANYTHING])
        return (
            self._call(op, operands, rows) if op.name in (*_NEVER_NULL, *_MAKES_NULLS) else ANYTHING
        )

    def _call(self, op: Operator, args: tuple[int, ...], rows: int) -> Values:
        if op.name in _NEVER_NULL:
            return Values(is_open=True)
        if op.name is Op.CASE:
            return self._case(args, rows)
        if op.key == "written:decode" and len(parts := self._steps[args[0]][2]) > 2:
            return self._decode(parts, rows)
        if op.name is Op.NEGATE and (number := literal(self._steps[args[0]])):
            return Values(literals=frozenset({(f"-{number}", "always")}))
        if op.name in _MAKES_NULLS:
            return Values(frozenset({Null("function", op.detail), Null("input")}), is_open=True)
        follows = op.name in (Op.COALESCE, *_NULL_ONLY_FOR_NULL) or op.name.traits & (
            STRICT | PREDICATE
        )
        operands = [self.value(arg, rows) for arg in args] if follows else []
        if op.name is Op.COALESCE:
            return _coalesce(operands)
        if op.name is Op.CAST and (op.detail in _TEXT_TYPES or not operands[0].literals):
            return operands[0]
        if op.name in FOLDS and not operands[0].is_open:
            folded = {(FOLDS[op.name](text), how) for text, how in operands[0].literals}
            if all(text.isascii() for text, _ in folded):
                return operands[0]._replace(literals=frozenset(folded))
        # An operand that is always NULL need not make the result so: `concat` may skip it.
        found = _either(operands).within("filtered")
        more = frozenset() if op.name in _NULL_ONLY_FOR_NULL else ANYTHING.nulls
        return Values(found.nulls | more, frozenset(), True, found.basis)

    def _decode(self, args: tuple[int, ...], rows: int) -> Values:
        """`decode(x, search, result, ..., default)`. A result that is `x` keeps only some."""
        results: list[tuple[int, Certainty]] = [(step, "branch") for step in args[2::2]]
        results += [] if len(args) % 2 else [(args[-1], "fallback")]
        found = [self.value(s, rows).within("filtered" if s == args[0] else c) for s, c in results]
        return _either([*found, Values(frozenset({Null("fallback")} if len(args) % 2 else ()))])

    def _case(self, args: tuple[int, ...], rows: int) -> Values:
        results, checked = [], set[int]()
        for test, result in zip(args[:-1:2], args[1::2], strict=True):
            values = self.value(result, rows).within("branch")
            is_present = result in checked or result in Conditions(self._steps, [test]).not_null
            results.append(values._replace(nulls=frozenset()) if is_present else values)
            op, _, operands = self._steps[test]
            if isinstance(op, Operator) and op.name is Op.IS_NULL:
                checked.update(operands)
        default = self.value(args[-1], rows).within("fallback")
        results.append(default._replace(nulls=frozenset()) if args[-1] in checked else default)
        # A result that the conditions read keeps only some of its values.
        read = computed_from(self._steps, args[:-1:2])
        steps = (*args[1::2], args[-1])
        return _either(
            values.within("filtered") if step in read else values
            for step, values in zip(steps, results, strict=True)
        )


def _coalesce(operands: list[Values]) -> Values:
    last = next((n for n, each in enumerate(operands) if not each.nulls), len(operands) - 1)
    found = _either([operands[0], *(each.within("fallback") for each in operands[1 : last + 1])])
    return found._replace(nulls=ANYTHING.nulls if operands[last].nulls else frozenset())


def _constant(step: plan.Step) -> Values:
    if step[1] == "null":
        return Values(frozenset({Null("always")}))
    text = literal(step)
    return ANYTHING if text is None else Values(literals=frozenset({(text, "always")}))
