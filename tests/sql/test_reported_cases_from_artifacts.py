"""The reported cases again, the way that a user meets them: a manifest, a catalog, `columns`."""

import json
from pathlib import Path

import pytest
import yaml

from dbt_fallout.cli.main import main

CASES = yaml.safe_load((Path(__file__).parent / "reported_cases.yml").read_text(encoding="utf-8"))


def write_artifacts(folder, case):
    sources, catalog = {}, {}
    for table, columns in case["tables"].items():
        unique_id = f"source.p.s.{table}"
        sources[unique_id] = {
            "unique_id": unique_id,
            "resource_type": "source",
            "package_name": "p",
            "source_name": "s",
            "name": table,
            "identifier": table,
            "database": "db",
            "schema": "sch",
            "relation_name": f"db.sch.{table}",
        }
        upper = case["dialect"] == "snowflake"
        stored = {n.upper() if upper and n.islower() else n: kind for n, kind in columns.items()}
        listed = enumerate(stored.items())
        catalog[unique_id] = {
            "columns": {n: {"name": n, "type": kind, "index": i} for i, (n, kind) in listed}
        }
    model = {
        "unique_id": "model.p.m",
        "resource_type": "model",
        "package_name": "p",
        "name": "m",
        "database": "db",
        "schema": "sch",
        "relation_name": "db.sch.m",
        "raw_code": case["sql"],
        "compiled_code": case["sql"],
        "depends_on": {"nodes": list(sources)},
    }
    metadata = {
        "dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json",
        "adapter_type": case["dialect"].replace("tsql", "sqlserver"),
    }
    manifest = {"metadata": metadata, "nodes": {"model.p.m": model}, "sources": sources}
    for name, content in (("manifest", manifest), ("catalog", {"nodes": {}, "sources": catalog})):
        (folder / f"{name}.json").write_text(json.dumps(content), encoding="utf-8")


def named(inputs, indirect):
    chosen = (each for each in inputs if each["kind"].startswith("indirect") == indirect)
    return {f"{each['model'].removeprefix('s.')}.{each['column']}".lower() for each in chosen}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_columns_command(case, tmp_path, capsys, monkeypatch):
    write_artifacts(tmp_path, case)
    monkeypatch.chdir(tmp_path)

    assert main(["columns", "--model", "m", "--target-dir", ".", "--format", "json"]) == 0

    [model] = json.loads(capsys.readouterr().out)["models"]
    assert [
        (column["name"].lower(), named(column["inputs"], False), named(column["inputs"], True))
        for column in model["columns"]
    ] == [
        (name, set(inputs), set(case.get("shaped_by", {}).get(name, ())))
        for name, inputs in case["columns"].items()
    ]
    assert named(model["rows_shaped_by"], True) == set(case["rows"])
