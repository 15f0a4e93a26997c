"""Edits to which rows a select gives."""

from sqlglot import exp

from benchmarks.oracle.draft import Draft, NotApplicableError, parse, text

COMPARISONS = {
    exp.GT: exp.GTE, exp.GTE: exp.LT, exp.LT: exp.GT, exp.LTE: exp.LT,
    exp.EQ: exp.NEQ, exp.NEQ: exp.EQ, exp.And: exp.Or, exp.Or: exp.And,
}  # fmt: skip


def _predicate(draft: Draft, select: exp.Select) -> exp.Expression:
    test = draft.pick(("% 2 = 0", "> 5", "% 3 <> 1"))
    return parse(f"{text(draft.number(select))} {test}")


def add_filter(draft: Draft) -> None:
    select = draft.select()
    select.where(_predicate(draft, select), copy=False)


def drop_filter(draft: Draft) -> None:
    clause = draft.pick(
        node
        for node in draft.find(exp.Where, exp.Having, exp.Qualify, exp.Limit, exp.And)
        if not isinstance(node.parent, exp.Filter)
    )
    clause.replace(clause.this if isinstance(clause, exp.And) else None)


def change_comparison(draft: Draft) -> None:
    node = draft.pick(n for n in draft.find(*COMPARISONS) if not n.find_ancestor(exp.Join))
    node.replace(COMPARISONS[type(node)](this=node.this, expression=node.expression))


def change_join_kind(draft: Draft) -> None:
    join = draft.pick(j for j in draft.find(exp.Join) if j.args.get("on") or j.args.get("using"))
    if join.kind in ("SEMI", "ANTI"):
        join.set("kind", "ANTI" if join.kind == "SEMI" else "SEMI")
        return
    join.set("side", draft.pick(s for s in ("", "LEFT", "RIGHT", "FULL") if s != join.side) or None)
    join.set("kind", None)


def _join_with_condition(draft: Draft) -> exp.Join:
    return draft.pick(join for join in draft.find(exp.Join) if join.args.get("on"))


def add_join_condition(draft: Draft) -> None:
    join = _join_with_condition(draft)
    join.on(_predicate(draft, join.parent), copy=False)


def filter_after_join(draft: Draft) -> None:
    """Moves a join's last condition to WHERE, which matters to an outer join."""
    join = _join_with_condition(draft)
    condition = join.args["on"]
    if not isinstance(condition, exp.And):
        raise NotApplicableError
    join.parent.where(condition.expression.copy(), copy=False)
    condition.replace(condition.this)


def add_join(draft: Draft) -> None:
    """Joins an earlier model and takes nothing from it: only a repeated key can show."""
    select, subject = draft.select(), draft.warehouse.subject
    earlier = list(draft.version)[: list(draft.version).index(draft.name)]
    other = subject.models[draft.pick(earlier)].relation
    key = draft.number(parse(f"select * from {other}")).name
    alias, joined = draft.fresh("extra"), draft.fresh("key")
    right = f"(select {draft.pick(('', 'distinct'))} {key} as {joined} from {other})"
    on = f"{text(draft.number(select))} = {alias}.{joined}"
    select.join(f"left join {right} as {alias} on {on}", dialect="duckdb", copy=False)


def toggle_distinct(draft: Draft) -> None:
    select = draft.select()
    select.set("distinct", None if select.args.get("distinct") else exp.Distinct())


def add_group_key(draft: Draft) -> None:
    group = draft.pick(g for g in draft.find(exp.Group) if g.expressions)
    group.append("expressions", draft.number(group.parent))


def drop_group_key(draft: Draft) -> None:
    group = draft.pick(g for g in draft.find(exp.Group) if len(g.expressions) > 1)
    draft.pick(group.expressions).pop()


def add_having(draft: Draft) -> None:
    draft.pick(draft.find(exp.Group)).parent.having("count(*) > 2", copy=False)


def add_limit(draft: Draft) -> None:
    select = draft.pick(
        s for s in draft.find(exp.Select) if not isinstance(s.parent, exp.SetOperation)
    )
    ordinals = [str(n) for n in range(len(draft.outputs(select)), 0, -1)]
    select.order_by(*ordinals, append=False, dialect="duckdb", copy=False)
    select.limit(draft.pick((5, 12)), copy=False)


def reverse_order(draft: Draft) -> None:
    ordered = draft.pick(draft.pick(draft.find(exp.Order)).expressions[:1])
    ordered.set("desc", not ordered.args.get("desc"))


def change_set_operation(draft: Draft) -> None:
    operation = draft.pick(draft.find(exp.SetOperation))
    operation.set("distinct", not operation.args.get("distinct"))


EDITS = (
    *[add_filter] * 4,
    *[drop_filter, change_comparison, change_join_kind, toggle_distinct, reverse_order] * 2,
    add_join_condition,
    filter_after_join,
    add_join,
    add_group_key,
    drop_group_key,
    add_having,
    add_limit,
    change_set_operation,
)
