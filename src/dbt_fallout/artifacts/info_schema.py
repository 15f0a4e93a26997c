"""dbt v2's Parquet Information Schema, turned into the manifest and catalog that it replaces."""

import json
import re
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from dbt_fallout.artifacts.info_schema_tables import REMEDY, Row, Tables, decoded
from dbt_fallout.artifacts.loose import as_dict, as_list, is_off, is_on
from dbt_fallout.artifacts.text import decode
from dbt_fallout.domain.errors import FalloutError

_VERSION = 1
_KINDS = {
    "models": "model", "seeds": "seed", "snapshots": "snapshot", "sources": "source",
    "functions": "function", "data_tests": "test", "unit_tests": "unit_test",
    "exposures": "exposure", "metrics": "metric", "semantic_models": "semantic_model",
}  # fmt: skip
_IN_NODES = ("models", "seeds", "snapshots", "data_tests")
_RENAMED = {
    "database_name": "database", "schema_name": "schema", "node_language": "language",
    "properties_yml_file_path": "patch_path", "node_unique_id": "attached_node",
    "exposure_type": "type", "metric_type": "type", "metric_filter": "filter",
}  # fmt: skip
_ALSO_CONFIG = (
    "materialized", "incremental_strategy", "on_schema_change", "unique_key", "access", "where",
    "meta", "tags",
)  # fmt: skip


class Converted(NamedTuple):
    manifest: bytes
    catalog: bytes | None
    """None where dbt recorded no column types."""


def chosen_folder(artifacts: str, target_dir: Path, *, has_manifest: bool) -> Path | None:
    """The Information Schema that `--artifacts` asks for; `auto` prefers a manifest."""
    if artifacts == "json" or (artifacts == "auto" and has_manifest):
        return None
    current = f"v{_VERSION}"
    for folder in (target_dir / "info_schema" / current, target_dir / current, target_dir):
        if any(folder.glob("dbt.*.parquet")):
            return folder
    if other := next(target_dir.glob("info_schema/v*/dbt.models.parquet"), None):
        raise _unsupported(other.parent, other.parent.name)
    if artifacts == "auto":
        return None
    raise FalloutError(
        f"There is no Information Schema in {target_dir}.",
        "Run `dbt compile --generate-info-schema` with dbt v2, or leave out --artifacts.",
    )


def convert(folder: Path) -> Converted:
    with closing(Tables(folder)) as tables:
        metadata = _metadata(tables)
        columns = _grouped(
            tables.rows("node_columns", "node_unique_id", "column_name"), "node_unique_id"
        )
        manifest = _manifest(tables, columns)
    catalog = {uid: {"columns": found} for uid, rows in columns.items() if (found := _typed(rows))}
    return Converted(
        _encoded({"metadata": metadata, **manifest}),
        _encoded({"nodes": catalog, "sources": {}}) if catalog else None,
    )


def _encoded(value: object) -> bytes:
    return json.dumps(value, default=str).encode()


def _unsupported(folder: Path, version: object) -> FalloutError:
    return FalloutError(
        f"The Information Schema in {folder} has version {version}; only {_VERSION} is supported.",
        "Use dbt's manifest.json, with --artifacts json.",
    )


def _metadata(tables: Tables) -> Row:
    rows = tables.rows("project", "project_name", required=True)
    if not rows:
        raise FalloutError(f"{tables.folder} names no project in dbt.project.parquet.", REMEDY)
    if str(version := rows[0].get("schema_version", _VERSION)) != str(_VERSION):
        raise _unsupported(tables.folder, version)
    return {**rows[0], "dbt_schema_version": "manifest/v12"}


def _grouped(rows: list[Row], key: str) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row)
    return groups


