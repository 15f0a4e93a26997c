"""Small facts about many nodes, such as whether each is enabled, kept in one cache entry.

Each follows from the node's own file, the YAML that may describe it, and what surrounds all nodes:
settings and macros. So editing or adding a model leaves the facts about the others standing.
"""

import datetime
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

import msgspec

from dbt_fallout.artifacts.loose import strings_in
from dbt_fallout.cache.store import decoder
from dbt_fallout.domain.digest import digest
from dbt_fallout.project.packages.from_files import FilePackage
from dbt_fallout.project.packages.macro_usage import Usage
from dbt_fallout.project.packages.package import Definition
from dbt_fallout.project.packages.packages import Packages
from dbt_fallout.project.session.shared import Shared
from dbt_fallout.templating.facts.facts import ABOUT_COLUMNS
from dbt_fallout.templating.text import words

T = TypeVar("T")
_Table = dict[str, list[tuple[str, msgspec.Raw]]]
_VERSIONS_KEPT = 2
_VOLATILE = re.compile(
    r"(?:GIT_(?:AUTHOR|INDEX|EXEC|PREFIX|EDITOR)|PRE_COMMIT|PREK).*|_|OLDPWD|SHLVL"
)


class Recall:
    def __init__(self, packages: Packages, usage: Usage, shared: Shared) -> None:
        self._packages = packages
        self._usage = usage
        self._shared = shared
        self._versions: dict[Definition, str | None] = {}

    def knows(self, kind: str, definition: Definition) -> bool:
        own = self._version(definition)
        return bool(own) and any(version == own for version, _ in self._kept(kind, definition))

    def fact(
        self,
        kind: str,
        definition: Definition,
        value_type: type[T],
        work: Callable[[], T],
        holds: Callable[[T], bool] | None = None,
    ) -> T:
        """`holds` checks a remembered one against whatever else it follows from."""
        if not (own := self._version(definition)):
            return work()
        kept = self._kept(kind, definition)
        for place, (version, packed) in enumerate(kept):
            if version == own:
                found: T = decoder(value_type).decode(packed)
                if holds is None or holds(found):
                    # The base's is asked for again and again, while each head's is new.
                    kept.insert(0, kept.pop(place))
                    return found
        value = work()
        with suppress(TypeError, OverflowError, UnicodeError):
            kept[:] = [(own, msgspec.Raw(msgspec.msgpack.encode(value))), *kept][:_VERSIONS_KEPT]
            self._shared.save_on_close(kind, self._key(kind))
        return value

    def _kept(self, kind: str, definition: Definition) -> list[tuple[str, msgspec.Raw]]:
        """Those last used first."""
        return self._table(kind).setdefault(f"{definition.unique_id} {definition.path}", [])

    def _version(self, definition: Definition) -> str | None:
        if definition not in self._versions:
            self._versions[definition] = self._own_files(definition)
        return self._versions[definition]

    def _own_files(self, definition: Definition) -> str | None:
        package, root = self._packages.by_name[definition.package], self._packages.root
        if not isinstance(package, FilePackage):
            return None
        own = [package.tree.files()[definition.path], *package.describing(definition.name)]
        if root is not package and isinstance(root, FilePackage):
            own += [] if root.named(definition.name) else root.describing(definition.name)
        return digest(own)

    def _key(self, kind: str) -> str:
        if kind == "parents" or kind in ABOUT_COLUMNS:
            return self._all_but_sql
        return self._frame_and_docs if kind == "described" else self._frame

    def _table(self, kind: str) -> _Table:
        return self._shared.cached(kind, self._key(kind), _Table, dict)

    @cached_property
    def _frame(self) -> str:
        packages = self._packages
        macros = [package.macros_digest for package in packages.by_name.values()]
        projects = [(p.project, p.versions) for p in packages.with_files]
        year = datetime.date.today().year
        return digest(packages.settings, macros, projects, self._environment(), year)

    @cached_property
    def _frame_and_docs(self) -> str:
        return digest(self._frame, [p.digest_of("doc") for p in self._packages.with_files])

    @cached_property
    def surroundings(self) -> str:
        """All but the text of the nodes."""
        files = [(p.layout.roles, p.digest_of("yaml")) for p in self._packages.with_files]
        return digest(self._frame_and_docs, files)

    @cached_property
    def _all_but_sql(self) -> str:
        """What a rendering arrives at may depend on any node's config and parents too."""
        return digest(self.surroundings, [p.jinja_digest for p in self._packages.with_files])

    def _environment(self) -> list[tuple[str, str]]:
        """The variables that some Jinja names; nearly all, where a name is computed."""
        packages = self._packages.with_files
        in_projects = words.value_words(
            "\n".join(strings_in([p.project.configs for p in packages]))
        )

        def is_used(word: str) -> bool:
            found = self._usage.leading_to([word])
            return not in_projects.isdisjoint(found) or any(p.mentions_any(found) for p in packages)

        if not is_used("env_var"):
            return []
        names = [name for name in os.environ if not _VOLATILE.fullmatch(name)]
        if not is_used(words.COMPUTED_ENV) and os.name != "nt":  # Windows ignores their case.
            names = list(filter(is_used, names))
        return [(name, os.environ[name]) for name in sorted(names)]
