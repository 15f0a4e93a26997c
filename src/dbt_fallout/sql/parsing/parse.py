"""Text to a syntax tree, within limits."""

import logging
import re
from functools import cache, lru_cache
from typing import NamedTuple

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from dbt_fallout.domain.sql.dialects import GENERIC
from dbt_fallout.sql.dialects.probes import BUILDER_ERRORS
from dbt_fallout.sql.parsing.brackets import paired
from dbt_fallout.sql.parsing.cycles import with_cycles_last
from dbt_fallout.sql.parsing.preserving import preserved
from dbt_fallout.sql.parsing.spelled_out import with_operators_spelled_out

MAX_CHARACTERS = 4_000_000
_SPARE_NODES = 300_000
_NODES_PER_TOKEN = 10
_BYTE_ORDER_MARK = "\ufeff"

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
    kinds: list[TokenType]
    sql: str
    unclosed: list[int]
    """The places of brackets that are never closed, which the parser may forgive."""


@cache
def dialect_named(name: str) -> Dialect:
    return Dialect.get_or_raise(None if name == GENERIC else name)


@lru_cache(maxsize=8)
def parse(sql: str, dialect: str) -> Parsed:
    """One statement. The tree is shared between callers, so none may change it."""
    if len(sql) > MAX_CHARACTERS:
        raise UnreadableError(f"its SQL is longer than {MAX_CHARACTERS:,} characters")
    if sql.lstrip().startswith(_BYTE_ORDER_MARK):
        sql = sql.replace(_BYTE_ORDER_MARK, " ", 1)
    reader = dialect_named(dialect)
    try:
        tokens = reader.tokenize(sql)
        if dialect == "postgres":
            tokens = with_operators_spelled_out(tokens, sql)
        kinds = [token.token_type for token in tokens]
        brackets = paired(tokens, kinds)
        if brackets.too_deep:
            raise UnreadableError("its SQL nests too deeply", brackets.too_deep.line)
        edited = preserved(tokens, kinds, brackets, reader, dialect)
        if dialect == "postgres":
            edited = with_cycles_last(edited, sql)
        # The parser backtracks, at a cost that can double with each nested call or bare join.
        budget = _SPARE_NODES + _NODES_PER_TOKEN * len(tokens)
        trees = reader.parser(max_nodes=budget).parse(edited, sql)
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
    except BUILDER_ERRORS as error:
        detail = "its SQL does not parse: a function or an operator lacks an operand"
        raise UnreadableError(detail) from error
    statements = [tree for tree in trees if tree and not isinstance(tree, exp.Semicolon)]
    if len(statements) != 1:
        raise UnreadableError(f"its SQL holds {len(statements)} statements, not one")
    return Parsed(statements[0], tokens, kinds, sql, brackets.unclosed)
