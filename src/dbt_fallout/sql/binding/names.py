"""Finds the column that a name means."""

from collections.abc import Sequence

from sqlglot import exp

from dbt_fallout.domain.lineage import UNNAMED
from dbt_fallout.domain.sql import plan
from dbt_fallout.domain.sql.operators import generated
from dbt_fallout.domain.stand_ins import is_unlisted, may_be_called
from dbt_fallout.sql.binding import structs
from dbt_fallout.sql.binding.binder import Binder, Item, Scope
from dbt_fallout.sql.binding.tables import Column, Rest, Source

_SEQUENCES = ("nextval", "currval")


def resolve(scope: Scope, parts: Sequence[exp.Expr]) -> Column:
    """`a`, `t.a`, `schema.t.a` or `a.field`. A name that binds to nothing is noted as a problem."""
    binder = scope.binder
    names = [binder.name(part) for part in parts]
    binder.mentions.append(names[-1])
    if names[0] in scope.variables:
        return _fields(binder, Column(names[0], scope.variables[names[0]]), parts[1:])
    if len(names) > 1 and (found := _qualified(scope, names, parts)):
        return found
    column = find(scope, names[0], parts[0]) if len(names) == 1 else _holder(scope, names, parts[0])
    if (
        column is None
        and len(names) > 1
        and (names[0] in binder.traits.niladic or names[-1] in _SEQUENCES)
    ):
        return Column(
            names[-1], binder.build.call(generated(f"seq:{'.'.join(names)}")), parts[-1].parent
        )
    if column is None:
        return unbound(binder, names[-1], parts[-1], ".".join(names))
    return _fields(binder, column, parts[1:]) if len(parts) > 1 else column


def _holder(scope: Scope, names: list[str], at: exp.Expr) -> Column | None:
    """The column `a` of `a.b`, where no table is called `a`."""
    binder, name = scope.binder, names[0]
    is_listed = any(name in level.by_name or name in level.aliases for level in levels(scope))
    if is_listed:
        return None if binder.dialect == "postgres" else find(scope, name, at, unlisted=False)
    sources = (source for level in levels(scope) for source in level.inputs.sources)
    # A longer path more likely starts at a struct that is named like its table.
    is_aliased_table = len(names) == 2 and any(source.table == name.lower() for source in sources)
    if is_aliased_table or not binder.traits.dots_reach_fields:
        return None
    return find(scope, name, at, unlisted=False)


def unbound(binder: Binder, name: str, at: exp.Expr, written: str | None = None) -> Column:
    if name.lower() in binder.traits.niladic or name in binder.traits.fallbacks:
        return Column(name, binder.build.call(generated(f"pseudo:{name.lower()}")))
    binder.problem("missing_column", name, f"names {written or name}, which is not there", at)
    return Column(name, binder.build.constant(f"name:{name}"), line=at.meta.get("line"))


def find(scope: Scope, name: str, at: exp.Expr, *, unlisted: bool = True) -> Column | None:
    """An unqualified name: inputs and aliases, then outer queries, then unlisted columns."""
    binder = scope.binder
    if bind := binder.named_expressions.pop(name, None):
        column = bind(scope)
        binder.named_expressions[name] = bind
        return column.named(name)
    candidates: list[Column] = []
    for depth, level in enumerate(levels(scope)):
        if candidates and level.last_resort:
            continue
        # What is wrong further out counts only if no unnamed column can be meant.
        problems = dict(binder.problems) if candidates else binder.problems
        known = _known(level, name, at, depth)
        binder.problems = problems
        if known:
            candidates.append(_from_outside(binder, known, depth))
            break
        if name.lower() not in binder.traits.niladic:
            guesses = guess(binder, name, at, level.inputs.rests, certain=True)
            guesses += _standing_in(binder, level.inputs.columns, name)
            candidates += [_from_outside(binder, column, depth) for column in guesses]
            if guesses and not depth:
                level.proven.add(name)
                level.reads += guesses
    has_a_value = name.lower() in binder.traits.niladic or name in binder.traits.fallbacks
    if unlisted and not candidates and not has_a_value:
        for depth, level in enumerate(levels(scope)):
            guesses = guess(binder, name, at, level.inputs.rests, certain=False)
            candidates += [_from_outside(binder, column, depth) for column in guesses]
    return binder.read(at, one_of(binder, candidates)) if candidates else None


def in_source(binder: Binder, source: Source, name: str, at: exp.Expr) -> Column | None:
    if columns := source.by_name.get(name):
        return binder.read(at, _listed(binder, columns, at))
    if source.element and name == source.alias and not source.rests:
        return source.element.named(name)
    guesses = guess(binder, name, at, source.rests, certain=True)
    guesses += _standing_in(binder, source.columns, name)
    guesses = guesses or guess(binder, name, at, source.rests, certain=False)
    return binder.read(at, one_of(binder, guesses)) if guesses else None


