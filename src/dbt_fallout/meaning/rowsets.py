"""Canonical forms of row sets, and the keys that they are proven unique on."""

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from operator import itemgetter

from dbt_fallout.domain.claims import PROVEN
from dbt_fallout.domain.sql import plan
from dbt_fallout.domain.sql.operators import Op
from dbt_fallout.meaning.dependence import follows_from
from dbt_fallout.meaning.keys import MAX_KEYS, NO_KEYS, Key, Keys, trimmed, under
from dbt_fallout.meaning.terms import CONSTANT, EITHER, LOOKUP_SIDE, ROWS, TOTAL, Term, Terms

# Each row set whose keys still wait on those of the one before costs stack when they are asked for.
_MAX_WAITING = 60
_SUBTOTALS = "grouping sets"
BLOCK = "block"
# Joining two readers of one model doubles a block. Past this size it stays whole, as one input.
_MAX_BLOCK = 100


class RowSet:
    """Keys are worked out on demand, as they can take the analysis of untouched ancestors."""

    __slots__ = ("_keys", "_waiting", "anchor", "groups", "parts", "repeats", "tables", "term")

    def __init__(
        self,
        term: Term,
        tables: frozenset[str],
        anchor: str,
        keys: Keys | Callable[[], Keys],
        over: "Sequence[RowSet]" = (),
    ) -> None:
        self.term = term
        self.groups = term
        """What its aggregates run over. A grouping of unique rows changes only this."""
        self.tables = tables
        """The boundary nodes whose columns its values may be written over."""
        self.anchor = anchor
        """The first of those."""
        self.parts: Sequence[RowSet] = ()
        """A union's branches, in the order of their anchors."""
        self.repeats: tuple[Term, RowSet] | None = None
        """The last left join that may have repeated rows, and the rows before it."""
        self._keys = keys
        self._waiting: int = (
            1 + max([rows._waiting for rows in over], default=0) if callable(keys) else 0
        )
        if self._waiting > _MAX_WAITING:
            self.unique_keys()

    def unique_keys(self) -> Keys:
        if callable(self._keys):
            self._keys, self._waiting = self._keys(), 0
        return self._keys

    @property
    def has_subtotals(self) -> bool:
        """ROLLUP blanks a key, whatever it was computed from."""
        return _SUBTOTALS in self.tables

    def like(self, term: Term, keys: Keys | Callable[[], Keys]) -> "RowSet":
        return RowSet(term, self.tables, self.anchor, keys, (self,))

    def with_keys(self, keys: Callable[[], Keys]) -> "RowSet":
        """The same rows, of which more is known."""
        same = self.like(self.term, keys)
        same.groups, same.parts, same.repeats = self.groups, self.parts, self.repeats
        return same


