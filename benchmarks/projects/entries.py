"""The entries of a v12 manifest, with every key that dbt 1.11 writes."""

import hashlib
from pathlib import PurePosixPath

from benchmarks.projects.blueprint import PROJECT, SOURCE, Blueprint, Model, relation

DOCS = {"show": True, "node_color": None}
CONTRACT = {"enforced": False, "alias_types": True}
NEVER = {"count": None, "period": None}
FRESHNESS = {"warn_after": NEVER, "error_after": NEVER, "filter": None}
LABELS = {"meta": {}, "tags": []}
SOURCES_PATH = "models/_sources.yml"
EXPOSURES_PATH = "models/_exposures.yml"


def nulls(keys: str) -> dict[str, None]:
    return dict.fromkeys(keys.split())


NODE_CONFIG = {"enabled": True, **LABELS, **nulls("alias schema database group static_analysis")}
MODEL_CONFIG = NODE_CONFIG | {
    **nulls("incremental_strategy batch_size begin full_refresh unique_key event_time"),
    **nulls("concurrent_batches freshness"),
    **{key: {} for key in ("persist_docs", "quoting", "column_types", "grants")},
    **{key: [] for key in ("post-hook", "pre-hook", "packages")},
    "materialized": "view",
    "lookback": 1,
    "on_schema_change": "ignore",
    "on_configuration_change": "apply",
    "docs": DOCS,
    "contract": CONTRACT,
    "access": "protected",
}
TEST_CONFIG = NODE_CONFIG | {
    **nulls("store_failures store_failures_as where limit"),
    "schema": "dbt_test__audit",
    "materialized": "test",
    "severity": "ERROR",
    "fail_calc": "count(*)",
    "warn_if": "!= 0",
    "error_if": "!= 0",
}
TEST_SQL = {
    "unique": "select {0} from {1} where {0} is not null group by {0} having count(*) > 1",
    "not_null": "select {0} from {1} where {0} is null",
}


def model_id(name: str) -> str:
    return f"model.{PROJECT}.{name}"


def _resource(kind: str, name: str, file: str) -> dict:
    path = PurePosixPath(file)
    return {
        "name": name,
        "resource_type": kind,
        "package_name": PROJECT,
        "path": "/".join(path.parts[1:]),
        "original_file_path": file,
        "unique_id": f"{kind}.{PROJECT}.{name}",
        "fqn": [PROJECT, *path.parts[1:-1], name],
        "description": "",
        "unrendered_config": {},
        "created_at": 1700000000.0,
        **LABELS,
    }


def _references(models: list[str], macros: list[str]) -> dict:
    return {
        "refs": [{"name": name, "package": None, "version": None} for name in models],
        "sources": [],
        "metrics": [],
        "depends_on": {"macros": macros, "nodes": [model_id(n) for n in dict.fromkeys(models)]},
    }


def _node(kind: str, name: str, file: str, raw: str, compiled: str) -> dict:
    return _resource(kind, name, file) | {
        **nulls("group patch_path build_path relation_name"),
        "database": PROJECT,
        "schema": "main",
        "alias": name,
        "columns": {},
        "docs": DOCS,
        "doc_blocks": [],
        "functions": [],
        "language": "sql",
        "raw_code": raw,
        "compiled_path": f"target/compiled/{PROJECT}/{file}",
        "compiled": True,
        "compiled_code": compiled,
        "extra_ctes_injected": True,
        "extra_ctes": [],
        "contract": CONTRACT | {"checksum": None},
    }


def _column(name: str, description: str) -> dict:
    return {
        "name": name,
        "description": description,
        "constraints": [],
        "config": LABELS,
        "doc_blocks": [],
        **LABELS,
        **nulls("data_type quote granularity"),
    }


def checksum(raw: str) -> dict:
    return {"name": "sha256", "checksum": hashlib.sha256(raw.encode()).hexdigest()}


