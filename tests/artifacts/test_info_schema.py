"""No dbt that installs here writes these files, so they are built to its published columns."""

import json
import shutil
import sys

import pytest

from tests.support.shop import Shop, built_shop

duckdb = pytest.importorskip("duckdb", reason="needs the extra `parquet`")

TABLES = {"model": "models", "seed": "seeds", "snapshot": "snapshots", "test": "data_tests"}


def node_row(node):
    test = node.get("test_metadata", {})
    return {
        **{key: node.get(key) for key in ("unique_id", "name", "package_name", "fqn", "alias")},
        **{key: node.get(key) for key in ("original_file_path", "relation_name", "description")},
        **{key: node.get(key) for key in ("source_name", "identifier", "column_name")},
        "database_name": node["database"],
        "schema_name": node["schema"],
        "node_language": node.get("language"),
        "raw_code": "" if node["resource_type"] == "model" else node.get("raw_code"),
        "compiled_code": "",
        "enabled": True,
        "config": json.dumps(json.dumps(node["config"])),
        "meta": json.dumps(node["meta"]),
        "version": json.dumps(node.get("version")),
        "latest_version": json.dumps(node.get("latest_version")),
        "test_name": test.get("name"),
        "arguments": json.dumps(test.get("kwargs")),
        "node_unique_id": node.get("attached_node"),
    }


def column_rows(nodes, catalog):
    for uid, node in nodes.items():
        found = (catalog["nodes"] | catalog["sources"]).get(uid, {}).get("columns", {})
        for name in {**found, **node["columns"]}:
            documented = node["columns"].get(name, {})
            yield {
                "node_unique_id": uid,
                "column_name": name,
                "column_index": found.get(name, {}).get("index"),
                "data_type_actual": found.get(name, {}).get("type"),
                "data_type_declared": documented.get("data_type"),
                "description": documented.get("description"),
                "meta": json.dumps(documented.get("meta", {})),
            }


def tables_of(manifest, catalog):
    nodes = manifest["nodes"] | manifest["sources"]
    tables = {
        table: [node_row(node) for node in nodes.values() if node["resource_type"] == kind]
        for kind, table in (*TABLES.items(), ("source", "sources"))
    }
    retired = {"unique_id": "model.x.retired", "name": "retired", "enabled": False}
    tables["models"].append({**tables["models"][0], **retired})
    project = {key: manifest["metadata"][key] for key in ("project_name", "adapter_type")}
    return tables | {
        "project": [{"schema_version": 1, "dbt_version": "2.1.0", **project}],
        "node_columns": list(column_rows(nodes, catalog)),
        "edges": [
            {"parent_unique_id": parent, "child_unique_id": uid}
            for uid, node in nodes.items()
            for kind in ("nodes", "macros")
            for parent in node.get("depends_on", {}).get(kind, ())
        ],
        "macros": [
            {key: macro[key] for key in ("unique_id", "name", "package_name", "macro_sql")}
            for macro in manifest["macros"].values()
        ],
        "exposures": [
            {
                **{key: exposure[key] for key in ("unique_id", "name", "url", "description")},
                "exposure_type": exposure["type"],
                "owner_name": exposure["owner"]["name"],
                "depends_on": exposure["depends_on"]["nodes"],
                "config": json.dumps(exposure["config"]),
            }
            for exposure in manifest["exposures"].values()
        ],
    }


def write_table(folder, table, rows):
    with duckdb.connect() as connection:
        scratch = folder / "rows.json"
        scratch.write_text(json.dumps(rows), encoding="utf-8")
        relation = connection.read_json(str(scratch)).project("*, now() as ingested_at")
        relation.write_parquet(str(folder / f"dbt.{table}.parquet"))
        scratch.unlink()


@pytest.fixture(scope="module")
def parquet(tmp_path_factory):
    folder, built = tmp_path_factory.mktemp("parquet"), built_shop()
    artifacts = (json.loads(built.read(f"target/{name}.json")) for name in ("manifest", "catalog"))
    for table, rows in tables_of(*artifacts).items():
        write_table(folder, table, rows)
    return folder


@pytest.fixture
def v2(shop, parquet):
    shutil.copytree(parquet, shop.path / "target/info_schema/v1")
    return shop


def without_json(shop):
    for name in ("manifest", "catalog"):
        (shop.path / f"target/{name}.json").unlink()


def test_the_project_reads_as_it_does_with_a_manifest(v2):
    expected = v2.fallout("columns", "--json").json
    without_json(v2)
    assert v2.fallout("columns", "--json").json == expected
    assert not (v2.path / "target/manifest.json").exists()


def test_the_gate_blocks(v2):
    without_json(v2)
    v2.write("models/staging/stg_stores.sql", "select 1 as id")
    v2.stage()
    result = v2.fallout("check", "--artifacts", "info-schema")
    assert result.code == 1 and "broken-reference" in result.out


def test_artifacts_alone_with_the_sql_under_compiled(v2, tmp_path):
    words = ("lineage", "--select", "stg_payments.amount", "--json")
    expected = v2.fallout(*words).json
    without_json(v2)
    (v2.path / "target").rename(tmp_path / "copy [1]")
    (tmp_path / "elsewhere").mkdir()
    found = Shop(tmp_path / "elsewhere").fallout(*words, "--target-dir", tmp_path / "copy [1]").json
    assert found["upstream"] == expected["upstream"]
    assert found["downstream"] == expected["downstream"]


def test_auto_prefers_the_manifest(v2):
    v2.write("target/info_schema/v1/dbt.models.parquet", "not Parquet")
    assert v2.fallout("columns").code == 0
    result = v2.fallout("columns", "--artifacts", "info-schema")
    assert result.code == 2 and "dbt.models.parquet cannot be read" in result.err


@pytest.mark.parametrize(
    ("table", "rows", "message"),
    [
        ("project", [{"project_name": "p", "schema_version": 2}], "has version 2"),
        ("edges", [{"parent_unique_id": "a"}], "lacks the column child_unique_id"),
        ("models", [{"unique_id": ["a"], "name": "a"}], "wrong type in its column unique_id"),
        ("edges", None, "dbt.edges.parquet is missing"),
    ],
)
def test_bad_files_are_refused(v2, table, rows, message):
    folder = v2.path / "target/info_schema/v1"
    (folder / f"dbt.{table}.parquet").unlink()
    if rows:
        write_table(folder, table, rows)
    result = v2.fallout("columns", "--artifacts", "info-schema")
    assert result.code == 2 and message in result.err


def test_asking_for_one_that_is_absent(shop):
    result = shop.fallout("columns", "--artifacts", "info-schema")
    assert result.code == 2 and "--generate-info-schema" in result.err


def test_a_missing_extra_gives_the_install_command(v2, monkeypatch):
    monkeypatch.setitem(sys.modules, "duckdb", None)
    result = v2.fallout("columns", "--artifacts", "info-schema")
    assert result.code == 2 and "pip install 'dbt-fallout[parquet]'" in result.err
