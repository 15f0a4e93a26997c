"""Slips that sqlglot forgives and the warehouse does not."""

import re
from itertools import pairwise

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from dbt_fallout.domain.lineage import Problem
from dbt_fallout.sql.binder import Binder
from dbt_fallout.sql.parsing import Parsed
from dbt_fallout.sql.tables import Joined

_NO_TRAILING_COMMA = (
    "athena",
    "databricks",
    "fabric",
    "postgres",
    "redshift",
    "spark",
    "trino",
    "tsql",
)
# dbt puts a model's SQL between brackets for these.
_NO_SEMICOLON = ("bigquery", "duckdb", "postgres", "redshift", "snowflake")
_NEED_A_CONDITION = ("athena", "duckdb", "fabric", "postgres", "redshift", "trino", "tsql")
_COMMA_THEN_WORDS = re.compile(r",\s*(from\b|--|/\*)", re.IGNORECASE)


def check_text(binder: Binder, parsed: Parsed) -> None:
    tokens, found = parsed.tokens, []
    if binder.dialect in _NO_SEMICOLON and tokens and tokens[-1].token_type is TokenType.SEMICOLON:
        found.append(Problem("syntax", ";", "ends in a semicolon", tokens[-1].line))
    if binder.dialect in _NO_TRAILING_COMMA and _COMMA_THEN_WORDS.search(parsed.sql):
        found += [
            Problem("syntax", ",", "has a comma before FROM", token.line)
            for token, following in pairwise(tokens)
            if token.token_type is TokenType.COMMA and following.token_type is TokenType.FROM
        ]
    binder.problems.update({(problem.kind, problem.name): problem for problem in found})


def check_join(binder: Binder, join: exp.Expr, left: Joined, right: Joined) -> None:
    taken = {source.alias for source in left.sources}
    for source in right.sources:
        is_alias = source.alias and _is_written(join.this) and binder.dialect != "duckdb"
        if is_alias and source.alias in taken:
            binder.problem("syntax", source.alias, f"has two tables named {source.alias}", join)
    args = join.args
    conditional = args.get("side") or args.get("kind") == "INNER"
    bare = not any(args.get(key) for key in ("on", "using", "method"))
    if (
        conditional
        and bare
        and isinstance(join.this, exp.Table | exp.Subquery)
        and binder.dialect in _NEED_A_CONDITION
    ):
        binder.problem("syntax", "join", "has a join without a condition", join)


def _is_written(item: exp.Expr) -> bool:
    """The parser makes up an alias for FLATTEN."""
    alias = item.args.get("alias")
    return bool(alias and alias.this and "start" in alias.this.meta)
