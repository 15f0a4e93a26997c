"""What a text search can tell of a template, even one that does not compile."""

import re
from typing import NamedTuple

from dbt_fallout.templating.lexing import code_digest, pieces, without_comments

_TEXT = r"""['"]([^'"\n]*)['"]"""
_REFERENCE = re.compile(
    rf"""\b(ref|source|function)\s*\(\s*(?:\w+\s*=\s*)?{_TEXT}"""
    rf"""(?:\s*,\s*(?:(?!v\b|version\b)\w+\s*=\s*)?{_TEXT})?"""
    r"""(?:\s*,\s*(?:v|version)\s*=\s*['"]?([\w.]+)['"]?)?\s*,?\s*\)"""
)
_CALL = re.compile(r"(?<![\w.])(?:(\w+)\s*\.\s*)?(\w+)\s*\(")
_DISPATCH = re.compile(
    rf"\bdispatch\s*\(\s*(?:\w+\s*=\s*)?{_TEXT}(?:\s*,\s*(?:\w+\s*=\s*)?{_TEXT})?"
)
_VAR = re.compile(rf"""\bvar\s*\(\s*(?:{_TEXT}\s*[,)])?""")
_ALWAYS_DECIDED = re.compile(r"if\s+(not\s+)?(execute|loop\.\w+)$")


class Reference(NamedTuple):
    kind: str
    """`ref`, `source` or `function`."""
    args: tuple[str, ...]
    version: str | None = None


class Mentions(NamedTuple):
    calls: frozenset[tuple[str, str]]
    """`(package or "", name)`."""
    dispatches: frozenset[tuple[str, str]]
    """`(name, namespace or "")`."""
    vars: frozenset[str]
    """With "" among them where a var's name is computed."""


def references(text: str) -> list[Reference]:
    """The calls of `ref`, `source` and `function` whose arguments are literal."""
    found = (
        Reference(kind, (first, second) if second else (first,), version or None)
        for kind, first, second, version in _REFERENCE.findall(without_comments(text))
        if second or kind != "source"
    )
    return list(dict.fromkeys(found))


def mentions(text: str) -> Mentions:
    code = "\n".join(piece.text for piece in pieces(text) if piece.kind in ("value", "block"))
    return Mentions(
        frozenset(_CALL.findall(code)),
        frozenset(_DISPATCH.findall(code)),
        frozenset(_VAR.findall(code)),
    )


def conditional_code(text: str) -> str:
    """The `if` blocks and inline `if`s of a template: what one rendering of it may not show."""
    kept: list[str] = []
    hiding: list[bool] = []
    for piece in pieces(text):
        keyword = piece.keyword
        if keyword == "if":
            hiding.append(not _ALWAYS_DECIDED.match(piece.inside))
        if any(hiding) or (piece.kind != "data" and _has_inline_if(piece.text)):
            kept.append(piece.text)
        if keyword == "endif" and hiding:
            hiding.pop()
    return "".join(kept)


def _has_inline_if(tag: str) -> bool:
    return re.search(r"\sif\s+(?!(not\s+)?(loop\.|execute\b))", tag) is not None


def conditional_digest(text: str) -> str:
    """Empty where nothing is conditional."""
    code = without_comments(conditional_code(text))
    return code_digest(code) if code else ""
