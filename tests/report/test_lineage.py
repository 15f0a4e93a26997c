import pytest

from tests.support.builds import build, ledger, ref, source, validated


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    return ledger(tmp_path_factory.mktemp("ledger"))


def traced(project, selector):
    return validated(project.fallout("lineage", "--select", selector, "--json").json, "lineage")


@pytest.mark.parametrize(
    ("selector", "sides"),
    [
        ("+paid.amount", {"upstream", "impact"}),
        ("paid.amount+", {"downstream", "impact"}),
        ("paid.amount", {"upstream", "downstream", "impact"}),
        ("+paid.amount+", {"upstream", "downstream", "impact"}),
    ],
)
def test_the_plus_chooses_the_side(books, selector, sides):
    assert traced(books, selector).keys() & {"upstream", "downstream", "impact"} == sides


def test_upstream(books):
    document = traced(books, "+totals.total")
    assert list(document["upstream"]["models"]) == ["paid", "stg_sales", "raw.sales"]
    assert document["upstream"]["models"]["stg_sales"] == {
        "amount": {
            "source_columns": ["raw.sales.cents"],
            "transformation_type": "derived",
            "sql_expression": "cents / 100",
            "description": None,
        }
    }
    assert document["upstream"]["sources"] == ["raw.sales"]
    assert document["coverage"]["complete"]


def test_downstream_into_an_opaque_model_is_a_lower_bound(books):
    document = traced(books, "raw.sales.cents+")
    assert list(document["downstream"]["models"]) == ["stg_sales", "paid", "totals"]
    severities = {
        (entry["model"], entry["column"]): entry["severity"]
        for entry in document["impact"]["affected_columns"]
    }
    assert severities["totals", "total"] == "critical"
    assert severities["paid", "amount"] == "low_impact"
    assert severities["scores", "(row-set)"] == "filter"
    assert document["impact"]["confidence"]["level"] == "partial"
    assert document["impact"]["confidence"]["no_column_info_models"] == ["scores"]
    coverage = document["coverage"]
    assert (coverage["parsed_ok"], coverage["skipped_models"]) == (6, ["scores"])
    assert not coverage["complete"]
    assert "scores: it is a Python model" in books.fallout("--select", "raw.sales.cents+").out


def test_upstream_through_an_opaque_model_is_a_lower_bound(books):
    assert not traced(books, "+ranked.points")["coverage"]["complete"]


def test_the_text(books):
    assert books.fallout("--select", "stg_clicks.url").out == (
        "stg_clicks.url\n\n"
        "upstream\n"
        "  raw.clicks.url (identity)\n\n"
        "downstream\n"
        "  pages.page (transformation)  = lower(url)\n\n"
        "impact of changing it: 1 model\n"
        "  critical    pages.page\n\n"
        "confidence: full\n"
    )


def test_a_table_outside_dbt_is_a_direct_ref(tmp_path):
    project = build(tmp_path, {"m": "select rate from other.rates"}, {})
    assert traced(project, "+m.rate")["upstream"]["direct_refs"] == ["other.rates.rate"]


@pytest.mark.parametrize("column", ["a.b", "two words", "age_65+"])
def test_awkward_column_names(tmp_path, column):
    project = build(tmp_path, {"m": f'select "{column}" from {source("t")}'}, {"t": [column]})
    assert traced(project, f"m.{column}")["upstream"]["models"]["raw.t"].keys() == {column}
    assert traced(project, f"raw.t.{column}+")["downstream"]["models"]["m"].keys() == {column}


def test_versions_descriptions_and_exposures(shop):
    assert traced(shop, "+customer_profiles.v2.customer_id")["model"] == "customer_profiles.v2"
    document = traced(shop, "stg_payments.amount+")
    assert document["data_type"] and document["downstream"]["exposures"]
    assert document["downstream"]["exposures"] == document["impact"]["affected_exposures"]


@pytest.mark.parametrize(
    ("selector", "hint"),
    [
        ("totls.total", "totals"),
        ("totals.totl+", "total"),
        ("raw.sales.cent", "cents"),
        ("totals", "MODEL.COLUMN"),
    ],
)
def test_an_unknown_name_gets_the_nearest(books, selector, hint):
    result = books.fallout("lineage", "--select", selector)
    assert (result.code, result.out) == (2, "")
    assert hint in result.err.splitlines()[1]


def test_a_ladder_of_diamonds_is_drawn_once(tmp_path):
    rungs = 40
    models = {"m0": f"select x from {source('t')}"}
    for i in range(rungs):
        models[f"l{i}"] = models[f"r{i}"] = f"select x from {ref(f'm{i}')}"
        models[f"m{i + 1}"] = f"select l.x + r.x as x from {ref(f'l{i}')} l, {ref(f'r{i}')} r"
    lines = (
        build(tmp_path, models, {"t": ["x"]}).fallout("--select", f"+m{rungs}.x").out.splitlines()
    )
    assert sum("see above" in line for line in lines) == rungs
    assert len(lines) < 5 * rungs
    assert max(map(len, lines)) < 100
