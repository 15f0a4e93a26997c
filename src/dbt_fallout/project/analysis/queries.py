"""From a node's definition to the query that is analysed."""

from collections.abc import Iterator

from dbt_fallout.artifacts.manifest import EPHEMERAL_PREFIX
from dbt_fallout.domain.nodes import Node
from dbt_fallout.domain.references import references
from dbt_fallout.domain.rendering import Rendered, Template
from dbt_fallout.domain.sql.query import Query
from dbt_fallout.project.nodes.configs import Config
from dbt_fallout.project.nodes.directory import Directory
from dbt_fallout.project.nodes.properties import hook_texts
from dbt_fallout.project.nodes.stored_settings import incremental, snapshot
from dbt_fallout.project.packages.package import Definition
from dbt_fallout.project.rendering.sql_source import SqlSource
from dbt_fallout.project.rendering.subject import Built
from dbt_fallout.templating.text import words


class Queries:
    def __init__(self, directory: Directory, source: SqlSource, dialect: str) -> None:
        self._directory = directory
        self.source = source
        self.dialect = dialect
        self._rendered: dict[str, Rendered] = {}
        self._untaken: dict[str, dict[str, str]] = {}
        self._queries: dict[str, Query | None] = {}

    def template(self, definition: Definition) -> Template:
        return self._directory.template(definition, self._directory.node(definition.unique_id))

    def rendered(self, definition: Definition) -> Rendered:
        if definition.unique_id not in self._rendered:
            self._rendered[definition.unique_id] = self._render(definition)
        return self._rendered[definition.unique_id]

    def is_rendered(self, definition: Definition) -> bool:
        """Whether anything has needed its SQL yet."""
        return definition.unique_id in self._rendered

    def rendered_when(self, definition: Definition, condition: str) -> Rendered:
        return self.source.when(self.template(definition), condition)

    def untaken(self, definition: Definition) -> dict[str, str]:
        if definition.unique_id not in self._untaken:
            has_code = self._directory.code(definition).text
            found = self.source.untaken(self.template(definition)) if has_code else {}
            self._untaken[definition.unique_id] = found
        return self._untaken[definition.unique_id]

    def locate(self, definition: Definition, line: int | None, name: str | None) -> int | None:
        found = self.source.locate(self.template(definition), line, name)
        return found and found + self._directory.code(definition).first_line - 1

    def _render(self, definition: Definition) -> Rendered:
        directory, unique_id = self._directory, definition.unique_id
        built, is_python = None, definition.language == "python"
        if directory.is_built(definition):
            manifest = directory.manifest
            resource = None if definition.path else manifest.resource(unique_id)
            is_python = is_python or bool(resource and resource.language == "python")
            parents = self._built_parents(unique_id)
            built = Built(
                parents, is_python, directory.packages.renders, manifest.as_built(unique_id)
            )
        config = directory.configs.resolved(definition) if is_python else None
        return self.source.get(self.template(definition), built, config)

    def _built_parents(self, unique_id: str) -> tuple[Node, ...]:
        resource = self._directory.manifest.resource(unique_id)
        ids = [p for p in resource.parents if not p.startswith("metric.")] if resource else []
        return tuple(map(self._directory.node, ids))

    def hook_parents(self, definition: Definition) -> list[str]:
        hooks = "\n".join(hook_texts(self._directory.configs.resolved(definition)))
        calls = [call for call in references(hooks) if call.function != "metric"]
        return [self._directory.resolve(definition.package, call) for call in calls]

    def query(self, definition: Definition) -> Query | None:
        """None if it has no SQL."""
        if definition.unique_id not in self._queries:
            config = self._directory.configs.resolved(definition)
            query = self.query_from(definition, self.rendered(definition), config)
            self._queries[definition.unique_id] = query
        return self._queries[definition.unique_id]

    def query_from(
        self, definition: Definition, rendered: Rendered, config: Config
    ) -> Query | None:
        if rendered.sql is None:
            return None
        is_incremental = config.get("materialized") == "incremental" or rendered.incremental_sql
        return Query(
            definition.unique_id,
            rendered.sql,
            self.dialect,
            tuple(dict.fromkeys(self._relations(definition, rendered))),
            incremental(self._directory, definition, config, rendered) if is_incremental else None,
            snapshot(config, self.dialect) if definition.kind == "snapshot" else None,
        )

    def _relations(self, definition: Definition, rendered: Rendered) -> Iterator[tuple[str, str]]:
        sql = f"{rendered.sql}\n{rendered.incremental_sql or ''}"
        nodes = [*rendered.parents, self._directory.node(definition.unique_id)]
        inlined = []
        if rendered.route == "compiled" and EPHEMERAL_PREFIX in sql:
            inlined = self._inlined(rendered.parents)
        yield from ((node.relation.rendered, node.unique_id) for node in nodes + inlined)
        for node in inlined:
            # Older versions of dbt name the CTE after the model, not after its alias.
            yield EPHEMERAL_PREFIX + node.unique_id.rpartition(".")[2], node.unique_id
        read_by_inlined = [p for node in inlined for p in self._built_parents(node.unique_id)]
        known = {node.relation.rendered for node in nodes + read_by_inlined}
        for table in dict.fromkeys(words.dotted_tables(sql)):
            parts = words.table_parts(table)
            if table not in known and len(parts) <= 3:
                found = self._directory.at(parts[0] if len(parts) == 3 else None, *parts[-2:])
                declared = [node for node in found if node in nodes]
                yield from ((table, node.unique_id) for node in (declared or found)[:1])

    def _inlined(self, parents: tuple[Node, ...]) -> list[Node]:
        """The ephemeral ancestors that dbt copies into compiled SQL."""
        found: dict[str, Node] = {}
        pending = list(parents)
        while pending:
            node = pending.pop()
            if node.relation.rendered.startswith(EPHEMERAL_PREFIX) and node.unique_id not in found:
                found[node.unique_id] = node
                pending += self._built_parents(node.unique_id)
        return list(found.values())
