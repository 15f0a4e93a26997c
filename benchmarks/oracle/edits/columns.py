"""Edits to which columns a select has, with no reader told."""

from sqlglot import exp

from benchmarks.oracle.draft import Draft, NotApplicableError, is_number, own, parse, text


def drop_column(draft: Draft) -> None:
    draft.item(draft.pick(s for s in draft.find(exp.Select) if len(s.expressions) > 1)).pop()


def rename_column(draft: Draft) -> None:
    item = draft.item(draft.select())
    item.replace(item.unalias().copy().as_(draft.fresh("renamed")))


def _two_numbers(draft: Draft) -> tuple[exp.Expression, exp.Expression]:
    select = draft.select()
    types = dict(draft.outputs(select))
    items = [i for i in select.expressions if is_number(types.get(i.alias_or_name.lower(), ""))]
    first = draft.pick(items)
    return first, draft.pick(item for item in items if item is not first)


def reorder_columns(draft: Draft) -> None:
    first, second = _two_numbers(draft)
    moved = first.copy()
    first.replace(second.copy())
    second.replace(moved)


def swap_names(draft: Draft) -> None:
    first, second = _two_numbers(draft)
    names = first.alias_or_name, second.alias_or_name
    first.replace(first.unalias().copy().as_(names[1]))
    second.replace(second.unalias().copy().as_(names[0]))


def _add(draft: Draft, select: exp.Select, name: str) -> None:
    column = text(draft.number(select))
    grouped = select.args.get("group") or any(
        not call.find_ancestor(exp.Window) for call in own(select, exp.AggFunc)
    )
    options = [f"max({column})"] * 3 if grouped else [f"{column} + 1", "42"]
    items = list(select.expressions)
    position = draft.pick((len(items), draft.rng.randint(0, len(items))))
    items.insert(position, parse(draft.pick([column, *options])).as_(name))
    select.set("expressions", items)


def add_column(draft: Draft) -> None:
    _add(draft, draft.select(), draft.fresh("added"))


def add_column_in_use(draft: Draft) -> None:
    """A name that this model or one below it already uses, to capture or to make ambiguous."""
    select = draft.select()
    trees = [draft.tree, *(parse(draft.version[name]) for name in draft.readers())]
    used = {column.name for tree in trees for column in tree.find_all(exp.Column)}
    numbers = {
        name
        for table in draft.warehouse.base.tables.values()
        for name, kind in table.types.items()
        if is_number(kind)
    }
    _add(draft, select, draft.pick(sorted(used & numbers - dict(draft.outputs(select)).keys())))


def exclude_from_star(draft: Draft) -> None:
    select = draft.select()
    star = draft.pick(item for item in select.expressions if isinstance(item, exp.Star))
    if any(star.args.values()):
        star.replace(exp.Star())
    else:
        star.set("except_", [exp.column(draft.pick(draft.visible(select)).name)])


def list_to_star(draft: Draft) -> None:
    select = draft.select()
    if select.is_star or select.args.get("group") or select.args.get("joins"):
        raise NotApplicableError
    select.set("expressions", [exp.Star()])


def remove_model(draft: Draft) -> None:
    # dbt disables the tests of a model that is gone, which a probe cannot imitate.
    subject = draft.warehouse.subject
    if any(draft.name in subject.parents(probe.sql) for probe in subject.probes):
        raise NotApplicableError
    draft.removed = True


EDITS = (
    *[drop_column] * 4,
    *[rename_column, reorder_columns, add_column, add_column_in_use] * 2,
    swap_names,
    exclude_from_star,
    list_to_star,
    remove_model,
)
