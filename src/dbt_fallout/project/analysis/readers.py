"""Who may read a node, found by searching text rather than by rendering it."""

import re
from collections.abc import Iterable
from functools import cached_property

from dbt_fallout.artifacts.loose import strings_in
from dbt_fallout.project.analysis.arrivals import Arrivals
from dbt_fallout.project.nodes.directory import Directory
from dbt_fallout.project.packages.package import KINDS, Definition
from dbt_fallout.project.session.progress import Progress
from dbt_fallout.templating.text import computed_names, words

_BY_TARGET = re.compile(r"\benabled\s*=(?!=).*\btarget\.name")
_COMPUTING = (words.COMPUTED_REF, "graph")


def ref_names(directory: Directory, unique_id: str) -> list[str]:
    """What `ref` or `source` calls it; for one that is gone, each name that it may have had."""
    if definitions := directory.defined(unique_id):
        return [definitions[0].name]
    parts = unique_id.split(".")[2:]
    runs = (parts[1:], parts[-1:]) if unique_id.startswith("source.") else (parts, parts[:-1])
    return sorted({".".join(run) for run in runs if run})


class Readers:
    def __init__(self, directory: Directory, arrivals: Arrivals) -> None:
        self._directory = directory
        self._arrivals = arrivals
        self._found: dict[str, list[Definition]] = {}
        self._arriving: dict[str, list[Definition]] = {}
        self._words_seen: set[str] = set()
        self._users_seen: set[Definition] = set()

    def of(self, unique_id: str) -> list[Definition]:
        """Enabled nodes and singular tests, sorted by id."""
        if unique_id not in self._found:
            enabled = set(self._directory.enabled_among(self._candidates(unique_id)))
            self._found[unique_id] = sorted(d for d in enabled if d.unique_id != unique_id)
        return self._found[unique_id]

    def only_elsewhere(self, unique_id: str) -> list[Definition]:
        """The models that name it, and that are disabled by the name of the target."""
        directory = self._directory
        named = directory.usage.users(f"@{name}" for name in ref_names(directory, unique_id))
        disabled = (d for d in named if d.kind == "model" and not directory.exists(d.unique_id))
        return [
            each
            for each in disabled
            if _BY_TARGET.search(directory.code(each).text)
            or "target.name" in str(directory.configs.enabled_as_written(each))
        ]

    def _candidates(self, unique_id: str) -> list[Definition]:
        directory = self._directory
        names = ref_names(directory, unique_id)
        identifier = directory.node(unique_id).relation.identifier.lower()
        used = directory.usage.leading_to([f"#{identifier}", *(f"@{name}" for name in names)])
        found = directory.usage.users(used)
        for name in names:
            found += self._computed(unique_id.partition(".")[0], name)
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

    def _computed(self, kind: str, name: str) -> list[Definition]:
        """The nodes that compute what they read, and arrive at an id that ends in this name."""
        usage = self._directory.usage
        self._look_into(_COMPUTING)
        if self._has_computed_names:
            fitting = computed_names.fitting(kind, name)
            self._look_into([word for word in fitting if usage.is_used(word)])
        return self._arriving.get(name.rpartition(".")[2], [])

    @cached_property
    def _has_computed_names(self) -> bool:
        return self._directory.usage.is_used(words.COMPUTED_ARGUMENT)

    def _look_into(self, used: Iterable[str]) -> None:
        directory, recall = self._directory, self._directory.recall
        if not (new := set(used) - self._words_seen):
            return
        self._words_seen |= new
        users = directory.usage.users(directory.usage.leading_to(new))
        users = [user for user in users if user not in self._users_seen]
        self._users_seen.update(users)
        users = [user for user in directory.enabled_among(users) if not directory.is_built(user)]
        directory.read_ahead([user for user in users if not recall.knows("parents", user)])
        with Progress("Finding refs", len(users)) as progress:
            for user in users:
                parents = self._arrivals.of(user)
                for name in {word for parent in parents for word in parent.split(".")[-2:]}:
                    self._arriving.setdefault(name, []).append(user)
                progress.advance()


def _words_in(value: object) -> set[str]:
    return words.value_words("\n".join(strings_in(value)))
