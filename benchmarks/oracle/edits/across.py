"""Edits to a model together with its readers."""

import re

from sqlglot import exp

from benchmarks.oracle.draft import Draft, NotApplicableError, own, text
from benchmarks.oracle.edits.refactors import expand_star_of


def _output(draft: Draft) -> str:
    return draft.pick(draft.outputs(draft.tree))[0]


def _producer(draft: Draft, name: str) -> exp.Expression:
    """The last select item that gives this name."""
    final = [item for item in draft.tree.selects if item.alias_or_name == name]
    inner = [i for cte in draft.tree.ctes for i in cte.this.selects if i.alias_or_name == name]
    return draft.pick(final or inner[-1:])


def _replace_word(sql: str, old: str, new: str) -> str:
    return re.sub(rf"""(?<!['"])\b{re.escape(old)}\b(?!['"(])""", new, sql)


def rename_everywhere(draft: Draft) -> None:
    """Search and replace in all descendants, right or wrong."""
    old, new = _output(draft), draft.fresh("renamed")
    item = _producer(draft, old)
    item.replace(item.unalias().copy().as_(new))
    for name in draft.descendants():
        draft.others[name] = _replace_word(draft.version[name], old, new)


def drop_everywhere(draft: Draft) -> None:
    """Also drops each descendant's select items that mention the column."""
    old = _output(draft)
    item = _producer(draft, old)
    if len(item.parent.expressions) < 2:
        raise NotApplicableError
    item.pop()
    for name in draft.descendants():
        reader = draft.sibling(name)
        for select in reader.find(exp.Select):
            for item in list(select.expressions):
                mentions = any(column.name == old for column in item.find_all(exp.Column))
                if mentions and len(select.expressions) > 1:
                    item.pop()
                    draft.others[name] = reader.tree.sql("duckdb", pretty=True)


def _follow(draft: Draft, old: str, new: str, template: str = "{}") -> None:
    """Makes each reader use `new` where it used this model's `old`, under the same names."""
    relation = draft.warehouse.subject.models[draft.name].relation
    for name in draft.readers():
        reader = draft.sibling(name)
        for table in reader.find(exp.Table):
            if ".".join(text(part) for part in table.parts) == relation:
                _follow_in(reader, table, old, new, template)
        draft.others[name] = reader.result()[name]


def _follow_in(reader: Draft, table: exp.Table, old: str, new: str, template: str) -> None:
    select, alias = table.parent_select, table.alias_or_name
    joins = select.args.get("joins") or ()
    aliased = any(isinstance(i, exp.Alias) and i.alias == old for i in select.expressions)
    # A whole row carries its columns' names, so renaming one is a change to it.
    whole_row = any(column.name == alias for column in own(select, exp.Column))
    if aliased or whole_row or any(join.args.get("using") or join.method for join in joins):
        raise NotApplicableError
    if select.is_star:
        expand_star_of(reader, select)
    mine = {id(column) for column in own(select, exp.Column)}
    for column in list(select.find_all(exp.Column)):
        if column.name == old and (column.table == alias if column.table else id(column) in mine):
            value = exp.maybe_parse(template.format(text(exp.column(new, column.table or None))))
            column.replace(value.as_(old) if isinstance(column.parent, exp.Select) else value)


def _plain_output(draft: Draft) -> exp.Expression:
    """A final select's item that nothing else in that select names."""
    if not isinstance(draft.tree, exp.Select):
        raise NotApplicableError
    item = draft.item(draft.tree)
    named = any(column.name == item.alias for column in own(draft.tree, exp.Column))
    subject = draft.warehouse.subject
    readers = [name for name, sql in draft.version.items() if draft.name in subject.parents(sql)]
    if named or not readers or readers != draft.readers():
        raise NotApplicableError
    return item


def rename_with_readers(draft: Draft) -> None:
    item, new = _plain_output(draft), draft.fresh("renamed")
    _follow(draft, item.alias_or_name, new)
    item.replace(item.unalias().copy().as_(new))


def move_logic_to_readers(draft: Draft) -> None:
    """`x * 2 as y` becomes `x as y_base`, and the readers multiply."""
    item, new = _plain_output(draft), draft.fresh("base")
    value = item.unalias()
    movable = isinstance(value, (exp.Mul, exp.Sub, exp.Div)) and value.expression.is_number
    if not movable or any(draft.tree.args.get(key) for key in ("distinct", "group", "order")):
        raise NotApplicableError
    shape = type(value)(**{**value.copy().args, "this": exp.var("{}")})
    _follow(draft, item.alias, new, f"({text(shape)})")
    item.replace(value.this.copy().as_(new))


EDITS = (rename_everywhere, drop_everywhere) * 2
HARMLESS = (rename_with_readers, move_logic_to_readers)
