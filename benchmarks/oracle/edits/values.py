"""Edits to what a column holds. They keep its type, unless that is their point."""

from sqlglot import exp

from benchmarks.oracle.draft import Draft, NotApplicableError, is_number, own, parse, text

SWAPS = {
    exp.Sum: exp.Max, exp.Max: exp.Min, exp.Min: exp.Max, exp.Avg: exp.Median,
    exp.Add: exp.Sub, exp.Sub: exp.Add, exp.Mul: exp.Add, exp.Greatest: exp.Least,
    exp.Lower: exp.Upper, exp.Upper: exp.Lower, exp.Lag: exp.Lead,
    exp.Rank: exp.DenseRank, exp.RowNumber: exp.Rank,
}  # fmt: skip
OTHER_TYPES = {
    "VARCHAR": ("{} || 'x'",),
    "BOOLEAN": ("not {}",),
    "DATE": ("{} + 20",),
    "TIMESTAMP": ("{} + interval 30 hour",),
}
NUMBERS = ("{} + 1", "{} * 2", "{} % 5", "coalesce({}, 7)", "nullif({}, 3)")


def change_value(draft: Draft) -> None:
    select = draft.select()
    item = draft.item(select)
    kind = draft.type_of(select, item)
    draft.rewrite(item, draft.pick(NUMBERS if is_number(kind) else OTHER_TYPES.get(kind, ())))


def retype(draft: Draft) -> None:
    select = draft.select()
    item = draft.item(select)
    kind = draft.type_of(select, item)
    if not is_number(kind):
        raise NotApplicableError
    draft.rewrite(item, "cast({} as bigint)" if kind == "DOUBLE" else "cast({} as double)")


def read_another_column(draft: Draft) -> None:
    select = draft.select()
    column = draft.pick(own(select, exp.Column))
    visible = draft.visible(select)
    kind = draft.pick(v.type for v in visible if v.name == column.name)
    other = draft.pick(v for v in visible if v.type == kind and v.column() != column).column()
    column.replace(other.as_(column.name) if column.parent is select else other)


def change_literal(draft: Draft) -> None:
    fixed = (exp.DataType, exp.Cast, exp.Group, exp.Ordered, exp.DateDiff)
    literal = draft.pick(
        node
        for node in draft.find(exp.Literal)
        if not isinstance(node.parent, fixed) and not node.find_ancestor(exp.DataType)
    )
    step = draft.pick((1, 2, 10))
    if isinstance(literal.parent, exp.Interval):
        literal.set("this", str(int(literal.name) + step))
    else:
        literal.set(
            "this", literal.name + "x" if literal.is_string else str(literal.to_py() + step)
        )


def swap_operation(draft: Draft) -> None:
    node = draft.pick(n for n in draft.find(*SWAPS) if type(n) in SWAPS)
    node.replace(SWAPS[type(node)](**node.args))


def change_count(draft: Draft) -> None:
    count = draft.pick(draft.find(exp.Count))
    counted = text(draft.number(count.parent_select))
    count.replace(parse(draft.pick((f"count({counted})", f"count(distinct {counted})"))))


def change_window(draft: Draft) -> None:
    window = draft.pick(w for w in draft.find(exp.Window) if not w.args.get("alias"))
    partition = window.args.get("partition_by") or []
    if partition and draft.rng.random() < 0.5:
        window.set("partition_by", partition[1:])
    else:
        window.append("partition_by", draft.number(window.parent_select))


def swap_branches(draft: Draft) -> None:
    case = draft.pick(node for node in draft.find(exp.Case) if node.args.get("default"))
    first = case.args["ifs"][0]
    then, otherwise = first.args["true"].copy(), case.args["default"].copy()
    first.set("true", otherwise)
    case.set("default", then)


def swap_operands(draft: Draft) -> None:
    node = draft.pick(draft.find(exp.Sub, exp.GT, exp.GTE, exp.LT, exp.LTE))
    left, right = node.this.copy(), node.expression.copy()
    node.set("this", right)
    node.set("expression", left)


EDITS = (
    *[change_value] * 4,
    *[read_another_column, change_literal] * 2,
    retype,
    swap_operation,
    change_count,
    change_window,
    swap_branches,
    swap_operands,
)
