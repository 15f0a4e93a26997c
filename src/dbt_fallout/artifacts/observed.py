"""An export of Databricks' `system.access.column_lineage`."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from dbt_fallout.artifacts.observed_rows import read_rows
from dbt_fallout.domain.errors import FalloutError

_PARTS = ("table_catalog", "table_schema", "table_name")
_SIDE = ("table_full_name", *_PARTS, "column_name")
_WANTED = (*(f"{side}_{name}" for side in ("source", "target") for name in _SIDE), "direct_access")
_NULLS = frozenset({"", "null", "\\n", "<null>", "(null)", "[null]", "#n/a", "n/a", "nan"})
# dbt builds into one of these, then swaps it in or merges from it.
_SCRATCH = re.compile(r"__dbt_(tmp|stg|backup)(_?[0-9a-f_]+)?$")


class Record(NamedTuple):
    """One event. Names are lower case, as Unity Catalog ignores case; tables are dotted."""

    source_table: str
    source_column: str
    target_table: str
    target_column: str
    """Empty where the source was read for the table and written to none of its columns."""
    direct: bool
    """False where the source was reached only through a view."""


def read_observed(path: Path) -> Iterator[Record | None]:
    """One item for each row: None for one that links no two tables, such as a plain read."""
    for row in read_rows(path, _WANTED, partial(_check, path)):
        source, column, target = _table(*row[:4]), _name(row[4]), _table(*row[5:9])
        if source and column and target:
            direct = _name(row[10]) not in ("false", "0", "no")
            yield Record(source, column, target, _name(row[9]), direct)
        else:
            yield None


def _check(path: Path, names: set[str]) -> None:
    missing = []
    for side in ("source", "target"):
        parts = [f"{side}_{part}" for part in _PARTS]
        if f"{side}_table_full_name" not in names and not names.issuperset(parts):
            missing.append(f"{side}_table_full_name (or all of {', '.join(parts)})")
        if f"{side}_column_name" not in names:
            missing.append(f"{side}_column_name")
    if missing:
        raise FalloutError(
            f"{path} lacks the column{'s' * (len(missing) > 1)} {', '.join(missing)}.",
            "Export system.access.column_lineage with its column names.",
        )


@lru_cache(maxsize=1 << 14)
def _name(cell: str) -> str:
    name = cell.encode("utf-8", "replace").decode().strip().lower()  # JSON can spell a surrogate.
    if len(name) > 1 and name[0] == name[-1] == "`":
        return name[1:-1].replace("``", "`")
    return "" if name in _NULLS else name


@lru_cache(maxsize=1 << 14)
def _table(full_name: str, *parts: str) -> str:
    names = [_name(part) for part in parts]
    dotted = ".".join(names) if all(names) else _name(full_name.replace("`", ""))
    return _SCRATCH.sub("", dotted)