def source_named(scope: Scope, alias: str) -> tuple[Source, int] | None:
    alias, depth = alias.lower(), 0
    level: Scope | None = scope
    while level is not None:
        for source in level.inputs.sources:
            if source.alias == alias:
                return source, depth
        level, depth = level.outer, depth + 1
    if scope.binder.dialect == "clickhouse":
        return next(((s, 0) for s in scope.inputs.sources if s.table == alias), None)
    return None


def guess(
    binder: Binder, name: str, at: exp.Expr, rests: Sequence[Rest], *, certain: bool
) -> list[Column]:
    if is_unlisted(name):
        return [Column(name, rest.step) for rest in rests if rest.certain == certain]
    columns = [
        binder.pick(name, r) for r in rests if r.certain == certain and name not in r.excluded
    ]
    line = at.meta.get("line")
    for column in columns:
        column.quoted = binder.is_quoted(at)
        binder.guessed.setdefault(name, line)
        if not certain:
            binder.unlisted.add(name)
        if column.copy_of:
            binder.named.setdefault(column.copy_of, line)
    return columns


def _standing_in(binder: Binder, columns: Sequence[Column], name: str) -> list[Column]:
    """The columns that the warehouse's answers name, any of which may be this one."""
    fitting = (column for column in columns if may_be_called(column.name, name))
    return [Column(name, binder.build.add(plan.PICK, name, (c.step,)), c.origin) for c in fitting]


def one_of(binder: Binder, columns: Sequence[Column]) -> Column:
    if len(columns) == 1:
        return columns[0]
    origin = next((column.origin for column in columns if column.origin), None)
    step = binder.build.either("ambiguous", [column.step for column in columns])
    first = columns[0]
    return Column(first.name, step, origin, quoted=first.quoted, naming=first.naming)


def whole_row(binder: Binder, columns: Sequence[Column], rests: Sequence[Rest]) -> int:
    """A row as one value, which holds its columns' names too."""
    names = [column.name for column in columns] + [UNNAMED for rest in rests if rest.certain]
    steps = [column.step for column in columns] + [rest.step for rest in rests if rest.certain]
    if rests:
        binder.partial_rows.add(tuple(names))
    return structs.struct_of(binder, names, steps)


def levels(scope: Scope) -> list[Scope]:
    found = [scope]
    while outer := found[-1].outer:
        found.append(outer)
    return found


def _from_outside(binder: Binder, column: Column, depth: int) -> Column:
    if not depth:
        return column
    binder.outer_reads += 1
    return column.at(binder.build.add(plan.OUTER, str(depth), (column.step,)))


def _qualified(scope: Scope, names: list[str], parts: Sequence[exp.Expr]) -> Column | None:
    binder = scope.binder
    for start in range(min(len(names) - 1, 3)):
        if start and names[0] in scope.by_name:
            break
        if found := source_named(scope, names[start]):
            source, depth = found
            name, at = names[start + 1], parts[start + 1]
            column = (
                _in_namesakes(scope, found, name, at)
                if binder.repeats_aliases
                else in_source(binder, source, name, at)
            )
            if column is None and names[0] in scope.by_name:
                return None
            if column is None:
                return unbound(binder, name, at, f"{names[start]}.{name}")
            if not depth:
                scope.reads.append(column)
            return _fields(binder, _from_outside(binder, column, depth), parts[start + 2 :])
    return None


def _in_namesakes(
    scope: Scope, found: tuple[Source, int], name: str, at: exp.Expr
) -> Column | None:
    """Where two tables share an alias, the name is that of whichever has it."""
    first, depth = found
    sources = levels(scope)[depth].inputs.sources
    namesakes = [source for source in sources if source.alias == first.alias]
    listing = [source for source in namesakes if name in source.by_name] or namesakes
    columns = [c for source in listing if (c := in_source(scope.binder, source, name, at))]
    return one_of(scope.binder, columns) if columns else None


def _fields(binder: Binder, column: Column, keys: Sequence[exp.Expr]) -> Column:
    for key in keys:
        column = Column(binder.name(key), structs.field(binder, column.step, key), key.parent)
    return column


