"""One model's SQL while it is being edited. DuckDB itself says what is in scope."""

import random
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

import duckdb
import sqlglot
from sqlglot import exp

from benchmarks.oracle.subject import Version
from benchmarks.oracle.warehouse import Warehouse, describe

T = TypeVar("T")


class NotApplicableError(Exception):
    """The model has nothing that this edit could apply to."""


class Visible(NamedTuple):
    table: str
    name: str
    type: str

    def column(self) -> exp.Column:
        return exp.column(self.name, self.table or None)


def parse(sql: str) -> exp.Expression:
    tree = sqlglot.parse_one(sql, read="duckdb")
    # sqlglot would write it back with a cast added, which is an edit that nobody drew.
    for call in list(tree.find_all(exp.LogicalOr)):
        call.replace(exp.AnonymousAggFunc(this="bool_or", expressions=[call.this]))
    return tree


def text(node: exp.Expression) -> str:
    return node.sql("duckdb")


def is_number(data_type: str) -> bool:
    return data_type.startswith(("DECIMAL", "DOUBLE", "FLOAT")) or "INT" in data_type[-7:]


def tables_of(select: exp.Select) -> list[exp.Expression]:
    clauses = [select.args.get("from_"), *(select.args.get("joins") or ())]
    return [clause.this for clause in clauses if clause]


def own(select: exp.Select, *kinds: type[T]) -> list[T]:
    """The nodes of these kinds in this select, leaving out the selects inside it."""
    return [node for node in select.find_all(*kinds) if node.parent_select is select]


class Draft:
    def __init__(self, warehouse: Warehouse, version: Version, name: str, rng: random.Random):
        self.warehouse = warehouse
        self.name = name
        self.rng = rng
        self.tree = parse(version[name])
        self.version = version
        self.others: Version = {}
        """The edit's new SQL for other models."""
        self.sql: str | None = None
        """Set by edits that work on the text."""
        self.removed = False

    def result(self) -> Version:
        edited = self.version | self.others
        edited[self.name] = self.sql or self.tree.sql("duckdb", pretty=True)
        if self.removed:
            del edited[self.name]
        return edited

    def sibling(self, name: str) -> "Draft":
        return Draft(self.warehouse, self.version, name, self.rng)

    def pick(self, options: Iterable[T]) -> T:
        options = list(options)
        if not options:
            raise NotApplicableError
        return self.rng.choice(options)

    def find(self, *kinds: type[T]) -> list[T]:
        return list(self.tree.find_all(*kinds))

    def select(self) -> exp.Select:
        """Any select: the final one, a CTE, a subquery or one side of a union."""
        return self.pick(self.find(exp.Select))

    def item(self, select: exp.Select) -> exp.Expression:
        return self.pick(item for item in select.expressions if not item.is_star)

    def fresh(self, prefix: str) -> str:
        return f"{prefix}_{self.rng.randrange(10**4)}"

    def outputs(self, query: exp.Expression) -> list[tuple[str, str]]:
        """The names and types of a query that stands anywhere in the model."""
        ctes = self.tree.args.get("with_")
        sql = text(query) if query is self.tree or not ctes else f"{text(ctes)} {text(query)}"
        try:
            return describe(self.warehouse.connection, sql)
        except duckdb.Error as error:
            raise NotApplicableError from error

    def visible(self, select: exp.Select) -> list[Visible]:
        return [
            Visible(table.alias_or_name, name, data_type)
            for table in tables_of(select)
            if table.parent.args.get("kind") not in ("SEMI", "ANTI")
            for name, data_type in self.outputs(exp.select("*").from_(table.copy()))
        ]

    def number(self, select: exp.Select) -> exp.Column:
        """Any numeric column that the select can read."""
        return self.pick(v for v in self.visible(select) if is_number(v.type)).column()

    def type_of(self, select: exp.Select, item: exp.Expression) -> str:
        if not (found := dict(self.outputs(select)).get(item.alias_or_name.lower())):
            raise NotApplicableError
        return found

    def rewrite(self, item: exp.Expression, template: str) -> None:
        """Puts a select item's value through `template`, keeping its name."""
        value = item.unalias()
        operand = f"({text(value)})" if isinstance(value, exp.Binary) else text(value)
        item.replace(parse(template.format(operand)).as_(item.alias_or_name))

    def descendants(self) -> list[str]:
        subject = self.warehouse.subject
        below = subject.downstream(self.version, {self.name})
        return [name for name in below if name != self.name and subject.models[name].editable]

    def readers(self) -> list[str]:
        parents = self.warehouse.subject.parents
        return [name for name in self.descendants() if self.name in parents(self.version[name])]
