import time

import pytest

from dbt_fallout.comparison.difference import difference
from dbt_fallout.domain.lineage import Analysis, Edge, Shape
from dbt_fallout.project.session import pool, spawn
from tests.support.revisions import built_model, project, short, tree, workspace

RAW = {"models/s.yml": "sources: [{name: raw, schema: main, tables: [{name: t}]}]"}
STAR = """
    {% macro star(relation) %}
      {{ adapter.get_columns_in_relation(relation) | map(attribute='name') | join(', ') }}
    {% endmacro %}
"""


@pytest.mark.parametrize("columns", ["*", "{{ star(ref('m#')) }}"])
def test_a_long_chain_does_not_exhaust_the_stack(tmp_path, columns):
    length = 1000 if columns == "*" else 100
    step = f"select {columns} from {{{{ ref('m#') }}}}"
    files = {f"models/m{n + 1}.sql": step.replace("#", str(n)) for n in range(length)}
    shop = project(tmp_path, files | {"models/m0.sql": "select 1::int as id", "macros/s.sql": STAR})

    assert shop.analysis(f"model.shop.m{length}").shape == Shape(("id",), "complete")
    assert shop.data_type(f"model.shop.m{length}", "id").lower() == "int"


@pytest.mark.parametrize("length", [2, 23])
def test_a_cycle_is_opaque(tmp_path, length):
    sql = "select * from {{ ref('m%d') }}"
    shop = project(tmp_path, {f"models/m{n}.sql": sql % ((n + 1) % length) for n in range(length)})
    shop.prefetch(node.unique_id for node in shop.nodes())

    details = {shop.analysis(node.unique_id).opacity.detail for node in shop.nodes()}
    assert details == {"it depends on itself"}


def test_a_source_is_listed_by_the_catalog_and_open_without(tmp_path):
    catalog = {"source.shop.raw.t": {"ID": "NUMBER", "mixedCase": "TEXT"}}
    listed = project(tmp_path / "a", RAW, catalog=catalog, adapter="snowflake")

    assert listed.analysis("source.shop.raw.t").shape == Shape(("id", "mixedCase"), "listed")
    assert listed.data_type("source.shop.raw.t", "id") == "NUMBER"
    assert project(tmp_path / "b", RAW).analysis("source.shop.raw.t").shape == Shape()


def test_a_source_that_the_project_builds_copies_its_builder(tmp_path):
    shop = project(tmp_path, RAW | {"seeds/t.csv": "id\n1\n"})

    assert shop.analysis("source.shop.raw.t").outputs[0].inputs == (
        Edge("seed.shop.t", "id", "identity"),
    )
    assert shop.possible_children("seed.shop.t") == ["source.shop.raw.t"]


def test_a_model_may_read_its_own_last_build_through_a_source(tmp_path):
    shop = project(tmp_path, RAW | {"models/t.sql": "select * from {{ source('raw', 't') }}"})

    assert shop.parents("source.shop.raw.t") == []
    assert shop.analysis("model.shop.t").opacity is None


def test_seeds_are_read_as_they_were_saved(tmp_path):
    config = "name: shop\nseeds: {shop: {b: {+delimiter: ';', +column_types: {Id: bigint}}}}"
    files = {
        "dbt_project.yml": config,
        "seeds/a.csv": "id,name\n1,é\n2,y\n",
        "seeds/b.csv": '\ufeffNAME;Id\r\ny;2\r\n"é";1\r\n\r\n',
        "seeds/c.csv": "id,name\n1,é\n2,z\n",
    }
    shop = project(tmp_path, files)
    a, b, c = (shop.seed_digest(f"seed.shop.{name}", ["id", "name"]) for name in "abc")

    assert a == b != c
    assert shop.seed_digest("seed.shop.a", ["id"]) == shop.seed_digest("seed.shop.c", ["id"])
    outputs = shop.analysis("seed.shop.b").outputs
    assert [(o.name, o.data_type) for o in outputs] == [("name", None), ("id", "bigint")]