def _listed(
    binder: Binder, columns: Sequence[Column], at: exp.Expr, *, may_repeat: bool = False
) -> Column:
    name = columns[0].name
    if binder.dialect == "snowflake" and (
        len(columns) > 1 or columns[0].quoted or at.args.get("quoted")
    ):
        quoted = binder.is_quoted(at)
        matching = [column for column in columns if column.quoted == quoted]
        if not matching and binder.may_have_more(columns[0]):
            # YAML seldom says which of a source's columns need quotes.
            binder.guessed.setdefault(name, at.meta.get("line"))
            matching = [columns[0].named(name, quoted)]
        elif not matching and name.isidentifier():
            binder.problem(
                "missing_column", name, f"names {name} with other quoting than it has", at
            )
        columns = matching or columns
    for column in columns:
        if column.copy_of and column.copy_of not in binder.named:
            binder.named[column.copy_of] = at.meta.get("line")
    if len(columns) == 1 or binder.traits.leftmost_wins:
        return columns[0]
    if not may_repeat:
        binder.problem("ambiguous", name, f"names {name}, which more than one input has", at)
    return one_of(binder, columns)


def _known(scope: Scope, name: str, at: exp.Expr, depth: int) -> Column | None:
    binder, rule = scope.binder, scope.alias_rule
    columns = scope.by_name.get(name)
    if columns and binder.dialect == "snowflake" and name in scope.aliases:
        quoted = binder.is_quoted(at)
        if scope.aliases[name].column.quoted == quoted != columns[0].quoted:
            columns = None
    if rule != "never" and (not columns or rule != "fallback"):
        later = scope.later_aliases.get(name)
        alias = scope.aliases.get(name) or (later() if later else None)
        if alias and (chosen := _alias_or_input(scope, alias, columns, at)):
            return chosen
    if columns and binder.dialect == "bigquery" and _names_an_element(scope, name):
        columns = None
    if columns:
        may_repeat = len(columns) > 1 and _is_excused(scope, name)
        column = _listed(binder, columns, at, may_repeat=may_repeat)
        if not depth:
            scope.reads.append(column)
        return column
    for source in scope.inputs.sources:
        if source.alias == name.lower():
            if source.element:
                scope.reads += [] if depth else source.by_name.get(name, [])
                return source.element.named(name, source.element.quoted)
            # With unnamed columns about, the name more likely is one of those.
            if binder.traits.whole_rows and name not in scope.proven:
                step = whole_row(binder, source.columns, source.rests)
                guesses = guess(binder, name, at, scope.inputs.rests, certain=True)
                return one_of(binder, [*guesses, Column(name, step, at)])
    return None


def _names_an_element(scope: Scope, name: str) -> bool:
    """BigQuery takes the alias of an UNNEST before any column of that name."""
    return any(source.element and source.alias == name for source in scope.inputs.sources)


def _is_excused(scope: Scope, name: str) -> bool:
    """In Snowflake, a name may repeat among all that a join with USING takes in."""
    sources = scope.inputs.sources
    holders = [place for place, source in enumerate(sources) if name in source.by_name]
    by_using = bool(holders) and any(source.by_using for source in sources[holders[-1] :])
    return by_using and scope.binder.dialect == "snowflake"


def _alias_or_input(
    scope: Scope, alias: Item, columns: list[Column] | None, at: exp.Expr
) -> Column | None:
    """The alias, with any input that it may stand for; None where the input wins."""
    binder, rule, name = scope.binder, scope.alias_rule, alias.column.name
    rivals: list[Column] = []
    if rule == "ungrouped":
        inputs = columns or [binder.pick(name, rest) for rest in scope.inputs.rests]
        if grouped := [column for column in inputs if column.step in scope.group_keys]:
            # Spark's HAVING sees only the grouped one of two inputs of one name.
            is_spark = binder.dialect in ("databricks", "spark")
            return grouped[0] if is_spark and columns and len(columns) > 1 else None
    elif rule == "both" and columns:
        rivals = [_listed(binder, columns, at)] if len(columns) == 1 else []
    elif rule == "grouping":
        # Were it an unnamed input, the alias's own expression would be left ungrouped.
        if columns or name in scope.proven:
            return None
    elif rule != "first":
        if name in scope.proven and rule == "fallback":
            return None
        if not (alias.aggregated or alias.windowed):
            rivals = guess(binder, name, at, scope.inputs.rests, certain=True)
    # A window may take another through an alias, where it cannot hold one.
    early = alias.windowed and scope.place != "a window" and not scope.allows(window=True)
    if early or (alias.aggregated and not scope.allows(window=False)):
        if any(rest.certain for rest in scope.inputs.rests) and rule != "first":
            return None
        scope.refuse(at, window=early)
        return Column(name, binder.build.constant(f"name:{name}"))
    scope.aggregated |= alias.aggregated
    scope.windowed |= alias.windowed
    scope.reads += alias.reads
    return one_of(binder, [alias.column, *rivals])
