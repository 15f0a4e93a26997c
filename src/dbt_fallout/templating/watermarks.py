"""An incremental model's query for one value, such as its latest date, kept as a subquery.

No answer is made up: the query itself stands where its value is printed. Any other use of the
value, and any other query, needs the warehouse.
"""

import re
from collections.abc import Callable
from typing import Any, NoReturn

from dbt_fallout.templating.errors import NeedsWarehouseError
from dbt_fallout.templating.lexing import SQL_TOKEN, sql_tokens
from dbt_fallout.templating.offline_adapter import needs_warehouse
from dbt_fallout.templating.run import Run

_MARK = "__queried_{}__"
_PRINTED = re.compile(r"(?:\b(date|timestamp|datetime)\s*)?'(__queried_\d+__)'", re.I)
_AGGREGATES = frozenset({"max", "min"})
_MORE_THAN_ONE_VALUE = frozenset({",", "group", "having", "union", "over", "limit", ";"})


def _refuse(*_: Any) -> NoReturn:
    raise NeedsWarehouseError("it needs the warehouse (it computes with the result of a query)")


class _Value:
    def __init__(self, mark: str) -> None:
        self._mark = mark

    def __str__(self) -> str:
        return self._mark

    def __bool__(self) -> bool:
        return True

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        _refuse()

    __getitem__ = __eq__ = __ne__ = __int__ = __float__ = __len__ = _refuse
    __lt__ = __le__ = __gt__ = __ge__ = __add__ = __radd__ = __sub__ = __rsub__ = _refuse


class _One(list[Any]):
    """A table, row or column of one item, which any name selects."""

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(0 if isinstance(key, str) else key)

    @property
    def columns(self) -> "_One":
        return self

    rows = columns

    def values(self) -> list[Any]:
        return list(self)


class Watermarks:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._results: dict[str, Any] = {}

    def run_query(self, sql: str) -> Any:
        return self._table("run_query", lambda: sql)

    def statement(self, name: str = "", *args: Any, caller: Any = None, **kwargs: Any) -> Any:
        if not self._run.execute:
            return ""
        table = self._table("statement", caller or str)
        self._results[name] = {"table": table, "data": table}
        return ""

    def load_result(self, name: str) -> Any:
        # The value is null while the table is empty, so what it decides has another branch.
        self._run.conditions.reads += 1
        return self._results.get(name)

    def _table(self, what: str, text: Callable[[], Any]) -> Any:
        run = self._run
        sql = str(text()).strip().rstrip(";") if run.built else ""
        if not _gives_one_value(sql_tokens(sql)):
            return needs_warehouse(run, what)()
        run.influences.add("warehouse")
        run.conditions.reads += 1
        mark = _MARK.format(len(run.subqueries))
        run.subqueries[mark] = f"({sql}\n)"
        return _One([_One([_Value(mark)])])


def _gives_one_value(tokens: list[str]) -> bool:
    depth, outer = 0, set()
    for token in tokens:
        depth += (token == "(") - (token == ")")
        if not depth:
            outer.add(token)
    aggregates = not _AGGREGATES.isdisjoint(
        tokens[: tokens.index("from")] if "from" in outer else ()
    )
    return tokens[:1] == ["select"] and aggregates and outer.isdisjoint(_MORE_THAN_ONE_VALUE)


def with_subqueries(sql: str, subqueries: dict[str, str]) -> str:
    if not subqueries:
        return sql
    sql = _PRINTED.sub(lambda m: f"cast({m[2]} as {m[1]})" if m[1] else m[2], sql)
    # A value that was cut up, or is part of a longer string, cannot be a subquery.
    if {token for token in sql_tokens(sql) if "__quer" in token.lower()} != subqueries.keys():
        _refuse()
    return SQL_TOKEN.sub(lambda token: subqueries.get(token.group(), token.group()), sql)
