"""Who may read a node, found by searching text rather than by rendering it."""

from functools import cached_property

from dbt_fallout.artifacts.loose import strings_in
from dbt_fallout.project import words
from dbt_fallout.project.cache import digest
from dbt_fallout.project.directory import Directory
from dbt_fallout.project.package import KINDS, Definition
from dbt_fallout.project.shared import Shared

_Parents = dict[str, list[str]]


def ref_names(directory: Directory, unique_id: str) -> list[str]:
    """What `ref` or `source` calls it; for one that is gone, each name that it may have had."""
    if definitions := directory.defined(unique_id):
        return [definitions[0].name]
    parts = unique_id.split(".")[2:]
    runs = (parts[1:], parts[-1:]) if unique_id.startswith("source.") else (parts, parts[:-1])
    return sorted({".".join(run) for run in runs if run})


class Readers:
    def __init__(self, directory: Directory, shared: Shared) -> None:
        self._directory = directory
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
        """The nodes that compute a ref's name, by the last word of each name that they give."""
        directory, packages = self._directory, self._directory.packages
        users = directory.usage.users(directory.usage.leading_to([words.COMPUTED_REF]))
        users = [user for user in users if not directory.is_built(user)]
        if not users:
            return {}
        directory.read_ahead(users)
        macros = [package.macros_digest for package in packages.by_name.values()]
        key = digest(packages.settings, macros, [p.project for p in packages.with_files])
        known = self._shared.cached("computed refs", key, _Parents, dict)
        size = len(known)
        readers: dict[str, list[Definition]] = {}
        for user in users:
            for parent in self._parents(user, known):
                for name in parent.split(".")[-2:]:
                    readers.setdefault(name, []).append(user)
        if len(known) > size:
            self._shared.remember("computed refs", key, known)
        return readers

    def _parents(self, user: Definition, known: _Parents) -> list[str]:
        directory = self._directory
        text = directory.code(user).text
        key = digest(user, text, directory.configs.entry(user) if "meta" in text else None)
        if key not in known or "env_var" in text:
            known[key] = list(directory.declared_parents(user))
        return known[key]


def _words_in(value: object) -> set[str]:
    return words.value_words("\n".join(strings_in(value)))
