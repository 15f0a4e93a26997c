"""The type of a column, as far as its SQL settles it."""

from typing import NamedTuple

from dbt_fallout.domain import plan
from dbt_fallout.domain.data_types import family_of
from dbt_fallout.domain.lineage import Analysis
from dbt_fallout.domain.project import Project
from dbt_fallout.domain.words import words

_MAX_DEPTH = 150
_TEXT = "concat concatws dpipe upper lower trim replace initcap groupconcat splitpart timetostr"
_BOOLEAN = "and or not eq lt lte same is in like ilike logicaland logicalor"
_FIXED = {
    **dict.fromkeys(_TEXT.split(), "text"),
    **dict.fromkeys(_BOOLEAN.split(), "boolean"),
    **dict.fromkeys(("count", "rownumber", "rank", "denserank", "length"), "bigint"),
}
_LIKE_FIRST = words(
    """min max anyvalue nullif abs neg lag lead firstvalue lastvalue filter ignorenulls
    distinct"""
)
_NUMERIC = ("integer", "decimal", "float")


class Inferred(NamedTuple):
    name: str
    exact: bool
    """False where only the type's family is known."""


def infer_type(project: Project, unique_id: str, column: str, depth: int = 0) -> Inferred | None:
    """Follows copies up the graph. The catalog may be stale for any node that has SQL."""
    node = project.node(unique_id)
    if node is None:
        return None
    analysis = project.analysis(unique_id)
    output = analysis.output(column)
    if output is None:
        return None
    if output.step >= 0 and not analysis.opacity:
        return _Inference(project, unique_id, analysis).of(output.step, depth)
    known = output.data_type or (
        project.data_type(unique_id, column) if project.in_catalog(unique_id) else None
    )
    return Inferred(known.lower(), exact=True) if known else None


class _Inference:
    def __init__(self, project: Project, unique_id: str, analysis: Analysis) -> None:
        self._project, self._id, self._steps = project, unique_id, analysis.steps

    def of(self, position: int, depth: int) -> Inferred | None:
        if depth > _MAX_DEPTH:
            return None
        op, text, args = self._steps[position]
        if op == plan.COLUMN:
            parent = self._steps[args[0]][1]
            return (
                infer_type(self._project, parent, text, depth + 3) if parent != self._id else None
            )
        if op in (plan.JOINED, plan.RIGHT, plan.BRANCH, plan.OUTER, plan.STORED):
            return self.of(args[-1], depth + 1)
        if op == plan.AGGREGATE:
            return self.of(args[1], depth + 1)
        if op == plan.CONSTANT and (text.startswith("'") or text in ("true", "false")):
            return Inferred("text" if text.startswith("'") else "boolean", exact=False)
        return self._call(text, args, depth + 1) if op in (plan.CALL, plan.CONSTANT) else None

    def _call(self, text: str, args: tuple[int, ...], depth: int) -> Inferred | None:
        if text.startswith(plan.CAST):
            return Inferred(text.removeprefix(plan.CAST), exact=True)
        operator, _, labels = text.rstrip(")").partition("(")
        if operator in _FIXED:
            return Inferred(_FIXED[operator], exact=False)
        operands = [label for label in labels.split(",") if "=" not in label]
        first = args[operands.index("this")] if "this" in operands else args[0] if args else None
        if first is None:
            return None
        if operator in _LIKE_FIRST:
            return self.of(first, depth)
        if operator == "sum" and self._project.dialect == "duckdb":
            inner = self.of(first, depth)
            return (
                Inferred(inner.name, exact=False)
                if inner and family_of(inner.name) in _NUMERIC
                else None
            )
        if operator in ("div", "avg") and self._project.dialect == "duckdb":
            inner = self.of(first, depth)
            return (
                Inferred("double", exact=False)
                if inner and family_of(inner.name) in _NUMERIC
                else None
            )
        if operator == "coalesce":
            inner = self.of(first, depth)
            fillers = all(
                self._steps[arg][0] == plan.CONSTANT and "." not in self._steps[arg][1]
                for arg in args
                if arg != first
            )
            return Inferred(inner.name, exact=False) if inner and fillers else None
        return None
