"""Changes that make a model build again. What did not build had no values to keep."""

import re
from collections.abc import Container
from functools import cache

from dbt_fallout.domain.comparison import Trust
from dbt_fallout.domain.impact import Change
from dbt_fallout.domain.lineage import ROW_SET, Analysis, Problem
from dbt_fallout.domain.project import Project
from dbt_fallout.domain.sql import plan
from dbt_fallout.domain.unknowns import Opacity

_ABOUT_ONE_NAME = ("missing_column", "ambiguous", "ungrouped", "duplicate")
_ALTER_NO_MEANING = (",", ";")


class Mends:
    def __init__(self, base: Project, head: Project) -> None:
        self._base, self._head = base, head
        self.by = cache(self._by)
        """Whether a change is a mend. Another edit that rides with one is not."""
        self._refused: dict[tuple[Project, str], dict[int, bool]] = {}
        """For the steps that were asked about, whether they or any under them are refused."""

    def _by(self, change: Change) -> bool:
        base, head = self._base, self._head
        if not head.node(change.node):
            return False
        if change.kind in ("added", "renamed", "model_added"):
            return self._supplies(change)
        if not base.node(change.node):
            return False
        if change.kind == "unknown":
            was, now = (side.analysis(change.node).opacity for side in (base, head))
            return _stops_dbt(was) and now is None
        before = base.analysis(change.node)
        if any(_concerns(problem, change, before) for problem in self._mended(change.node)):
            return True
        if self._is_mistyped(base, change) and not self._is_mistyped(head, change):
            return True
        return self._respells(change)

    def _is_mistyped(self, project: Project, change: Change) -> bool:
        from dbt_fallout.meaning.types.faults.find import faults_at
        from dbt_fallout.meaning.types.infer import believed, types_of

        analysis, types = project.analysis(change.node), types_of(project)
        known = self._refused.setdefault((project, change.node), {})
        for step in sorted(_steps_under(analysis, change.column, known)):
            known[step] = any(known[arg] for arg in analysis.steps[step][2]) or any(
                all(believed(types.step(analysis, at), Trust()) for at in fault.operands)
                for fault in faults_at(analysis.steps, step, types)
                if fault.is_certain
            )
        return known.get(_step_of(analysis, change.column), False)

    def _respells(self, change: Change) -> bool:
        """Whether it takes out a word that this warehouse certainly refuses."""
        written = set(re.findall(r"\w+", (change.before or "").lower()))
        gone = {
            f.word
            for f in self._base.flaws(change.node)
            if f.is_certain and f.word.lower() in written
        }
        return bool(gone and gone - {flaw.word for flaw in self._head.flaws(change.node)})

    def _supplies(self, change: Change) -> bool:
        """Whether it brings a column or a model that a reader was missing."""
        names = {"added": change.column, "renamed": change.after, "model_added": change.node}
        readers = self._head.possible_children(change.node)
        return any(
            problem.kind in ("missing_column", "missing_node")
            and problem.name == names[change.kind]
            for reader in readers
            if self._base.node(reader) and self._head.node(reader)
            for problem in self._mended(reader)
        )

    def _mended(self, unique_id: str) -> list[Problem]:
        before, after = self._base.analysis(unique_id), self._head.analysis(unique_id)
        left = {(problem.kind, problem.name) for problem in after.problems}
        gone = [each for each in before.problems if (each.kind, each.name) not in left]
        # A model that is disabled here may well be built elsewhere, and its reader with it.
        return [] if after.opacity else [each for each in gone if not each.is_disabled]


def _stops_dbt(opacity: Opacity | None) -> bool:
    """SQL that parses, and is only beyond our analysis, did build."""
    if opacity is not None and opacity.cause == "unparsed_sql":
        return opacity.detail.startswith(("its SQL does not parse", "its SQL holds"))
    return opacity is not None and opacity.cause in ("jinja_error", "cycle", "dbt_refuses")


def _step_of(analysis: Analysis, column: str) -> int:
    output = analysis.output(column) if column != ROW_SET else None
    return output.step if output else analysis.rows


def _steps_under(analysis: Analysis, column: str, done: Container[int] = ()) -> set[int]:
    seen, pending = set[int](), [_step_of(analysis, column)]
    while pending:
        if (step := pending.pop()) >= 0 and step not in seen and step not in done:
            seen.add(step)
            pending += analysis.steps[step][2]
    return seen


def _concerns(problem: Problem, change: Change, before: Analysis) -> bool:
    if problem.kind not in _ABOUT_ONE_NAME:
        return problem.name not in _ALTER_NO_MEANING
    if problem.kind == "missing_column":
        unbound = (plan.CONSTANT, f"name:{problem.name}")
        return any(before.steps[at][:2] == unbound for at in _steps_under(before, change.column))
    name = problem.name.rpartition(".")[2].lower()
    if problem.kind == "ungrouped" and change.kind == "rows_changed":
        return True
    return name in re.findall(r"\w+", (change.before or change.column).lower())
