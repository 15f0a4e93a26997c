"""Binds aggregate and window functions, whose values depend on a set of rows."""

from collections.abc import Callable

from msgspec.structs import replace
from sqlglot import exp

from dbt_fallout.domain import lineage
from dbt_fallout.domain.sql import plan
from dbt_fallout.domain.sql.dialects import GENERIC
from dbt_fallout.domain.sql.operators import COUNT_ROWS, Op, other
from dbt_fallout.sql.binding import names
from dbt_fallout.sql.binding.binder import Scope
from dbt_fallout.sql.dialects import functions, vocabulary
from dbt_fallout.sql.plans.edges import NAVIGATION

Bind = Callable[[Scope, exp.Expr], int]
_BLIND_TO_ORDER = (exp.Sum, exp.Count, exp.Min, exp.Max, exp.Avg, exp.CountIf)
_OF_THEIR_ORDER = (exp.PercentileCont, exp.PercentileDisc, exp.Mode, *functions.NEED_A_WINDOW)


def aggregate(scope: Scope, node: exp.Expr, value: Bind, generic: Bind) -> int:
    binder, build = scope.binder, scope.binder.build
    reads, outer_reads = len(scope.reads), binder.outer_reads
    rule, place = scope.alias_rule, scope.place
    # Inside an aggregate, `sum(amount)` means the input even where an alias is named `amount`.
    if rule != "never":
        scope.alias_rule = "fallback"
    is_sure = isinstance(_function(node), exp.AggFunc)
    if is_sure:
        scope.place = "an aggregate"
    call = _call(scope, node, value, generic)
    scope.alias_rule, scope.place = rule, place
    # An aggregate of outer columns alone belongs to the outer query.
    outer = scope.outer if len(scope.reads) == reads and binder.outer_reads > outer_reads else None
    if outer:
        _check_level(scope, node, call)
    if not scope.allows(window=False):
        if not (outer and outer.allows(window=False)):
            if is_sure:
                scope.refuse(node, window=False)
            return call
        scope, reads = outer, len(outer.reads)
    if isinstance(node, functions.NEED_A_WINDOW):
        message = "uses a window function without OVER"
        binder.problem("syntax", "over", message, node)
        return call
    if scope.group_rows is None:
        scope.group_rows = build.reserve()
    del scope.reads[reads:]
    scope.aggregated = True
    # Warehouses feed `string_agg` or `first` in the order of the subquery that they read.
    fed = (
        ()
        if not scope.inputs.order
        or isinstance(_function(node), _BLIND_TO_ORDER)
        or node.find(exp.Order)
        else scope.inputs.order
    )
    return build.add(plan.AGGREGATE, "", (scope.group_rows, call, *build.roles(lineage.SORT, fed)))


def _check_level(scope: Scope, node: exp.Expr, call: int) -> None:
    """An outer query's WHERE or FROM refuses it, so its column must have left the inner one."""
    steps, column = scope.binder.build.steps, node.this
    operands = [steps[arg] for arg in steps[call][2]]
    if isinstance(column, exp.Column) and [op for op, _, _ in operands] == [plan.OUTER]:
        [(_, depth, _)] = operands
        owner = names.levels(scope)[int(depth)]
        if owner.place == "WHERE" or owner.last_resort:
            names.unbound(scope.binder, scope.binder.name(column), column.this)


def window(scope: Scope, node: exp.Window, value: Bind, generic: Bind) -> int:
    build, place = scope.binder.build, scope.place
    is_allowed = scope.allows(window=True)
    if is_allowed:
        scope.place = "a window"
    call = _call(scope, node.this, value, generic)
    scope.place = place
    partition_by, order, frame = _definition(scope, node)
    partition = [value(scope, key) for key in partition_by]
    keys = [value(scope, key) for key in order.expressions] if order else scope.inputs.order
    bounds = _frame(scope, frame, value)
    over = build.call(Op.OVER, build.call(Op.SET, *partition), bounds, *keys)
    if not is_allowed:
        scope.refuse(node, window=True)
        return build.call(other("window"), call, build.role(lineage.WINDOW, over))
    if scope.window_rows is None:
        scope.window_rows = build.reserve()
    function = _function(node.this)
    numbers = isinstance(function, exp.RowNumber)
    kind = (
        plan.ROW_NUMBER
        if numbers
        else NAVIGATION
        if functions.is_navigation(function)
        else "window"
    )
    step = build.add(
        plan.AGGREGATE, kind, (scope.window_rows, call, build.role(lineage.WINDOW, over))
    )
    if numbers:
        scope.numberings.append((step, *partition))
    scope.windowed = True
    return step


def _frame(scope: Scope, frame: exp.Expr | None, value: Bind) -> int:
    """The default frame is one with itself spelled out, and so is the default end."""
    build, args = scope.binder.build, frame.args if frame else {}
    defaults = {
        "kind": "range",
        "start": "unbounded",
        "start_side": "preceding",
        "end": "current row",
    }
    if frame is None and scope.binder.dialect in ("snowflake", "redshift"):
        # Their default depends on the function.
        return build.constant("null")
    parts = [
        args.get(key) or (defaults.get(key, "") if key == "end" or not frame else "")
        for key in (*defaults, "end_side", "exclude")
    ]
    # Teradata's default is the whole partition, so an unlisted warehouse's may be too.
    is_spelt_out = frame is not None and [str(p).lower() for p in parts[:4]] == [*defaults.values()]
    return build.call(
        other("written frame" if is_spelt_out and scope.binder.dialect == GENERIC else "frame"),
        *(build.constant(p.lower()) if isinstance(p, str) else value(scope, p) for p in parts),
    )


def _function(node: exp.Expr) -> exp.Expr:
    while isinstance(node, functions.MODIFIERS):
        node = node.this
    return node


def _call(scope: Scope, node: exp.Expr, value: Bind, generic: Bind) -> int:
    """The function with its arguments and modifiers, as if it were a scalar one."""
    build = scope.binder.build
    if isinstance(node, exp.Filter):
        test = build.role(lineage.CONDITIONAL, value(scope, node.expression.this))
        return build.call(Op.FILTER, _call(scope, node.this, value, generic), test)
    if isinstance(node, exp.WithinGroup):
        keys = [value(scope, key) for key in node.expression.expressions]
        if not isinstance(node.this, _OF_THEIR_ORDER):
            keys = build.roles(lineage.SORT, keys)
        return build.call(other("within"), _call(scope, node.this, value, generic), *keys)
    if isinstance(node, functions.MODIFIERS):
        return build.call(vocabulary.modifier(node), _call(scope, node.this, value, generic))
    if isinstance(node, exp.Count) and not node.expressions:
        counted = node.this
        if counted is None or isinstance(counted, exp.Star | exp.Literal):
            written = node.meta_get(functions.WRITTEN)
            return build.call(replace(COUNT_ROWS, key=written) if written else COUNT_ROWS)
    if isinstance(node, exp.Dot):
        scope.callee = node
        return value(scope, node)
    offset = node.args.get("offset") if isinstance(node, exp.Lag | exp.Lead) else None
    if offset and offset.is_int and offset.name == "1" and not node.args.get("default"):
        return generic(scope, type(node)(this=node.this.copy()))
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
