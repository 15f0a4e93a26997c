"""What a node that computes its refs reads. Only rendering can tell, so it is remembered."""

from functools import cached_property, partial

from msgspec import Struct

from dbt_fallout.domain.digest import digest
from dbt_fallout.project.analysis.queries import Queries
from dbt_fallout.project.nodes.directory import Directory
from dbt_fallout.project.packages.package import Definition
from dbt_fallout.project.session.manifest import Catalog


class _Arrival(Struct, array_like=True):
    """`Recall` answers for the settings, the YAML and all Jinja. The stamp answers for the rest."""

    parents: list[str]
    files: list[tuple[str, str]]
    """By package and path: those behind the columns that it listed, and may have chosen by."""
    uses_dbts_sql: bool
    stamp: str


class Arrivals:
    def __init__(self, directory: Directory, queries: Queries, catalog: Catalog) -> None:
        self._directory, self._queries, self._catalog = directory, queries, catalog

    def of(self, user: Definition) -> list[str]:
        work = partial(self._work_out, user)
        return self._directory.recall.fact("parents", user, _Arrival, work, self._holds).parents

    def _holds(self, arrival: _Arrival) -> bool:
        return arrival.stamp == self._stamp(arrival.files, arrival.uses_dbts_sql)

    def _work_out(self, user: Definition) -> _Arrival:
        directory, queries = self._directory, self._queries
        if directory.definition(user.unique_id) != user:
            parents, behind, uses_dbts_sql = [*directory.declared_parents(user)], [], True
        else:
            parents, behind = self._read_by(user), self._behind_columns(user)
            rendered = (queries.rendered(d) for d in (user, *behind) if queries.is_rendered(d))
            uses_dbts_sql = any(each.route != "rendered" or each.opacity for each in rendered)
        files = sorted({(each.package, each.path) for each in behind})
        return _Arrival(parents, files, uses_dbts_sql, self._stamp(files, uses_dbts_sql))

    def _read_by(self, definition: Definition) -> list[str]:
        query = self._queries.query(definition)
        named = {node.unique_id for node in self._queries.rendered(definition).parents}
        return sorted(named.union(read for _, read in (query.relations if query else ())))

    def _behind_columns(self, user: Definition) -> list[Definition]:
        """The nodes whose columns it listed, and as many ancestors as it took to learn them."""
        directory, source = self._directory, self._queries.source
        seen = set(source.told_columns_of(user.unique_id))
        found, pending = [], list(seen)
        while pending:
            if (definition := directory.definition(unique_id := pending.pop())) is None:
                continue
            found.append(definition)
            above: set[str] = set()
            if definition.kind == "source":
                at = directory.node(unique_id).relation
                above = {n.unique_id for n in directory.at(at.database, at.schema, at.identifier)}
            elif self._queries.is_rendered(definition):
                above = {*self._read_by(definition), *source.told_columns_of(unique_id)}
            pending += above - seen
            seen |= above
        return found

    def _stamp(self, files: list[tuple[str, str]], uses_dbts_sql: bool) -> str:
        versions = [self._versions.get(package, {}).get(path) for package, path in files]
        # A package without files is all in the manifest.
        is_built = uses_dbts_sql or None in versions
        manifest = self._directory.manifest.stamp if is_built else self._table_names
        return digest(versions, manifest, self._catalog.stamp if files else "")

    @cached_property
    def _versions(self) -> dict[str, dict[str, str]]:
        return {p.project.name: dict(p.tree.files()) for p in self._directory.packages.with_files}

    @cached_property
    def _table_names(self) -> str:
        return digest(self._directory.manifest.index.aliases)
