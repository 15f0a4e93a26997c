"""Binds PIVOT and UNPIVOT, as clauses and as DuckDB's statements."""

from itertools import product

from sqlglot import exp

from dbt_fallout.domain import lineage
from dbt_fallout.domain.sql import plan
from dbt_fallout.domain.sql.dialects import fold
from dbt_fallout.domain.sql.operators import other
from dbt_fallout.sql.binding import sources, stars, syntax_errors
from dbt_fallout.sql.binding.binder import Scope
from dbt_fallout.sql.binding.expressions import item, value
from dbt_fallout.sql.binding.tables import Column, Joined, Rest, Table, as_source
from dbt_fallout.sql.parsing.excerpts import line_of
from dbt_fallout.sql.parsing.parse import UnreadableError
from dbt_fallout.sql.plans.builder import SAME


def apply_all(around: Scope, joined: Joined, holder: exp.Expr) -> Joined:
    if holder.args.get("match"):
        raise UnreadableError("it uses MATCH_RECOGNIZE", line_of(holder.args["match"]))
    for node in holder.args.get("pivots") or ():
        table = sources.renamed(around.binder, bind_pivot(around, joined, node), node)
        joined = as_source(table, node.alias.lower() or joined.sources[-1].alias)
    return joined


def bind_pivot(around: Scope, joined: Joined, node: exp.Pivot) -> Table:
    scope = Scope(around.binder, around.ctes, around.outer, joined)
    return _unpivot(scope, node) if node.args.get("unpivot") else _pivot(scope, node)


def _pivot(scope: Scope, node: exp.Pivot) -> Table:
    binder, build = scope.binder, scope.binder.build
    statement = node.this is not None
    fields = node.expressions if statement else node.args.get("fields") or []
    measures = (
        (node.args.get("using") or [exp.Count(this=exp.Star())]) if statement else node.expressions
    )
    used = {binder.name(c) for part in (*fields, *measures) for c in _own_columns(part)}
    scope.group_rows, scope.place = build.reserve(), "SELECT"
    amounts = [value(scope, measure.unalias()) for measure in measures]
    subjects = [
        value(scope, field.this if isinstance(field, exp.In) else field.unalias())
        for field in fields
    ]
    if group := node.args.get("group"):
        keys, rests = [item(scope, key) for key in group.expressions], []
    else:
        keys = [column for column in scope.inputs.columns if column.name not in used]
        rests = [
            Rest(r.step, r.certain, r.excluded | used, r.node, r.fields) for r in scope.inputs.rests
        ]
    rows = build.add(plan.GROUP, "", (scope.inputs.rows, *Table(0, keys, rests).whole_row()))
    build.fill(scope.group_rows, SAME, "", (binder.remember(rows, node),))
    tests = build.roles(lineage.CONDITIONAL, subjects)
    if default := node.args.get("default_on_null"):
        tests.append(value(scope, default))

    options = [_options(field) for field in fields]
    for listed in options:
        syntax_errors.check_pivot_values(binder, [_unlabelled(option) for option in listed])
    if not all(options):
        # The columns are named after the data, so any name may be one of them.
        queries = [value(scope, f.args["query"]) for f in fields if f.args.get("query")]
        cells = build.call(
            other("pivot"), *amounts, *tests, *build.roles(lineage.CONDITIONAL, queries)
        )
        return Table(rows, keys, [*rests, Rest(cells, certain=True, fields=node)])
    known = node.args.get("columns") or []
    columns = list(keys)
    for chosen in product(*options):
        labels = [
            value(
                scope,
                option.unalias()
                if not isinstance(option, exp.Column)
                else exp.Literal.string(option.name),
            )
            for option in map(_unlabelled, chosen)
        ]
        for measure, amount in zip(measures, amounts, strict=True):
            place = len(columns) - len(keys)
            if place < len(known):
                name, quoted = binder.name(known[place]), binder.is_quoted(known[place])
            else:
                words = [option.alias_or_name for option in chosen] + [measure.alias]
                name, quoted = (
                    fold("_".join(filter(None, words)), binder.dialect, quoted=False),
                    False,
                )
            if binder.dialect == "bigquery" and name[:1].isdigit():
                name = f"_{name}"
            columns.append(
                Column(
                    name,
                    build.call(other("pivot"), amount, *tests, *labels),
                    measure,
                    quoted=quoted,
                )
            )
    return Table(rows, columns, [rest for rest in rests if rest.certain])


def _own_columns(node: exp.Expr) -> list[exp.Column]:
    subject = node.this if isinstance(node, exp.In) else node
    return [column for column in subject.find_all(exp.Column) if not column.is_star]


def _options(field: exp.Expr) -> list[exp.Expr]:
    listed = field.expressions if isinstance(field, exp.In) else []
    return [] if any(isinstance(option, exp.PivotAny | exp.Query) for option in listed) else listed


def _unlabelled(node: exp.Expr) -> exp.Expr:
    return node.this if isinstance(node, exp.PivotAlias | exp.Alias) else node


def _unpivot(scope: Scope, node: exp.Pivot) -> Table:
    binder, build = scope.binder, scope.binder.build
    if node.this is not None:
        into = node.args.get("into")
        label = binder.name(into.this) if into else "name"
        targets = [binder.name(target) for target in into.expressions] if into else ["value"]
        entries = node.expressions
    else:
        field = node.args["fields"][0]
        label, entries = binder.name(field.this), field.expressions
        targets = [
            binder.name(t) for target in node.expressions for t in target.expressions or [target]
        ]
    groups: list[tuple[str, list[Column]]] = []
    for entry in entries:
        inner = _unlabelled(entry)
        if isinstance(inner, exp.Columns) or stars.is_star(inner):
            chosen, unnamed = stars.expand(scope, inner, item)
            if any(rest.certain for rest in unnamed):
                raise stars.UnknownColumnsError(
                    "it unpivots columns that are not known", line_of(node)
                )
            groups += [(column.name, [column]) for column in chosen]
        else:
            members = [
                item(scope, m)
                for m in (inner.expressions if isinstance(inner, exp.Tuple) else [inner])
            ]
            tag = (
                entry.args["alias"].name
                if inner is not entry
                else "_".join(m.name for m in members)
            )
            groups.append((tag, members))
    used = {column.name for _, members in groups for column in members}
    used |= {
        binder.name(column)
        for entry in entries
        for column in _own_columns(entry)
        if not column.find_ancestor(exp.Columns)
    }
    tags = Column(label, build.constant(f"labels:{[tag for tag, _ in groups]}"), node)
    amounts = [
        Column(
            name,
            build.call(other("unpivot"), *(m[place].step for _, m in groups if place < len(m))),
            node,
        )
        for place, name in enumerate(targets)
    ]
    keeps_nulls = bool(node.args.get("include_nulls"))
    tests = [] if keeps_nulls else build.roles(lineage.FILTER, [amount.step for amount in amounts])
    rows = build.add(plan.ROWS, f"unpivot:{len(groups)}", (scope.inputs.rows, *tests))
    kept = [column for column in scope.inputs.columns if column.name not in used]
    values_first = node.args.get("value_columns_first") or binder.dialect == "bigquery"
    new = [*amounts, tags] if values_first else [tags, *amounts]
    rests = [
        Rest(r.step, r.certain, r.excluded | used, r.node, r.fields) for r in scope.inputs.rests
    ]
    return Table(binder.remember(rows, node), kept + new, rests)
