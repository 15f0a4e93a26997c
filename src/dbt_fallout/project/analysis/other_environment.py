"""A model's analysis where one of its conditions goes the other way."""

from collections.abc import Iterable

from msgspec.structs import replace

from dbt_fallout.domain.lineage import IDENTITY, Analysis
from dbt_fallout.domain.project import Project
from dbt_fallout.domain.rendering import Rendered
from dbt_fallout.domain.sql.query import Query
from dbt_fallout.templating.text import words

_MOST_STARS = 6


def is_only_requalified(*both: tuple[Rendered, Query | None]) -> bool:
    """Whether they differ only in the database or schema before the names of the same nodes."""
    forms = []
    for rendered, query in both:
        if query is None or rendered.stand_ins or rendered.asked:
            return False
        nodes, later = dict(reversed(query.relations)), query.incremental
        sql = [_unqualified(text, nodes) for text in (query.sql, (later and later.sql) or "")]
        settings = later and replace(later, sql=None), query.snapshot
        forms.append((sql, settings, rendered.parents, rendered.unreached))
    return forms[0] == forms[1]


def _unqualified(sql: str, nodes: dict[str, str]) -> list[object]:
    parts, position = list[object](), 0
    for start, end in sorted(words.dotted_spans(sql)):
        if node := nodes.get(sql[start:end]):
            parts += [sql[position:start], node, sql[start:end].rpartition(".")[2]]
            position = end
    return [*parts, sql[position:]]


def with_parents_alike(
    project: Project, unique_id: str, condition: str, there: Analysis
) -> Analysis:
    """The condition goes that way in its parents too, but `there` is bound to them as they are."""
    known = {problem.name for problem in project.analysis(unique_id).problems}
    if all(p.kind != "missing_column" or p.name in known for p in there.problems):
        return there
    reshaped = _reshaped(project, there.parents, condition, _MOST_STARS)
    return project.assuming(reshaped).analysis_when(unique_id, condition) if reshaped else there


def _reshaped(
    project: Project, nodes: Iterable[str], condition: str, depth: int
) -> dict[str, Analysis]:
    found = {}
    for node in filter(project.node, nodes if depth else ()):
        here = project.analysis(node)
        above = _reshaped(project, _starred(here), condition, depth - 1)
        there = (project.assuming(above) if above else project).analysis_when(node, condition)
        if there.shape != here.shape and not there.opacity:
            found[node] = there
    return found


def _starred(analysis: Analysis) -> list[str]:
    """The parents of which it copies a column that it does not name."""
    named = {(node, column) for node, column, _ in analysis.named}
    copies = (e for output in analysis.outputs for e in output.inputs if e.kind == IDENTITY)
    return list(dict.fromkeys(edge.node for edge in copies if edge[:2] not in named))