def model_entry(project: Blueprint, model: Model) -> dict:
    raw = model.sql.strip()
    macros = [f"macro.{PROJECT}.{name}" for name in project.macros if f"{{{{ {name}(" in raw]
    entry = _node("model", model.name, model.path, raw, project.compiled(raw)) | {
        **_references([args[0] for args in model.calls("ref")], macros),
        **nulls("version latest_version deprecation_date time_spine"),
        "sources": model.calls("source"),
        "checksum": checksum(raw),
        "config": MODEL_CONFIG,
        "description": project.describe(model.name),
        "columns": {name: _column(name, project.describe(name)) for name in model.documented},
        "patch_path": f"{PROJECT}://{model.yaml_path}",
        "relation_name": relation(model.name),
        "access": "protected",
        "constraints": [],
        "primary_key": [column for test, column in model.tests if test == "unique"],
    }
    tables = dict.fromkeys(table for _, table in entry["sources"])
    entry["depends_on"]["nodes"][:0] = [f"source.{PROJECT}.{SOURCE}.{table}" for table in tables]
    return entry


def generic_test_entry(model: Model, test: str, column: str) -> dict:
    name = f"{test}_{model.name}_{column}"
    kwargs = {"column_name": column, "model": f"{{{{ get_where_subquery(ref('{model.name}')) }}}}"}
    hashed = name + repr({"kwargs": kwargs, "name": test, "namespace": "None"})
    raw = f"{{{{ test_{test}(**_dbt_generic_test_kwargs) }}}}"
    compiled = TEST_SQL[test].format(column, relation(model.name))
    return _node("test", name, model.yaml_path, raw, compiled) | {
        **_references([model.name], [f"macro.dbt.test_{test}", "macro.dbt.get_where_subquery"]),
        "unique_id": f"test.{PROJECT}.{name}.{hashlib.md5(hashed.encode()).hexdigest()[-10:]}",
        "schema": "main_dbt_test__audit",
        "path": f"{name}.sql",
        "compiled_path": f"target/compiled/{PROJECT}/{model.yaml_path}/{name}.sql",
        "checksum": {"name": "none", "checksum": ""},
        "config": TEST_CONFIG,
        "column_name": column,
        "file_key_name": f"models.{model.name}",
        "attached_node": model_id(model.name),
        "test_metadata": {"name": test, "kwargs": kwargs, "namespace": None},
    }


def source_entry(table: str) -> dict:
    loading = nulls("loaded_at_field loaded_at_query")
    config = {"enabled": True, "freshness": FRESHNESS, **nulls("event_time static_analysis")}
    return _resource("source", table, SOURCES_PATH) | {
        **loading,
        **nulls("external patch_path unrendered_database unrendered_schema"),
        "unique_id": f"source.{PROJECT}.{SOURCE}.{table}",
        "fqn": [PROJECT, SOURCE, table],
        "path": SOURCES_PATH,
        "database": PROJECT,
        "schema": SOURCE,
        "identifier": table,
        "relation_name": relation(table, SOURCE),
        "source_name": SOURCE,
        "source_description": "",
        "source_meta": {},
        "loader": "",
        "quoting": nulls("database schema identifier column"),
        "freshness": FRESHNESS,
        "columns": {},
        "config": config | loading | LABELS,
        "unrendered_config": loading | LABELS,
        "doc_blocks": [],
    }


def exposure_entry(name: str, models: list[str]) -> dict:
    return _resource("exposure", name, EXPOSURES_PATH) | {
        **_references(models, []),
        **nulls("label maturity url"),
        "type": "dashboard",
        "owner": {"email": None, "name": "Finance"},
        "config": {"enabled": True, **LABELS},
    }


def macro_entry(package: str, name: str, file: str, sql: str) -> dict:
    return {
        **nulls("patch_path supported_languages"),
        "name": name,
        "resource_type": "macro",
        "package_name": package,
        "path": file,
        "original_file_path": file,
        "unique_id": f"macro.{package}.{name}",
        "macro_sql": sql,
        "depends_on": {"macros": []},
        "description": "",
        "meta": {},
        "docs": DOCS,
        "config": {"meta": {}, "docs": DOCS},
        "arguments": [],
        "created_at": 1700000000.0,
    }