class Pair:
    """The two sides of a join, and how the right side's values are told from the left's."""

    def __init__(
        self,
        terms: Terms,
        kind: str,
        left: RowSet,
        right: RowSet,
        pinned: Sequence[Term],
        *,
        decide: bool,
        is_by_equality: bool = False,
    ) -> None:
        self._terms = terms
        self.kind, self.left, self.right = kind, left, right
        self._pinned = frozenset(pinned)
        self.is_by_equality = is_by_equality
        """Whether it is known that no NULL in a pinned value finds a match."""
        self._anchor = right.anchor
        self._basis = PROVEN
        self.is_lookup = decide and kind == "left" and self.matches_one()
        """A left join to at most one row. It leaves the rows alone and only fetches values."""
        self.is_filter = kind == "inner" and right.term.text == TOTAL
        """A join to the one row of a grand total, whose values already say what they sum up."""
        self._tag = LOOKUP_SIDE if self.is_lookup or kind in ("semi", "anti") else ""
        self.tables = left.tables
        if not self._tag and not self.is_filter:
            if not left.tables.isdisjoint(right.tables):
                self._tag = next(
                    t for n in range(len(left.tables) + 1) if (t := f"again {n}") not in left.tables
                )
            self.tables = left.tables | right.tables | ({self._tag} if self._tag else set())
        self.context: tuple[Term, ...] = ()

    def matching_keys(self) -> list[Key]:
        """The right side's keys that the condition pins."""
        present = self._pinned if self.is_by_equality else frozenset()
        return [key for key in self.right.unique_keys() if key.holds_for(self._pinned, present)]

    def matches_one(self) -> bool:
        """To be asked only where a term rests on the answer, as its grounds are noted."""
        basis = self._terms.proofs.accept(key.basis for key in self.matching_keys())
        self._basis = basis or PROVEN
        return basis is not None

    def seen(self, value: Term) -> Term:
        """A value of the right side, kept apart from the same column on the left."""
        return self._terms.wrap(self._tag, value) if self._tag else value

    def join(self, conditions: Sequence[Term]) -> RowSet:
        terms, left = self._terms, self.left
        tests = conjuncts(terms, conditions)
        right = self.right.term
        if self.kind in ("left", "semi", "anti"):
            # A filter on the right side is all one with that filter in the condition.
            inputs, filters = block(right)
            right, tests = as_block(terms, inputs, ()), [*tests, *map(self.seen, filters)]
        if self.is_lookup:
            self.context = (right, terms.set_of(tests))
            return left.with_keys(lambda: self._keys(tests)) if self._basis else left
        if self.is_filter:
            return filtered(terms, left, tests)
        repeats = None
        if self.kind == "inner":
            inputs, filters = block(left.term)
            more, theirs = block(self.right.term)
            inputs += [self.seen(part) for part in more]
            term = as_block(terms, inputs, [*filters, *map(self.seen, theirs), *tests])
        else:
            step = terms.make(ROWS, self.kind, (self.seen(right), terms.set_of(tests)))
            if self.kind in ("left", "semi", "anti"):
                # These commute with filters and inner joins on their left side.
                inputs, filters = block(left.term)
                term = as_block(terms, [*inputs, step], filters)
                repeats = (step, left) if self.kind == "left" else None
            else:
                term = terms.make(ROWS, "outer", (left.term, step))
        rows = RowSet(term, self.tables, left.anchor, lambda: self._keys(tests), (left, self.right))
        rows.repeats = repeats
        return rows

    def after(self, side: str, value: Term) -> Term:
        terms = self._terms
        if side == "left":
            return terms.wrap("nullable", value, (terms.make(CONSTANT, self.left.anchor),))
        if self.is_lookup:
            return terms.wrap("lookup", value, self.context)
        if self.kind.startswith(("left", "full")):
            value = terms.wrap("nullable", value, (terms.make(CONSTANT, self._anchor),))
        return self.seen(value)

    def _keys(self, tests: Sequence[Term]) -> Keys:
        if self.kind not in ("inner", "left", "semi", "anti"):
            return NO_KEYS
        ours = self.left.unique_keys()
        if self.kind in ("semi", "anti") or not ours:
            return ours
        theirs = [key.moved(partial(self.after, "right")) for key in self.right.unique_keys()]
        matching = self.matching_keys()
        kept = {key.given(match.basis) for key in ours for match in matching}
        keys = set(kept)
        if all(match.basis for match in matching):
            keys |= {a | b for a in ours for b in theirs}
        if self.kind == "inner":
            twins = self._twins(tests)
            found = [key for key in ours if key.values <= twins.keys()]
            keys |= {key.given(match.basis) for key in theirs for match in found}
            twins |= {b: a for a, b in twins.items()}
            keys |= {key.moved(lambda value: twins.get(value, value)) for key in keys}
            keys = set(under(tests, frozenset(keys)))
        return trimmed(kept if sum(not key.basis for key in keys) > MAX_KEYS else keys)

    def _twins(self, tests: Sequence[Term]) -> dict[Term, Term]:
        """Each value that the condition holds equal to one of the right side, and that one."""
        pinned = {self.seen(value) for value in self._pinned}
        equal = (test.args for test in tests if test.op is Op.EQUAL)
        return {a: b for pair in equal for a, b in (pair, pair[::-1]) if b in pinned}


def filtered(terms: Terms, rows: RowSet, conditions: Sequence[Term]) -> RowSet:
    tests = conjuncts(terms, conditions)
    inputs, filters = block(rows.term)
    term = as_block(terms, inputs, [*filters, *tests])
    result = rows.like(term, lambda: under(tests, rows.unique_keys()))
    result.repeats = rows.repeats
    return result


def grouped(terms: Terms, rows: RowSet, values: Sequence[Term], *, decide: bool) -> RowSet:
    return grouped_by(terms, rows, group_key(rows, values) if values else None, decide=decide)


def group_key(rows: RowSet, values: Sequence[Term]) -> frozenset[Term]:
    given = frozenset(values)
    return given.difference(
        () if rows.has_subtotals else (v for v in given if follows_from(v, given))
    )