def test_a_python_model_is_opaque_keeps_its_parents_and_ignores_comments(tmp_path):
    code = "def model(dbt, session):\n    return dbt.ref('a').join(dbt.source('raw', 't'))\n"
    restyled = code.replace("'", '"').replace(":\n", ':\n    """Why."""  # how\n')
    edited = code.replace("join", "merge")
    first, second, third = (
        project(tmp_path, RAW | {"models/a.sql": "select 1", "models/p.py": text}).analysis(
            "model.shop.p"
        )
        for text in (code, restyled, edited)
    )

    assert (first.opacity.status, first.opacity.reason) == ("unresolved", "python_model")
    assert first.parents == ("model.shop.a", "source.shop.raw.t")
    assert first.content == second.content != third.content


def test_a_missing_ref_is_a_problem_that_names_what_was_there(tmp_path):
    opened = workspace(tmp_path)
    reader = {"models/b.sql": "\n\nselect id\nfrom {{ ref('a') }}"}
    _, head = opened.sides(tree(reader | {"seeds/a.csv": "id\n"}), tree(reader))

    [problem] = head.analysis("model.shop.b").problems
    assert (problem.kind, problem.name) == ("missing_node", "seed.shop.a")
    assert head.locate("model.shop.b", problem.line) == 4
    assert head.possible_children("seed.shop.a") == ["model.shop.b"]


