"""One dbt project at one revision: the `Project` that every layer above asks."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from dbt_fallout.domain.dialects import dialect_of, fold
from dbt_fallout.domain.lineage import IDENTITY, Analysis, Opacity, Status
from dbt_fallout.domain.nodes import Consumer, Node, Properties
from dbt_fallout.domain.project import Project
from dbt_fallout.project.analyses import Analyses
from dbt_fallout.project.build import Catalog
from dbt_fallout.project.cache import digest
from dbt_fallout.project.consumers import Consumers
from dbt_fallout.project.directory import Directory
from dbt_fallout.project.host import RenderingHost
from dbt_fallout.project.listed import Listed, listing
from dbt_fallout.project.mentions import Mentions
from dbt_fallout.project.package import Definition
from dbt_fallout.project.prefetch import prefetch
from dbt_fallout.project.properties import read_properties
from dbt_fallout.project.queries import Queries
from dbt_fallout.project.readers import Readers
from dbt_fallout.project.rendering import SqlSource
from dbt_fallout.project.rendering_evidence import Evidence
from dbt_fallout.project.shared import Shared
from dbt_fallout.project.sources import Sources

if TYPE_CHECKING:
    from dbt_fallout.project.compile import Compiler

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
    ) -> None:
        self.name = directory.packages.settings.project
        self.adapter = directory.packages.settings.adapter
        self.dialect = dialect_of(self.adapter)
        self.directory = directory
        self.evidence = evidence
        self.shared = shared
        self.catalog = catalog
        self._compiler = compiler
        self._assumed = dict(assumed or {})
        host = RenderingHost(directory, catalog, self, lambda each: self._analyses.shape(each))
        source = SqlSource(host, shared.cache, evidence, compiler)
        self.queries = Queries(directory, source, self.dialect)
        self.listed = Listed(directory, catalog, shared, self.dialect)
        self.sources = Sources(directory)
        self.readers = Readers(directory, self.queries)
        mentions = Mentions(directory, shared, self.dialect)
        self.consumer_index = Consumers(mentions, self.readers, self.parents)
        self._analyses: Analyses = Analyses(
            directory, self.queries, self.listed, self.sources, shared, self._assumed
        )
        self._doubts: dict[str, tuple[Opacity, str]] = {}
        self._compared: tuple[Project | None, set[str]] = None, set()
        self._properties: dict[str, Properties] = {}
        self._parents: dict[str, Sequence[str]] = {}
        self._types: dict[str, dict[str, str | None]] = {}

    @property
    def follows_from_files(self) -> bool:
        """Whether nothing but its files, artifacts and settings decides its answers."""
        compared = self.directory.earlier or self.shared.compares_builds
        return not (self._assumed or self._compiler or compared)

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

    def find(self, name: str) -> Node:
        from dbt_fallout.project.lookup import find

        return find(self.directory, name)

    def properties(self, unique_id: str) -> Properties:
        if unique_id not in self._properties:
            definition = self.directory.definition(unique_id)
            found = (
                read_properties(self.directory, definition, self.dialect) if definition else None
            )
            self._properties[unique_id] = found or Properties()
        return self._properties[unique_id]

    def hooks(self, unique_id: str) -> Sequence[str]:
        definition = self.directory.definition(unique_id)
        return self.queries.hooks(definition) if definition else ()

    def parents(self, unique_id: str) -> Sequence[str]:
        if unique_id not in self._parents:
            definition = self.directory.definition(unique_id)
            found = self._parents_of(definition) if definition else []
            found += self._assumed[unique_id].parents if unique_id in self._assumed else ()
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

    def possible_children(self, unique_id: str) -> Sequence[str]:
        found = {each.unique_id for each in self.readers.of(unique_id) if each.kind != "test"}
        found.update(self.sources.sharing(unique_id))
        found.update(child for child, each in self._assumed.items() if unique_id in each.parents)
        return sorted(found - {unique_id})

    def consumers(self, unique_id: str) -> Sequence[Consumer]:
        return self.consumer_index.of(unique_id)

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
        trail: dict[tuple[str, str], None] = {}
        found = None
        while (unique_id, column) not in trail:
            types = self._known_types(unique_id)
            if column in types:
                found = types[column]
                break
            trail[unique_id, column] = None
            documented = self.properties(unique_id).columns.get(column)
            if found := documented.data_type if documented else None:
                break
            output = self._analyses.analysis(unique_id).output(column)
            found = output.data_type if output else None
            copied = [edge for edge in output.inputs if edge.kind == IDENTITY] if output else []
            if found or not copied or (output and output.expression):
                break
            unique_id, column = copied[0].node, copied[0].column
        for unique_id, column in trail:
            self._types[unique_id][column] = found
        return found

    def _known_types(self, unique_id: str) -> dict[str, str | None]:
        if unique_id not in self._types:
            stored = self.catalog.columns(unique_id)
            self._types[unique_id] = {fold(n, self.dialect, quoted=True): t for n, t in stored if t}
        return self._types[unique_id]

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

    def seed_digest(self, unique_id: str, columns: Sequence[str]) -> str:
        definition = self.directory.definition(unique_id)
        return self.listed.seed_digest(definition, columns) if definition else ""

    def untaken_branches(self, unique_id: str) -> Mapping[str, str]:
        definition = self.directory.definition(unique_id)
        has_sql = definition and definition.kind in _WITH_SQL and unique_id not in self._assumed
        if definition is None or not has_sql or self.directory.packages.tree is None:
            return {}
        return self.queries.untaken(definition) if not self.shared.compares_builds else {}

    def branches_match(self, base: Project, unique_id: str) -> bool:
        compared, with_other_macros = self._compared
        if base is not compared or not isinstance(base, Revision) or unique_id in with_other_macros:
            return False
        inputs = []
        for side in (base, self):
            definition = side.directory.definition(unique_id)
            if definition is None:
                return False
            inputs.append((side.queries, side.queries.template(definition)))
        if inputs[0][1].text != inputs[1][1].text:
            return False
        return len({queries.source.branch_inputs(template) for queries, template in inputs}) == 1

    def analysis_when(self, unique_id: str, condition: str) -> Analysis:
        definition = self.directory.definition(unique_id)
        # One that only the other side names may still decide a branch of this one.
        if definition is None or not self.untaken_branches(unique_id):
            return self.analysis(unique_id)
        return self._analyses.when(definition, condition)

    def assuming(self, analyses: Mapping[str, Analysis]) -> "Revision":
        assumed = self._assumed | dict(analyses)
        return Revision(
            self.shared, self.directory, self.catalog, self.evidence, self._compiler, assumed
        )

    def edited_since(self, base: Project) -> Sequence[str]:
        from dbt_fallout.project import builders, outdated, refusals, routines, upgrades
        from dbt_fallout.project.edits import Edits

        if not isinstance(base, Revision):
            return sorted({node.unique_id for side in (base, self) for node in side.nodes()})
        assumed = self._assumed.keys() | base._assumed.keys()
        ids = {each for each in assumed if self._assumed.get(each) != base._assumed.get(each)}
        if base.directory is not self.directory:
            self.directory.earlier = base.directory
            base.directory.is_earlier, self.directory.is_earlier = True, False
            if base.directory.packages.tree and self.directory.packages.tree:
                edits = Edits(base, self)
                ids |= edits.nodes()
                self._compared = base, edits.with_other_macros
                found = refusals.refusals(base, self, ids) | upgrades.doubts(base, self)
                self._doubts = routines.doubts(base, self) | builders.doubts(base, self)
                self._doubts |= outdated.doubts(base, self, ids)
                self._doubts |= {node: (opacity, "") for node, opacity in found.items()}
                refusals.check_idle_macros(base, self)
                refusals.note_hidden(base, self, ids)
            else:
                from dbt_fallout.project.other_build import differing

                ids |= differing(base, self)
        return sorted(ids | self._doubts.keys())
