"""Everything that a rendering may ask of its project, as questions that can be asked again.

A remembered rendering is still right if each question that it asked has the same answer.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from dbt_fallout.domain.digest import digest
from dbt_fallout.domain.nodes import Node
from dbt_fallout.domain.references import Reference
from dbt_fallout.domain.rendering import Host, Macro, Settings
from dbt_fallout.templating.facts.adapters import traits_of
from dbt_fallout.templating.facts.placeholders import is_secret
from dbt_fallout.templating.text.lexing import has_jinja

Question = tuple[str | None, ...]
"""The name of a method of `Facts`, then its arguments."""

MacroLookup = Callable[[str, str], Macro | None]

_ABOUT_THE_CALLER = frozenset({"ref", "source", "function"})
ABOUT_COLUMNS = frozenset({"columns", "named_columns"})
_ASKED_EACH_TIME = _ABOUT_THE_CALLER | ABOUT_COLUMNS | {"env", "exists", "node_at"}


class Vars(NamedTuple):
    values: dict[str, tuple[Any, ...]]
    """Each as `lookup_var` gives it."""
    with_jinja: list[str]


class Warehouse(Protocol):
    def exists(self, unique_id: str) -> bool: ...

    def columns(self, unique_id: str) -> Sequence[tuple[str, str | None]] | None: ...


def lookup_var(
    settings: Settings,
    package: str,
    name: str,
    blocks: Mapping[str, Mapping[str, Any]] | None = None,
) -> tuple[Any, ...]:
    """The var as a node of this package sees it, in a tuple; an empty one if it is not set."""
    for scope in var_scopes(settings, package, blocks):
        if name in scope:
            return (scope[name],)
    return ()


def var_scopes(
    settings: Settings, package: str, blocks: Mapping[str, Mapping[str, Any]] | None = None
) -> Iterator[Mapping[str, Any]]:
    """In dbt's order of precedence."""
    yield settings.cli_vars
    for project in dict.fromkeys((settings.project, package)):
        block = (settings.vars if blocks is None else blocks).get(project) or {}
        if isinstance(scoped := block.get(package), Mapping):
            yield scoped
        yield block


