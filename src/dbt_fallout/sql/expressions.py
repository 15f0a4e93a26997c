"""Binds an expression to a step, in one form for each way of writing it."""

from collections.abc import Callable
from typing import Any

from sqlglot import exp

from dbt_fallout.domain import lineage, plan
from dbt_fallout.sql import aggregates, functions, names, stars, structs
from dbt_fallout.sql.binder import Scope
from dbt_fallout.sql.spelling import default_name, type_name
from dbt_fallout.sql.tables import Column

# Nodes whose plain-text arguments are keywords, so that their case means nothing.
_KEYWORD_NODES = (exp.Var, exp.WindowSpec, exp.Anonymous, exp.Trim, exp.AnonymousAggFunc)
_SPELLING_FLAGS = frozenset({"is_nvl"})
_MIRRORED: dict[type[exp.Expr], str] = {exp.GT: plan.LESS, exp.GTE: plan.AT_MOST}
_BINARY: dict[type[exp.Expr], str] = {
    exp.EQ: plan.EQUAL,
    exp.NEQ: "neq",
    exp.LT: plan.LESS,
    exp.LTE: plan.AT_MOST,
    exp.Mul: "mul",
    exp.Sub: "sub",
    exp.NullSafeEQ: "same",
}


def value(scope: Scope, node: exp.Expr) -> int:
    handler = _HANDLERS.get(type(node))
    if handler is None:
        handler = _HANDLERS[type(node)] = _handler_for(node)
    return handler(scope, node)


def item(scope: Scope, node: exp.Expr) -> Column:
    """A select item: its value, its name, and where it was computed."""
    binder = scope.binder
    alias = node.args["alias"] if type(node) is exp.Alias else None
    inner = node.this if alias else node
    while type(inner) is exp.Paren:
        inner = inner.this
    if type(inner) is exp.Column and type(inner.this) is exp.Identifier:
        found = _named(scope, inner)
        result = found.at(found.step)
        result.quoted = binder.is_quoted(inner.this)
        if found.origin is None:
            result.line = inner.this.meta.get("line")
    elif id(inner) in scope.expanded:
        found = scope.expanded[id(inner)]
        result = found.at(found.step)
    else:
        step = binder.remember(value(scope, inner), node)
        stated = type_name(inner.to, binder.dialect) if isinstance(inner, exp.Cast) else None
        result = Column("" if alias else default_name(binder, inner), step, node, None, stated)
    if alias:
        result.name, result.quoted = binder.name(alias), binder.is_quoted(alias)
    return result


def _named(scope: Scope, node: exp.Column) -> Column:
    args = node.args
    table, name = args.get("table"), args["this"]
    return names.resolve(
        scope, node.parts if args.get("db") else (table, name) if table else (name,)
    )


def _column(scope: Scope, node: exp.Column) -> int:
    inner = node.this
    if type(inner) is exp.Star:
        return _row(scope, node)
    if type(inner) is exp.Parameter:
        return _positional(scope, inner, node.table)
    if functions.is_option(node):
        return _keyword(scope, inner)
    if not node.args.get("table") and functions.is_date_part(node):
        name = scope.binder.name(inner)
        if name not in scope.by_name and name not in scope.aliases:
            guesses = names.guess(scope.binder, name, inner, scope.inputs.rests, certain=True)
            return names.one_of(scope.binder, guesses).step if guesses else _keyword(scope, inner)
    return _named(scope, node).step


def _keyword(scope: Scope, node: exp.Expr) -> int:
    return scope.binder.build.constant(f"word:{node.name.lower()}")


def _identifier(scope: Scope, node: exp.Identifier) -> int:
    name = scope.binder.name(node)
    if (
        name in scope.variables
        and node.arg_key != "alias"
        and not isinstance(node.parent, exp.PropertyEQ)
    ):
        return scope.variables[name]
    return scope.binder.build.constant(f"word:{name}")


