"""Splits Jinja and SQL into pieces with regular expressions, which is far cheaper than Jinja."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from dbt_fallout.domain.digest import digest

STRING = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""

_OPENING = re.compile(r"\{[{%#]")
_INSIDE_TAG = re.compile(rf"{STRING}|%\}}|[{{}}]", re.S)
_WITHOUT_BRACES = re.compile(r"""[^{}'"]*(?:(?:'[^'\\]*'|"[^"\\]*")[^{}'"]*)*(?=\})""")
_RAW = re.compile(r"\{%[-+]?\s*raw\s*-?%\}.*?\{%[-+]?\s*endraw\s*[-+]?%\}", re.S)
_TAG_TOKEN = re.compile(rf"{STRING}|\w+|\S", re.S)
_OPERATORS = frozenset(("and", "do", "elif", "else", "if", "in", "not", "or"))
_KEYWORD = re.compile(r"\w*")

# A backslash escapes a quote only in some dialects; `'it\'s'` and `'\'` are told apart by
# what follows the quote.
_SQL_WORD = r"""\w+|'(?:\\\\|\\'(?=\w)|[^']|'')*'|"[^"]*"|`[^`]*`|\S"""
_SQL_COMMENT = r"--[^\n]*|/\*.*?\*/"
SQL_TOKEN = re.compile(rf"(?P<comment>{_SQL_COMMENT})|{_SQL_WORD}", re.S)
_UNCOMMENTED_TOKEN = re.compile(rf"\s*(?:{_SQL_COMMENT}|({_SQL_WORD})|\Z)", re.S)


PieceKind = Literal["data", "comment", "value", "block", "raw", "broken"]


class Piece(NamedTuple):
    kind: PieceKind
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def inside(self) -> str:
        """A tag's code, without delimiters and whitespace control."""
        code = self.text[2:-2]
        return code[code.startswith(("-", "+")) : len(code) - code.endswith(("-", "+"))].strip()

    @property
    def keyword(self) -> str:
        found = _KEYWORD.match(self.inside) if self.kind == "block" else None
        return found.group() if found else ""


def has_jinja(text: str) -> bool:
    return _OPENING.search(text) is not None


def pieces(text: str) -> Iterator[Piece]:
    """Covers the whole text. A delimiter that is never closed is a `broken` piece of its own."""
    position = 0
    for kind, start, end in tags(text):
        if start > position:
            yield Piece("data", position, text[position:start])
        yield Piece(kind, start, text[start:end])
        position = end
    if position < len(text):
        yield Piece("data", position, text[position:])


def tags(text: str) -> Iterator[tuple[PieceKind, int, int]]:
    """The kind, start and end of each piece that is not data."""
    position = 0
    while opening := _OPENING.search(text, position):
        kind, position = _tag_at(text, opening.start())
        yield kind, opening.start(), position


def _tag_at(text: str, start: int) -> tuple[PieceKind, int]:
    marker = text[start + 1]
    if marker == "#":
        if (end := text.find("#}", start + 2)) >= 0:
            return "comment", end + 2
    elif marker == "%" and (raw := _RAW.match(text, start)):
        return "raw", raw.end()
    elif end := _tag_end(text, start):
        return "block" if marker == "%" else "value", end
    return "broken", start + 2


def _tag_end(text: str, start: int) -> int:
    closing = "%}" if text[start + 1] == "%" else "}}"
    simple = _WITHOUT_BRACES.match(text, start + 2)
    end = simple.end() - (closing == "%}") if simple else 0
    if end >= start + 2 and text.startswith(closing, end):
        return end + 2
    depth = 0
    for token in _INSIDE_TAG.finditer(text, start + 2):
        if not depth and text.startswith(closing, token.start()):
            return token.start() + 2
        depth += (token.group() == "{") - (token.group() in ("}", "%}"))
        if depth < 0:
            break
    return 0


class Flattened(NamedTuple):
    text: str
    """With the line ends that Jinja gives it."""
    parts: list[str | Piece]
    """Its data, trimmed as its tags ask, and its `{{ ... }}` tags."""


def flattened(text: str) -> Flattened | None:
    """None unless it holds only data, comments and values."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
    parts: list[str | Piece] = []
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
        parts.append("" if piece.kind == "comment" else piece)
    return Flattened(text, parts)


def without_comments(text: str) -> str:
    return "".join(p.text for p in pieces(text) if p.kind != "comment") if "{#" in text else text


def sql_tokens(sql: str) -> list[str]:
    """Without comments, and in lower case outside quotes."""
    tokens = filter(None, _UNCOMMENTED_TOKEN.findall(sql))
    return [token if token[0] in "'\"`" else token.lower() for token in tokens]


def code_digest(text: str) -> str:
    """A digest of a template that comments, layout and the case of its SQL do not move."""
    codes: list[list[str]] = []
    sql: list[str] = []
    for piece in pieces(text):
        if piece.kind in ("value", "block"):
            # Listed apart from the SQL, as a tag inside an SQL comment still runs.
            codes.append(_unformatted([_requoted(t) for t in _TAG_TOKEN.findall(piece.inside)]))
            sql.append(f"_tag{len(codes)}_" if piece.kind == "value" else f" _tag{len(codes)}_ ")
        elif piece.kind != "comment":
            sql.append(piece.text)
    return digest(codes, sql_tokens("".join(sql)))


def _unformatted(tokens: list[str]) -> list[str]:
    """Without the trailing commas, and the brackets around a whole value, that formatters add."""
    dropped: set[int] = set()
    opened: list[tuple[int, list[int]]] = []
    for at, token in enumerate(tokens):
        if token in ("(", "[", "{"):
            opened.append((at, []))
        elif token == "," and opened:
            opened[-1][1].append(at)
        elif token in (")", "]", "}") and opened:
            start, commas = opened.pop()
            before = tokens[start - 1] if start else "("
            is_called = before in (")", "]") or (before.isidentifier() and before not in _OPERATORS)
            # In `(a,)` and `b[a,]` the comma makes a tuple.
            is_tuple = len(commas) == 1 and is_called == (token == "]") and token != "}"
            if commas[-1:] == [at - 1] and not is_tuple:
                dropped.add(at - 1)
            elif token == ")" and not commas and at > start + 1 and _is_whole(tokens, start, at):
                dropped.update((start, at))
    return [token for at, token in enumerate(tokens) if at not in dropped]


def _is_whole(tokens: list[str], start: int, end: int) -> bool:
    """Whether no operator stands on either side of these brackets."""
    before, after = " ".join(tokens[max(start - 2, 0) : start]), "".join(tokens[end + 1 : end + 2])
    opens = before in ("", "if", "elif") or re.search(r"(?:[(\[,:]|\w =)$", before) is not None
    return opens and after in ("", ",", ")", "]", "}")


def _requoted(token: str) -> str:
    return f"'{token[1:-1]}'" if len(token) > 1 and token[0] == '"' else token
