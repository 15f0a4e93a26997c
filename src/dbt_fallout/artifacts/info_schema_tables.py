"""The Parquet files of dbt v2's Information Schema, as rows."""

import glob
import json
from pathlib import Path
from typing import Any

from dbt_fallout.domain.errors import FalloutError

Row = dict[str, Any]

REMEDY = "Run `dbt compile --generate-info-schema` to write it again."

_TYPES = {"original_file_path": str, "compiled_path": str, "column_index": int}
_JSON_COLUMNS = frozenset(
    {
        "arguments", "config", "constraints", "expect", "external", "given", "meta",
        "metric_filter", "node_relation", "overrides", "quoting", "type_params", "unique_key",
        "versions", "depends_on", "tags", "fqn",
    }
)  # fmt: skip


class Tables:
    def __init__(self, folder: Path) -> None:
        try:
            import duckdb
        except ImportError:
            raise FalloutError(
                f"Reading the Parquet files in {folder} needs the extra `parquet`.",
                "Install it with: pip install 'dbt-fallout[parquet]'",
            ) from None
        self.folder = folder
        self._failure = duckdb.Error
        self._connection = duckdb.connect(config={"autoinstall_known_extensions": False})

    def rows(self, table: str, *needed: str, required: bool = False) -> list[Row]:
        """Each row, without its unset values. An absent table has none, unless it is `required`."""
        path = self.folder / f"dbt.{table}.parquet"
        if not path.is_file():
            if required:
                raise FalloutError(f"{path} is missing.", REMEDY)
            return []
        try:
            relation = self._connection.read_parquet(glob.escape(str(path)))
            # DuckDB needs pytz to hand over a timestamp, and none is of use here.
            kept = [
                name
                for name, kind in zip(relation.columns, relation.types, strict=True)
                if "TIMESTAMP" not in str(kind)
            ]
            quoted = ('"' + name.replace('"', '""') + '"' for name in kept)
            values = relation.project(", ".join(quoted)).fetchall()
        except self._failure as error:
            cause = str(error).splitlines()[0]
            raise FalloutError(f"{path} cannot be read: {cause}", REMEDY) from None
        if values and (missing := [name for name in needed if name not in kept]):
            raise FalloutError(f"{path} lacks the column {', '.join(missing)}.", REMEDY)
        rows = [_row(kept, row) for row in values]
        for name, kind in {**_TYPES, **dict.fromkeys(needed, str)}.items():
            if not all(isinstance(row[name], kind) for row in rows if name in row):
                raise FalloutError(f"{path} has the wrong type in its column {name}.", REMEDY)
        return [row for row in rows if all(name in row for name in needed)]

    def close(self) -> None:
        self._connection.close()


def _row(names: list[str], values: tuple[Any, ...]) -> Row:
    row = {}
    for name, value in zip(names, values, strict=True):
        if name in _JSON_COLUMNS:
            value = decoded(value)
        if value is not None and value != "":
            row[name] = value
    return row


def decoded(value: Any) -> Any:
    """The value that JSON text stands for, even if it was encoded twice. Other text is kept."""
    while isinstance(value, str):
        try:
            value = json.loads(value)
        except ValueError:
            break
    return value
