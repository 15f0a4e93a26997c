"""What a parent's tests make idle: guards against NULLs, and the DISTINCT in a count of a key."""

from collections.abc import Mapping, Sequence
from typing import Any

from dbt_fallout.domain.sql import plan
from dbt_fallout.domain.sql.operators import COUNT_ROWS, Op, Operator
from dbt_fallout.meaning.meaning import Meaning
from dbt_fallout.meaning.rewrites.form import string_of, whole_number
from dbt_fallout.meaning.rewrites.term_types import TermTypes
from dbt_fallout.meaning.row_filters import operands
from dbt_fallout.meaning.terms import AGGREGATE, CONSTANT, Term, Terms

_GUARDS = frozenset({Op.COUNT, Op.NOT, Op.COALESCE})


class Tested:
    def __init__(
        self, terms: Terms, steps: Sequence[plan.Step], scans: Mapping[int, Meaning]
    ) -> None:
        self._terms, self._steps, self._scans = terms, steps, scans

    def value(self, position: int, values: list[Any]) -> Term | None:
        """None for a step that no test makes simpler."""
        steps, terms = self._steps, self._terms
        op, text, args = steps[position]
        if (op, text, len(args)) == (plan.AGGREGATE, "", 2):
            return self._count_of_a_key(args[0], args[1], values)
        if not isinstance(op, Operator) or op.name not in _GUARDS:
            return None
        if counted := operands(steps, position, Op.COUNT):
            return terms.call(COUNT_ROWS, ()) if self._never_null(*counted) else None
        for denied in operands(steps, position, Op.NOT):
            if self._never_null(*operands(steps, denied, Op.IS_NULL)):
                return terms.make(CONSTANT, "true")
        if len(options := operands(steps, position, Op.COALESCE)) == 2:
            value: Term = values[options[0]]
            if self._keeps_its_type(value, values[options[1]]) and self._never_null(options[0]):
                return value
        return None

    def _count_of_a_key(self, group: int, call: int, values: list[Any]) -> Term | None:
        steps, terms = self._steps, self._terms
        counted = operands(steps, call, Op.COUNT)
        keys = operands(steps, counted[0], Op.DISTINCT) if len(counted) == 1 else ()
        if len(keys) != 1 or steps[group][0] != plan.GROUP:
            return None
        key, below = {values[keys[0]]}, values[steps[group][2][0]]
        grounds = (each.basis for each in below.unique_keys() if each.values == key)
        if terms.proofs.accept(grounds) is None:
            return None
        plain = (COUNT_ROWS, ()) if self._never_null(*keys) else (values[call].operator, (*key,))
        return terms.make(AGGREGATE, "", (values[group].groups, terms.call(*plain)))

    def _never_null(self, *values: int) -> bool:
        """Whether this is one column of a parent, tested so, that no outer join has blanked."""
        if len(values) != 1:
            return False
        steps = self._steps
        op, text, args = steps[values[0]]
        while op == plan.JOINED and steps[steps[args[0]][2][0]][1] == "inner":
            op, text, args = steps[args[1]]
        if op == plan.PICK and steps[args[0]][0] == plan.COLUMN:
            op, _, args = steps[args[0]]
        grounds = self._scans[args[0]].never_null(text) if op == plan.COLUMN else []
        return self._terms.proofs.accept(grounds) is not None

    def _keeps_its_type(self, value: Term, filler: Term) -> bool:
        """`coalesce(qty, 0.0)` is no longer an integer."""
        if whole_number(filler) is not None:
            fitting: tuple[str, ...] = ("number",)
        elif string_of(filler) is not None:
            fitting = ("text", "date", "timestamp")
        elif filler.kind == CONSTANT and filler.text in ("true", "false"):
            fitting = ("boolean",)
        else:
            return False
        found = TermTypes(self._terms.warehouse, catalog=True).of(value)
        return found is None or found.kind in fitting or found.family in fitting
