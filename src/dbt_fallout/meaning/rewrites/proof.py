"""Whether two restated terms are one, once each is in its one spelling.

The stages run only on what still differs: respellings by dialect and type, keys that a join holds
equal, then conditionals as decisions.
"""

from functools import cached_property

from dbt_fallout.domain.sql.operators import Op
from dbt_fallout.meaning.meaning import Meaning
from dbt_fallout.meaning.rewrites import (
    aggregates,
    casts,
    conditionals,
    date_arithmetic,
    date_literals,
    dates,
    matches,
    numbers,
    text,
)
from dbt_fallout.meaning.rewrites.decisions import Decisions
from dbt_fallout.meaning.rewrites.equal_keys import EqualKeys
from dbt_fallout.meaning.rewrites.form import Form, rebuilt
from dbt_fallout.meaning.rewrites.frames import Frames
from dbt_fallout.meaning.rewrites.resizing import Unsizer, coarser
from dbt_fallout.meaning.rewrites.restate import SUBTOTALS
from dbt_fallout.meaning.rewrites.term_types import TermTypes
from dbt_fallout.meaning.terms import AGGREGATE, CALL, LEAF, ROWS, Term, Terms, parts_of

_RULES = (
    casts.RULES,
    numbers.RULES,
    date_literals.RULES,
    dates.RULES,
    date_arithmetic.RULES,
    text.RULES,
    matches.RULES,
    conditionals.RULES,
    aggregates.RULES,
)


class Stages:
    """Each remembers its answers for as long as the comparison lasts."""

    def __init__(self, terms: Terms, *, catalog: bool) -> None:
        self.types = TermTypes(terms.warehouse, catalog=catalog)
        self.keys = EqualKeys(terms, self.types.of)
        self.unsizer = Unsizer(terms, self.types.of)
        self.decisions = Decisions(terms, self.types.of)
        self.frames = Frames()
        self._terms, self._form = terms, Form(terms, self.types.of, _RULES)
        self._respelt: dict[Term, Term] = {}
        self._without_subtotals: set[Term] = set()

    def has_subtotals(self, root: Term) -> bool:
        for term in parts_of(root, self._without_subtotals):
            if (term.kind, term.text) == (ROWS, SUBTOTALS):
                return True
            self._without_subtotals.add(term)
        return False

    def respelt(self, root: Term) -> Term:
        for term in parts_of(root, self._respelt):
            args = tuple(self._respelt[arg] for arg in term.args)
            if term.kind == CALL or term.operator.is_bare:
                found = self._form.call(term.operator, *args)
            elif term.kind == AGGREGATE and len(args) > 1:
                found = aggregates.in_its_rows(self._form, term, args)
            else:
                found = rebuilt(self._terms, term, args)
            self._respelt[term] = found
        return self._respelt[root]


class Proof:
    def __init__(self, before: Meaning, after: Meaning) -> None:
        self._before, self._after, self._terms = before, after, before.terms
        self._warehouse = before.terms.warehouse

    def same_rows(self) -> bool:
        old, new = self._before.rows.term, self._after.rows.term
        stages = self._stages(catalog=self._warehouse.trusts_catalog)
        parts = stages.frames.innermost(old, new)
        if parts is None or (parts != (old, new) and self._compare(stages, *parts) is None):
            return False
        return self.same(old, new) is not None

    def same(self, old: Term, new: Term) -> str | None:
        """None if they may differ. Else how the type has grown, which is empty if it has not."""
        if old is new:
            return ""
        trusts = self._warehouse.trusts_catalog
        # Types come first, as a known type also rules some rewrites out.
        stages = self._stages(catalog=trusts)
        found = self._compare(stages, old, new)
        if found is not None and trusts and self._compare(self._stages(False), old, new) != found:
            self._warehouse.assumptions |= stages.types.assumptions(*_apart(old, new))
        return found

    def _stages(self, catalog: bool) -> Stages:
        forms: dict[bool, Stages] = self._warehouse.forms
        if catalog not in forms:
            forms[catalog] = Stages(self._terms, catalog=catalog)
        return forms[catalog]

    def _compare(self, stages: Stages, old: Term, new: Term) -> str | None:
        old, new = stages.respelt(old), stages.respelt(new)
        if self._agree(stages, old, new):
            return ""
        if self._agree_by_keys(stages, old, new):
            return ""
        (first, was), (second, now) = stages.unsizer.of(old), stages.unsizer.of(new)
        if (first, second) == (old, new):
            return None
        is_alike = self._agree(stages, stages.respelt(first), stages.respelt(second))
        if not is_alike or stages.unsizer.narrows(old, new):
            return None
        # DuckDB's sum of any integer has one type.
        ours, theirs = stages.types.of(old), stages.types.of(new)
        is_one_type = ours and theirs and ours.bits and ours.bare == theirs.bare
        return "" if is_one_type else coarser(was, now)

    def _agree(self, stages: Stages, old: Term, new: Term) -> bool:
        if old is new or not self._may_decide:
            return old is new
        return stages.decisions.of(old) is stages.decisions.of(new)

    def _agree_by_keys(self, stages: Stages, old: Term, new: Term) -> bool:
        """What is equal in one side's rows need not be in the other's, so the rows must agree."""
        keys = stages.keys
        sides = (old, new) if old.kind == ROWS else (self._before.rows.term, self._after.rows.term)
        were, are = map(stages.respelt, sides)
        rows = keys.rows(were)[0], keys.rows(are)[0]
        values = rows if old.kind == ROWS else (keys.value(old, were), keys.value(new, are))
        return values != (old, new) and self._agree(stages, *values) and self._agree(stages, *rows)

    @cached_property
    def _may_decide(self) -> bool:
        """ROLLUP blanks a value that could never be NULL. ClickHouse's tests are its own."""
        if self._warehouse.fills_with_defaults:
            return False
        sides = (self._before, self._after)
        whole = self._terms.set_of(t for s in sides for t in (s.rows.term, *s.columns.values()))
        return not self._stages(self._warehouse.trusts_catalog).has_subtotals(whole)


def _apart(old: Term, new: Term) -> list[Term]:
    """The values in which the two differ: those that only one has, short of whole row sets."""
    ours, theirs = set(parts_of(old)), set(parts_of(new))
    lists = (Op.SET, Op.OVER)
    found = [t for t in ours ^ theirs if t.kind in (CALL, LEAF) and t.op not in lists]
    return [t for t in found if not any(arg.kind == ROWS for arg in t.args)] or [old, new]
