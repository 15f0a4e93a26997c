import textwrap

import pytest

from tests.support.revisions import project

MODELS = {
    "models/a.sql": "select 1 as id, 2 as x, 3 as y",
    "models/b.sql": "select id, x as z from {{ ref('a') }}",
}


def on_a(text):
    """Properties of the model `a`."""
    body = textwrap.indent(textwrap.dedent(text).strip(), "    ")
    return {"models/m.yml": f"models:\n  - name: a\n{body}\n"}


SEMANTIC = """
    semantic_models:
      - name: s
        model: ref('a')
        entities: [{name: id}]
        measures: [{name: total, expr: x * 2}, {name: rows, expr: 1}]
    metrics:
      - {name: revenue, type_params: {measure: total}}
      - {name: growth, type_params: {metrics: [{name: revenue}]}}
"""
CASES = {
    "column tests": (on_a("columns: [{name: ID, tests: [unique]}]"), {"test": "a.id"}),
    "where": (
        on_a("data_tests: [{unique: {column_name: id, config: {where: x > 0}}}]"),
        {"test": "a.id a.x"},
    ),
    "accepted values are no columns": (
        on_a("columns: [{name: id, tests: [{accepted_values: {values: [x]}}]}]"),
        {"test": "a.id"},
    ),
    "relationships from another model": (
        {
            "models/m.yml": """
                models:
                  - name: b
                    columns:
                      - name: z
                        tests: [{relationships: {arguments: {to: ref('a'), field: x}}}]
            """
        },
        {"test": "a.x b.z"},
    ),
    "dbt_utils": (
        on_a(
            "tests: [{dbt_utils.unique_combination_of_columns: {combination_of_columns: [id, x]}}]"
        ),
        {"test": "a.id a.x"},
    ),
    "an expression that continues its column": (
        on_a("columns: [{name: x, tests: [{dbt_utils.expression_is_true: {expression: '> y'}}]}]"),
        {"test": "a.x a.y"},
    ),
    "dbt_expectations": (
        on_a("tests: [{e.expect_pair: {column_A: x, column_B: y, row_condition: id > 0}}]"),
        {"test": "a.id a.x a.y"},
    ),
    "a test of absence": (
        on_a("tests: [{e.expect_table_columns_to_not_contain_set: {column_list: [x]}}]"),
        {"test": "a.None"},
    ),
    "a custom test's own SQL": (
        on_a("tests: [{test_name: above, arguments: {floor: x, label: y}}]")
        | {
            "tests/generic/t.sql": """
                {% test above(model, floor, label) %}
                select '{{ label }}' from {{ model }} where {{ floor }} < 0
                {% endtest %}
            """
        },
        {"test": "a.x"},
    ),
    "columns in the body of a custom test": (
        {
            "models/m.yml": "models: [{name: b, columns: [{name: z, tests: [known]}]}]",
            "tests/generic/t.sql": """
                {% test known(model, column_name) %}
                select {{ column_name }} as found from {{ model }} as m where m.id > 0
                except select x from {{ ref('a') }} where y > 0
                {% endtest %}
            """,
        },
        {"test": "a.x a.y b.id b.z"},
    ),
    "a list in one string": (
        on_a("config: {materialized: table, cluster_by: 'id desc, x'}"),
        {"config": "a.id a.x"},
    ),
    "predicates": (
        on_a("config: {materialized: incremental, predicates: [DBT_INTERNAL_DEST.x > z]}"),
        {"config": "a.x"},
    ),
    "Trino's properties": (
        on_a("""config: {materialized: table, properties: {partitioning: "ARRAY['day(x)']"}}"""),
        {"config": "a.x"},
    ),
    "hooks": (
        on_a("""
            config:
              post-hook:
                - "create index i on {{ this }} (id desc, x)"
                - "delete from {{ this }} where y in (select z from other)"
                - "delete from other where z = 1"
        """),
        {"config": "a.id a.x a.y"},
    ),
    "a disabled test": (on_a("columns: [{name: x, tests: [{unique: {enabled: false}}]}]"), {}),
    "tests disabled by folder": (
        on_a("columns: [{name: x, tests: [unique]}]")
        | {"dbt_project.yml": "name: shop\ndata_tests: {shop: {+enabled: false}}"},
        {},
    ),
    "a disabled model's tests": (
        on_a("config: {enabled: false}\ncolumns: [{name: x, tests: [unique]}]"),
        {},
    ),
    "a deleted model's tests": (
        on_a("columns: [{name: x, tests: [unique]}]") | {"models/a.sql": None},
        {"test": "a.x"},
    ),
    "singular": ({"tests/t.sql": "select x from {{ ref('a') }}"}, {"singular_test": "a.None"}),
    "unit tests": (
        {
            "tests/fixtures/rows.csv": "id,x\n1,2\n",
            "models/u.yml": """
                unit_tests:
                  - name: u
                    model: b
                    given:
                      - {input: ref('a'), format: csv, fixture: rows}
                    expect: {rows: [{id: 1}, {z: 2}]}
            """,
        },
        {"unit_test": "a.id a.x b.None b.id b.z"},
    ),
    "semantic models": (
        {"models/s.yml": SEMANTIC},
        {"semantic_model": "a.id a.x", "metric": "a.x"},
    ),
    "inline semantics": (
        on_a("""
            semantic_model: {enabled: true}
            columns: [{name: id, entity: {type: primary}}, {name: y}]
            metrics: [{name: total, type: simple, agg: sum, expr: x}]
        """),
        {"semantic_model": "a.id", "metric": "a.x"},
    ),
    "configs": (
        on_a("config: {materialized: incremental, unique_key: [id], partition_by: {field: x}}"),
        {"config": "a.id a.x"},
    ),
    "configs that a view ignores": (on_a("config: {unique_key: id, cluster_by: x}"), {}),
    "constraints": (
        on_a("""
            config: {contract: {enforced: true}}
            constraints:
              - {type: check, expression: x > y}
              - {type: foreign_key, columns: [id], to: ref('b'), to_columns: [z]}
        """),
        {"config": "a.id a.x a.y b.z"},
    ),
    "exposures": (
        {
            "models/e.yml": """
                exposures:
                  - name: e
                    depends_on: [ref('a'), ref('b')]
                    config: {meta: {fallout: {columns: [a.x]}}}
            """
        },
        {"exposure": "a.x b.None"},
    ),
    "an exposure of a derived metric": (
        {
            "models/s.yml": SEMANTIC,
            "models/e.yml": "exposures: [{name: e, depends_on: [metric('growth')]}]",
        },
        {"semantic_model": "a.id a.x", "metric": "a.x", "exposure": "a.x"},
    ),
}


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_consumers_and_the_columns_that_they_name(tmp_path, files, expected):
    found = {}
    for consumer in project(tmp_path, MODELS | files).consumers("model.shop.a"):
        uses = (f"{use.node.rpartition('.')[2]}.{use.column}" for use in consumer.uses)
        found.setdefault(consumer.kind, set()).update(uses)

    assert {kind: " ".join(sorted(uses)) for kind, uses in found.items()} == expected


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({"analyses/x.sql": "select 1 from {{ ref('gone') }}"}, ["x"]),
        ({"analyses/x.sql": "select 1 {# from {{ ref('gone') }} #}"}, []),
        ({"analyses/x.sql": "{{ config(enabled=false) }} {{ ref('gone') }}"}, []),
        ({"analyses/x.sql": "{{ ref('gone') }}", ".dbtignore": "analyses/"}, []),
        (
            {"dbt_project.yml": "{name: shop, on-run-end: \"{{ ref('gone') }}\"}"},
            ["on-run-end"],
        ),
    ],
)
def test_analyses_and_run_hooks_need_their_refs(tmp_path, files, named):
    consumers = project(tmp_path, MODELS | files).consumers("model.shop.gone")
    assert [consumer.name for consumer in consumers] == named


def test_a_consumer_says_where_it_is_written(tmp_path):
    files = on_a("columns:\n  - name: x\n    tests: [unique]")
    files["models/a.sql"] = "\n{{ config(materialized='incremental',\n unique_key='x') }}select 1 x"
    consumers = project(tmp_path, files).consumers("model.shop.a")

    assert [(c.name, c.path, c.uses[0].line) for c in consumers] == [
        ("unique_key", "models/a.sql", 3),
        ("unique_a_x", "models/m.yml", 4),
    ]
