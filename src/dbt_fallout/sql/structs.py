"""The fields of a struct, where the catalog's type names them."""

from functools import cache

from sqlglot import exp
from sqlglot.errors import SqlglotError

from dbt_fallout.domain import plan
from dbt_fallout.sql.binder import Binder
from dbt_fallout.sql.parsing import dialect_named
from dbt_fallout.sql.tables import Column, Rest


def fields(binder: Binder, struct: int, origin: exp.Expr) -> tuple[list[Column], list[Rest]]:
    """What `struct.*` holds."""
    listed = _members(binder, _type_of(binder, struct))
    columns = [Column(name, binder.build.call(f"field:{name}", struct), origin) for name in listed]
    return columns, [Rest(struct, certain=not listed, fields=origin)]


def _type_of(binder: Binder, position: int) -> exp.Expr | None:
    if not binder.nested_types:
        return None
    if position in binder.nested_types:
        return _parsed(binder.nested_types[position], binder.dialect)
    op, text, args = binder.build.steps[position]
    if op in (plan.RIGHT, plan.JOINED, plan.OUTER):
        return _type_of(binder, args[-1])
    if op != plan.CALL or not (text == "element" or text.startswith("field:")):
        return None
    whole = _type_of(binder, args[0])
    if text == "element":
        is_array = whole is not None and whole.this == exp.DataType.Type.ARRAY
        return next(iter(whole.expressions), None) if whole and is_array else None
    return _members(binder, whole).get(text.removeprefix("field:"))


def _members(binder: Binder, data_type: exp.Expr | None) -> dict[str, exp.Expr | None]:
    if data_type is None or data_type.this != exp.DataType.Type.STRUCT:
        return {}
    members = (member for member in data_type.expressions if isinstance(member, exp.ColumnDef))
    return {binder.name(member): member.args.get("kind") for member in members}


@cache
def _parsed(text: str, dialect: str) -> exp.Expr | None:
    try:
        return exp.DataType.build(text, dialect=dialect_named(dialect))
    except SqlglotError:
        return None
