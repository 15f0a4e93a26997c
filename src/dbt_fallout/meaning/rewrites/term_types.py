"""The types of terms, by the rules that type a plan's steps."""

from msgspec.structs import replace

from dbt_fallout.domain.comparison import Trust
from dbt_fallout.domain.data_types import DataType
from dbt_fallout.domain.impact import Assumption
from dbt_fallout.domain.sql import plan
from dbt_fallout.domain.sql.operators import Op
from dbt_fallout.domain.sql.plan import Step
from dbt_fallout.meaning.terms import (
    AGGREGATE,
    CALL,
    CONSTANT,
    EITHER,
    LEAF,
    SUBQUERY,
    WRAP,
    Term,
    parts_of,
)
from dbt_fallout.meaning.types.call import Call
from dbt_fallout.meaning.types.coercion import common, of_literal
from dbt_fallout.meaning.types.infer import believed, types_of
from dbt_fallout.meaning.types.results import result_of
from dbt_fallout.meaning.warehouse import Warehouse

_MAX_DEPTH = 30


class TermTypes:
    def __init__(self, warehouse: Warehouse, *, catalog: bool) -> None:
        self._sides, self._dialect = warehouse.sides, warehouse.dialect
        self._trust = Trust(catalog=catalog)
        self._known: dict[Term, DataType | None] = {}

    def of(self, term: Term, depth: int = 0) -> DataType | None:
        """None where it is not known, or may not be believed."""
        if term not in self._known:
            if depth > _MAX_DEPTH:
                return None
            self._known[term] = self._work_out(term, depth + 1)
        return self._known[term]

    def assumptions(self, *terms: Term) -> set[Assumption]:
        """What the catalog was asked about these terms' columns."""
        leaves = (part for term in terms for part in parts_of(term) if part.kind == LEAF)
        return types_of(self._sides[-1]).assumptions(*map(self._known.get, leaves))

    def _work_out(self, term: Term, depth: int) -> DataType | None:
        if term.kind == LEAF:
            return self._column(*term.text.split("\0", 1))
        if term.kind == CONSTANT and not term.operator.is_bare:
            return of_literal(term.text, self._dialect)
        if term.op is Op.RESIZED:
            found = self.of(term.args[0], depth)
            return found and DataType(found.family if term.operator.detail == "wider" else "number")
        if term.kind in (CALL, CONSTANT):
            steps = [*map(_as_step, term.args), (term.operator, "", tuple(range(len(term.args))))]
            call = Call(
                steps, len(term.args), self._dialect, lambda n: self.of(term.args[n], depth)
            )
            return result_of(call)
        if term.kind == WRAP:
            # A stored column keeps the type of the run that made the table.
            found = None if term.text == "stored" else self.of(term.args[0], depth)
        elif term.kind == AGGREGATE or (term.kind, term.text, len(term.args)) == (SUBQUERY, "", 2):
            found = self.of(term.args[1], depth) if len(term.args) > 1 else None
        elif term.kind == EITHER and term.text.startswith(("union", "incremental")):
            found = common([self.of(arg, depth) for arg in term.args], self._dialect, union=True)
        else:
            return None
        return found and replace(found, literal=None)

    def _column(self, unique_id: str, name: str) -> DataType | None:
        """Only if every side that has the node gives the column one type."""
        sides = [side for side in self._sides if side.node(unique_id)]
        found = [believed(types_of(side).column(unique_id, name), self._trust) for side in sides]
        return found[-1] if len({each and each.bare for each in found}) == 1 else None


def _as_step(term: Term) -> Step:
    """As much of an operand as the rules look at, such as the word that names a date part."""
    if term.kind == CALL or term.operator.is_bare:
        return term.operator, "", ()
    return (plan.CONSTANT, term.text, ()) if term.kind == CONSTANT else (plan.COLUMN, "", (0,))


def is_exact(found: DataType) -> bool:
    """Whether we know which type it is, and for a decimal its scale."""
    return bool(found.name) and found.family not in ("array", "map", "number", "struct")
