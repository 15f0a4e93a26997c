"""No output of a generated query moves, when an input column is scrambled, without an edge."""

import random

import duckdb
import pytest

from tests.support.sql import analysed, names

TABLES = {"t": ["a", "b", "c"], "u": ["a", "d", "e"], "v": ["f", "g"]}


class Writer:
    """Writes deterministic queries over integers. A query is its SQL and its column names."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0

    def name(self):
        self.count += 1
        return f"n{self.count}"

    def value(self, columns):
        p, q, r = (self.random.choice(columns) for _ in range(3))
        return self.random.choice(
            [
                p,
                f"{p} + {q}",
                f"coalesce({p}, {q})",
                f"case when {p} > 2 then {q} else {r} end",
                f"sum({p}) over (partition by {q})",
                f"rank() over (partition by {p} order by {q})",
                f"(select max(z.g) from v z where z.f = {p})",
                f"list_sum(list_transform([{p}], lambda k: k + {q}))",
                f"({p} in (select d from u))::int",
            ]
        )

    def test(self, columns):
        p, q = (self.random.choice(columns) for _ in range(2))
        return self.random.choice(
            [f"{p} > 1", f"{p} <> {q}", f"exists (select 1 from v z where z.g = {p})"]
        )

    def query(self, depth):
        if depth == 0:
            table = self.random.choice(list(TABLES))
            return f"select * from {table}", TABLES[table]
        sql, columns = self.query(depth - 1)
        forms = [self.project, self.group, self.join, self.combine, self.star, self.cut]
        alias = self.name()
        body, outputs = self.random.choice(forms)(alias, columns, depth)
        return f"with {alias} as ({sql}) {body}", outputs

    def items(self, source, values):
        outputs = [self.name() for _ in values]
        pairs = (f"{value} as {name}" for value, name in zip(values, outputs, strict=True))
        return f"select {', '.join(pairs)} from {source}", outputs

    def project(self, alias, columns, _):
        inputs = [f"{alias}.{column}" for column in columns]
        sql, outputs = self.items(alias, [self.value(inputs) for _ in range(3)])
        return sql + self.random.choice(["", f" where {self.test(inputs)}"]), outputs

    def group(self, alias, columns, _):
        key, p, q = (self.random.choice(columns) for _ in range(3))
        sql, outputs = self.items(alias, [key, f"sum({p})", f"count(*) filter (where {q} > 2)"])
        by = self.random.choice(["1", "all", f"rollup ({key})", f"{key} having max({q}) > 1"])
        return f"{sql} group by {by}", outputs

    def join(self, alias, columns, depth):
        other, (sql, theirs) = self.name(), self.query(self.random.randrange(depth))
        kind = self.random.choice(["inner", "left", "right", "full", "semi", "anti"])
        left, right = [f"{alias}.{c}" for c in columns], [f"{other}.{c}" for c in theirs]
        on = f"{self.random.choice(left)} = {self.random.choice(right)}"
        seen = left if kind in ("semi", "anti") else left + right
        source = f"{alias} {kind} join ({sql}) {other} on {on}"
        return self.items(source, [self.random.choice(seen) for _ in range(3)])

    def combine(self, alias, columns, depth):
        sql, theirs = self.query(self.random.randrange(depth))
        first, outputs = self.items(alias, self.random.choices(columns, k=2))
        second, _ = self.items(f"({sql})", self.random.choices(theirs, k=2))
        word = self.random.choice(["union", "union all", "except", "intersect"])
        return f"{first} {word} {second}", outputs

    def star(self, alias, columns, _):
        p, q = self.random.choices(columns, k=2)
        modifier = self.random.choice(["", f"replace ({p} - {q} as {p})"])
        return f"select {self.random.choice(['', 'distinct'])} * {modifier} from {alias}", columns

    def cut(self, alias, columns, _):
        p, q = self.random.choices(columns, k=2)
        tail = self.random.choice(
            [f"qualify rank() over (partition by {p} order by {q}) = 1", "order by all limit 5"]
        )
        return f"select * from {alias} {tail}", columns


def load(database, data):
    for table, columns in data.items():
        rows = ", ".join(str(row) for row in zip(*columns.values(), strict=True))
        select = f"from (values {rows.replace('None', 'null::int')}) s ({', '.join(columns)})"
        database.execute(f"create or replace table {table} as {select}")


@pytest.fixture(scope="module")
def worlds():
    """The data as it is, and once for each column with only that column redrawn."""
    draw = random.Random(7)

    def column():
        return [draw.choice([None, 0, 1, 2, 3, 4, 5]) for _ in range(14)]

    data = {table: {name: column() for name in columns} for table, columns in TABLES.items()}
    databases = {}
    for table, name in [(None, None), *((t, c) for t in TABLES for c in TABLES[t])]:
        database = duckdb.connect(config={"threads": 1})
        load(database, {**data, table: {**data[table], name: column()}} if table else data)
        databases[f"{table}.{name}" if table else None] = database
    return databases


@pytest.mark.parametrize("seed", range(120))
def test_no_output_moves_without_an_edge(seed, worlds):
    sql, outputs = Writer(seed).query(1 + seed % 4)
    analysis = analysed(sql, TABLES)

    assert (analysis.opacity, analysis.problems) == (None, ()), sql
    assert list(analysis.shape.columns) == outputs, sql
    original = worlds[None].execute(sql).fetchall()
    for scrambled in worlds.keys() - {None} - names(analysis.row_inputs):
        still = [n for n, o in enumerate(analysis.outputs) if scrambled not in names(o.inputs)]
        before, after = (
            sorted(repr([row[n] for n in still]) for row in rows)
            for rows in (original, worlds[scrambled].execute(sql).fetchall())
        )
        assert before == after, f"{scrambled} moves an output of {sql}"
