"""The manifest and catalog that `dbt docs generate` would write for a blueprint."""

import functools
import hashlib
import re
import site
import uuid
from datetime import datetime, timezone
from pathlib import Path

from benchmarks.projects import entries
from benchmarks.projects.blueprint import PROJECT, SOURCE, Blueprint, children_of

BLOCK = re.compile(r"\{%-?\s*(macro|test|materialization)\s+(\w+).*?end\1\s*-?%\}", re.DOTALL)
EMPTY = "docs metrics groups selectors disabled group_map saved_queries semantic_models unit_tests"


@functools.cache
def installed_macros() -> tuple[dict, ...]:
    """dbt's own macros, half a megabyte of every real manifest; none if dbt is not installed."""
    found = []
    for folder in site.getsitepackages():
        for package, name in (("dbt", "global_project"), ("dbt_duckdb", "duckdb")):
            root = Path(folder, "dbt", "include", name)
            for path in sorted(root.rglob("*.sql")):
                file = path.relative_to(root).as_posix()
                for block in BLOCK.finditer(path.read_text(encoding="utf-8")):
                    macro = block[2] if block[1] == "macro" else f"{block[1]}_{block[2]}"
                    found.append(entries.macro_entry(package, macro, file, block[0]))
    return tuple(found)


def invocation() -> dict:
    """The metadata that differs between two runs of dbt."""
    now = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    return {"generated_at": now, "invocation_id": str(uuid.uuid4()), "invocation_started_at": now}


def _metadata(schema: str, run: dict) -> dict:
    address = f"https://schemas.getdbt.com/dbt/{schema}.json"
    return {"dbt_schema_version": address, "dbt_version": "1.11.0", **run, "env": {}}


def _by_id(items) -> dict[str, dict]:
    return {item["unique_id"]: item for item in items}


def manifest(project: Blueprint, run: dict) -> dict:
    nodes = _by_id(entries.model_entry(project, model) for model in project.models)
    nodes |= _by_id(entries.generic_test_entry(m, *t) for m in project.models for t in m.tests)
    sources = _by_id(map(entries.source_entry, project.sources))
    exposures = _by_id(entries.exposure_entry(*pair) for pair in project.exposures.items())
    macros = _by_id(
        entries.macro_entry(PROJECT, name, f"macros/{name}.sql", project.macro_sql(name))
        for name in project.macros
    )
    parents = {key: sorted(item["depends_on"]["nodes"]) for key, item in nodes.items()}
    parents |= {key: [] for key in sources}
    parents |= {key: item["depends_on"]["nodes"] for key, item in exposures.items()}
    children = children_of(parents)
    metadata = _metadata("manifest/v12", run) | {
        "project_name": PROJECT,
        "project_id": hashlib.md5(PROJECT.encode()).hexdigest(),
        "user_id": None,
        "send_anonymous_usage_stats": False,
        "adapter_type": "duckdb",
        "quoting": {"database": True, "schema": True, "identifier": True, "column": None},
        "run_started_at": run["generated_at"],
    }
    return {
        "metadata": metadata,
        "nodes": nodes,
        "sources": sources,
        "macros": macros | _by_id(installed_macros()),
        "exposures": exposures,
        "parent_map": parents,
        "child_map": {key: sorted(children[key]) for key in parents},
        **{key: {} for key in (*EMPTY.split(), "functions")},
    }


def _table(unique_id: str, schema: str, name: str, columns: dict[str, str]) -> dict:
    kind = "BASE TABLE" if schema == SOURCE else "VIEW"
    place = {"type": kind, "schema": schema, "name": name, "database": PROJECT}
    return {
        "metadata": place | entries.nulls("comment owner"),
        "columns": {
            column: {"type": data_type, "index": index, "name": column, "comment": None}
            for index, (column, data_type) in enumerate(columns.items(), 1)
        },
        "stats": {},
        "unique_id": unique_id,
    }


def catalog(project: Blueprint, run: dict) -> dict:
    models = (_table(entries.model_id(m.name), "main", m.name, m.columns) for m in project.models)
    sources = (
        _table(f"source.{PROJECT}.{SOURCE}.{name}", SOURCE, name, columns)
        for name, columns in project.sources.items()
    )
    return {
        "metadata": _metadata("catalog/v1", run),
        "nodes": _by_id(models),
        "sources": _by_id(sources),
        "errors": None,
    }