def _positional(scope: Scope, node: exp.Expr, table: str = "") -> int:
    """Snowflake's `$1` and DuckDB's `#1`."""
    if not node.this.is_int:
        return _generic(scope, node)
    found = names.source_named(scope, table) if table else None
    inputs = found[0] if found else scope.inputs
    position = int(node.name)
    if any(rest.certain for rest in inputs.rests):
        row = names.whole_row(scope.binder, inputs.columns, inputs.rests)
        return scope.binder.build.call(f"position:{position}", row)
    if not 0 < position <= len(inputs.columns):
        scope.binder.problem(
            "position", str(position), f"reads column {position}, which is not there", node
        )
        return _generic(scope, node)
    return inputs.columns[position - 1].step


def _row(scope: Scope, node: exp.Expr) -> int:
    if id(node) in scope.expanded:
        scope.reads.append(scope.expanded[id(node)])
        return scope.expanded[id(node)].step
    return names.whole_row(scope.binder, *stars.expand(scope, node, item))


def _literal(scope: Scope, node: exp.Literal) -> int:
    return scope.binder.build.constant(
        f"'{node.this}" if node.args["is_string"] else str(node.this).lower()
    )


def _connective(scope: Scope, node: exp.Expr) -> int:
    kind, build = type(node), scope.binder.build
    operator = plan.AND if kind is exp.And else plan.OR
    operands: list[int] = []
    stack = [node]
    while stack:
        part = stack.pop()
        if type(part) is kind:
            stack += (part.expression, part.this)
            continue
        step = value(scope, part)
        op, text, args = build.steps[step]
        operands += args if (op, text) == (plan.CALL, operator) else (step,)
    return build.call(operator, *operands)


def _binary(scope: Scope, node: exp.Expr) -> int:
    left, right = value(scope, node.this), value(scope, node.expression)
    kind, build = type(node), scope.binder.build
    if kind is exp.Add:
        return build.call("plus" if scope.binder.traits.plus_joins_text else "add", left, right)
    if isinstance(node.expression, exp.Any | exp.All):
        return build.call(f"{node.key}:quantified", left, right)
    if kind in _MIRRORED:
        return build.call(_MIRRORED[kind], right, left)
    return build.call(_BINARY[kind], left, right)


def _between(scope: Scope, node: exp.Between) -> int:
    if node.args.get("symmetric"):
        return _generic(scope, node)
    call, subject = scope.binder.build.call, value(scope, node.this)
    low, high = value(scope, node.args["low"]), value(scope, node.args["high"])
    return call(plan.AND, call(plan.AT_MOST, low, subject), call(plan.AT_MOST, subject, high))


def _in(scope: Scope, node: exp.In) -> int:
    if not node.expressions:
        return _generic(scope, node)
    call, subject = scope.binder.build.call, value(scope, node.this)
    options = [value(scope, option) for option in node.expressions]
    if len(options) == 1 and isinstance(node.expressions[0], exp.Literal):
        return call(plan.EQUAL, subject, options[0])
    return call("in", subject, call(plan.SET, *options))


def _negatable(scope: Scope, node: exp.Expr) -> int:
    """`a is not null` and `not a is null` are one."""
    step = _generic(scope, node, skip="negate")
    return scope.binder.build.call("not", step) if node.args.get("negate") else step


def _case(scope: Scope, node: exp.Case | exp.If) -> int:
    build = scope.binder.build
    is_case = isinstance(node, exp.Case)
    subject = value(scope, node.this) if is_case and node.this else None
    operands = []
    for branch in node.args["ifs"] if is_case else (node,):
        test = value(scope, branch.this)
        test = test if subject is None else build.call(plan.EQUAL, subject, test)
        operands += [build.role(lineage.CONDITIONAL, test), value(scope, branch.args["true"])]
    default = node.args.get("default" if is_case else "false")
    return build.call(
        "case", *operands, value(scope, default) if default else build.constant("null")
    )


def _decode(scope: Scope, node: exp.DecodeCase) -> int:
    build, last = scope.binder.build, len(node.expressions) - 1
    operands = [value(scope, operand) for operand in node.expressions]
    tests = [place == 0 or (place % 2 == 1 and place != last) for place in range(last + 1)]
    roles = (
        build.role(lineage.CONDITIONAL, o) if t else o for o, t in zip(operands, tests, strict=True)
    )
    return build.call("decode", *roles)


