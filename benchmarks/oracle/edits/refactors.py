"""The same meaning in another structure."""

from sqlglot import exp

from benchmarks.oracle.draft import Draft, NotApplicableError, own, parse, tables_of, text


def _add_cte(draft: Draft, query: exp.Expression, before: exp.Expression | None) -> str:
    """Defines a CTE just ahead of the one that holds `before`, or last."""
    name = draft.fresh("part")
    ctes = list(draft.tree.ctes)
    holder = before.find_ancestor(exp.CTE) if before else None
    position = next((n for n, cte in enumerate(ctes) if cte is holder), len(ctes))
    ctes.insert(position, exp.CTE(this=query, alias=exp.TableAlias(this=exp.to_identifier(name))))
    draft.tree.set("with_", exp.With(expressions=ctes))
    return name


def _replace_table(table: exp.Expression, name: str) -> None:
    table.replace(exp.table_(name, alias=table.alias_or_name or None))


def wrap_in_cte(draft: Draft) -> None:
    body, ctes = draft.tree, draft.tree.args.get("with_")
    body.set("with_", None)
    draft.tree = exp.select("*")
    draft.tree.set("with_", ctes)
    draft.tree.from_(_add_cte(draft, body, None), copy=False)


def import_cte(draft: Draft) -> None:
    table = draft.pick(table for table in draft.find(exp.Table) if table.db)
    relation = ".".join(text(part) for part in table.parts)
    _replace_table(table, _add_cte(draft, parse(f"select * from {relation}"), table))


def subquery_to_cte(draft: Draft) -> None:
    subquery = draft.pick(
        s for s in draft.find(exp.Subquery) if isinstance(s.parent, (exp.From, exp.Join))
    )
    draft.outputs(subquery.this)  # A correlated one cannot move.
    _replace_table(subquery, _add_cte(draft, subquery.this.copy(), subquery))


def inline_cte(draft: Draft) -> None:
    cte = draft.pick(cte for cte in draft.tree.ctes if not cte.alias_column_names)
    for table in draft.find(exp.Table):
        if table.name == cte.alias and not table.db:
            table.replace(cte.this.subquery(table.alias_or_name))
    (cte if len(draft.tree.ctes) > 1 else cte.parent).pop()


def _over_one_table(draft: Draft) -> tuple[exp.Select, exp.Expression]:
    select = draft.pick(s for s in draft.find(exp.Select) if len(tables_of(s)) == 1)
    draft.outputs(select)
    return select, tables_of(select)[0]


def _reads_only(draft: Draft, select: exp.Select, node: exp.Expression) -> bool:
    names = {visible.name for visible in draft.visible(select)}
    return all(column.name in names for column in node.find_all(exp.Column))


def filter_to_cte(draft: Draft) -> None:
    select, table = _over_one_table(draft)
    where = select.args.get("where")
    if not where or not _reads_only(draft, select, where):
        raise NotApplicableError
    query = exp.select("*").from_(table.copy()).where(where.pop().this)
    _replace_table(table, _add_cte(draft, query, table))


def expression_to_cte(draft: Draft) -> None:
    select, table = _over_one_table(draft)
    value = draft.pick(
        node
        for node in own(select, exp.Add, exp.Mul, exp.Div, exp.Case, exp.Coalesce, exp.Lower)
        if not node.find(exp.AggFunc, exp.Window, exp.Select) and node.find(exp.Column)
        if not select.args.get("group") or node.find_ancestor(exp.AggFunc)
    )
    if select.is_star or not _reads_only(draft, select, value):
        raise NotApplicableError
    name = draft.fresh("value")
    query = exp.select("*", value.copy().as_(name)).from_(table.copy())
    value.replace(exp.column(name))
    _replace_table(table, _add_cte(draft, query, table))


def expand_star_of(draft: Draft, select: exp.Select) -> None:
    items = []
    for item in select.expressions:
        if not item.is_star:
            items.append(item)
            continue
        star = item if isinstance(item, exp.Star) else item.this
        if star.args.get("replace") or star.args.get("rename"):
            raise NotApplicableError
        probe = exp.select(item.copy())
        for key in ("from_", "joins"):
            probe.set(key, select.copy().args.get(key))
        names = [name for name, _ in draft.outputs(probe)]
        items += [exp.column(name, item.text("table") or None) for name in names]
    select.set("expressions", items)


def expand_star(draft: Draft) -> None:
    expand_star_of(draft, draft.pick(s for s in draft.find(exp.Select) if s.is_star))


def rename_inner_column(draft: Draft) -> None:
    """A name that is made and used inside the model, and that it does not give out."""
    outputs = {name for name, _ in draft.outputs(draft.tree)}
    tables = [table for table in draft.find(exp.Table) if table.db]
    inputs = {name for t in tables for name, _ in draft.outputs(exp.select("*").from_(t.copy()))}
    old = draft.pick(a.alias for a in draft.find(exp.Alias) if a.alias not in outputs | inputs)
    new = draft.fresh("inner")
    for name in draft.find(exp.Identifier):
        if name.name == old and not name.quoted:
            name.set("this", new)


def add_unused_cte(draft: Draft) -> None:
    table = draft.pick(table for table in draft.find(exp.Table) if table.db)
    _add_cte(draft, exp.select("count(*) as counted").from_(table.copy()), None)


EDITS = (
    *[expand_star, expression_to_cte] * 2,
    wrap_in_cte,
    import_cte,
    subquery_to_cte,
    inline_cte,
    filter_to_cte,
    rename_inner_column,
    add_unused_cte,
)