class Facts:
    """One revision's answers, or with `macros` and `warehouse`, those that dbt once had."""

    def __init__(
        self,
        host: Host,
        macros: MacroLookup | None = None,
        warehouse: Warehouse | None = None,
        command: str = "run",
    ) -> None:
        self.host = host
        self._command = command
        self._macro = macros or host.macro
        self._warehouse: Warehouse = warehouse or host
        self._answers: dict[Question, tuple[Any, str]] = {}
        self.asked_of_columns: dict[str, set[Question]] = {}
        """For each node, what its renderings have asked about the columns of others."""
        self.calls: dict[tuple[str, str], tuple[Macro, ...]] = {}
        """For `closure`: the macros that a text calls when a node of a package runs it."""
        self.every_var: dict[str, Vars] = {}
        """For `closure`: the vars that a node of a package sees."""

    @cached_property
    def settings(self) -> Settings:
        return self.host.settings

    @cached_property
    def packages(self) -> frozenset[str]:
        """The packages that a template can name."""
        return frozenset((*self.host.macro_packages(), self.settings.project, "dbt"))

    @cached_property
    def internal_packages(self) -> tuple[str, ...]:
        return (*(f"dbt_{name}" for name in self._adapters), "dbt")

    @cached_property
    def _adapters(self) -> tuple[str, ...]:
        return (self.settings.adapter, *traits_of(self.settings.adapter).parents)

    def ask(self, question: Question, caller: Node) -> tuple[Any, str]:
        """The answer, and its digest."""
        if known := self._answers.get(question):
            return known
        kind, *args = question
        method = getattr(self, str(kind))
        answer = method(caller, *args) if kind in _ABOUT_THE_CALLER else method(*args)
        known = answer, digest(answer)
        if kind not in _ASKED_EACH_TIME:
            self._answers[question] = known
        elif kind in ABOUT_COLUMNS:
            self.asked_of_columns.setdefault(caller.unique_id, set()).add(question)
        return known

    def visible(self, package: str, name: str) -> Macro | None:
        """The macro that a bare name means to a node of this package."""
        return self._first((package, self.settings.project, *self.internal_packages), name)

    def member(self, package: str, name: str) -> Macro | None:
        return self._first(self.internal_packages if package == "dbt" else (package,), name)

    def dispatch(self, package: str, name: str, namespace: str | None) -> Macro | None:
        names = [f"{prefix}__{name}" for prefix in (*self._adapters, "default")]
        order = self.settings.dispatch.get(namespace or "")
        if not order and namespace in self.packages:
            order = (self.settings.project, namespace)
        if order:
            found = (self.member(owner, each) for owner in order for each in names)
        else:
            found = (self.visible(package, each) for each in names)
        return next((macro for macro in found if macro), None)

    def implements(self, package: str, name: str) -> bool:
        return any(self._macro(package, f"{each}__{name}") for each in (*self._adapters, "default"))

    def _first(self, packages: tuple[str, ...], name: str) -> Macro | None:
        return next((macro for owner in packages if (macro := self._macro(owner, name))), None)

    def is_package(self, name: str) -> bool:
        return name in self.packages

    def var(self, package: str, name: str) -> tuple[Any, ...]:
        return lookup_var(self.settings, package, name)

    def is_pinned(self, package: str, name: str) -> bool:
        """Whether a project file gives the var its value, whatever the environment."""
        found = lookup_var(self.settings, package, name)
        return bool(found) and name not in self.settings.cli_vars and not has_jinja(str(found[0]))

    def target(self) -> dict[str, Any]:
        return self.settings.target

    def command(self) -> str:
        return self._command

    def env(self, name: str) -> str | None:
        """Not even a digest of a secret is kept, so a secret is never read."""
        return None if is_secret(name) else os.environ.get(name)

    def ref(self, caller: Node, package: str | None, name: str, version: str | None) -> Node:
        return self.host.ref(caller, package, name, version)

    def source(self, caller: Node, source_name: str, table: str) -> Node:
        return self.host.source(caller, source_name, table)

    def function(self, caller: Node, package: str | None, name: str) -> Node:
        return self.host.function(caller, package, name)

    def exists(self, unique_id: str) -> bool:
        return self._warehouse.exists(unique_id)

    def node_at(self, database: str | None, schema: str | None, identifier: str) -> Node | None:
        return self.host.node_at(database, schema, identifier)

    def columns(self, unique_id: str) -> list[tuple[str, str | None]] | None:
        columns = self._warehouse.columns(unique_id)
        return None if columns is None else [(name, kind) for name, kind in columns]

    def named_columns(self, unique_id: str) -> list[str]:
        return list(self.host.named_columns(unique_id))

    def graph(self) -> Mapping[str, Any]:
        return self.host.graph()

    def described(self, unique_id: str, field: str) -> Any:
        return self.host.described(unique_id, field)

    def all_described(self, field: str) -> list[Any]:
        graph = self.graph()
        return [self.described(each, field) for each in (*graph["nodes"], *graph["sources"])]

    def resolve(self, caller: Node, reference: Reference) -> Node:
        function, name, scope, version = reference
        if function == "source":
            return self.source(caller, scope or "", name)
        if function == "function":
            return self.function(caller, scope, name)
        return self.ref(caller, scope, name, version)


class Reads:
    """The questions that one rendering asked, in order, with the digests of their answers."""

    def __init__(self, facts: Facts, caller: Node) -> None:
        self.facts = facts
        self.record: dict[Question, str] = {}
        self._caller = caller
        self._answers: dict[Question, Any] = {}

    def ask(self, *question: str | None) -> Any:
        if question not in self._answers:
            self._answers[question], self.record[question] = self.facts.ask(question, self._caller)
        return self._answers[question]


def still_true(record: list[tuple[Question, str]], facts: Facts, caller: Node) -> bool:
    """Stops at the first changed answer, since later questions may depend on it."""
    return all(
        question[0] in _QUESTIONS and facts.ask(question, caller)[1] == answer
        for question, answer in record
    )


_QUESTIONS = _ASKED_EACH_TIME | {
    "visible", "member", "dispatch", "is_package", "var", "target", "graph", "described",
    "command", "is_pinned",
}  # fmt: skip