def _cast(scope: Scope, node: exp.Cast) -> int:
    if type(node) is not exp.Cast or any(
        v for k, v in node.args.items() if k not in ("this", "to")
    ):
        return _generic(scope, node)
    name = type_name(node.to, scope.binder.dialect).lower()
    return scope.binder.build.call(plan.CAST + name, value(scope, node.this))


def _with_variables(scope: Scope, variables: list[exp.Expr], bind: Callable[[], int]) -> int:
    before = scope.variables
    scope.variables = dict(before)
    for place, variable in enumerate(variables, len(before)):
        scope.variables[scope.binder.name(variable)] = scope.binder.build.constant(
            f"variable:{place}"
        )
    step = bind()
    scope.variables = before
    return step


def _lambda(scope: Scope, node: exp.Lambda) -> int:
    body = _with_variables(scope, node.expressions, lambda: value(scope, node.this))
    return scope.binder.build.call(f"lambda:{len(node.expressions)}", body)


def _comprehension(scope: Scope, node: exp.Comprehension) -> int:
    build = scope.binder.build
    variables = [v for v in (node.expression, node.args.get("position")) if v]
    parts = [part for part in (node.this, node.args.get("condition")) if part]
    body = _with_variables(
        scope, variables, lambda: build.call("body", *(value(scope, p) for p in parts))
    )
    return build.call("comprehension", value(scope, node.args["iterator"]), body)


def _dot(scope: Scope, node: exp.Dot) -> int:
    binder, member = scope.binder, node.expression
    if isinstance(member, exp.Star):
        return _row(scope, node)
    if isinstance(member, exp.Identifier):
        subject = node.this.unnest()
        if isinstance(subject, exp.Column) and not subject.table:
            return names.resolve(scope, [subject.this, member]).step
        return structs.field(binder, value(scope, node.this), binder.name(member))
    path = list(node.this.flatten()) if isinstance(node.this, exp.Dot) else [node.this]
    if not all(isinstance(part, exp.Identifier) for part in path):
        return _generic(scope, node)
    if function := binder.relations.find([part.name for part in (*path, member)]):
        arguments = [
            value(scope, argument)
            for argument in member.iter_expressions()
            if argument.arg_key != "this" or not isinstance(member, exp.Anonymous)
        ]
        return binder.build.add(plan.SUBQUERY, "function", (binder.scan(function).rows, *arguments))
    # DuckDB's `name.upper()` looks like a function of the schema `name`.
    first = binder.name(path[0])
    if first in scope.by_name or first in scope.variables or names.source_named(scope, first):
        return binder.build.call("method", names.resolve(scope, path).step, value(scope, member))
    return _generic(scope, node)


def _struct(scope: Scope, node: exp.Struct) -> int:
    binder, entries = scope.binder, node.expressions
    if len(entries) == 1 and stars.is_star(entries[0]):
        return _row(scope, entries[0])
    keys = [e.args["alias"] if isinstance(e, exp.Alias) else e.this for e in entries]
    named = all(isinstance(entry, exp.PropertyEQ | exp.Alias | exp.Column) for entry in entries)
    # Snowflake's objects are JSON, whose keys keep their case.
    if (
        not named
        or binder.dialect == "snowflake"
        or not all(isinstance(k, exp.Identifier | exp.Literal) for k in keys)
    ):
        return _generic(scope, node)
    values = [e.expression if isinstance(e, exp.PropertyEQ) else e.unalias() for e in entries]
    return structs.struct_of(
        binder, [binder.name(k) for k in keys], [value(scope, v) for v in values]
    )


