"""Other spellings of the same SQL."""

from sqlglot import exp

from benchmarks.oracle.draft import Draft, NotApplicableError, own, parse, tables_of, text
from benchmarks.oracle.subject import RELATION

MIRRORS = {exp.EQ: exp.EQ, exp.NEQ: exp.NEQ, exp.GT: exp.LT, exp.GTE: exp.LTE, exp.LTE: exp.GTE}


def reformat(draft: Draft) -> None:
    layout = draft.pick(({}, {"pretty": True, "leading_comma": True, "pad": 4}))
    draft.sql = draft.tree.sql("duckdb", comments=False, **layout)


def add_comments(draft: Draft) -> None:
    draft.item(draft.select()).add_comments(["checked; don't select * from here"])
    draft.sql = f"-- Reviewed.\n{draft.tree.sql('duckdb', pretty=True)}\n-- where 1 = 0"


def upper_case(draft: Draft) -> None:
    for name in draft.find(exp.Identifier):
        if not name.quoted:
            name.set("this", name.name.upper())


def quote_names(draft: Draft) -> None:
    for column in draft.find(exp.Column):
        if not column.is_star:
            column.this.set("quoted", True)


def _rename_qualifier(scope: exp.Expression, old: str, new: str) -> None:
    for column in scope.find_all(exp.Column):
        if column.table == old:
            column.set("table", exp.to_identifier(new))
    for alias in scope.find_all(exp.TableAlias):
        if alias.name == old:
            alias.set("this", exp.to_identifier(new))


def rename_cte(draft: Draft) -> None:
    old, new = draft.pick(draft.find(exp.CTE)).alias, draft.fresh("cte")
    _rename_qualifier(draft.tree, old, new)
    for table in draft.find(exp.Table):
        if table.name == old and not table.db:
            table.set("this", exp.to_identifier(new))


def rename_alias(draft: Draft) -> None:
    ctes = {cte.alias for cte in draft.find(exp.CTE)}
    old = draft.pick(a.name for a in draft.find(exp.TableAlias) if a.name not in ctes)
    _rename_qualifier(draft.tree, old, draft.fresh("alias"))


def qualify_names(draft: Draft) -> None:
    select = draft.select()
    if any(join.args.get("using") or join.method for join in select.args.get("joins") or ()):
        raise NotApplicableError
    for table in tables_of(select):
        if not table.alias and RELATION.fullmatch(text(table)):
            table.set("alias", exp.TableAlias(this=exp.to_identifier(draft.fresh("t"))))
    visible = draft.visible(select)
    aliases = {item.alias for item in select.expressions}
    for column in own(select, exp.Column):
        owners = [v.table for v in visible if v.name == column.name]
        shadowed = column.name in aliases and column.find_ancestor(exp.Order, exp.Qualify)
        if len(owners) == 1 and owners[0] and not (column.table or shadowed or _in_star(column)):
            column.set("table", exp.to_identifier(owners[0]))


def _in_star(column: exp.Column) -> bool:
    return column.find_ancestor(exp.Star, exp.Select) is not column.parent_select


def unqualify_names(draft: Draft) -> None:
    select = draft.select()
    visible = draft.visible(select)
    aliases = {item.alias for item in select.expressions}
    for column in own(select, exp.Column):
        owners = [v.table for v in visible if v.name == column.name]
        if owners == [column.table] and column.name not in aliases:
            column.set("table", None)


def respell_grouping(draft: Draft) -> None:
    """Between names, ordinals and GROUP BY ALL."""
    group = draft.pick(draft.find(exp.Group))
    items = group.parent.expressions
    keys = {n: i for n, i in enumerate(items, 1) if not i.find(exp.AggFunc)}
    names = [text(item.unalias()) for item in keys.values()]
    spellings = [names, [str(n) for n in keys]]
    current = [text(key) for key in group.expressions]
    plain = all(isinstance(item.unalias(), exp.Column) for item in keys.values())
    if not keys or not plain or not (group.args.get("all") or current in spellings):
        raise NotApplicableError
    # DuckDB's GROUP BY ALL refuses a window, so there it is not the same query.
    everything = [] if own(group.parent, exp.Window) else [["all"]]
    by = ", ".join(draft.pick([*spellings, names[::-1], *everything]))
    group.replace(parse(f"select 1 group by {by}").args["group"])


def order_by_names(draft: Draft) -> None:
    order = draft.pick(o for o in draft.find(exp.Order) if isinstance(o.parent, exp.Select))
    key = draft.pick(ordered.this for ordered in order.expressions if ordered.this.is_int)
    if order.parent.is_star:
        raise NotApplicableError
    key.replace(exp.column(order.parent.expressions[key.to_py() - 1].alias_or_name))


def add_parentheses(draft: Draft) -> None:
    node = draft.pick(draft.find(exp.Add, exp.Mul, exp.GT, exp.And, exp.Case, exp.EQ))
    node.replace(exp.paren(node))


def mirror_comparison(draft: Draft) -> None:
    node = draft.pick(draft.find(*MIRRORS))
    node.replace(MIRRORS[type(node)](this=node.expression, expression=node.this))


def swap_conditions(draft: Draft) -> None:
    node = draft.pick(draft.find(exp.And))
    node.replace(exp.and_(node.expression, node.this))


def respell_join(draft: Draft) -> None:
    join = draft.pick(j for j in draft.find(exp.Join) if j.args.get("on") or j.args.get("using"))
    if join.kind in ("SEMI", "ANTI"):
        raise NotApplicableError
    join.set("kind", None if join.kind else "OUTER" if join.side else "INNER")


def count_ones(draft: Draft) -> None:
    draft.pick(c for c in draft.find(exp.Count) if c.this.is_star).this.replace(parse("1"))


def alias_as_itself(draft: Draft) -> None:
    select = draft.select()
    item = draft.pick(i for i in select.expressions if isinstance(i, exp.Column) and not i.is_star)
    item.replace(item.as_(item.name))


EDITS = (
    reformat,
    add_comments,
    upper_case,
    quote_names,
    *[rename_cte, rename_alias, qualify_names, respell_grouping] * 2,
    unqualify_names,
    order_by_names,
    add_parentheses,
    mirror_comparison,
    swap_conditions,
    respell_join,
    count_ones,
    alias_as_itself,
)
