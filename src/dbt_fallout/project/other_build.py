"""Another build of the project, made to look as if it had been built where this one was.

Otherwise every model would differ, by database, by schema or by the state of its table.
"""

import re
from collections.abc import Iterable
from functools import cached_property

from msgspec.structs import replace

from dbt_fallout.artifacts import seeds
from dbt_fallout.artifacts.json_files import JsonFile
from dbt_fallout.artifacts.manifest import EPHEMERAL_PREFIX
from dbt_fallout.domain.nodes import Relation
from dbt_fallout.domain.rendering import Compiled
from dbt_fallout.project import words
from dbt_fallout.project.build import Manifest
from dbt_fallout.project.cache import Cache
from dbt_fallout.project.edits import uses_of
from dbt_fallout.project.revision import Revision
from dbt_fallout.project.usage import called_as

_ENVIRONMENT = frozenset(
    ("is_incremental", "target", "this", "run_started_at", "invocation_id", "env_var", "modules")
)


class OtherManifest(Manifest):
    def __init__(self, file: JsonFile, cache: Cache, here: Revision) -> None:
        super().__init__(file, cache)
        self._here = here

    def relation(self, unique_id: str) -> Relation | None:
        """This build's, unless it is a source that points at a table of another name."""
        own, node = super().relation(unique_id), self._here.node(unique_id)
        if own is None or node is None:
            return own
        if node.kind == "source" and own.identifier.lower() != node.relation.identifier.lower():
            return own
        is_inlined = EPHEMERAL_PREFIX in own.rendered or EPHEMERAL_PREFIX in node.relation.rendered
        return own if is_inlined else node.relation

    def compiled(self, unique_id: str) -> Compiled | None:
        own, resource = super().compiled(unique_id), self.resource(unique_id)
        ours = self._here.directory.manifest
        built_here = ours.resource(unique_id)
        if resource and built_here and resource.code and resource.code == built_here.code:
            same_route = ours.compiled(unique_id)
            if self._same_macros(resource.code) and (
                own is None or same_route is None or self._follows_environment(resource.code)
            ):
                return same_route
        return self.as_built(unique_id)

    def as_built(self, unique_id: str) -> Compiled | None:
        own = super().compiled(unique_id)
        return replace(own, compiled_code=self._moved(unique_id, own)) if own else None

    def all_compiled(self) -> Iterable[tuple[str, Compiled]]:
        return ()

    def _moved(self, unique_id: str, compiled: Compiled) -> str:
        names = {}
        pending, seen = [unique_id, *compiled.parents], set()
        while pending:
            seen.add(node := pending.pop())
            resource, relation = self.resource(node), self.relation(node)
            if resource and relation and relation.rendered != resource.relation.rendered:
                names[resource.relation.rendered] = relation.rendered
            elif resource and EPHEMERAL_PREFIX in resource.relation.rendered:
                pending += set(resource.parents) - seen
        sql = compiled.compiled_code
        if names:
            pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
            sql = re.sub(rf"(?<![\w.])(?:{pattern})(?!\w)", lambda match: names[match[0]], sql)
        return sql

    def _same_macros(self, code: str) -> bool:
        return self._differing_macros.isdisjoint(words.code_words(code))

    @cached_property
    def _differing_macros(self) -> set[str]:
        ours = self._here.directory.manifest
        if ours.index.macros_digest == self.index.macros_digest:
            return set()
        differing = {(m.name, m.source) for m in ours.macros()}
        differing ^= {(m.name, m.source) for m in self.macros()}
        names = {word for name, _ in differing for word in called_as(name)}
        return self._here.directory.usage.leading_to(names, through_dbt=True)

    def _follows_environment(self, code: str) -> bool:
        """Whether the same code can compile differently, and not because a var does."""
        found = words.code_words(code)
        return not found.isdisjoint(self._environmental) and "var" not in found

    @cached_property
    def _environmental(self) -> set[str]:
        return self._here.directory.usage.leading_to(_ENVIRONMENT)


def borrow(other: Revision, here: Revision) -> None:
    """Gives the other build what a manifest lacks, wherever it provably has the same as ours."""
    for definition in other.directory.everything:
        unique_id = definition.unique_id
        ours = (
            here.directory.definition(unique_id) if definition.kind in ("seed", "source") else None
        )
        if ours and ours.kind == "source":
            if other.directory.node(unique_id).relation == here.directory.node(unique_id).relation:
                other.directory.borrowed[unique_id] = here.sources.content(ours).encode()
        elif ours and (data := here.listed.data(ours)):
            checksum = other.listed.checksum(unique_id)
            # Above 1 MiB dbt records the path instead, and cannot tell a change either.
            if seeds.has_checksum(data, checksum) or checksum.replace("\\", "/") == ours.path:
                other.directory.borrowed[unique_id] = data


def differing(base: Revision, head: Revision) -> set[str]:
    """With no files to compare, every node's code, properties and consumers are compared."""
    ids = {each.unique_id for side in (base, head) for each in side.directory.everything}
    found = set()
    for unique_id in sorted(ids):
        if _essence(base, unique_id) != _essence(head, unique_id):
            found.update(
                [unique_id]
                if not unique_id.startswith("test.")
                else [*base.parents(unique_id), *head.parents(unique_id)]
            )
    return found


def _essence(side: Revision, unique_id: str) -> object:
    definition = side.directory.definition(unique_id)
    if definition is None:
        return None
    code: object
    if definition.kind in ("model", "snapshot", "test"):
        query = side.queries.query(definition)
        code = replace(query, sql=query.sql.strip()) if query else side.analysis(unique_id).content
    else:
        analysis = side.analysis(unique_id)
        is_seed = definition.kind == "seed"
        code = analysis, side.seed_digest(unique_id, analysis.shape.columns) if is_seed else None
    if definition.kind == "test":
        return code
    properties = side.properties(unique_id)
    columns = [(c.name, c.data_type, c.severity) for c in properties.columns.values()]
    declared = properties.access, properties.contract_enforced, properties.severity, columns
    return code, declared, properties.build_config, uses_of(side, unique_id)
