import json

import pytest
from openlineage.client import event_v2
from openlineage.client.facet_v2 import column_lineage_dataset as facets
from openlineage.client.serde import Serde

from tests.support.builds import build, ledger, source


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    return ledger(tmp_path_factory.mktemp("ledger"))


def events(project, *flags):
    result = project.fallout("export", "--namespace", "duckdb://books", *flags)
    assert result.code == 0, result.err
    found = map(json.loads, result.out.removesuffix("\n").split("\n"))
    return {event["job"]["name"].removeprefix("model.small."): event for event in found}


def facet(event):
    return event["outputs"][0]["facets"]["columnLineage"]


def uses(fields):
    return {
        (field["name"], field["field"], how["type"], how["subtype"])
        for field in fields
        for how in field["transformations"]
    }


def loaded(event):
    """Built from the client's classes, which refuse unknown keys and bad times, ids and URIs."""

    def inputs(fields):
        return [
            facets.InputField(
                **{
                    **f,
                    "transformations": [facets.Transformation(**t) for t in f["transformations"]],
                }
            )
            for f in fields
        ]

    def output(dataset):
        found = {
            name: facets.ColumnLineageDatasetFacet(
                fields={
                    c: facets.Fields(inputs(f["inputFields"])) for c, f in it["fields"].items()
                },
                dataset=inputs(it["dataset"]),
                producer=it["_producer"],
            )
            for name, it in dataset.get("facets", {}).items()
        }
        return event_v2.OutputDataset(dataset["namespace"], dataset["name"], facets=found)

    parts = {
        "eventTime": event["eventTime"],
        "producer": event["producer"],
        "job": event_v2.Job(**event["job"]),
        "inputs": [event_v2.InputDataset(**dataset) for dataset in event["inputs"]],
        "outputs": [output(dataset) for dataset in event["outputs"]],
    }
    if "run" not in event:
        return event_v2.JobEvent(**parts)
    state = event_v2.RunState(event["eventType"])
    return event_v2.RunEvent(**parts, run=event_v2.Run(**event["run"]), eventType=state)


def without_empty_facets(text):
    def kept(part):
        return {k: v for k, v in part.items() if v != {} or not k.lower().endswith("facets")}

    return json.loads(text, object_hook=kept)


@pytest.mark.parametrize("flags", [(), ("--run-events", "--indirect-in-fields")])
def test_the_client_writes_back_what_it_loaded(shop, flags):
    found = events(shop, *flags).values()
    assert len(found) > 15
    for event in found:
        assert without_empty_facets(Serde.to_json(loaded(event))) == event


def test_an_ephemeral_model_is_traced_through(books):
    found = events(books)
    assert "paid" not in found
    assert [table["name"] for table in found["totals"]["inputs"]] == ["db.main.stg_sales"]
    assert uses(facet(found["totals"])["fields"]["total"]["inputFields"]) == {
        ("db.main.stg_sales", "amount", "DIRECT", "AGGREGATION")
    }
    assert uses(facet(found["totals"])["dataset"]) == {
        ("db.main.stg_sales", "buyer", "INDIRECT", "GROUP_BY"),
        ("db.main.stg_sales", "state", "INDIRECT", "FILTER"),
    }


def test_indirect_in_fields(books):
    total = facet(events(books, "--indirect-in-fields")["totals"])["fields"]["total"]
    assert ("db.main.stg_sales", "state", "INDIRECT", "FILTER") in uses(total["inputFields"])


def test_an_opaque_model_keeps_table_lineage(books):
    scores = events(books)["scores"]
    assert scores["inputs"] == [{"namespace": "duckdb://books", "name": "db.main.totals"}]
    assert scores["outputs"] == [{"namespace": "duckdb://books", "name": "db.main.scores"}]


def test_output_is_repeatable(books):
    first = events(books, "--run-events")
    assert first == events(books, "--run-events", "--no-cache")
    assert first["totals"]["eventTime"] == "2026-01-31T09:00:00Z"
    assert len({event["run"]["runId"] for event in first.values()}) == len(first)


def test_event_time_and_job_namespace(books):
    event = events(books, "--event-time", "2025-02-03T04:05:06+01:00", "--job-namespace", "etl")
    assert event["totals"]["eventTime"] == "2025-02-03T04:05:06+01:00"
    assert event["totals"]["job"]["namespace"] == "etl"
    for bad in ("yesterday", "2025-02-30T00:00:00Z", "2025-02-03T04:05:06"):
        result = books.fallout("export", "--namespace", "n", "--event-time", bad)
        assert result.code == 2 and "not a time with a zone" in result.err


def test_awkward_names_survive(tmp_path):
    sql = f'select "a ""b"" [é]" as "x y" from {source("größe")}'
    [event] = events(build(tmp_path, {"m": sql}, {"größe": ['a "b" [é]']})).values()
    [field] = loaded(event).outputs[0].facets["columnLineage"].fields["x y"].inputFields
    assert (field.name, field.field) == ("db.raw.größe", 'a "b" [é]')