def _manifest(tables: Tables, columns: dict[str, list[Row]]) -> dict[str, dict[str, Row]]:
    edges = tables.rows("edges", "parent_unique_id", "child_unique_id", required=True)
    parents = _grouped(edges, "child_unique_id")
    sections: dict[str, dict[str, Row]] = {"nodes": {}}
    for table, kind in _KINDS.items():
        section = sections.setdefault("nodes" if table in _IN_NODES else table, {})
        for row in tables.rows(table, "unique_id", "name", required=table == "models"):
            if is_off(row.get("enabled", as_dict(row.get("config")).get("enabled"))):
                continue
            uid = row["unique_id"]
            above = [edge["parent_unique_id"] for edge in parents.get(uid, ())]
            section[uid] = resource = _resource(
                row, kind, [*above, *as_list(row.get("depends_on"))]
            )
            resource["columns"] = _documented(columns.get(uid, []))
            if kind in ("model", "snapshot") and (sql := _compiled(row, tables.folder)):
                resource["compiled_code"] = sql
    for part, type_key in (("entities", "entity"), ("dimensions", "dimension"), ("measures", "")):
        found = _grouped(tables.rows(f"semantic_{part}", "unique_id", "name"), "unique_id")
        for uid, model in sections["semantic_models"].items():
            model[part] = [{**r, "type": r.get(f"{type_key}_type")} for r in found.get(uid, ())]
    macros = tables.rows("macros", "unique_id", "name")
    return {**sections, "macros": {row["unique_id"]: row for row in macros}}


def _resource(row: Row, kind: str, parents: list[str]) -> Row:
    resource = {_RENAMED.get(name, name): value for name, value in row.items()}
    config = {name: row[name] for name in _ALSO_CONFIG if name in row}
    config |= {name: v for name, v in as_dict(row.get("config")).items() if v is not None}
    if is_on(row.get("contract_enforced")):
        resource["contract"] = config["contract"] = {"enforced": True}
    for name in ("version", "latest_version"):
        resource[name] = decoded(row.get(name))
    if row.get("raw_code") == "--placeholder--":
        del resource["raw_code"]
    if "test_name" in row:
        resource["test_metadata"] = {
            "name": row["test_name"],
            "namespace": row.get("test_definition_package"),
            "kwargs": {"column_name": row.get("column_name"), **as_dict(row.get("arguments"))},
        }
    if kind == "exposure":
        resource["owner"] = {"name": row.get("owner_name"), "email": row.get("owner_email")}
    return {
        "package_name": row["unique_id"].partition(".")[2].partition(".")[0],
        **resource,
        "resource_type": kind,
        "fqn": as_list(row.get("fqn")),
        "config": config,
        "depends_on": {"nodes": sorted({p for p in parents if not p.startswith("macro.")})},
    }


def _documented(rows: list[Row]) -> dict[str, Row]:
    """The table mixes the columns of the YAML with those that dbt found."""
    return {
        row["column_name"]: {
            **{
                key: row[key]
                for key in ("description", "meta", "tags", "constraints")
                if key in row
            },
            "name": row["column_name"],
            "data_type": row.get("data_type_declared"),
            "quote": row.get("quote"),
        }
        for row in sorted(rows, key=lambda row: row.get("column_index", 0))
        if not _found_type(row) or any(map(row.get, ("description", "meta", "data_type_declared")))
    }


def _found_type(row: Row) -> Any:
    return row.get("data_type_actual") or row.get("data_type_inferred")


def _typed(rows: list[Row]) -> dict[str, Row]:
    return {
        row["column_name"]: {
            "name": row["column_name"],
            "type": _found_type(row),
            "index": row.get("column_index", at),
        }
        for at, row in enumerate(rows)
        if _found_type(row)
    }


def _compiled(row: Row, folder: Path) -> str | None:
    """Open-source dbt leaves `compiled_code` empty, and writes the SQL under target/compiled."""
    if "compiled_code" in row:
        return str(row["compiled_code"])
    target, source = folder.parent.parent, row.get("original_file_path", "").replace("\\", "/")
    stated = re.search(r"(?:^|/)(compiled/.+)", row.get("compiled_path", "").replace("\\", "/"))
    path = target / (stated[1] if stated else f"compiled/{row.get('package_name')}/{source}")
    if not path.is_file() or not path.resolve().is_relative_to(target.resolve()):
        return None
    # dbt never prunes that folder, so a file there may be of older code.
    model = target.parent / source
    if "raw_code" in row and model.is_file() and model.stat().st_mtime > path.stat().st_mtime:
        return None
    return decode(path.read_bytes())
