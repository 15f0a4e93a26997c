"""Small facts about many nodes, such as whether each is enabled, kept in one cache entry.

Each follows from the node's own file and from what surrounds all nodes: settings, macros, YAML and
the list of files. So an edit to one model leaves the facts about all the others standing.
"""

import datetime
import os
import re
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

import msgspec

from dbt_fallout.project.cache import decoder, digest
from dbt_fallout.project.file_package import FilePackage
from dbt_fallout.project.package import Definition
from dbt_fallout.project.packages import Packages
from dbt_fallout.project.shared import Shared
from dbt_fallout.project.usage import Usage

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

    def knows(self, kind: str, definition: Definition) -> bool:
        return self._stored(kind, definition) is not None

    def fact(
        self, kind: str, definition: Definition, value_type: type[T], work: Callable[[], T]
    ) -> T:
        if (stored := self._stored(kind, definition)) is not None:
            found: T = decoder(value_type).decode(stored)
            return found
        value = work()
        if blob := self._blob(definition):
            try:
                packed = msgspec.Raw(msgspec.msgpack.encode(value))
            except (TypeError, OverflowError, UnicodeError):
                return value
            table, key = self._table(kind), f"{definition.unique_id} {definition.path}"
            table[key] = [(blob, packed), *table.get(key, ())][:_VERSIONS_KEPT]
            self._shared.save_on_close(kind, self.surroundings)
        return value

    def _stored(self, kind: str, definition: Definition) -> msgspec.Raw | None:
        if blob := self._blob(definition):
            for version, packed in self._table(kind).get(
                f"{definition.unique_id} {definition.path}", ()
            ):
                if version == blob:
                    return packed
        return None

    def _blob(self, definition: Definition) -> str | None:
        package = self._packages.by_name[definition.package]
        return package.tree.files()[definition.path] if isinstance(package, FilePackage) else None

    def _table(self, kind: str) -> _Table:
        return self._shared.cached(kind, self.surroundings, _Table, dict)

    @cached_property
    def surroundings(self) -> str:
        packages = self._packages
        macros = [package.macros_digest for package in packages.by_name.values()]
        files = [
            (p.project, p.listing, p.digest_of("yaml"), p.digest_of("doc"))
            for p in packages.with_files
        ]
        return digest(
            packages.settings, macros, files, self._environment(), datetime.date.today().year
        )

    def _environment(self) -> list[tuple[str, str]]:
        """A variable's name may be computed, so any use of `env_var` makes nearly all count."""
        used = self._usage.leading_to(["env_var"])
        if any(
            "env_var" in str(p.project) or p.mentions_any(used) for p in self._packages.with_files
        ):
            return sorted(item for item in os.environ.items() if not _VOLATILE.fullmatch(item[0]))
        return []
