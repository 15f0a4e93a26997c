"""catalog.json: the columns and types that the warehouse had when it was written."""

import re
from typing import Any

from msgspec import Raw, Struct

from dbt_fallout.artifacts.json_files import JsonFile, Span, spans

REMEDY = "Run `dbt docs generate` to write it again, or delete it: it is optional."
_A_COLUMN = re.compile(rb'"columns"\s*:\s*\{\s*"')


class _Column(Struct):
    name: str | None = None
    type: Any = None
    index: Any = None


class Table(Struct):
    columns: dict[str, _Column] | None = None

    def listed(self) -> list[tuple[str, str | None]]:
        """Names as stored, and types, in the table's order."""
        columns = sorted(
            (self.columns or {}).items(),
            key=lambda item: item[1].index if isinstance(item[1].index, (int, float)) else 0,
        )
        return [(c.name or key, str(c.type) if c.type else None) for key, c in columns]


class _Catalog(Struct):
    metadata: dict[str, Any] | None = None
    nodes: dict[str, Raw] | None = None
    sources: dict[str, Raw] | None = None


class CatalogIndex(Struct):
    stamp: str = ""
    spans: dict[str, Span] = {}
    unusual: set[str] = set()
    """The tables that may have no columns, or a struct. The others need no reading to tell."""


def read_catalog(file: JsonFile) -> CatalogIndex:
    stamp = file.stamp()
    data, catalog = file.read(_Catalog)
    schema = str((catalog.metadata or {}).get("dbt_schema_version", "catalog"))
    if "catalog" not in schema or (catalog.nodes is None and catalog.sources is None):
        raise file.damaged("it is not a dbt catalog")
    raw = (catalog.nodes or {}) | (catalog.sources or {})
    unusual = {unique_id for unique_id, table in raw.items() if _is_unusual(bytes(table))}
    return CatalogIndex(stamp, dict(zip(raw, spans(data, raw.values()), strict=True)), unusual)


def _is_unusual(table: bytes) -> bool:
    text = table.lower()
    return b"struct" in text or b"row(" in text or not _A_COLUMN.search(text)
