"""Renders, without Jinja, a template that holds only comments and literal dbt calls."""

import ast
import re
from functools import lru_cache
from typing import Any, NamedTuple

from dbt_fallout.domain.nodes import Node
from dbt_fallout.templating.facts import Facts
from dbt_fallout.templating.lexing import pieces
from dbt_fallout.templating.outcome import Outcome, merge_config
from dbt_fallout.templating.scan import Reference

_TEXT = r"""(?:'([^'\\\n]+)'|"([^"\\\n]+)")"""
_REFERENCE = re.compile(
    rf"(ref|source)\s*\(\s*{_TEXT}\s*(?:,\s*{_TEXT}\s*)?(?:,\s*(?:v|version)\s*=\s*([1-9]\d*)\s*)?\)"
)
# The tokens that Python and Jinja read alike. No word may touch a quote, as in `r'...'`.
_LITERALS = re.compile(
    r"""config\s*\((?:(?<!\w)'[^'\\\n]*'|(?<!\w)"[^"\\\n]*"|[\w\s=,:()\[\]{}])*"""
)
_CONSTANTS = {"true": True, "false": False, "none": None}


class Plain(NamedTuple):
    parts: tuple[str | Reference, ...]
    calls: tuple[str, ...]

    def config(self) -> dict[str, Any]:
        config: dict[str, Any] = {}
        for call in self.calls:
            merge_config(config, _arguments(call) or {})
        return config


def literal_config(text: str) -> dict[str, Any] | None:
    """What its `config()` calls set; None if only Jinja can tell."""
    plain = parse_plain(text)
    return plain.config() if plain else None


def render_plain(text: str, node: Node, facts: Facts) -> Outcome | None:
    plain = parse_plain(text)
    if plain is None or overrides_builtins(node, facts):
        return None
    parents = {part: facts.resolve(node, part) for part in plain.parts if not isinstance(part, str)}
    sql = "".join(p if isinstance(p, str) else parents[p].relation.rendered for p in plain.parts)
    unique = {parent.unique_id: parent for parent in parents.values()}
    return Outcome(sql, parents=tuple(unique.values()), config=plain.config())


def overrides_builtins(node: Node, facts: Facts) -> bool:
    names = ("ref", "source", "config")
    return any(facts.ask(("visible", node.package, name), node)[0] for name in names)


@lru_cache(maxsize=256)
def parse_plain(text: str) -> Plain | None:
    parts: list[str | Reference] = []
    calls: list[str] = []
    text = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
    trim_next = False
    for piece in pieces(text):
        if piece.kind == "data":
            parts.append(piece.text.lstrip() if trim_next else piece.text)
            continue
        if piece.kind not in ("comment", "value") or piece.text.endswith("+}}"):
            return None
        if piece.text[2] == "-" and parts and isinstance(parts[-1], str):
            parts[-1] = parts[-1].rstrip()
        trim_next = piece.text[-3] == "-" and piece.text != "{#-#}"
        parts.append("")
        if piece.kind == "comment":
            continue
        if reference := _reference(piece.inside):
            parts.append(reference)
        elif _arguments(piece.inside) is not None:
            calls.append(piece.inside)
        else:
            return None
    return Plain(tuple(parts), tuple(calls))


def _reference(code: str) -> Reference | None:
    match = _REFERENCE.fullmatch(code)
    if not match:
        return None
    kind, *texts, version = match.groups()
    args = tuple(text for text in texts if text)
    return (
        None if kind == "source" and (version or len(args) < 2) else Reference(kind, args, version)
    )


def _arguments(code: str) -> dict[str, Any] | None:
    if not _LITERALS.fullmatch(code) or "'''" in code or '"""' in code:
        return None
    try:
        call = ast.parse(code, mode="eval").body
        if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name):
            return None
        if not call.args:
            return {str(keyword.arg): _literal(keyword.value) for keyword in call.keywords}
        whole = _literal(call.args[0]) if len(call.args) == 1 and not call.keywords else None
    except (SyntaxError, ValueError, TypeError, RecursionError):
        return None
    return whole if isinstance(whole, dict) else None


def _literal(node: ast.expr | None) -> Any:
    if isinstance(node, ast.Constant) and not isinstance(node.value, complex):
        return node.value
    if isinstance(node, ast.Name) and node.id in _CONSTANTS:
        return _CONSTANTS[node.id]
    if isinstance(node, ast.List | ast.Tuple):
        return [_literal(item) for item in node.elts]
    if isinstance(node, ast.Dict):
        return {str(_literal(k)): _literal(v) for k, v in zip(node.keys, node.values, strict=True)}
    raise ValueError("not a literal")
