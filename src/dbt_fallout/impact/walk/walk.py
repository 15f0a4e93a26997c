"""Compares the two sides node by node, from the edited ones down as far as a difference shows."""

from collections.abc import Iterator
from typing import cast

from dbt_fallout.domain.comparison import Comparison
from dbt_fallout.domain.lineage import ROW_SET, Analysis
from dbt_fallout.domain.nodes import Node
from dbt_fallout.domain.project import Project
from dbt_fallout.domain.sql import plan
from dbt_fallout.impact.walk import renames, seeds_and_sources
from dbt_fallout.impact.walk.delta import Delta, Difference, Side, difference
from dbt_fallout.impact.walk.meanings import Meanings
from dbt_fallout.impact.walk.order import Cone, depends_on_itself
from dbt_fallout.meaning.evaluate import evaluate
from dbt_fallout.meaning.meaning import Meaning, boundary


class Walk:
    def __init__(self, comparison: Comparison) -> None:
        self.comparison, self.supposed = comparison, comparison.supposed
        base, head, edited = comparison.base, comparison.head, comparison.edited
        old_ids = renames.predecessors(base, head, sorted(edited))
        renamed = renames.Renamed(base, head, old_ids)
        self.renamed = {unique_id for unique_id in old_ids if renamed.has_new_name(unique_id)}
        """Added nodes that are compared with the removed ones whose place they take."""
        base = cast(Project, renamed) if old_ids else base
        self.base, self.head = base, head
        self.edited = {node for node in edited if base.node(node) or head.node(node)}
        self.absent = sorted(set(edited) - self.edited - set(old_ids.values()))
        """Nodes that something edited names, and neither side has."""
        self.deltas: dict[str, Delta] = {}
        self.doubted: set[str] = set()
        """Nodes that are, or read, an unknown. Whoever consumes `run` adds to it."""
        self.meanings = Meanings(base, head, comparison.trust, self.doubted)
        self.changed: dict[str, frozenset[str]] = {}
        self.changed_above: dict[str, list[str]] = {}
        """For each node, the changed ones that it may read in any Jinja branch."""
        self._cone: Cone | None = None

    def run(self) -> Iterator[Delta]:
        """Yields each node that is edited or reads a difference. The caller may amend its delta."""
        edited = sorted(self.edited)
        for project in (self.base, self.head):
            project.prefetch([node for node in edited if project.node(node)])
        for node in filter(self.head.node, edited if self.supposed is None else ()):
            if not self.base.node(node) or self.base.analysis(node) is not self.head.analysis(node):
                self.head.prefetch_flaws(node)
        self.meanings.open_around(edited)
        cone = self._cone = Cone(self.base, self.head, edited)
        due = set(edited)
        for wave in cone.waves():
            wave = [node for node in wave if node in due]
            self.head.prefetch([node for node in wave if self.head.node(node)])
            for unique_id in wave:
                if (delta := self._compare(unique_id)) is None:
                    continue
                delta.recased = self._is_recased(delta)
                self.deltas[unique_id] = delta
                yield delta
                if delta.is_visible:
                    self.changed[unique_id] = frozenset(
                        (*delta.difference.data, *delta.difference.structure)
                    )
                if delta.is_visible or unique_id in self.doubted:
                    due.update(cone.children[unique_id])
                for child in cone.children[unique_id] if delta.difference else ():
                    self.changed_above.setdefault(child, []).append(unique_id)

    def parents(self, delta: Delta) -> list[str]:
        """Its parents on either side, by SQL or by declaration."""
        unique_id = delta.node.unique_id
        found = [*self.head.parents(unique_id), *delta.new.analysis.parents] if delta.new else []
        if delta.old:
            found += delta.old.analysis.parents
        return [parent for parent in dict.fromkeys(found) if parent != unique_id]

    def is_in_a_cycle(self, unique_id: str) -> bool:
        stuck = self._cone.stuck if self._cone else set()
        return unique_id in stuck and depends_on_itself(self.head, unique_id, stuck)

    def reshaped_parents(self, delta: Delta) -> dict[str, Analysis]:
        """The base side's analysis of each parent whose columns differ."""
        above = (self.deltas.get(parent) for parent in self.parents(delta))
        return {d.node.unique_id: d.old.analysis for d in above if d and d.old and d.reshaped}

    def _is_recased(self, delta: Delta) -> bool:
        if not (delta.old and delta.new):
            return False
        old, new = delta.old.analysis, delta.new.analysis
        if any(self.deltas[parent].recased for parent in new.parents if parent in self.deltas):
            return True
        before = {} if old is new else {o.name: o.alias or o.name for o in old.outputs}
        return any(before[o.name] != (o.alias or o.name) for o in new.outputs if o.name in before)

    def _compare(self, unique_id: str) -> Delta | None:
        is_edited = unique_id in self.edited
        node = self.head.node(unique_id)
        if node is None:
            return self._one_sided(unique_id) if is_edited else None
        if is_edited and self.base.node(unique_id) is None:
            return self._one_sided(unique_id)
        new = self.head.analysis(unique_id)
        parents = {*self.head.parents(unique_id), *new.parents}
        reached = any(parent in self.changed or parent in self.doubted for parent in parents)
        if not (is_edited or reached or unique_id in self.changed_above):
            return None
        rebinds = is_edited or any(p in self.deltas and self.deltas[p].reshaped for p in parents)
        old = self.base.analysis(unique_id) if rebinds else new
        if old.opacity or new.opacity:
            return Delta(node, *self._as_boundary(unique_id, old, new), is_edited, opaque=True)
        if not new.steps or not old.steps:
            sides = seeds_and_sources.table_sides(
                self.meanings.terms, self.base, self.head, node, old, new
            )
        elif _same_plan(old, new) and not self.reads_a_change(new) and not is_edited:
            return Delta(node, *self._as_boundary(unique_id, old, new), is_edited)
        else:
            sides = self.sides(node, old, new)
        self.meanings.old[unique_id], self.meanings.new[unique_id] = (
            sides[0].meaning,
            sides[1].meaning,
        )
        return Delta(node, *sides, is_edited, difference(*sides))

    def sides(self, node: Node, old: Analysis, new: Analysis) -> tuple[Side, Side]:
        thorough = not _same_plan(old, new)
        return self._side(node, old, thorough, old=True), self._side(node, new, thorough, old=False)

    def _as_boundary(self, unique_id: str, old: Analysis, new: Analysis) -> tuple[Side, Side]:
        meaning = boundary(self.meanings.terms, unique_id)
        if old.opacity or new.opacity:
            self.meanings.old[unique_id] = self.meanings.new[unique_id] = meaning
        return Side(old, meaning), Side(new, meaning)

    def _one_sided(self, unique_id: str) -> Delta:
        removed = self.head.node(unique_id) is None
        project = self.base if removed else self.head
        node, analysis = project.node(unique_id), project.analysis(unique_id)
        assert node is not None
        side = self._side(node, analysis, thorough=True, old=removed)
        names = [*analysis.shape.columns]
        if removed:
            self.meanings.old[unique_id] = side.meaning
            self.meanings.new[unique_id] = boundary(self.meanings.terms, f"gone {unique_id}")
            return Delta(node, side, None, True, Difference(removed=names, rows=True))
        self.meanings.new[unique_id] = side.meaning
        return Delta(node, None, side, True, Difference(added=names), opaque=bool(analysis.opacity))

    def _side(self, node: Node, analysis: Analysis, thorough: bool, *, old: bool) -> Side:
        terms, unique_id = self.meanings.terms, node.unique_id
        if analysis.opacity or not analysis.steps:
            return Side(analysis, boundary(terms, unique_id))

        def parent(name: str) -> Meaning:
            return self.meanings.before(name) if old else self.meanings.after(name)

        evaluation = evaluate(terms, unique_id, analysis, parent, self.changed, thorough=thorough)
        return Side(analysis, evaluation.meaning, evaluation)

    def reads_a_change(self, analysis: Analysis) -> bool:
        changed = {
            parent: self.changed[parent] for parent in analysis.parents if parent in self.changed
        }
        names = {name for names in changed.values() for name in names}
        if ROW_SET in names:
            return True
        steps = analysis.steps
        return any(
            text in names
            and (
                op == plan.PICK
                or (op == plan.COLUMN and text in changed.get(steps[args[0]][1], ()))
            )
            for op, text, args in steps
        )


def _same_plan(old: Analysis, new: Analysis) -> bool:
    if old is new:
        return True
    same_outputs = [o.step for o in old.outputs] == [o.step for o in new.outputs]
    return same_outputs and (old.steps, old.rows, old.shape) == (new.steps, new.rows, new.shape)
