"""Each node's lineage at one revision, worked out on demand."""

from collections.abc import Mapping
from functools import partial

from msgspec.structs import replace

from dbt_fallout.artifacts.manifest import EPHEMERAL_PREFIX
from dbt_fallout.domain.copies import copy_of
from dbt_fallout.domain.digest import digest
from dbt_fallout.domain.lineage import Analysis, Problem, Shape, Unread
from dbt_fallout.domain.rendering import Rendered
from dbt_fallout.domain.sql.query import Query
from dbt_fallout.domain.unknowns import Opacity
from dbt_fallout.project.analysis.bounded_recursion import Descent
from dbt_fallout.project.analysis.contract_order import as_contracted, in_contract_order
from dbt_fallout.project.analysis.functions import function_content
from dbt_fallout.project.analysis.listed_columns import Listed, listing
from dbt_fallout.project.analysis.opaque_code import unread_code, unread_sql
from dbt_fallout.project.analysis.other_environment import is_only_requalified
from dbt_fallout.project.analysis.partial import analyse_partly
from dbt_fallout.project.analysis.queries import Queries
from dbt_fallout.project.analysis.sources import Sources
from dbt_fallout.project.analysis.stored_case import matches_names, spellings
from dbt_fallout.project.analysis.warehouse_queries import with_asked
from dbt_fallout.project.nodes.directory import Directory
from dbt_fallout.project.packages.package import Definition
from dbt_fallout.project.rendering.routes import FOREIGN
from dbt_fallout.project.session.job import Job, Outline
from dbt_fallout.project.session.shared import Shared

_CYCLE = Opacity("cycle", "it depends on itself", "Break the cycle of refs.")