def _subquery(scope: Scope, node: exp.Expr) -> int:
    build = scope.binder.build
    exists = isinstance(node, exp.Exists)
    if exists and not isinstance(node.this, exp.Query):
        return _generic(scope, node)
    table = scope.binder.query(node.this if exists else node, scope.ctes, scope)
    if exists:
        return build.add(plan.SUBQUERY, "exists", (table.rows,))
    if len(table.columns) > 1 and isinstance(node.parent, exp.In | exp.Alias | exp.Predicate):
        compared = node.parent.this
        if not isinstance(compared, exp.Tuple) and not node.unnest().args.get("kind"):
            scope.binder.problem(
                "set_mismatch",
                "subquery",
                "compares a value with a subquery of several columns",
                node,
            )
    order = table.order if isinstance(node.parent, exp.Array) else ()
    as_struct = node.unnest().args.get("kind") == "STRUCT"
    values = (
        [names.whole_row(scope.binder, table.columns, table.rests)]
        if as_struct
        else table.whole_row()
    )
    return build.add(plan.SUBQUERY, "", (table.rows, *values, *build.roles(lineage.SORT, order)))


def _order(scope: Scope, node: exp.Order) -> int:
    """ORDER BY inside an aggregate."""
    build = scope.binder.build
    keys = build.roles(lineage.SORT, [value(scope, key) for key in node.expressions])
    return build.call("order", *([value(scope, node.this)] if node.this else []), *keys)


def _function(scope: Scope, node: exp.Expr) -> int:
    if functions.is_aggregate(node):
        return aggregates.aggregate(scope, node, value, _generic)
    step = _generic(scope, node)
    if functions.returns_rows(node):
        scope.exploded.append(step)
    return step


def _generic(scope: Scope, node: exp.Expr, skip: str = "") -> int:
    """Any other node: its class and flags are the operator, and its children the operands."""
    labels, operands = [], []
    for key, argument in sorted(node.args.items()):
        if argument is None or argument is False or key == skip or key in _SPELLING_FLAGS:
            continue
        for entry in argument if type(argument) is list else (argument,):
            if isinstance(entry, exp.Expr):
                labels.append(key)
                operands.append(value(scope, entry))
            else:
                text = str(entry)
                labels.append(
                    f"{key}={text.lower() if isinstance(node, _KEYWORD_NODES) else text!r}"
                )
    operator = f"{node.key}({','.join(labels)})"
    build = scope.binder.build
    return build.add(plan.CALL, operator, tuple(operands)) if operands else build.constant(operator)


def _handler_for(node: exp.Expr) -> Callable[[Scope, Any], int]:
    if isinstance(node, exp.Query):
        return _subquery
    if isinstance(node, exp.Cast):
        return _cast
    special = (exp.Anonymous, exp.AggFunc, exp.List, *functions.MODIFIERS)
    return _function if isinstance(node, special) or functions.returns_rows(node) else _generic


_HANDLERS: dict[type[exp.Expr], Callable[[Scope, Any], int]] = {
    **dict.fromkeys([*_BINARY, *_MIRRORED, exp.Add], _binary),
    exp.Column: _column,
    exp.Pseudocolumn: _keyword,
    exp.Identifier: _identifier,
    exp.Literal: _literal,
    exp.Null: lambda scope, _: scope.binder.build.constant("null"),
    exp.Boolean: lambda scope, node: scope.binder.build.constant(str(node.this).lower()),
    exp.DataType: lambda scope, node: scope.binder.build.constant(
        type_name(node, scope.binder.dialect).lower()
    ),
    exp.Paren: lambda scope, node: value(scope, node.this),
    exp.Not: lambda scope, node: scope.binder.build.call("not", value(scope, node.this)),
    exp.Window: lambda scope, node: aggregates.window(scope, node, value, _generic),
    exp.And: _connective,
    exp.Or: _connective,
    exp.Between: _between,
    exp.In: _in,
    exp.Is: _negatable,
    exp.Like: _negatable,
    exp.ILike: _negatable,
    exp.Case: _case,
    exp.If: _case,
    exp.DecodeCase: _decode,
    exp.Star: _row,
    exp.Columns: _row,
    exp.Parameter: _positional,
    exp.PositionalColumn: _positional,
    exp.DynamicIdentifier: lambda scope, node: (
        value(scope, exp.to_column(node.name)) if node.this.is_string else _row(scope, exp.Star())
    ),
    exp.Lambda: _lambda,
    exp.Comprehension: _comprehension,
    exp.Dot: _dot,
    exp.Struct: _struct,
    exp.Table: _subquery,
    exp.Exists: _subquery,
    exp.Order: _order,
}