def test_a_snapshot_has_its_added_columns_under_their_configured_names(tmp_path):
    described = """
        snapshots:
          - name: s
            relation: ref('a')
            config:
              unique_key: id
              strategy: check
              check_cols: all
              hard_deletes: new_record
              snapshot_meta_column_names: {dbt_valid_to: until}
    """
    shop = project(tmp_path, {"models/a.sql": "select 1 as id", "snapshots/s.yml": described})

    assert set(shop.analysis("snapshot.shop.s").shape.columns) == {
        *("id", "dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "until", "dbt_is_deleted")
    }


def test_a_function_is_a_node_whose_body_is_its_content(tmp_path):
    files = {"models/a.sql": "select {{ function('twice') }}(1) as x"}
    shops = [
        project(tmp_path, files | {"functions/twice.sql": body}) for body in ("x*2", "X * 2", "x*3")
    ]
    same, restyled, edited = (shop.analysis("function.shop.twice").content for shop in shops)

    assert same == restyled != edited
    assert shops[0].possible_children("function.shop.twice") == ["model.shop.a"]


READERS = {
    "a ref after nested braces": {
        "models/r.sql": "{% set x = [{'a': {'b': '}}'}}, ref('orders')] %}from {{ x[1] }}"
    },
    "a computed name": {"models/r.sql": "select id from {{ ref('ord' ~ 'ers') }}"},
    "a loop": {
        "models/r.sql": "{% for m in ['orders'] %}select id from {{ ref(m) }}{% endfor %}",
    },
    "macros": {
        "models/r.sql": "select id from {{ outer() }}",
        "macros/m.sql": """
            {% macro outer() %}{{ adapter.dispatch('inner')() }}{% endmacro %}
            {% macro default__inner() %}{{ ref('orders') }}{% endmacro %}
        """,
    },
    "a var": {
        "dbt_project.yml": "name: shop\nvars: {shop: {t: \"{{ ref('orders') }}\"}}",
        "models/r.sql": "select id from {{ var('t') }}",
    },
    "a hard-coded name": {"models/r.sql": "select id FROM Main.Orders"},
    "the graph": {
        "models/r.sql": """
            {% for n in graph.nodes.values() if n.name.startswith('ord') %}
            select id from {{ n.relation_name }}{% endfor %}
        """
    },
    "a relation looked up by its name": {
        "models/r.sql": "select id from {{ adapter.get_relation(none, this.schema, 'orders') }}"
    },
    "a hook in yaml": {
        "models/r.sql": "select 1",
        "models/m.yml": "models: [{name: r, config: {post_hook: \"analyze {{ ref('orders') }}\"}}]",
    },
    "python": {"models/r.py": "def model(dbt, session):\n  return dbt.ref(  # ok\n 'orders')"},
}


@pytest.mark.parametrize("files", READERS.values(), ids=READERS)
def test_every_reader_is_a_possible_child(tmp_path, files):
    others = {"models/orders.sql": "select 1 as id", "models/other.sql": "select 1 as orders"}
    shop = project(tmp_path, others | files)

    assert short(shop.possible_children("model.shop.orders")) == ["r"]
    assert shop.parents("model.shop.r") == ["model.shop.orders"]


@pytest.mark.parametrize(
    ("call", "is_rendered"),
    [
        ("ref('stg_' ~ region ~ '_orders')", True),
        ("ref('stg_e' + 'u_orders')", True),
        ("ref('shop', 'stg_' ~ region ~ '_orders')", True),
        ("ref(prefix ~ '_orders')", True),
        ("ref('dim_' ~ region if false else 'stg_eu_orders')", True),
        ("ref(('dim_' ~ region ~ '_orders').replace('dim', 'stg'))", True),
        ("ref('dim_' ~ region)", False),
        ("ref(prefix ~ '_items')", False),
    ],
)
def test_a_computed_ref_is_rendered_only_if_its_ends_fit(tmp_path, call, is_rendered):
    reader = f"{{% set region, prefix = 'eu', 'stg_eu' %}}select id from {{{{ {call} }}}}"
    names = ("stg_eu_orders", "stg_eu_items", "dim_eu")
    files = {f"models/{name}.sql": "select 1 as id" for name in names}
    shop = project(tmp_path, files | {"models/r.sql": reader})

    assert short(shop.possible_children("model.shop.stg_eu_orders")) == ["r"] * is_rendered
    assert shop.queries.is_rendered(shop.directory.definition("model.shop.r")) == is_rendered
    [parent] = shop.parents("model.shop.r")
    assert short(shop.possible_children(parent)) == ["r"]


def test_assumed_analyses_reach_readers_and_leave_the_project_alone(tmp_path):
    files = {"models/a.sql": "select 1 as id", "models/b.sql": "select * from {{ ref('a') }}"}
    shop = project(tmp_path, files)
    supposed = shop.assuming({"model.shop.a": Analysis(Shape(("key",), "complete"))})

    assert supposed.analysis("model.shop.b").shape.columns == ("key",)
    assert shop.analysis("model.shop.b").shape.columns == ("id",)
    assert difference(shop, supposed).edited == ("model.shop.a",)


DIES_AT_WORK = "import sys; print('dbt-fallout worker', flush=True); sys.stdin.buffer.read(1)"


@pytest.mark.parametrize(
    "start",
    [spawn._START, "raise SystemExit", "print('a greeting from sitecustomize')", DIES_AT_WORK],
    ids=["working", "not starting", "noisy", "dying"],
)
def test_workers_give_the_answers_of_a_single_process(tmp_path, monkeypatch, start):
    files = {f"models/a{n}.sql": f"select {n} as id" for n in range(8)}
    files |= {
        f"models/b{n}.sql": f"select *, id + 1 as x from {{{{ ref('a{n}') }}}}" for n in range(8)
    }
    alone, helped = project(tmp_path, files), project(tmp_path, files)
    monkeypatch.setattr(spawn, "spare_cores", lambda: 1)
    monkeypatch.setattr(spawn, "_START", start)
    helped.shared.pool.expect(pool.SQL_PER_WORKER)
    [helper] = helped.shared.pool._workers
    while not helper.is_ready and helper._process.poll() is None:
        time.sleep(0.01)
    answered, remember = [], helped.shared.remember_packed
    helped.shared.remember_packed = lambda *args: answered.append(remember(*args))
    ids = [node.unique_id for node in helped.nodes()]
    helped.prefetch(ids)
    helped.shared.pool.close()

    assert [helped.analysis(each) for each in ids] == [alone.analysis(each) for each in ids]
    assert bool(answered) == ("serve" in start)


@pytest.mark.parametrize("start", [spawn._START, "raise SystemExit", DIES_AT_WORK])
def test_a_worker_with_a_head_start_answers_or_is_done_without(tmp_path, monkeypatch, start):
    files = {"models/a.sql": "select 1 as id", "models/b.sql": "select * from {{ ref('a') }}"}
    expected = project(tmp_path, files).analysis("model.shop.b")
    monkeypatch.setattr(spawn, "spare_cores", lambda: 1)
    monkeypatch.setattr(spawn, "has_parser", lambda: False)
    monkeypatch.setattr(spawn, "_START", start)
    spawn.head_start()
    helped = project(tmp_path, files)
    answered, remember = [], helped.shared.remember_packed
    helped.shared.remember_packed = lambda *args: answered.append(remember(*args))

    assert helped.analysis("model.shop.b") == expected
    helped.shared.pool.close()
    assert bool(answered) == ("serve" in start)


@pytest.mark.parametrize("start", [spawn._START, "raise SystemExit", DIES_AT_WORK])
def test_work_that_a_worker_began_ahead_gives_the_same(tmp_path, monkeypatch, start):
    files = {"models/a.sql": "select 1 as id", "models/b.sql": "select nvl(1, 2) as x"}
    alone = project(tmp_path, files)
    analysis, flaws = alone.analysis("model.shop.b"), alone.flaws("model.shop.b")
    monkeypatch.setattr(spawn, "spare_cores", lambda: 1)
    monkeypatch.setattr(spawn, "has_parser", lambda: False)
    monkeypatch.setattr(spawn, "_START", start)
    spawn.head_start()
    helped = project(tmp_path, files)
    [helper] = helped.shared.pool._workers
    while not helper.is_ready and helper._process.poll() is None:
        time.sleep(0.01)
    helped.prefetch(["model.shop.b"])
    helped.prefetch_flaws("model.shop.b")
    # With the parser at hand, only work that was begun is waited for.
    monkeypatch.setattr(spawn, "has_parser", lambda: True)
    answered, remember = [], helped.shared.remember_packed
    helped.shared.remember_packed = lambda *args: answered.append(remember(*args))

    assert helped.analysis("model.shop.b") == analysis
    assert helped.flaws("model.shop.b") == flaws != []
    helped.shared.pool.close()
    assert len(answered) == 2 * ("serve" in start)


@pytest.mark.parametrize(
    ("there", "parents"),
    [
        ("{{ ref('a').include(database=false) }}", None),
        ("{{ ref('a').include(database=false) }} where id > 1", ("model.shop.a",)),
        ("{{ ref('b').include(database=false) }}", ("model.shop.b",)),
        ("archive.old.a", ()),
    ],
)
def test_a_branch_that_only_requalifies_a_table_is_not_analysed_again(tmp_path, there, parents):
    sql = "select id from {% if target.name == 'prod' %}THERE{% else %}{{ ref('a') }}{% endif %}"
    files = dict.fromkeys(("models/a.sql", "models/b.sql"), "select 1 as id")
    built = [built_model(name, "select 1 as id") for name in "ab"]
    shop = project(tmp_path, files | {"models/m.sql": sql.replace("THERE", there)}, nodes=built)
    [condition] = shop.untaken_branches("model.shop.m")
    analysis = shop.analysis_when("model.shop.m", condition)

    assert (None if analysis is shop.analysis("model.shop.m") else analysis.parents) == parents


def test_a_config_under_an_untaken_condition_is_part_of_that_branch(tmp_path):
    sql = """
        {% if target.name == 'prod' %}
        {{ config(materialized='incremental', unique_key='KEY') }}
        {% endif %} select 1 as a, 2 as b
    """
    shops = [project(tmp_path, {"models/m.sql": sql.replace("KEY", key)}) for key in "ab"]
    [condition] = shops[0].untaken_branches("model.shop.m")

    assert shops[0].analysis("model.shop.m") == shops[1].analysis("model.shop.m")
    first, second = (shop.analysis_when("model.shop.m", condition) for shop in shops)
    assert first != second


def test_a_ref_is_not_called_missing_while_a_package_is_not_installed(tmp_path):
    opened = workspace(tmp_path)
    files = {
        "packages.yml": "packages: [{package: acme/crm, version: 1.0.0}]",
        "models/b.sql": "select 1 from {{ ref('a') }}, {{ ref('contacts') }}",
    }
    _, head = opened.sides(tree(files | {"models/a.sql": "select 1"}), tree(files))

    assert [problem.name for problem in head.analysis("model.shop.b").problems] == ["model.shop.a"]
    assert opened.notes == ["Refs into acme/crm cannot be checked until `dbt deps` has run."]


def test_the_order_of_documented_columns_is_not_the_tables(tmp_path):
    described = "sources: [{name: raw, tables: [{name: t, columns: [{name: %s}, {name: %s}]}]}]"
    first, second = (
        project(tmp_path, {"models/s.yml": described % tuple(o)}) for o in ("ab", "ba")
    )

    assert first.analysis("source.shop.raw.t") == second.analysis("source.shop.raw.t")
