"""What a node that computes its refs reads. Only rendering can tell, so it is remembered."""

from functools import cache, cached_property, partial

from msgspec import Struct

from dbt_fallout.domain.digest import digest
from dbt_fallout.project.analysis.queries import Queries
from dbt_fallout.project.nodes.directory import Directory
from dbt_fallout.project.packages.package import Definition
from dbt_fallout.project.session.manifest import Catalog
from dbt_fallout.templating.facts.facts import Question


class _Arrival(Struct, array_like=True):
    """`Recall` answers for the settings, the YAML and all Jinja. The rest is checked here."""

    parents: list[str]
    told: list[tuple[Question, str]]
    """The columns that it listed, and may have chosen its tables by."""
    manifest: str


class _Listing(Struct, array_like=True):
    """A digest of a node's columns, which stands while the files behind them do."""

    answer: str
    files: list[tuple[str, str]]
    """By package and path."""
    uses_dbts_sql: bool
    stamp: str


class Arrivals:
    def __init__(
        self, directory: Directory, queries: Queries, catalog: Catalog, *, assumes: bool
    ) -> None:
        """Where it `assumes` analyses, the files do not say which columns there are."""
        self._directory, self._queries, self._catalog = directory, queries, catalog
        self._answer = cache(queries.source.answer if assumes else self._remembered_answer)

    def of(self, user: Definition) -> list[str]:
        work = partial(self._arrival, user)
        return self._directory.recall.fact("parents", user, _Arrival, work, self._holds).parents

    def _holds(self, arrival: _Arrival) -> bool:
        return arrival.manifest in (self._table_names, self._directory.manifest.stamp) and all(
            self._answer(question) == answer for question, answer in arrival.told
        )

    def _arrival(self, user: Definition) -> _Arrival:
        directory = self._directory
        if directory.definition(user.unique_id) != user:
            return _Arrival([*directory.declared_parents(user)], [], directory.manifest.stamp)
        parents = self._read_by(user)
        asked = self._queries.source.asked_of_columns(user.unique_id)
        told = [(question, self._answer(question)) for question in sorted(asked, key=str)]
        manifest = directory.manifest.stamp if self._uses_dbts_sql(user) else self._table_names
        return _Arrival(parents, told, manifest)

    def _remembered_answer(self, question: Question) -> str:
        kind, unique_id = map(str, question)
        ask = partial(self._queries.source.answer, question)
        if (listed := self._directory.definition(unique_id)) is None:
            return ask()

        def work() -> _Listing:
            answer, behind = ask(), self._behind_columns(listed)
            files = sorted({(each.package, each.path) for each in behind})
            uses_dbts_sql = any(map(self._uses_dbts_sql, behind))
            return _Listing(answer, files, uses_dbts_sql, self._stamp(files, uses_dbts_sql))

        def holds(listing: _Listing) -> bool:
            return listing.stamp == self._stamp(listing.files, listing.uses_dbts_sql)

        return self._directory.recall.fact(kind, listed, _Listing, work, holds).answer

    def _uses_dbts_sql(self, definition: Definition) -> bool:
        """Or would, if the manifest had it."""
        if not self._queries.is_rendered(definition):
            return False
        rendered = self._queries.rendered(definition)
        return rendered.route != "rendered" or rendered.opacity is not None

    def _read_by(self, definition: Definition) -> list[str]:
        query = self._queries.query(definition)
        named = {node.unique_id for node in self._queries.rendered(definition).parents}
        return sorted(named.union(read for _, read in (query.relations if query else ())))

    def _behind_columns(self, listed: Definition) -> list[Definition]:
        """The node, and at least as many of its ancestors as it took to learn its columns."""
        directory, source = self._directory, self._queries.source
        seen = {listed.unique_id}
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
                above = {str(question[1]) for question in source.asked_of_columns(unique_id)}
                above.update(self._read_by(definition))
            pending += above - seen
            seen |= above
        return found

    def _stamp(self, files: list[tuple[str, str]], uses_dbts_sql: bool) -> str:
        versions = [self._versions.get(package, {}).get(path) for package, path in files]
        # A package without files is all in the manifest.
        is_built = uses_dbts_sql or None in versions
        manifest = self._directory.manifest.stamp if is_built else self._table_names
        return digest(versions, manifest, self._catalog.stamp)

    @cached_property
    def _versions(self) -> dict[str, dict[str, str]]:
        return {p.project.name: dict(p.tree.files()) for p in self._directory.packages.with_files}

    @cached_property
    def _table_names(self) -> str:
        return digest(self._directory.manifest.index.aliases)
