"""The generator's artifacts are the ones that dbt writes for the same files."""

import json

import duckdb

from benchmarks.projects.blueprint import relation
from benchmarks.projects.layered import layered
from benchmarks.projects.repository import write_repository
from tests.support.shop import Shop

VARYING = ("created_at", "build_path")


def artifacts(root):
    return [
        json.loads((root / "target" / f"{n}.json").read_bytes()) for n in ("manifest", "catalog")
    ]


def comparable(entry):
    """Our tests' SQL is our own, and dbt lists a node's macros in the order that it calls them."""
    ignored = (*VARYING, "compiled_code") if entry["resource_type"] == "test" else VARYING
    kept = {key: value for key, value in entry.items() if key not in ignored}
    uses = {key: sorted(value) for key, value in entry.get("depends_on", {}).items()}
    return kept | {"depends_on": uses}


def test_artifacts_match_real_dbt(tmp_path):
    project = layered(6)
    write_repository(project, tmp_path)
    manifest, catalog = artifacts(tmp_path)
    with duckdb.connect(tmp_path / "bench.duckdb") as connection:
        connection.execute("create schema raw")
        for name, columns in project.sources.items():
            listed = ", ".join(map(" ".join, columns.items()))
            connection.execute(f"create table {relation(name, 'raw')} ({listed})")
        for model in project.models:
            connection.execute(f"create view {model.name} as {project.compiled(model.sql)}")

    Shop(tmp_path).dbt("docs", "generate")

    real_manifest, real_catalog = artifacts(tmp_path)
    assert manifest.keys() == real_manifest.keys()
    for section in ("nodes", "sources", "exposures"):
        assert manifest[section].keys() == real_manifest[section].keys()
        for key, entry in manifest[section].items():
            assert comparable(entry) == comparable(real_manifest[section][key])
    assert manifest["child_map"] == real_manifest["child_map"]
    for section in ("nodes", "sources"):
        for key, table in catalog[section].items():
            assert table["columns"] == real_catalog[section][key]["columns"]
    assert {len(table["columns"]) for table in real_catalog["nodes"].values()} == {27}
