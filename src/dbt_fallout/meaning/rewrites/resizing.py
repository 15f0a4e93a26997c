"""Columns that keep their values in a wider type, as from `decimal(16, 2)` to `decimal(18, 2)`.

That is a change, which a contract or a stored table may refuse, but no figure moves. Such a column
is its old term under the mark `Op.RESIZED`, and the mark rises through all that is blind to width.
"""

from collections.abc import Callable

from dbt_fallout.domain.data_types import DataType
from dbt_fallout.domain.sql.operators import PREDICATE, Op, detailed
from dbt_fallout.domain.words import words
from dbt_fallout.meaning.rewrites.casts import target_of, widening
from dbt_fallout.meaning.rewrites.form import rebuilt
from dbt_fallout.meaning.terms import CALL, ROWS, Term, Terms, parts_of

_ORDER = ("", "wider", "finer")
_SORTING = frozenset({Op.OVER, Op.SET, Op.SORT, Op.ORDERED, Op.COUNT})
_COPYING = frozenset({
    Op.ANY_VALUE, Op.CASE, Op.COALESCE, Op.DISTINCT, Op.FILTER, Op.FIRST, Op.FIRST_VALUE,
    Op.IGNORE_NULLS, Op.LAST, Op.LAST_VALUE, Op.MAX, Op.MIN, Op.NULLIF, Op.ORDER,
})  # fmt: skip
_ADDING = frozenset({Op.ABS, Op.ADD, Op.NEGATE, Op.PLUS, Op.SUBTRACT, Op.SUM})
_BY_SCALE = frozenset(
    {Op.AVG, Op.DIVIDE, Op.LAG, Op.LEAD, Op.MODULO, Op.MULTIPLY, Op.ROUND, Op.SAFE_DIVIDE}
)
_RETYPING = frozenset({
    Op.CAST, Op.CONCAT, Op.JOIN_TEXT, Op.LEFT, Op.LENGTH, Op.LOWER, Op.MD5, Op.POSITION, Op.REPLACE,
    Op.RIGHT, Op.SPLIT_PART, Op.SUBSTRING, Op.TRIM, Op.UPPER,
})  # fmt: skip
"""Their results have types of their own."""
_ARITHMETIC_IGNORES_PRECISION = words("bigquery duckdb postgres snowflake")
"""Elsewhere a wider operand may leave a product or a quotient fewer decimals."""
_OVERFLOW_FAILS = words("athena duckdb fabric postgres redshift snowflake trino tsql")
_WIDEST = {"decimal": "decimal(38, {})", "integer": "bigint"}


def is_resized(new: Term, old: Term) -> bool:
    return new.op is Op.RESIZED and new is not old and _unmarked(new) is _unmarked(old)


def _unmarked(term: Term) -> Term:
    return term.args[0] if term.op is Op.RESIZED else term


def marked(terms: Terms, old: Term, how: str) -> Term:
    if not how:
        return old
    terms.warehouse.has_resized = True
    return terms.call(detailed(Op.RESIZED, how), (old,))


def coarser(*ways: str) -> str:
    return max(ways, key=_ORDER.index, default="")


class Unsizer:
    """Takes out the marks, and with `type_of` also the casts that only set a width."""

    def __init__(self, terms: Terms, type_of: Callable[[Term], DataType | None] | None) -> None:
        self._terms, self._type_of, self._dialect = terms, type_of, terms.warehouse.dialect
        self._done: dict[Term, tuple[Term, str]] = {}

    def of(self, root: Term) -> tuple[Term, str]:
        """The term without them, and how its type differs for that: see `casts.widening`."""
        for term in parts_of(root, self._done):
            self._done[term] = self._work_out(term)
        return self._done[root]

    def narrows(self, old: Term, new: Term) -> bool:
        """A value may not fit its new type, and what is computed from it may overflow."""
        before, after = self._casts(old), self._casts(new)
        for value in before.keys() | after.keys():
            own = {self._type_of(value) if self._type_of else None}
            were, are = before.get(value, own), after.get(value, own)
            # No count comes near the limit of a 64-bit integer.
            if were != are and value.op is not Op.FILTER:
                pairs = ((was, now) for was in were for now in are if was != now)
                if not all(widening(was, now, self._dialect) for was, now in pairs):
                    return True
        return False

    def _casts(self, root: Term) -> dict[Term, set[DataType | None]]:
        found: dict[Term, set[DataType | None]] = {}
        for term in parts_of(root):
            if term.calls(Op.CAST) and self._cast(term):
                target = target_of(term, self._dialect)
                found.setdefault(self.of(term.args[0])[0], set()).add(target)
        return found

    def _work_out(self, term: Term) -> tuple[Term, str]:
        args = tuple(self._done[arg][0] for arg in term.args)
        how = coarser(*(self._done[arg][1] for arg in term.args))
        if term.op is Op.RESIZED:
            return args[0], coarser(how, term.operator.detail)
        if term.calls(Op.CAST) and (found := self._cast(term)) and how != "finer":
            to, way = found
            return self._terms.call(detailed(Op.CAST, to), args) if to else args[0], way
        is_blind = term.has(PREDICATE) and not (how == "finer" and term.calls(Op.LIKE, Op.ILIKE))
        if term.kind == ROWS or is_blind or term.op in _SORTING:
            return rebuilt(self._terms, term, args), ""
        if how and term.kind == CALL and not self._passes(term.op, how):
            return term, ""
        return rebuilt(self._terms, term, args), "" if term.op in _RETYPING else how

    def _passes(self, op: Op, how: str) -> bool:
        if op in _COPYING or op is Op.SUM:
            return True
        is_exact = how == "wider" and self._dialect in _ARITHMETIC_IGNORES_PRECISION
        return self._dialect in _ARITHMETIC_IGNORES_PRECISION and (
            op in _ADDING or (is_exact and op in _BY_SCALE | _RETYPING)
        )

    def _cast(self, term: Term) -> tuple[str, str] | None:
        """The type that stands for all its sizes, or none if it loses nothing; and how it grows."""
        target = target_of(term, self._dialect)
        if self._type_of is None or target is None:
            return None
        if how := widening(self._type_of(term.args[0]), target, self._dialect):
            return "", how
        # What does not fit is an error, and not a value that is cut short.
        if (self._dialect, target.family) == ("snowflake", "text"):
            return "varchar", "wider"
        is_sized = target.bits or (target.size and target.scale is not None)
        if self._dialect in _OVERFLOW_FAILS and target.family in _WIDEST and is_sized:
            return _WIDEST[target.family].format(target.scale), "wider"
        return None
