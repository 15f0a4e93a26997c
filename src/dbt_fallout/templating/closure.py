"""The macros and vars that a template may use, found by text search rather than by running it."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from dbt_fallout.domain.rendering import Macro
from dbt_fallout.templating.facts import Facts, lookup_var, var_scopes
from dbt_fallout.templating.lexing import code_digest, digest, has_jinja
from dbt_fallout.templating.scan import Mentions, mentions

_mentions = lru_cache(maxsize=8192)(mentions)
_code_digest = lru_cache(maxsize=8192)(code_digest)


class Closure(NamedTuple):
    macros: tuple[Macro, ...]
    """dbt's own are left out: no revision changes them."""
    vars: tuple[tuple[str, tuple[Any, ...]], ...]

    def digest(self) -> str:
        return digest([_code_digest(macro.source) for macro in self.macros], self.vars)


def closure(
    text: str, package: str, facts: Facts, blocks: Mapping[str, Mapping[str, Any]] | None = None
) -> Closure:
    """`blocks` stands in for the revision's own `Settings.vars`."""
    macros: dict[tuple[str, str], Macro] = {}
    values: dict[str, tuple[Any, ...]] = {}
    waiting = [text]
    while waiting:
        source = waiting.pop()
        mentioned = _mentions(source)
        if (package, source) not in facts.calls:
            facts.calls[package, source] = tuple(_called(mentioned, package, facts))
        for macro in facts.calls[package, source]:
            if (macro.package, macro.name) not in macros:
                macros[macro.package, macro.name] = macro
                waiting.append(macro.source)
        names = set(mentioned.vars)
        if "" in names:
            scopes = var_scopes(facts.settings, package, blocks)
            # A package's own block of vars is a scope, not a var.
            names.update(
                str(name)
                for scope in scopes
                for name, value in scope.items()
                if not (name in facts.packages and isinstance(value, Mapping))
            )
        for name in names - values.keys():
            values[name] = lookup_var(facts.settings, package, name, blocks)
            waiting += (v for v in values[name] if isinstance(v, str) and has_jinja(v))
    return Closure(
        tuple(macros[key] for key in sorted(macros)),
        tuple((name, values[name]) for name in sorted(values) if values[name]),
    )


def _called(mentioned: Mentions, package: str, facts: Facts) -> Iterator[Macro]:
    found = [facts.dispatch(package, name, space or None) for name, space in mentioned.dispatches]
    for owner, name in mentioned.calls:
        if not owner:
            found.append(facts.visible(package, name))
        elif owner in facts.packages:
            found.append(facts.member(owner, name))
        # dbt's own macros dispatch to the project's overrides, as `dbt.concat` does.
        if owner in ("", "dbt") and facts.member("dbt", name):
            found.append(facts.dispatch(package, name, "dbt"))
    return (macro for macro in found if macro and macro.package not in facts.internal_packages)
