"""catalog.json: the columns and types that the warehouse had when it was written."""

from typing import Any

from msgspec import Raw, Struct

from dbt_fallout.artifacts.json_files import JsonFile, Span, spans

REMEDY = "Run `dbt docs generate` to write it again, or delete it: it is optional."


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


def read_catalog(file: JsonFile) -> CatalogIndex:
    stamp = file.stamp()
    data, catalog = file.read(_Catalog)
    schema = str((catalog.metadata or {}).get("dbt_schema_version", "catalog"))
    if "catalog" not in schema or (catalog.nodes is None and catalog.sources is None):
        raise file.damaged("it is not a dbt catalog")
    raw = (catalog.nodes or {}) | (catalog.sources or {})
    return CatalogIndex(stamp, dict(zip(raw, spans(data, raw.values()), strict=True)))
