"""The names that a dialect gives to types, and to columns that the SQL does not name."""

from sqlglot import exp

from dbt_fallout.domain.dialects import fold
from dbt_fallout.sql.binder import Binder
from dbt_fallout.sql.parsing import dialect_named
from dbt_fallout.sql.synonyms import SNOWFLAKE_TYPES

_TYPE_NAMES: dict[tuple[str, object, object] | None, str] = {}


def type_name(node: exp.Expr, dialect: str) -> str:
    key = None if node.expressions else (dialect, node.this, node.args.get("nullable"))
    if key in _TYPE_NAMES:
        return _TYPE_NAMES[key]
    name = node.sql(dialect_named(dialect), comments=False)
    if key:
        _TYPE_NAMES[key] = name
    return name


def type_key(node: exp.Expr, dialect: str) -> str:
    """A type's name without its case, except where it holds strings, as an enum does."""
    name = type_name(node, dialect)
    name = name if "'" in name else name.lower()
    return SNOWFLAKE_TYPES.get(name, name) if dialect == "snowflake" else name


def default_name(binder: Binder, node: exp.Expr) -> str:
    """What the warehouse calls a select item without an alias."""
    while binder.traits.casts_keep_name and isinstance(node, exp.Cast | exp.Paren):
        node = node.this
    if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier):
        return binder.name(node.expression)
    if isinstance(node, exp.Column):
        return binder.name(node)
    if binder.dialect in ("postgres", "redshift") and binder.excerpts:
        call = node
        while isinstance(call, exp.Window | exp.Filter | exp.WithinGroup):
            call = call.this
        if isinstance(call, exp.Func):
            return "case" if isinstance(call, exp.Case) else binder.excerpts.name_of(call)
    if binder.dialect in ("trino", "athena") and node.index is not None:
        return f"_col{node.index}"
    if (
        binder.dialect == "duckdb"
        and isinstance(node, exp.Count)
        and node.this
        and node.this.is_star
    ):
        return "count_star()"
    return fold(
        node.sql(dialect_named(binder.dialect), comments=False), binder.dialect, quoted=False
    )