class Analyses:
    def __init__(
        self,
        directory: Directory,
        queries: Queries,
        listed: Listed,
        sources: Sources,
        shared: Shared,
        assumed: Mapping[str, Analysis],
    ) -> None:
        self._directory = directory
        self._queries = queries
        self._listed = listed
        self._sources = sources
        self._shared = shared
        self._descent = Descent()
        self._analyses = dict(assumed)
        self._shapes = {unique_id: analysis.shape for unique_id, analysis in assumed.items()}

    def is_known(self, unique_id: str) -> bool:
        return unique_id in self._analyses

    def analysis(self, unique_id: str) -> Analysis:
        if unique_id in self._analyses:
            return self._analyses[unique_id]
        found = self._descent.run(unique_id, partial(self._remember_analysis, unique_id))
        return found or listing(self._listed.shape(unique_id))

    def shape(self, unique_id: str) -> Shape:
        if unique_id in self._shapes:
            return self._shapes[unique_id]
        return self._descent.run(unique_id, partial(self._remember_shape, unique_id)) or Shape()

    def when(self, definition: Definition, condition: str) -> Analysis:
        rendered = self._queries.rendered_when(definition, condition)
        config = self._directory.configs.with_code(definition, rendered.config)
        query = self._queries.query_from(definition, rendered, config)
        taken = self._queries.rendered(definition), self._queries.query(definition)
        if is_only_requalified(taken, (rendered, query)):
            return self.analysis(definition.unique_id)
        return self._from_sql(definition, rendered, query)

    def job(self, query: Query) -> Job:
        others = dict.fromkeys(read for _, read in query.relations if read != query.unique_id)
        shapes = {each: self._listed.with_structs(each, self.shape(each)) for each in others}
        for each in others if matches_names(query) else ():
            shapes[each] = replace(shapes[each], spellings=spellings(each, self.analysis))
        return Job("analysis", digest(query, shapes), query, shapes)

    def outline(self, unique_id: str) -> Job | None:
        """A select list that names its columns spares a walk up the graph. This job reads it."""
        is_known = unique_id in self._shapes or unique_id in self._analyses
        definition = None if is_known else self._directory.definition(unique_id)
        if definition is None or definition.kind not in ("model", "snapshot"):
            return None
        query = self._queries.query(definition)
        return (
            _outline(query) if query and not self._queries.rendered(definition).stand_ins else None
        )

    def _remember_shape(self, unique_id: str) -> Shape:
        job = self.outline(unique_id)
        shape = self._shared.done(job, Outline).shape if job else None
        shape = shape and in_contract_order(self._directory, unique_id, shape)
        shape = shape or (self._analyses.get(unique_id) or self._remember_analysis(unique_id)).shape
        return self._shapes.setdefault(unique_id, shape)

    def _remember_analysis(self, unique_id: str) -> Analysis:
        analysis = self._analyse(unique_id)
        if unique_id in self._descent.cyclic:
            opaque = listing(self._listed.shape(unique_id), self._code_digest(unique_id))
            analysis = replace(opaque, opacity=_CYCLE, parents=analysis.parents)
        self._analyses[unique_id] = analysis
        return analysis

    def _code_digest(self, unique_id: str) -> str:
        definition = self._directory.definition(unique_id)
        return digest(self._directory.code(definition).text.split() if definition else "")

    def _analyse(self, unique_id: str) -> Analysis:
        definition = self._directory.definition(unique_id)
        if definition is None:
            foreign = self._directory.is_foreign(unique_id)
            return replace(listing(Shape()), opacity=FOREIGN if foreign else None)
        if definition.kind == "seed":
            return self._listed.seed(definition)
        if definition.kind == "source":
            return self._source(definition)
        rendered = self._queries.rendered(definition)
        if definition.kind == "function":
            return self._function(definition, rendered)
        return self._from_sql(definition, rendered, self._queries.query(definition))

    def _source(self, definition: Definition) -> Analysis:
        content = self._sources.content(definition)
        parent = self._sources.built_by(definition)
        if parent is None:
            return listing(self._listed.shape(definition.unique_id), content)
        return copy_of(parent, self.shape(parent), content)

    def _function(self, definition: Definition, rendered: Rendered) -> Analysis:
        content = function_content(self._directory, self._queries, definition, self._tokens)
        analysis = listing(Shape((), "complete"), content)
        return self._with_parents(replace(analysis, parents=_ids(rendered)), rendered)

    def _tokens(self, sql: str) -> str:
        query = Query("", sql, self._queries.dialect)
        return self._shared.done(Job("tokens", digest(query), query), str)

    def _of_query(self, query: Query) -> Analysis:
        return self._shared.done(self.job(query), Analysis)

    def _from_sql(
        self, definition: Definition, rendered: Rendered, query: Query | None
    ) -> Analysis:
        text = self._directory.code(definition).text
        if query is None:
            analysis = Analysis(Shape(), opacity=rendered.opacity, content=rendered.content)
        elif rendered.stand_ins:
            analysis = analyse_partly(query, rendered, text, self._of_query, self.shape)
            query = None
        else:
            analysis = self._of_query(query)
        if query and rendered.asked and not analysis.opacity:
            analysis = with_asked(analysis, query, text, rendered.asked, self._of_query, self.shape)
        if analysis.opacity:
            shape = self._shared.done(_outline(query), Outline).shape if query else None
            read = (
                (n for text, n in query.relations if EPHEMERAL_PREFIX not in text) if query else ()
            )
            parents = (*_ids(rendered), *(n for n in read if n != definition.unique_id))
            content = analysis.content or (self._tokens(query.sql) if query else "")
            analysis = replace(
                listing(shape or self._listed.shape(definition.unique_id), content),
                opacity=analysis.opacity,
                parents=tuple(dict.fromkeys(parents)),
                unread=unread_sql(query, content) if query else self._unread(definition, text),
            )
        analysis = as_contracted(self._directory, definition.unique_id, analysis)
        return self._with_parents(analysis, rendered)

    def _unread(self, definition: Definition, text: str) -> Unread | None:
        config = self._directory.configs.resolved(definition)
        adapter = self._directory.packages.settings.adapter
        return unread_code(self._queries, definition, config, adapter) if text else None

    def _with_parents(self, analysis: Analysis, rendered: Rendered) -> Analysis:
        """Adds a problem for each `ref` or `source` that does not resolve."""
        problems = []
        for node in dict.fromkeys(rendered.parents):
            if self._directory.is_missing(node.unique_id):
                at = (rendered.sql or "").find(node.relation.rendered)
                line = (rendered.sql or "").count("\n", 0, at) + 1 if at >= 0 else None
                disabled = bool(self._directory.defined(node.unique_id))
                if disabled and node.unique_id in rendered.unreached:
                    continue
                state = "is disabled" if disabled else "does not exist"
                message = f"reads {node.name}, which {state}"
                problems.append(Problem("missing_node", node.unique_id, message, line, disabled))
        return replace(analysis, problems=(*problems, *analysis.problems)) if problems else analysis


def _outline(query: Query) -> Job:
    return Job("outline", digest(query), query)


def _ids(rendered: Rendered) -> tuple[str, ...]:
    return tuple(dict.fromkeys(node.unique_id for node in rendered.parents))
