"""Which templates can reach a secret. dbt's SQL for those is never shown, stored or analysed.

Searching that SQL for the value would miss one that is cut, joined or upper-cased, and one that is
set only where dbt ran. So the Jinja decides, and the value has no part in it.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

from msgspec import Struct

from dbt_fallout.domain.rendering import Macro, Template
from dbt_fallout.templating.facts.placeholders import is_secret
from dbt_fallout.templating.text.lexing import pieces
from dbt_fallout.templating.text.scan import mentions

_ENV_VAR = re.compile(r"""\benv_var\b(?:\s*\(\s*(?:var\s*=\s*)?\\?['"](\w+)\\?['"]\s*[,)])?""")
_PLACEHOLDER = re.compile(r"__env_(\w+?)__")
_SETTINGS = re.compile(r"\bconfig\s*[.\[]|\bmodel\s*[.\[]\s*['\"]?(?:config|meta)|\bgraph\b")
_ANY_VAR = "var "


class Secrecy(Struct, frozen=True, array_like=True):
    """The names of the macros and vars that lead to a secret, and of those that read a config."""

    secret: frozenset[str]
    configured: frozenset[str]

    def may_reach_a_secret(self, text: str) -> bool:
        return _names_a_secret(text) or bool(self.secret and self.secret & _used(text))

    def may_read_a_config(self, text: str) -> bool:
        """dbt has already rendered any secret into that."""
        return _reads_settings(text) or bool(self.configured and self.configured & _used(text))

    def withholds(self, template: Template) -> bool:
        text = template.text
        return self.may_reach_a_secret(text) or (
            _configures_a_secret(template) and self.may_read_a_config(text)
        )


def secrecy(macros: Iterable[Macro], blocks: Mapping[str, Mapping[str, Any]]) -> Secrecy:
    texts = _named_texts(macros, blocks)
    return Secrecy(_leading_to(_names_a_secret, texts), _leading_to(_reads_settings, texts))


def _names_a_secret(text: str) -> bool:
    """A name that is computed may be any."""
    if "env_var" not in text:
        return False
    code = " ".join(piece.text for piece in pieces(text) if piece.kind in ("value", "block"))
    return any(not name or is_secret(name) for name in _ENV_VAR.findall(code))


def _reads_settings(text: str) -> bool:
    tags = (piece.text for piece in pieces(text) if piece.kind in ("value", "block"))
    is_named = "config" in text or "meta" in text or "graph" in text
    return is_named and any(map(_SETTINGS.search, tags))


def _configures_a_secret(template: Template) -> bool:
    config = repr({key: value for key, value in template.config.items() if "hook" not in key})
    return _names_a_secret(config) or any(map(is_secret, _PLACEHOLDER.findall(config)))


def _leading_to(holds: Callable[[str], bool], texts: Mapping[str, list[str]]) -> frozenset[str]:
    """The names with a text of which that holds, and those that use them at any remove."""
    names = {name for name, own in texts.items() if any(map(holds, own))}
    uses = {name: set().union(*map(_used, own)) for name, own in texts.items()} if names else {}
    while more := [name for name, used in uses.items() if name not in names and used & names]:
        names.update(more)
    return frozenset(names)


def _named_texts(
    macros: Iterable[Macro], blocks: Mapping[str, Mapping[str, Any]]
) -> dict[str, list[str]]:
    """Each macro's and var's Jinja, under every name that may stand for it."""
    texts: dict[str, list[str]] = {}
    for macro in macros:
        # dbt's own read no secret, and read configs only to build tables.
        for name in {macro.name, macro.name.partition("__")[2] or macro.name}:
            texts.setdefault(name, []).extend([macro.source] if macro.package != "dbt" else [])
    pending = [item for block in blocks.values() for item in block.items()]
    while pending:
        name, value = pending.pop()
        # It may be a package's block of vars.
        pending += value.items() if isinstance(value, Mapping) else ()
        if "{" in (text := str(value)):
            for key in (f"{_ANY_VAR}{name}", _ANY_VAR):
                texts.setdefault(key, []).append(text)
    return texts


@lru_cache(maxsize=4096)
def _used(text: str) -> set[str]:
    found = mentions(text)
    called = {name for _, name in found.calls} | {name for name, _ in found.dispatches}
    return called | {f"{_ANY_VAR}{name}" for name in found.vars}
