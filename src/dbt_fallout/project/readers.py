"""Who may read a node, found by searching text rather than by rendering it."""

from functools import cached_property

from dbt_fallout.artifacts.loose import strings_in
from dbt_fallout.project import words
from dbt_fallout.project.cache import digest
from dbt_fallout.project.directory import Directory
from dbt_fallout.project.file_package import FilePackage
from dbt_fallout.project.package import KINDS, Definition
from dbt_fallout.project.progress import Progress
from dbt_fallout.project.queries import Queries
from dbt_fallout.project.shared import Shared

_Parents = dict[str, list[str]]
_COMPUTING = (words.COMPUTED_REF, "graph", "get_relation")


def ref_names(directory: Directory, unique_id: str) -> list[str]:
    """What `ref` or `source` calls it; for one that is gone, each name that it may have had."""
    if definitions := directory.defined(unique_id):
        return [definitions[0].name]
    parts = unique_id.split(".")[2:]
    runs = (parts[1:], parts[-1:]) if unique_id.startswith("source.") else (parts, parts[:-1])
    return sorted({".".join(run) for run in runs if run})


class Readers:
    def __init__(self, directory: Directory, queries: Queries, shared: Shared) -> None:
        self._directory = directory
        self._queries = queries
        self._shared = shared
        self._found: dict[str, list[Definition]] = {}

    def of(self, unique_id: str) -> list[Definition]:
        """Enabled nodes and singular tests, sorted by id."""
        if unique_id not in self._found:
            candidates = self._candidates(unique_id)
            self._directory.read_ahead(candidates)
            enabled = {d for d in candidates if self._directory.enabled(d)}
            self._found[unique_id] = sorted(d for d in enabled if d.unique_id != unique_id)
        return self._found[unique_id]

    def _candidates(self, unique_id: str) -> list[Definition]:
        directory = self._directory
        names = ref_names(directory, unique_id)
        identifier = directory.node(unique_id).relation.identifier.lower()
        used = directory.usage.leading_to([f"#{identifier}", *(f"@{name}" for name in names)])
        found = directory.usage.users(used)
        for name in names:
            found += self._computed.get(name.rpartition(".")[2], ())
            found += self._hooked(f"@{name}")
        for child in directory.manifest.index.hidden_children.get(unique_id, ()):
            found += directory.defined(child)
        return found

    def _hooked(self, word: str) -> list[Definition]:
        """Those that may name it in a hook that is set outside their own file."""
        found: list[Definition] = []
        packages = self._directory.packages.by_name.values()
        for package in self._directory.packages.with_files:
            for entry in package.entries(word):
                if entry.section in KINDS and word in _words_in(entry.data.get("config")):
                    found += package.named(str(entry.data.get("name")))
        if word in self._project_words:
            found += [d for p in packages for d in p.definitions() if d.kind != "source"]
        return found

    @cached_property
    def _project_words(self) -> set[str]:
        return _words_in([p.project.configs for p in self._directory.packages.with_files])

    @cached_property
    def _computed(self) -> dict[str, list[Definition]]:
        """The nodes that compute what they read, by the last words of each id that they arrive at.

        Only rendering can tell, so it is done once for each set of files, macros and vars.
        """
        directory, packages = self._directory, self._directory.packages
        users = directory.usage.users(directory.usage.leading_to(_COMPUTING))
        users = [user for user in users if not directory.is_built(user)]
        if not users:
            return {}
        macros = [package.macros_digest for package in packages.by_name.values()]
        projects = [(p.project, sorted(p.layout.by_stem)) for p in packages.with_files]
        key = digest(packages.settings, macros, projects)
        known = self._shared.cached("computed refs", key, _Parents, dict)
        keys = {user: self._version(user) for user in users}
        if missing := [user for user in users if keys[user] not in known]:
            directory.read_ahead(missing)
            with Progress("Finding refs", len(missing)) as progress:
                for user in missing:
                    known[keys[user]] = self._parents(user)
                    progress.advance()
            self._shared.remember("computed refs", key, known)
        readers: dict[str, list[Definition]] = {}
        for user in users:
            for name in {word for parent in known[keys[user]] for word in parent.split(".")[-2:]}:
                readers.setdefault(name, []).append(user)
        return readers

    def _version(self, user: Definition) -> str:
        package = self._directory.packages.by_name[user.package]
        assert isinstance(package, FilePackage)
        return f"{user.unique_id} {package.tree.files()[user.path]}"

    def _parents(self, user: Definition) -> list[str]:
        if self._directory.definition(user.unique_id) != user:
            return list(self._directory.declared_parents(user))
        query = self._queries.query(user)
        named = [node.unique_id for node in self._queries.rendered(user).parents]
        return sorted({*named, *(read for _, read in query.relations)} if query else named)


def _words_in(value: object) -> set[str]:
    return words.value_words("\n".join(strings_in(value)))
