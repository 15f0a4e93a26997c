"""Small dbt builds, written as a manifest and a catalog, for tests that need no project files."""

import json
import re
from ast import literal_eval
from importlib.resources import files

from jsonschema import Draft202012Validator

from tests.support.shop import Shop

_CALL = re.compile(r"\{\{ (ref|source)\((.*?)\) \}\}")


def ref(name):
    return f"{{{{ ref({name!r}) }}}}"


def source(name):
    return f"{{{{ source('raw', {name!r}) }}}}"


def manifest(models, sources, ephemeral=()):
    """`models` maps names to SQL, or to Python that begins with `def`. They live in db.main."""
    return {
        "metadata": {
            "dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json",
            "dbt_version": "1.11.0",
            "generated_at": "2026-01-31T09:00:00.123456Z",
            "project_name": "small",
            "adapter_type": "duckdb",
        },
        "nodes": {
            f"model.small.{name}": _model(name, code, ephemeral) for name, code in models.items()
        },
        "sources": {
            f"source.small.raw.{name}": {
                **_resource("source", name, "raw"),
                "source_name": "raw",
                "identifier": name,
            }
            for name in sources
        },
        "macros": {},
    }


def build(folder, models, sources, ephemeral=()):
    """`sources` maps tables to their columns in the catalog, or to None for one that it lacks."""
    catalog = {
        f"source.small.raw.{name}": {
            "columns": {
                c: {"name": c, "type": "INTEGER", "index": i} for i, c in enumerate(columns)
            }
        }
        for name, columns in sources.items()
        if columns
    }
    place = Shop(folder)
    place.write("target/manifest.json", json.dumps(manifest(models, sources, ephemeral)))
    place.write("target/catalog.json", json.dumps({"nodes": {}, "sources": catalog}))
    return place


def _relation(schema, name):
    return '"db"."{}"."{}"'.format(schema, name.replace('"', '""'))


def _resource(kind, name, schema):
    return {
        "unique_id": f"{kind}.small.{'raw.' * (kind == 'source')}{name}",
        "resource_type": kind,
        "name": name,
        "package_name": "small",
        "fqn": ["small", name],
        "original_file_path": "models/sources.yml",
        "database": "db",
        "schema": schema,
        "relation_name": _relation(schema, name),
    }


def _model(name, code, ephemeral):
    python = code.startswith("def")
    parents = [f"model.small.{parent}" for parent in re.findall(r"dbt\.ref\('(\w+)'\)", code)]

    def compiled(call):
        parent = literal_eval(f"[{call[2]}]")[-1]
        if call[1] == "source":
            parents.append(f"source.small.raw.{parent}")
            return _relation("raw", parent)
        parents.append(f"model.small.{parent}")
        return f"__dbt__cte__{parent}" if parent in ephemeral else _relation("main", parent)

    return {
        **_resource("model", name, "main"),
        "original_file_path": f"models/{name}.{'py' if python else 'sql'}",
        "alias": name,
        "language": "python" if python else "sql",
        "raw_code": code,
        "compiled_code": _CALL.sub(compiled, code),
        "depends_on": {"nodes": parents},
        "config": {"materialized": "ephemeral" if name in ephemeral else "table"},
    }


def ledger(folder):
    """Every kind of edge, an ephemeral and a Python model, and a source of unknown columns."""
    models = {
        "stg_sales": f"select id, buyer, cents / 100 as amount, state from {source('sales')}",
        "paid": f"select buyer, amount from {ref('stg_sales')} where state = 'paid'",
        "totals": f"select buyer, sum(amount) as total from {ref('paid')} group by buyer",
        "scores": "def model(dbt, session):\n    return score(dbt.ref('totals'))",
        "ranked": f"select buyer, score * 2 as points from {ref('scores')}",
        "stg_clicks": f"select * from {source('clicks')}",
        "pages": f"select lower(url) as page from {ref('stg_clicks')}",
    }
    sources = {"sales": ["id", "buyer", "cents", "state", "memo"], "clicks": None}
    return build(folder, models, sources, ephemeral=["paid"])


def validated(document, schema):
    """The document, once it has met a schema that the package ships and has no undeclared key."""
    text = files("dbt_fallout").joinpath(f"schemas/{schema}.schema.json").read_text("utf-8")
    Draft202012Validator.check_schema(json.loads(text))

    def closed(part):
        return (
            {"additionalProperties": False, **part}
            if "properties" in part and "type" in part
            else part
        )

    Draft202012Validator(json.loads(text, object_hook=closed)).validate(document)
    return document
