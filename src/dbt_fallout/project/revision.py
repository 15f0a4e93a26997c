"""One dbt project at one revision: the `Project` that every layer above asks."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from dbt_fallout.artifacts import seeds
from dbt_fallout.domain.claims import Claim
from dbt_fallout.domain.digest import digest
from dbt_fallout.domain.fields import Field
from dbt_fallout.domain.lineage import Analysis
from dbt_fallout.domain.nodes import Consumer, Hook, Node, Place, Properties
from dbt_fallout.domain.rendering import Macro
from dbt_fallout.domain.seeds import SeedFile
from dbt_fallout.domain.sql.dialects import dialect_of
from dbt_fallout.domain.sql.flaws import Flaw
from dbt_fallout.domain.sql.query import Query
from dbt_fallout.domain.unknowns import Doubt, Status
from dbt_fallout.meaning.types.stated import StatedTypes
from dbt_fallout.project.analysis.analyses import Analyses
from dbt_fallout.project.analysis.arrivals import Arrivals
from dbt_fallout.project.analysis.flaws import begin_flaws, flaws_of, knows_function
from dbt_fallout.project.analysis.hooks import Hooks
from dbt_fallout.project.analysis.jinja_context import RenderingHost
from dbt_fallout.project.analysis.listed_columns import Listed, listing
from dbt_fallout.project.analysis.other_environment import with_parents_alike
from dbt_fallout.project.analysis.prefetch import prefetch
from dbt_fallout.project.analysis.queries import Queries
from dbt_fallout.project.analysis.readers import Readers
from dbt_fallout.project.analysis.source_digest import source_digest
from dbt_fallout.project.analysis.sources import Sources
from dbt_fallout.project.consumers.index import Consumers
from dbt_fallout.project.consumers.uses import UseReader
from dbt_fallout.project.nodes.directory import Directory
from dbt_fallout.project.nodes.places import place_of
from dbt_fallout.project.nodes.properties import read_properties
from dbt_fallout.project.packages.package import Definition
from dbt_fallout.project.rendering.compiled_sql import Evidence
from dbt_fallout.project.rendering.sql_source import SqlSource
from dbt_fallout.project.session.manifest import Catalog
from dbt_fallout.project.session.shared import Shared

if TYPE_CHECKING:
    from dbt_fallout.project.rendering.run_dbt import Compiler

_WITH_SQL = ("model", "snapshot", "test")


class Revision:
    """See `Project` for what each method promises."""

    def __init__(
        self,
        shared: Shared,
        directory: Directory,
        catalog: Catalog,
        evidence: Evidence,
        compiler: "Compiler | None" = None,
        assumed: Mapping[str, Analysis] | None = None,
        doubts: Mapping[str, Doubt] | None = None,
        macros: Mapping[str, Sequence[Macro]] | None = None,
    ) -> None:
        self.name = directory.packages.settings.project
        self.adapter = directory.packages.settings.adapter
        self.dialect = dialect_of(self.adapter)
        self.directory = directory
        self.evidence = evidence
        self.shared = shared
        self.catalog = catalog
        self._compiler = compiler
        self.assumed = dict(assumed or {})
        self._macros = macros
        host = RenderingHost(
            directory, catalog, self, lambda each: self._analyses.shape(each), macros
        )
        source = SqlSource(host, shared.cache, evidence, compiler)
        self.queries = Queries(directory, source, self.dialect)
        self.hook_reader = Hooks(directory, host, shared.cache)
        self.listed = Listed(directory, catalog, shared, self.dialect)
        self.sources = Sources(directory)
        arrivals = Arrivals(directory, self.queries, catalog, assumes=bool(assumed))
        self.readers = Readers(directory, arrivals)
        mentions = UseReader(directory, shared, self.dialect)
        self.consumer_index = Consumers(mentions, self.readers, self.parents)
        self._analyses: Analyses = Analyses(
            directory, self.queries, self.listed, self.sources, shared, self.assumed
        )
        self._doubts = doubts or {}
        self._properties: dict[str, Properties] = {}
        self._parents: dict[str, Sequence[str]] = {}
        self._types = StatedTypes(self, self._analyses.analysis, catalog.columns)

    @property
    def follows_from_files(self) -> bool:
        """Whether nothing but its files, artifacts and settings decides its answers."""
        compared = self.directory.role.earlier or self.directory.role.among_builds
        return not (self.assumed or self._doubts or self._compiler or self._macros or compared)

    def nodes(self) -> Sequence[Node]:
        return self._nodes

    @cached_property
    def _nodes(self) -> list[Node]:
        ids = {each.unique_id for each in self.directory.everything if each.kind != "test"}
        if self.directory.packages.other_projects:
            read = (
                p for d in self.directory.everything for p in self.directory.declared_parents(d)
            )
            ids.update(filter(self.directory.is_foreign, read))
        return [self.directory.node(unique_id) for unique_id in sorted(ids)]

    def node(self, unique_id: str) -> Node | None:
        exists = not unique_id.startswith("test.") and self.directory.exists(unique_id)
        return self.directory.node(unique_id) if exists else None

    def is_undefined(self, unique_id: str) -> bool:
        directory = self.directory
        return not (
            directory.defined(unique_id)
            or directory.packages.uninstalled
            or directory.exists(unique_id)
        )

    def find(self, name: str) -> Node:
        from dbt_fallout.project.nodes.lookup import find

        return find(self.directory, name)

    def properties(self, unique_id: str) -> Properties:
        if unique_id not in self._properties:
            definition = self.directory.definition(unique_id)
            found = (
                read_properties(self.directory, definition, self.dialect) if definition else None
            )
            self._properties[unique_id] = found or Properties()
        return self._properties[unique_id]

    def materialized(self, unique_id: str) -> str:
        definition = self.directory.definition(unique_id)
        config = self.directory.configs.resolved(definition) if definition else {}
        return str(config.get("materialized", ""))

    def stored_at(self, unique_id: str) -> Place | None:
        definition = self.directory.definition(unique_id)
        return place_of(self.directory, definition) if definition else None

    def hooks(self, unique_id: str) -> Sequence[Hook]:
        definition = self.directory.definition(unique_id)
        return self.hook_reader.of_node(definition) if definition else ()

    def parents(self, unique_id: str) -> Sequence[str]:
        if unique_id not in self._parents:
            definition = self.directory.definition(unique_id)
            found = self._parents_of(definition) if definition else []
            found += self.assumed[unique_id].parents if unique_id in self.assumed else ()
            self._parents[unique_id] = [each for each in dict.fromkeys(found) if each != unique_id]
        return self._parents[unique_id]

    def _parents_of(self, definition: Definition) -> list[str]:
        if definition.kind == "source":
            return [parent] if (parent := self.sources.built_by(definition)) else []
        if definition.kind == "seed":
            return []
        named = [node.unique_id for node in self.queries.rendered(definition).parents]
        query = self.queries.query(definition) if definition.kind in _WITH_SQL else None
        if query and any(read not in (*named, query.unique_id) for _, read in query.relations):
            named += self._analyses.analysis(definition.unique_id).parents
        return named + self.queries.hook_parents(definition)

    def declared_parents(self, unique_id: str) -> Sequence[str]:
        definition = self.directory.definition(unique_id)
        if definition is None or definition.kind not in _WITH_SQL:
            return ()
        named = [node.unique_id for node in self.queries.rendered(definition).parents]
        return named + self.queries.hook_parents(definition)

    def possible_children(self, unique_id: str) -> Sequence[str]:
        found = {each.unique_id for each in self.readers.of(unique_id) if each.kind != "test"}
        found.update(self.sources.sharing(unique_id))
        found.update(child for child, each in self.assumed.items() if unique_id in each.parents)
        return sorted(found - {unique_id})

    def consumers(self, unique_id: str) -> Sequence[Consumer]:
        return self.consumer_index.of(unique_id)

    def claims(self, unique_id: str) -> Sequence[Claim]:
        return self.consumer_index.claims(unique_id)

    def fields(self) -> Sequence[Field]:
        return self.consumer_index.fields

    def exposures(self) -> Sequence[Consumer]:
        return self.consumer_index.exposures()

    def analysis(self, unique_id: str) -> Analysis:
        analysis = self._analyses.analysis(unique_id)
        if unique_id in self._doubts:
            doubt, content = self._doubts[unique_id]
            opaque = listing(analysis.shape, digest(doubt.detail, content, self._code(unique_id)))
            return replace(
                opaque, opacity=doubt, parents=analysis.parents, problems=analysis.problems
            )
        return analysis

    def _code(self, unique_id: str) -> list[str]:
        definition = self.directory.definition(unique_id)
        return self.directory.code(definition).text.split() if definition else []

    def prefetch(self, unique_ids: Iterable[str]) -> None:
        wanted = [each for each in dict.fromkeys(unique_ids) if not self._analyses.is_known(each)]
        self.directory.read_ahead([d for each in wanted for d in self.directory.defined(each)])
        definitions = [
            d for d in map(self.directory.definition, wanted) if d and d.kind in _WITH_SQL
        ]
        prefetch(definitions, self.queries, self._analyses, self.shared)

    def status(self, unique_id: str) -> Status:
        if opacity := self.analysis(unique_id).opacity:
            return opacity.status
        return "catalog_backed" if self.in_catalog(unique_id) else "parsed"

    def in_catalog(self, unique_id: str) -> bool:
        return self.catalog.lists(unique_id)

    def data_type(self, unique_id: str, column: str) -> str | None:
        return self._types.of(unique_id, column)

    def seed_kinds(self, unique_id: str) -> Sequence[str]:
        seed = self.directory.definition(unique_id)
        return self.listed.seed_kinds(seed) if seed else ()

    def _query(self, unique_id: str) -> Query | None:
        definition = self.directory.definition(unique_id)
        return (
            self.queries.query(definition) if definition and definition.kind in _WITH_SQL else None
        )

    def prefetch_flaws(self, unique_id: str) -> None:
        if query := self._query(unique_id):
            begin_flaws(query, self.shared)

    def flaws(self, unique_id: str) -> Sequence[Flaw]:
        definition, query = self.directory.definition(unique_id), self._query(unique_id)
        return (
            flaws_of(definition, query, self.directory, self.shared) if definition and query else ()
        )

    def knows_function(self, name: str, by_use: bool) -> bool:
        return knows_function(self.directory, name, by_use=by_use)

    def locate(self, unique_id: str, line: int | None, name: str | None = None) -> int | None:
        definition = self.directory.definition(unique_id)
        if definition is None:
            return None
        if definition.kind == "source":
            properties = self.properties(unique_id)
            column = properties.columns.get(name or "")
            return column.line if column else properties.line
        if definition.kind == "seed":
            return 1 if name else None
        return self.queries.locate(definition, line, name)

    def source_digest(self, unique_id: str) -> str:
        query = self._query(unique_id)
        return source_digest(query, self._analyses.shape) if query else ""

    def seed_file(self, unique_id: str) -> SeedFile | None:
        definition = self.directory.definition(unique_id)
        return self.listed.seed_file(definition) if definition else None

    def seed_digest(self, unique_id: str, columns: Sequence[str]) -> str:
        definition = self.directory.definition(unique_id)
        return self.listed.seed_digest(definition, columns) if definition else ""

    def seed_cells(self, unique_id: str, columns: Sequence[str]) -> Sequence[tuple[str, ...]]:
        file = self.seed_file(unique_id)
        if file is None or len(file.data) > 2**20 or not set(columns) <= set(file.columns):
            return []
        _, *rows = seeds.rows(file.data, file.delimiter)
        full = seeds.loaded(filter(None, rows), len(file.columns), copied=False)
        return list(seeds.picked(full, file.positions(columns)))

    def untaken_branches(self, unique_id: str) -> Mapping[str, str]:
        definition = self.directory.definition(unique_id)
        has_sql = definition and definition.kind in _WITH_SQL and unique_id not in self.assumed
        if definition is None or not has_sql or self.directory.packages.tree is None:
            return {}
        return self.queries.untaken(definition) if not self.directory.role.among_builds else {}

    def is_pinned(self, unique_id: str, condition: str) -> bool:
        definition = self.directory.definition(unique_id)
        return bool(definition and self.queries.source.is_pinned(definition.package, condition))

    def analysis_when(self, unique_id: str, condition: str) -> Analysis:
        definition = self.directory.definition(unique_id)
        # One that only the other side names may still decide a branch of this one.
        if definition is None or not self.untaken_branches(unique_id):
            return self.analysis(unique_id)
        there = self._analyses.when(definition, condition)
        return with_parents_alike(self, unique_id, condition, there)

    def assuming(self, analyses: Mapping[str, Analysis]) -> "Revision":
        assumed = self.assumed | dict(analyses)
        return Revision(
            self.shared,
            self.directory,
            self.catalog,
            self.evidence,
            self._compiler,
            assumed,
            self._doubts,
            self._macros,
        )

    def rendering_with(
        self, evidence: Evidence, macros: Mapping[str, Sequence[Macro]] | None = None
    ) -> "Revision":
        """The same files, with less of dbt's SQL, or other macros for some installed packages."""
        given = self._compiler, self.assumed, self._doubts, macros or self._macros
        return Revision(self.shared, self.directory, self.catalog, evidence, *given)

    def doubting(self, doubts: Mapping[str, Doubt]) -> "Revision":
        """The same revision with these nodes unknown. The two share all that is worked out."""
        doubted = copy(self)
        doubted._doubts = {**self._doubts, **doubts}
        return doubted
