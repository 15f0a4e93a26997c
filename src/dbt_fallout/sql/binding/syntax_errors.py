"""Slips that sqlglot forgives and the warehouse does not."""

from itertools import pairwise

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType as T

from dbt_fallout.domain.lineage import Problem
from dbt_fallout.domain.sql.dialects import GENERIC
from dbt_fallout.domain.words import words
from dbt_fallout.sql.binding.binder import Binder
from dbt_fallout.sql.binding.tables import Joined
from dbt_fallout.sql.parsing.parse import Parsed

_NO_TRAILING_COMMA = words("athena databricks fabric postgres redshift spark trino tsql")
# dbt puts a model's SQL between brackets for these.
_NO_SEMICOLON = words("bigquery duckdb postgres redshift snowflake")
_NEED_A_CONDITION = words("athena duckdb fabric postgres redshift trino tsql")
_NO_QUALIFY = words("athena postgres trino tsql")
_ALIASES_MAY_REPEAT = words("athena clickhouse databricks duckdb spark trino")

_STRAY_COMMAS = frozenset(
    (kind, T.COMMA) for kind in (T.COMMA, T.SELECT, T.DISTINCT, T.GROUP_BY, T.ORDER_BY)
)
_COMMAS_AFTER_A_CLAUSE = _STRAY_COMMAS | {(T.COMMA, T.HAVING), (T.COMMA, T.ORDER_BY)}
_TRAILING_COMMAS = _COMMAS_AFTER_A_CLAUSE | {
    (T.COMMA, kind) for kind in (T.FROM, T.WHERE, T.GROUP_BY, T.UNION, T.R_PAREN)
}
_BAD_COMMAS = {
    **dict.fromkeys(_NO_TRAILING_COMMA, _TRAILING_COMMAS),
    **dict.fromkeys(("bigquery", "snowflake"), _COMMAS_AFTER_A_CLAUSE),
}
_CLAUSES = {"joins": "JOIN", "where": "WHERE", "group": "GROUP BY", "order": "ORDER BY"}


def check_text(binder: Binder, parsed: Parsed) -> None:
    tokens, kinds, found = parsed.tokens, parsed.kinds, []
    if binder.dialect in _NO_SEMICOLON and kinds and kinds[-1] is T.SEMICOLON:
        found.append(Problem("syntax", ";", "ends in a semicolon", tokens[-1].line))
    # The text ends as a bracket does.
    bad, padded = _BAD_COMMAS.get(binder.dialect, _STRAY_COMMAS), [*kinds, T.R_PAREN]
    if not bad.isdisjoint(pairwise(padded)):
        place, pair = next(each for each in enumerate(pairwise(padded)) if each[1] in bad)
        message = "has a comma before FROM" if pair[1] is T.FROM else "has a stray comma"
        found.append(Problem("syntax", ",", message, tokens[place + (pair[1] is T.COMMA)].line))
    if parsed.unclosed:
        line = tokens[parsed.unclosed[-1]].line
        found.append(Problem("syntax", "(", "has a bracket that is never closed", line))
    if kinds.count(T.WHEN) != kinds.count(T.THEN) and (when := _lone_when(kinds)):
        found.append(Problem("syntax", "when", "has a WHEN without THEN", tokens[when].line))
    binder.problems.update({(problem.kind, problem.name): problem for problem in found})


def _lone_when(kinds: list[T]) -> int | None:
    waiting = []
    for place, (before, kind) in enumerate(pairwise(kinds), 1):
        if kind is T.WHEN and before not in (T.DOT, T.COLON, T.ALIAS):
            waiting.append(place)
        elif kind is T.THEN and waiting:
            waiting.pop()
    return waiting[0] if waiting else None


def check_clauses(binder: Binder, select: exp.Select) -> None:
    args = select.args
    written = [key for key in args if key in _CLAUSES and args[key]]
    if len(written) > 1 and binder.dialect != GENERIC and not binder.has_pipes:
        for first, second in pairwise(written):
            if list(_CLAUSES).index(first) > list(_CLAUSES).index(second):
                message = f"has {_CLAUSES[second]} after {_CLAUSES[first]}"
                at = args[second][0] if second == "joins" else args[second]
                binder.problem("syntax", second, message, at)
    if binder.dialect in _NO_QUALIFY and (qualify := args.get("qualify")):
        binder.problem("syntax", "qualify", f"uses QUALIFY, which {binder.dialect} lacks", qualify)


def check_pivot_values(binder: Binder, values: list[exp.Expr]) -> None:
    seen = set[exp.Expr]()
    for each in values if binder.dialect == "duckdb" else ():
        if isinstance(each, exp.Literal) and each in seen:
            binder.problem("syntax", "pivot", f"pivots on {each.sql()} twice", each)
        seen.add(each)


def check_join(binder: Binder, join: exp.Expr, left: Joined, right: Joined) -> None:
    taken = {source.alias for source in left.sources}
    for source in right.sources:
        if source.alias in taken and source.alias and _is_written(join.this):
            binder.repeats_aliases = True
            if binder.dialect not in _ALIASES_MAY_REPEAT:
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
    """The parser makes up an alias for FLATTEN, and tables of two schemas may share a name."""
    alias = item.args.get("alias")
    if alias is None:
        return type(item) is exp.Table and type(item.this) is exp.Identifier and not item.db
    return bool(alias and alias.this and "start" in alias.this.meta)
