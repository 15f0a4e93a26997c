"""Text to a syntax tree, within limits."""

import logging
import re
from functools import cache, lru_cache
from typing import NamedTuple

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from dbt_fallout.domain.dialects import GENERIC

MAX_CHARACTERS = 4_000_000
MAX_NESTING = 150
MAX_STRUCT_NESTING = 16
_SPARE_NODES = 300_000
_NODES_PER_TOKEN = 10

_OPENS = frozenset({TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE, TokenType.CASE})
_CLOSES = frozenset({TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.R_BRACE, TokenType.END})
_PREFIXES = frozenset({TokenType.NOT, TokenType.DASH, TokenType.PLUS, TokenType.TILDE})
_NESTING = _OPENS | _CLOSES | _PREFIXES | {TokenType.STRUCT, TokenType.OBJECT, TokenType.NESTED}
_TOKEN_DUMP = re.compile(r"<Token token_type: [\w.]+, text: (.*?), line: .*")

# sqlglot logs a warning where it gives up on a statement. We report that as an opacity.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())


class UnreadableError(Exception):
    """SQL that we cannot analyse. The message completes "cannot be analysed: "."""

    def __init__(self, detail: str, line: int | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        self.line = line


class Parsed(NamedTuple):
    tree: exp.Expr
    tokens: list[Token]
    sql: str


@cache
def dialect_named(name: str) -> Dialect:
    return Dialect.get_or_raise(None if name == GENERIC else name)


@lru_cache(maxsize=64)
def parse(sql: str, dialect: str) -> Parsed:
    """One statement. The tree is shared between callers, so none may change it."""
    if len(sql) > MAX_CHARACTERS:
        raise UnreadableError(f"its SQL is longer than {MAX_CHARACTERS:,} characters")
    reader = dialect_named(dialect)
    try:
        tokens = reader.tokenize(sql)
        _check_nesting(tokens)
        # The parser backtracks, at a cost that can double with each nested call or bare join.
        budget = _SPARE_NODES + _NODES_PER_TOKEN * len(tokens)
        trees = reader.parser(max_nodes=budget).parse(tokens, sql)
    except ParseError as error:
        first = error.errors[0] if error.errors else {}
        cause = _TOKEN_DUMP.sub(r"'\1'", str(first.get("description") or "syntax error"))
        if cause.startswith("Maximum number"):
            raise UnreadableError("its SQL nests in a way that takes too long to parse") from error
        if cause.startswith("Required keyword"):
            cause = "an expression is incomplete"
        near = f" near '{first['highlight'][:40]}'" if first.get("highlight") else ""
        raise UnreadableError(
            f"its SQL does not parse{near}: {cause}", first.get("line")
        ) from error
    except SqlglotError as error:
        cause = str(error.__cause__ or error).splitlines()[0][:120]
        raise UnreadableError(f"its SQL does not parse: {cause}") from error
    statements = [tree for tree in trees if tree and not isinstance(tree, exp.Semicolon)]
    if len(statements) != 1:
        raise UnreadableError(f"its SQL holds {len(statements)} statements, not one")
    return Parsed(statements[0], tokens, sql)


def _check_nesting(tokens: list[Token]) -> None:
    """The compiled parser recurses on the C stack, where an overflow kills the process."""
    depth = prefixes = 0
    structs: list[int] = []
    for token in tokens:
        kind = token.token_type
        if kind not in _NESTING:
            prefixes = 0
            continue
        if kind in _OPENS:
            depth += 1
        elif kind in _CLOSES:
            depth = max(depth - 1, 0)
        elif kind in _PREFIXES:
            prefixes += 1
        else:
            # Each of these is first tried as a type, which doubles the work and makes no nodes.
            structs = [*(outer for outer in structs if outer < depth), depth]
        if depth + prefixes > MAX_NESTING or len(structs) > MAX_STRUCT_NESTING:
            raise UnreadableError("its SQL nests too deeply", token.line)
