"""One revision as the renderer sees it."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

from dbt_fallout.artifacts.loose import as_dict
from dbt_fallout.domain.lineage import Shape
from dbt_fallout.domain.nodes import Node
from dbt_fallout.domain.project import Project
from dbt_fallout.domain.readers import OutsideReader
from dbt_fallout.domain.references import Reference
from dbt_fallout.domain.rendering import Macro
from dbt_fallout.domain.sql.dialects import fold
from dbt_fallout.project.analysis.stored_case import spellings
from dbt_fallout.project.nodes.configs import own_config
from dbt_fallout.project.nodes.directory import Directory, ParsingHost
from dbt_fallout.project.packages.package import Definition
from dbt_fallout.project.session.manifest import Catalog


class RenderingHost(ParsingHost):
    def __init__(
        self,
        directory: Directory,
        catalog: Catalog,
        project: Project,
        shape: Callable[[str], Shape],
        macros: Mapping[str, Sequence[Macro]] | None = None,
    ) -> None:
        """`macros` take the place of those of these installed packages."""
        super().__init__(directory)
        self._catalog = catalog
        self._project = project
        self._shape = shape
        self._macros = {name: {m.name: m for m in own} for name, own in (macros or {}).items()}
        self._described: dict[str, dict[str, Any]] = {}
        self._columns: dict[str, list[tuple[str, str | None]]] = {}

    def macro(self, package: str, name: str) -> Macro | None:
        if package in self._macros:
            return self._macros[package].get(name)
        return super().macro(package, name)

    def _named(self, caller: Node, reference: Reference) -> Node:
        return self._directory.node(self._directory.resolve(caller.package, reference))

    def exists(self, unique_id: str) -> bool:
        return self._directory.exists(unique_id)

    def node_at(self, database: str | None, schema: str | None, identifier: str) -> Node | None:
        return next(iter(self._directory.at(database, schema, identifier)), None)

    def columns(self, unique_id: str) -> Sequence[tuple[str, str | None]] | None:
        """Names are spelled as the warehouse would store them, since macros quote them."""
        if self._shape(unique_id).completeness == "open":
            return self._catalog.columns(unique_id) or None
        if unique_id not in self._columns:
            self._columns[unique_id] = self._typed(unique_id)
        return self._columns[unique_id]

    def _typed(self, unique_id: str) -> list[tuple[str, str | None]]:
        typed = zip(self.named_columns(unique_id), self._shape(unique_id).columns, strict=True)
        project = self._project
        written = spellings(unique_id, project.analysis) if project.dialect == "duckdb" else {}
        return [
            (written.get(name, stored), project.data_type(unique_id, name))
            for stored, name in typed
        ]

    def named_columns(self, unique_id: str) -> Sequence[str]:
        shape, dialect = self._shape(unique_id), self._project.dialect
        stored = self._catalog.columns(unique_id)
        spelled = {fold(name, dialect, quoted=True): name for name, _ in stored}
        if dialect == "snowflake":
            spelled = {n: n.upper() for n in shape.columns if n.islower() and n not in shape.quoted}
        return [spelled.get(name, name) for name in shape.columns]

    def graph(self) -> Mapping[str, Any]:
        return self._graph

    @cached_property
    def _graph(self) -> dict[str, dict[str, Any]]:
        sections = ("nodes", "sources", "exposures", "metrics", "groups", "semantic_models")
        graph: dict[str, dict[str, Any]] = {section: {} for section in sections}
        for definition in self._directory.everything:
            section = "sources" if definition.kind == "source" else "nodes"
            graph[section][definition.unique_id] = self._outline(definition)
        for exposure in self._project.exposures():
            if isinstance(exposure, OutsideReader):
                continue
            graph["exposures"][exposure.unique_id] = {
                "unique_id": exposure.unique_id,
                "name": exposure.name,
                "resource_type": "exposure",
                "type": exposure.type,
                "url": exposure.url,
                "owner": {"name": exposure.owner, "email": exposure.owner_email},
                "depends_on": {"nodes": list(dict.fromkeys(use.node for use in exposure.uses))},
            }
        return graph

    def _outline(self, definition: Definition) -> dict[str, Any]:
        relation = self._directory.relations.of(definition)
        return {
            "unique_id": definition.unique_id,
            "resource_type": definition.kind,
            "package_name": definition.package,
            "name": definition.name,
            "source_name": definition.scope,
            "version": definition.version,
            "fqn": list(definition.fqn),
            "path": definition.path.partition("/")[2] or definition.path,
            "original_file_path": definition.path,
            "language": definition.language,
            "database": relation.database,
            "schema": relation.schema,
            "alias": relation.identifier,
            "identifier": relation.identifier,
            "relation_name": relation.rendered,
        }

    def described(self, unique_id: str, field: str) -> Any:
        directory = self._directory
        definition = directory.definition(unique_id)
        if definition is None:
            return None
        if field == "depends_on":
            return {"nodes": list(directory.declared_parents(definition)), "macros": []}
        if unique_id not in self._described:
            work = partial(self._as_dbt_has_it, definition)
            self._described[unique_id] = directory.recall.fact(
                "described", definition, dict[str, Any], work
            )
        return self._described[unique_id][field]

    def _as_dbt_has_it(self, definition: Definition) -> dict[str, Any]:
        directory, unique_id = self._directory, definition.unique_id
        properties = self._project.properties(unique_id)
        config = {"enabled": True, "meta": {}, "tags": []} | directory.configs.resolved(definition)
        entry = directory.configs.entry(definition)
        columns = {
            name: {
                "name": name,
                "description": column.description or "",
                "data_type": column.data_type,
                "meta": column.meta,
                "tags": list(column.tags),
                "config": {"meta": column.meta, "tags": list(column.tags)},
            }
            for name, column in properties.columns.items()
        }
        return {
            "description": properties.description or "",
            "access": properties.access,
            "config": config,
            "meta": properties.meta,
            "tags": list(properties.tags),
            "columns": columns,
            "source_meta": own_config(as_dict(entry.data.get("source"))).get("meta", {})
            if entry
            else {},
        }
