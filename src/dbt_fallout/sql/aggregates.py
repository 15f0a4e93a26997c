"""Binds aggregate and window functions, whose values depend on a set of rows."""

from collections.abc import Callable

from sqlglot import exp

from dbt_fallout.domain import lineage, plan
from dbt_fallout.sql import functions
from dbt_fallout.sql.binder import Scope
from dbt_fallout.sql.edges import NAVIGATION

Bind = Callable[[Scope, exp.Expr], int]
_BLIND_TO_ORDER = (exp.Sum, exp.Count, exp.Min, exp.Max, exp.Avg, exp.CountIf)


def aggregate(scope: Scope, node: exp.Expr, value: Bind, generic: Bind) -> int:
    build = scope.binder.build
    if scope.group_rows is None:
        scope.group_rows = build.reserve()
    reads, rule = len(scope.reads), scope.alias_rule
    # Inside an aggregate, `sum(amount)` means the input even where an alias is named `amount`.
    if rule != "never":
        scope.alias_rule = "fallback"
    call = _call(scope, node, value, generic)
    scope.alias_rule = rule
    del scope.reads[reads:]
    scope.aggregated = True
    # Warehouses feed `string_agg` or `first` in the order of the subquery that they read.
    fed = (
        ()
        if isinstance(_function(node), _BLIND_TO_ORDER) or node.find(exp.Order)
        else scope.inputs.order
    )
    return build.add(plan.AGGREGATE, "", (scope.group_rows, call, *build.roles(lineage.SORT, fed)))


def window(scope: Scope, node: exp.Window, value: Bind, generic: Bind) -> int:
    build = scope.binder.build
    if scope.window_rows is None:
        scope.window_rows = build.reserve()
    call = _call(scope, node.this, value, generic)
    partition_by, order, frame = _definition(scope, node)
    partition = [value(scope, key) for key in partition_by]
    keys = [value(scope, key) for key in order.expressions] if order else scope.inputs.order
    bounds = value(scope, frame) if frame else build.constant("null")
    over = build.call("over", build.call(plan.SET, *partition), bounds, *keys)
    function = _function(node.this)
    numbers = isinstance(function, exp.RowNumber)
    kind = (
        plan.ROW_NUMBER
        if numbers
        else NAVIGATION
        if isinstance(function, functions.NAVIGATION)
        else "window"
    )
    step = build.add(
        plan.AGGREGATE, kind, (scope.window_rows, call, build.role(lineage.WINDOW, over))
    )
    if numbers:
        scope.numberings.append((step, *partition))
    scope.windowed = True
    return step


def _function(node: exp.Expr) -> exp.Expr:
    while isinstance(node, functions.MODIFIERS):
        node = node.this
    return node


def _call(scope: Scope, node: exp.Expr, value: Bind, generic: Bind) -> int:
    """The function with its arguments and modifiers, as if it were a scalar one."""
    build = scope.binder.build
    if isinstance(node, exp.Filter):
        test = build.role(lineage.CONDITIONAL, value(scope, node.expression.this))
        return build.call("filter", _call(scope, node.this, value, generic), test)
    if isinstance(node, exp.WithinGroup):
        keys = [value(scope, key) for key in node.expression.expressions]
        if not isinstance(node.this, exp.PercentileCont | exp.PercentileDisc | exp.Mode):
            keys = build.roles(lineage.SORT, keys)
        return build.call("within", _call(scope, node.this, value, generic), *keys)
    if isinstance(node, functions.MODIFIERS):
        return build.call(node.key, _call(scope, node.this, value, generic))
    if isinstance(node, exp.Count) and not node.expressions:
        counted = node.this
        if counted is None or isinstance(counted, exp.Star | exp.Literal):
            return build.constant("count")
    return generic(scope, node)


def _definition(
    scope: Scope, node: exp.Window
) -> tuple[list[exp.Expr], exp.Order | None, exp.Expr | None]:
    """A window's partition, order and frame, with what it inherits from named windows."""
    partition: list[exp.Expr] = []
    order = frame = None
    current: exp.Window | None = node
    for _ in range(len(scope.windows) + 1):
        if current is None:
            break
        partition = partition or current.args.get("partition_by") or []
        order = order or current.args.get("order")
        frame = frame or current.args.get("spec")
        base = current.args.get("alias")
        current = scope.windows.get(base.name.lower()) if base else None
        if base and current is None:
            scope.binder.problem(
                "missing_column",
                base.name,
                f"names the window {base.name}, which is not there",
                base,
            )
    return partition, order, frame