def grouped_by(terms: Terms, rows: RowSet, key: frozenset[Term] | None, *, decide: bool) -> RowSet:
    """Grouping by constants gives no row for an empty input; by nothing (None), one."""
    if decide and key is not None:
        options = (each.basis for each in rows.unique_keys() if each.holds_for(key))
        if (basis := terms.proofs.accept(options)) is not None:
            own = [Key(key)] if basis else []
            idle = rows.like(rows.term, lambda: rows.unique_keys().union(own))
            idle.groups = terms.make(ROWS, "each", (rows.term,))
            return idle
    term = terms.make(ROWS, TOTAL if key is None else "group", (rows.term, terms.set_of(key or ())))
    return rows.like(term, frozenset({Key(key or frozenset())}))


def keyed(rows: RowSet, values: Sequence[Term]) -> RowSet:
    key = Key(frozenset(value for value in values if not value.is_constant))
    return rows.like(rows.term, lambda: rows.unique_keys() | {key})


def union(terms: Terms, operands: Sequence[RowSet]) -> RowSet:
    """Neither the order of branches that read different tables nor their grouping counts."""
    parts = sorted((part for rows in operands for part in _parts(rows)), key=lambda p: p.anchor)
    rows = combined(terms, "union", parts)
    rows.parts = parts
    # Branches that read no table still have values of their own, for a join to keep apart.
    rows.tables |= {part.anchor for part in parts}
    return rows


def branches(rows: RowSet, value: Term) -> list[tuple[str, Term]]:
    """A value of one operand of a union, for each branch that the operand is made of."""
    if not rows.parts and value.kind != EITHER:
        return [(rows.anchor, value)]
    parts = _parts(rows)
    if value.kind == EITHER and value.text == across_text(parts):
        return [(part.anchor, arg) for part, arg in zip(parts, value.args, strict=True)]
    return [(part.anchor, value) for part in parts]


def across(terms: Terms, operands: Sequence[list[tuple[str, Term]]]) -> Term:
    anchors, values = zip(*sorted(chain.from_iterable(operands), key=itemgetter(0)), strict=True)
    return terms.make(EITHER, sys.intern("\0".join(("union", *anchors))), values)


def _parts(rows: RowSet) -> Sequence[RowSet]:
    return rows.parts if 0 < len(rows.parts) <= _MAX_BLOCK else (rows,)


def across_text(parts: Sequence[RowSet]) -> str:
    return "\0".join(["union", *[part.anchor for part in parts]])


def combined(terms: Terms, how: str, parts: Sequence["RowSet | Term"]) -> RowSet:
    """Any other operation. It is its own table if it reads none."""
    sets = [part for part in parts if isinstance(part, RowSet)]
    args = tuple(part.term if isinstance(part, RowSet) else part for part in parts)
    term = terms.make(ROWS, how, args)
    if not sets:
        return RowSet(term, frozenset() if how == "one" else frozenset({how}), how, NO_KEYS)
    if how.startswith(plan.SUBSET):
        return sets[0].like(term, sets[0].unique_keys)
    tables = frozenset({how} & {_SUBTOTALS}).union(*(each.tables for each in sets))
    return RowSet(term, tables, sets[0].anchor, NO_KEYS)


def conjuncts(terms: Terms, conditions: Iterable[Term]) -> list[Term]:
    tests = (test for condition in conditions for test in terms.operands(Op.AND, condition))
    return [test for test in tests if not _is_true(test)]


def _is_true(test: Term) -> bool:
    """`where true` and `where 1 = 1`."""
    if test.kind == CONSTANT:
        return test.text == "true"
    same = test.op is Op.EQUAL and test.args[0] is test.args[1]
    return same and test.args[0].kind == CONSTANT and test.args[0].text.isdigit()


def block(term: Term) -> tuple[list[Term], tuple[Term, ...]]:
    """A row set as inputs and filters. Inner joins and WHEREs merge into one such block."""
    if term.kind == ROWS and term.text == BLOCK:
        inputs, filters = term.args[0].args, term.args[1].args
        if len(inputs) + len(filters) <= _MAX_BLOCK:
            return list(inputs), filters
    return [term], ()


def as_block(terms: Terms, inputs: list[Term], filters: Sequence[Term]) -> Term:
    if len(inputs) == 1 and not filters:
        return inputs[0]
    # A sum keeps repeats and forgets order, which is what a product of inputs does.
    return terms.make(ROWS, BLOCK, (terms.call(Op.ADD, tuple(inputs)), terms.set_of(filters)))
