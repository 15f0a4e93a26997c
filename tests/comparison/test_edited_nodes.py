import pytest

from dbt_fallout.comparison.difference import difference
from tests.support.revisions import built_model, short, tree, workspace

BASE = {
    "dbt_project.yml": """
        name: shop
        vars: {rate: 1, chained: "{{ var('rate') }}", other: 2}
        models:
          shop:
            marts: {+materialized: table}
            hooked: {+post-hook: "{{ audit() }}"}
    """,
    "packages.yml": "packages: [{local: lib}, {package: acme/dbt_tools, version: 1.0.0}]",
    "lib/dbt_project.yml": "name: lib",
    "lib/macros/l.sql": "{% macro half(x) %}{{ x }} / 2{% endmacro %}",
    "macros/m.sql": """
        {% macro cents(x) %}{{ adapter.dispatch('cents')(x) }}{% endmacro %}
        {% macro default__cents(x) %}{{ x }} / 100{% endmacro %}
        {% macro audit() %}select 'audit'{% endmacro %}
        {% test positive(model, column_name) %}select 'positive'{% endtest %}
    """,
    "models/a.sql": "select {{ cents('amount') }} as x from {{ source('raw', 't') }}",
    "models/b.sql": "select {{ var('chained') }} as x from {{ ref('users') }}",
    "models/c.sql": "select {{ lib.half(1) }} as x",
    "models/d.sql": "select {{ tools.one() }} as x",
    "models/hooked.sql": "select 1 as x",
    "models/marts/m.sql": "select 1 as x",
    "models/users_v1.sql": "select 1 as x",
    "models/users_v2.sql": "select 2 as x",
    "models/m.yml": """
        sources: [{name: raw, tables: [{name: t}, {name: u}]}]
        models:
          - {name: c, columns: [{name: x, tests: [positive]}]}
          - {name: users, latest_version: 1, versions: [{v: 1}, {v: 2}]}
        exposures: [{name: e, depends_on: [ref('d')]}]
        unit_tests: [{name: u, model: m, expect: {format: csv, fixture: f}}]
    """,
    "seeds/s.csv": "id\n1\n",
    "tests/t.sql": "select x from {{ ref('a') }}",
    "tests/fixtures/f.csv": "x\n1\n",
}
EDITS = {
    "a model": ("models/a.sql", "as x", "as y", ["a"]),
    "a seed": ("seeds/s.csv", "1", "2", ["s"]),
    "a dispatched macro": ("macros/m.sql", "/ 100", "/ 1000", ["a"]),
    "a hook's macro": ("macros/m.sql", "'audit'", "'log'", ["hooked"]),
    "a generic test": ("macros/m.sql", "'positive'", "x", ["c"]),
    "a local package's macro": ("lib/macros/l.sql", "/ 2", "/ 3", ["c"]),
    "a var within a var": ("dbt_project.yml", "rate: 1", "rate: 2", ["b"]),
    "a var's type": ("dbt_project.yml", "rate: 1", "rate: 1.0", ["b"]),
    "an unused var": ("dbt_project.yml", "other: 2", "other: 3", []),
    "a folder's config": ("dbt_project.yml", "table", "view", ["m"]),
    "one table of a source": ("models/m.yml", "{name: t}", "{name: t, identifier: z}", ["raw.t"]),
    "a comment in yaml": ("models/m.yml", "models:", "models:  # ours", []),
    "the latest version": (
        "models/m.yml",
        "version: 1",
        "version: 2",
        ["b", "users.v1", "users.v2"],
    ),
    "an exposure": ("models/m.yml", "ref('d')", "ref('a')", ["a", "d"]),
    "a singular test": ("tests/t.sql", "'a'", "'c'", ["a", "c"]),
    "a fixture": ("tests/fixtures/f.csv", "x", "y", ["m"]),
    "a package's version": ("packages.yml", "1.0.0", "1.1.0", ["d"]),
}


@pytest.fixture
def sides(tmp_path):
    installed = tmp_path / "dbt_packages" / "tools"
    (installed / "macros").mkdir(parents=True)
    (installed / "dbt_project.yml").write_text("name: tools", encoding="utf-8")
    (installed / "macros/o.sql").write_text("{% macro one() %}1{% endmacro %}", encoding="utf-8")
    opened = workspace(tmp_path)
    return lambda changes: opened.sides(tree(BASE), tree(BASE | changes))


def edit(path, old, new):
    assert old in BASE[path]
    return {path: BASE[path].replace(old, new)}


@pytest.mark.parametrize(("path", "old", "new", "expected"), EDITS.values(), ids=EDITS)
def test_an_edit_names_the_nodes_that_it_may_change(sides, path, old, new, expected):
    base, head = sides(edit(path, old, new))
    assert short(difference(base, head).edited) == expected


def test_files_that_come_go_or_are_ignored_count(sides):
    base, head = sides({"models/d.sql": None, "models/n.sql": "select 1", ".dbtignore": "marts/"})
    assert short(difference(base, head).edited) == ["d", "m", "n"]


def test_a_hooks_macro_is_part_of_how_a_model_is_built(sides):
    base, head = sides(edit("macros/m.sql", "'audit'", "'log'"))
    before, after = (side.properties("model.shop.hooked").build_config for side in (base, head))
    assert before != after


def test_a_source_that_points_elsewhere_has_other_content(sides):
    base, head = sides(edit("models/m.yml", "{name: t}", "{name: t, identifier: z}"))

    assert base.analysis("source.shop.raw.t").content != head.analysis("source.shop.raw.t").content
    assert base.analysis("source.shop.raw.u") == head.analysis("source.shop.raw.u")


def test_the_users_of_an_upgraded_package_are_unknown(sides):
    base, head = sides(edit("packages.yml", "1.0.0", "1.1.0"))
    [bump] = difference(base, head).project_edits

    assert "model.shop.d" in bump.nodes
    assert bump.doubt.opacity.detail == "the package tools goes from 1.0.0 to 1.1.0"


def test_a_wider_range_that_locks_the_same_version_is_no_upgrade(tmp_path, sides):
    lock = "packages: [{package: acme/dbt_tools, name: tools, version: 1.0.0}]\nsha1_hash: %s"
    opened = workspace(tmp_path)
    base = tree(BASE | {"package-lock.yml": lock % "a"})
    wider = edit("packages.yml", "1.0.0", "['>=1.0.0', '<2']") | {"package-lock.yml": lock % "b"}

    assert difference(*opened.sides(base, tree(BASE | wider))).edited == ()


def compared(tmp_path, files, changes):
    opened = workspace(tmp_path)
    found = difference(*opened.sides(tree(files), tree(files | changes)))
    return found.base, found.head, short(found.edited)


def refused(tmp_path, files, changes):
    found = difference(*workspace(tmp_path).sides(tree(files), tree(files | changes)))
    return [each.message for each in found.breaks]


PAIR = {"models/a.sql": "select 1 as x", "models/b.sql": "select x from {{ ref('a') }}"}
PRIVATE = "models: [{name: a, config: {access: private, group: g}}%s]"
LATER = (
    "{{ config(materialized='incremental') }} select 1 as x"
    " {% if is_incremental() %} where exists (select 1 from {{ ref('a') }}) {% endif %}"
)
REFUSED = {
    "two files of one name": ({"models/sub/a.sql": "select 2"}, "a", "two nodes of one name"),
    "one of them disabled": ({"models/sub/a.sql": "{{ config(enabled=false) }}"}, "a", None),
    "a reader outside the group": ({"models/m.yml": PRIVATE % ""}, "b", "private to the group g"),
    "a reader inside it": ({"models/m.yml": PRIVATE % ", {name: b, group: g}"}, "b", None),
    "two descriptions": (
        {"models/m.yml": "models: [{name: a}]", "models/n.yml": "models: [{name: a}]"},
        "a",
        "two descriptions of one node",
    ),
    "a ref that parsing misses": ({"models/b.sql": LATER}, "b", "cannot infer that it reads a"),
    "one that is declared": ({"models/b.sql": LATER + " -- {{ ref('a') }}"}, "b", None),
    "an ephemeral's columns": (
        {
            "models/a.sql": "{{ config(materialized='ephemeral') }} select 1 as x",
            "models/b.sql": "select {{ adapter.get_columns_in_relation(ref('a')) | length }}",
        },
        "b",
        "which is ephemeral",
    ),
    "two sources": (
        {f"models/{n}.yml": "sources: [{name: raw, tables: [{name: t}]}]" for n in "mn"},
        "raw.t",
        "two sources of one name",
    ),
    "a seed's long row": ({"seeds/s.csv": "k\n1,2"}, "s", "row 1 has 2 values"),
}


@pytest.mark.parametrize(("changes", "name", "detail"), REFUSED.values(), ids=REFUSED)
def test_what_dbt_would_refuse_is_unknown(tmp_path, changes, name, detail):
    _, head, edited = compared(tmp_path, PAIR, changes)
    opacity = head.analysis(head.find(name).unique_id).opacity

    assert name in edited
    assert detail in opacity.detail if detail else opacity is None


UDFS = {
    "dbt_project.yml": "{name: shop, vars: {rate: 1}, on-run-start: 'create macro one() as 1'}",
    "macros/udfs.sql": """
        {% macro udfs() %}
          create or replace function {{ target.schema }}.net(x int) as x * {{ var('rate') }};
          create or replace secure function "due"(x int) as net(x) + 5;
          create function if not exists idle() as 7;
        {% endmacro %}
        {% macro owed() %}main.due(2){% endmacro %}
        {% macro unused() %}8{% endmacro %}
    """,
    "models/a.sql": "select NET (1) as x",
    "models/b.sql": "select {{ owed() }} as x",
    "models/c.sql": "select one() as net, subnet(1) as x",
}


@pytest.mark.parametrize(
    ("path", "old", "new", "unknown"),
    [
        ("macros/udfs.sql", "x *", "x /", ["a", "b"]),
        ("macros/udfs.sql", "+ 5", "+ 6", ["b"]),
        ("macros/udfs.sql", '"due"', "payable", ["b"]),
        ("macros/udfs.sql", "as 7", "as 6", []),
        ("macros/udfs.sql", "net(x) + 5", "NET(x)+5 /* a fee */", []),
        ("dbt_project.yml", "rate: 1", "rate: 2", ["a", "b"]),
        ("dbt_project.yml", "as 1", "as 2", ["c"]),
    ],
)
def test_the_callers_of_an_edited_warehouse_function_are_unknown(tmp_path, path, old, new, unknown):
    _, head, edited = compared(tmp_path, UDFS, {path: UDFS[path].replace(old, new)})
    assert [n for n in edited if head.analysis(head.find(n).unique_id).opacity] == unknown


def test_a_syntax_error_in_a_macro_that_nothing_calls_is_named(tmp_path):
    broken = UDFS["macros/udfs.sql"].replace("%}8", "%}{% if %}")
    (found,) = refused(tmp_path, UDFS, {"macros/udfs.sql": broken})
    assert "macros/udfs.sql has a Jinja syntax error in the macro unused" in found


def test_a_second_macro_of_one_name_is_named(tmp_path):
    (found,) = refused(tmp_path, UDFS, {"macros/more.sql": "{% macro unused() %}9{% endmacro %}"})
    assert "a second macro called unused" in found


@pytest.mark.parametrize("block", ["vars: {steps: %s}", "models: {+meta: {steps: %s}}"])
def test_the_order_of_a_dictionarys_keys_counts(tmp_path, block):
    before, after = (f"name: shop\n{block % keys}" for keys in ("{a: 1, b: 2}", "{b: 2, a: 1}"))
    files = {"dbt_project.yml": before, "models/a.sql": "select {{ var('steps', 0) }}"}
    assert compared(tmp_path, files, {"dbt_project.yml": after})[2] == ["a"]


@pytest.mark.parametrize(
    "call", ["context['m' ~ 1]", "shop['m' ~ 1]", "shop.get('m' ~ 1)", "adapter.dispatch('m' ~ 1)"]
)
def test_a_macro_may_be_called_by_a_computed_name(tmp_path, call):
    files = {
        "macros/m.sql": "{% macro m1() %}1{% endmacro %}",
        "models/a.sql": f"{{{{ {call}() }}}}",
    }
    edited = {"macros/m.sql": "{% macro m1() %}2{% endmacro %}"}
    assert compared(tmp_path, files, edited)[2] == ["a"]


@pytest.mark.parametrize(
    "relation",
    [
        "{{ builtins['ref']('a') }}",
        "{% set by = {'model': ref} %}{{ by.model('a') }}",
        "{% set f = ref if true else source %}{{ f('a') }}",
        "{{ ref('a', database='other') }}",
        "{% raw %}/* {# */{% endraw %} {{ ref('a') }} {# a note #}",
        "{{ api.Relation.create(schema=target.schema, identifier='a') }}",
    ],
)
def test_a_reader_is_found_however_it_names_its_parent(tmp_path, relation):
    _, head, _ = compared(tmp_path, PAIR, {"models/b.sql": f"select x from {relation}"})
    assert head.possible_children("model.shop.a") == ["model.shop.b"]


def unknown_after(opened, files, path, old, new):
    assert old in files[path]
    found = difference(
        *opened.sides(tree(files), tree(files | {path: files[path].replace(old, new)}))
    )
    return short(each for each in found.edited if found.head.analysis(each).opacity)


BUILDERS = {
    "macros/m.sql": """
        {% materialization top, default %}{{ sql }} limit {{ size() }}{% endmaterialization %}
        {% macro size() %}10{% endmacro %}
        {% macro get_incremental_fresh_sql(parts) %}insert 'new'{% endmacro %}
    """,
    "models/a.sql": "{{ config(materialized='top') }} select 1 as x",
    "models/b.sql": "{{ config(materialized='incremental', incremental_strategy='fresh') }}"
    " select 1 as x",
    "models/c.sql": "{{ config(materialized='incremental') }} select 1 as x",
    "models/s.yml": """
        sources:
          - name: raw
            schema: "{{ 'live' if target.name == 'prod' else 'copy' }}"
            tables: [{name: t, identifier: "{{ env_var('FALLOUT_A', 't') }}"}]
    """,
}


@pytest.mark.parametrize(
    ("path", "old", "new", "unknown"),
    [
        ("macros/m.sql", "10", "20", ["a"]),
        ("macros/m.sql", "'new'", "'all'", ["b"]),
        ("macros/m.sql", " limit", " {# few #}\n LIMIT", []),
        ("models/s.yml", "'live'", "'old'", ["raw.t"]),
        ("models/s.yml", "FALLOUT_A", "FALLOUT_B", ["raw.t"]),
        ("models/s.yml", " == ", "==", []),
        ("models/s.yml", "{{ env_var('FALLOUT_A', 't') }}", "t", []),
    ],
)
def test_an_edit_that_no_select_shows_is_unknown(tmp_path, path, old, new, unknown):
    assert unknown_after(workspace(tmp_path), BUILDERS, path, old, new) == unknown


NAMED = {
    "models/a.sql": "{{ config(tags=[]) }} select 1 as x",
    "models/b.sql": "select x from {{ ref('a') }}",
    "models/c.sql": "select x from main.a",
    "models/s.yml": "sources: [{name: raw, schema: main, tables: [{name: a}]}]",
}


@pytest.mark.parametrize(
    ("config", "unknown"),
    [
        ("alias='z'", ["c", "raw.a"]),
        ("materialized='ephemeral'", ["c", "raw.a"]),
        ("alias='a', materialized='table'", []),
    ],
)
def test_what_spells_out_a_table_that_moves_is_unknown(tmp_path, config, unknown):
    opened = workspace(tmp_path, [built_model("a", NAMED["models/a.sql"])])
    assert unknown_after(opened, NAMED, "models/a.sql", "tags=[]", config) == unknown


@pytest.mark.parametrize(("kind", "is_cte"), [("view", False), ("ephemeral", True)])
def test_the_revision_says_whether_a_model_is_ephemeral(tmp_path, kind, is_cte):
    files = {
        "models/a.sql": f"{{{{ config(materialized='{kind}') }}}} select 1 as x",
        "models/b.sql": "{{ ref('a').is_cte }}",
    }
    built = built_model("a", "select 1 as x", config={"materialized": "ephemeral"})
    project = workspace(tmp_path, [built]).at(tree(files))
    rendered = project.queries.rendered(project.directory.definition("model.shop.b"))
    assert rendered.sql == str(is_cte)


SERVED = {
    "dbt_project.yml": "{name: shop, vars: {rate: 2, idle: 0}}",
    "models/users_v1.sql": "select 1 as x",
    "models/users_v2.sql": "select 2 as x",
    "models/a.sql": "{% set n = run_query('select 7')[0][0] %}select {{ n }} * {{ var('rate') }}"
    " * {{ config.meta_get('factor') }}"
    " {% if n == 7 %} * {{ config.meta_get('bonus') }} {% endif %} as x from {{ ref('users') }}",
    "models/m.yml": """
        models:
          - {name: a, meta: {factor: 3, bonus: 5, owner: ann}}
          - {name: users, latest_version: 1, versions: [{v: 1}, {v: 2}]}
    """,
}


@pytest.mark.parametrize(
    ("path", "old", "new", "unknown"),
    [
        ("dbt_project.yml", "idle: 0", "idle: 4", []),
        ("models/m.yml", "factor: 3", "factor: 4", ["a"]),
        ("models/m.yml", "bonus: 5", "bonus: 4", ["a"]),
        ("models/m.yml", "ann", "bob", []),
        ("models/m.yml", "version: 1", "version: 2", ["a"]),
        ("models/a.sql", "select {{", "SELECT /* all */ {{", []),
    ],
)
def test_one_compiled_sql_does_not_serve_for_two_inputs(tmp_path, path, old, new, unknown):
    built = built_model("a", SERVED["models/a.sql"], "select 7 * 2 * 3 * 5 as x from users_v1")
    on_disk = tmp_path / "dbt_project.yml"
    on_disk.write_text(SERVED["dbt_project.yml"], encoding="utf-8")
    with workspace(tmp_path, [built]) as earlier:
        assert earlier.at(tree(SERVED)).analysis("model.shop.a").opacity is None
    on_disk.write_text(SERVED["dbt_project.yml"].replace(old, new), encoding="utf-8")

    assert unknown_after(workspace(tmp_path), SERVED, path, old, new) == unknown


def test_a_vars_numeric_keys_and_dates_are_those_of_dbt(tmp_path):
    files = {
        "dbt_project.yml": "{name: shop, vars: {by: {2024: 5, '2025': 6}, day: 2020-01-02}}",
        "models/a.sql": "select {{ var('by')[2024] }}, {{ var('by')['2025'] }},"
        " {{ var('day').year }}",
    }
    for _ in ("fresh", "remembered"):
        with workspace(tmp_path) as opened:
            project = opened.at(tree(files))
            definition = project.directory.definition("model.shop.a")
            assert project.queries.rendered(definition).sql == "select 5, 6, 2020"


def test_dbts_sql_does_not_hide_that_a_var_is_gone(tmp_path):
    files = {"models/a.sql": "select {{ var('n') }} as x"}
    opened = workspace(tmp_path, [built_model("a", files["models/a.sql"], "select 1 as x")])
    (tmp_path / "dbt_project.yml").write_text("name: shop", encoding="utf-8")
    base = opened.at(tree(files | {"dbt_project.yml": "{name: shop, vars: {n: 1}}"}))
    head = opened.at(tree(files))

    assert head.queries.rendered(head.directory.definition("model.shop.a")).route == "compiled"
    found = difference(base, head)
    assert short(found.edited) == ["a"]
    assert "needs the var n" in found.head.analysis("model.shop.a").opacity.detail


def test_a_local_packages_macro_has_branches_too(tmp_path):
    macro = "{% macro half(x) %}{{ x }}{% if target.name == 'prod' %} / 2{% endif %}{% endmacro %}"
    head = workspace(tmp_path).at(tree(BASE | {"lib/macros/l.sql": macro}))
    assert list(head.untaken_branches("model.shop.c")) == ["target.name == 'prod'"]


def test_spelling_out_the_default_strategy_is_no_change(tmp_path):
    text = "{{ config(materialized='incremental'%s) }} select 1 as x"
    spelled = {"models/a.sql": text % ", incremental_strategy='delete+insert'"}
    base, head, _ = compared(tmp_path, {"models/a.sql": text % ""}, spelled)
    assert base.analysis("model.shop.a").steps == head.analysis("model.shop.a").steps


@pytest.mark.parametrize(
    ("text", "edited"),
    [
        ("select {{ 2 }} as x", ["a"]),
        ("{{ config(tags='t') }} select {{ 1 }} as x", ["a", "g"]),
        ("select {{ 1 }} as x from {{ ref('b') }}", ["a", "g"]),
        ("{{ config(materialized='table') }} select {{ 1 }} as x", ["a"]),
    ],
)
def test_a_reader_of_the_graph_is_edited_only_by_what_it_shows_of_it(tmp_path, text, edited):
    files = {
        "models/a.sql": "select {{ 1 }} as x",
        "models/b.sql": "select 1 as x",
        "models/g.sql": "{% set a = graph.nodes['model.shop.a'] if execute %}"
        "select {{ (a.tags + a.depends_on.nodes) | length if execute }} as x",
    }
    assert compared(tmp_path, files, {"models/a.sql": text})[2] == edited


def test_a_reader_of_the_graph_is_edited_by_a_tag_set_in_a_block(tmp_path):
    tagged = "{% set t %}TAG{% endset %}{{ config(tags=t) }} select 1 as x"
    files = {
        "models/a.sql": tagged.replace("TAG", "old"),
        "models/g.sql": "select '{{ graph.nodes['model.shop.a'].tags[0] if execute }}' as x",
    }
    retagged = {"models/a.sql": tagged.replace("TAG", "new")}
    assert compared(tmp_path, files, retagged)[2] == ["a", "g"]


@pytest.mark.parametrize(
    "text",
    [
        "select {{ graph.nodes | length if target.name == 'prod' else 0 }} as x",
        "{{ config(post_hook='delete from t where n = {{ graph.nodes | length }}') }} select 1 x",
        "{% do adapter.commit() %} select {{ graph.nodes | length }} as x",
    ],
)
def test_a_reader_of_the_graph_stays_edited_where_its_select_does_not_tell(tmp_path, text):
    added = {"models/a.sql": "select 1 as x"}
    assert compared(tmp_path, {"models/g.sql": text}, added)[2] == ["a", "g"]


@pytest.mark.parametrize(("taken", "problems"), [("false", 0), ("true", 1)])
def test_a_model_that_cannot_be_rendered_may_name_a_disabled_one(tmp_path, taken, problems):
    files = {
        "models/off.sql": "{{ config(enabled=false) }} select 1 as x",
        "models/a.sql": "{% do adapter.commit() %} select 1"
        f"{{% if {taken} %}} from {{{{ ref('off') }}}} {{% endif %}}",
    }
    analysis = workspace(tmp_path).at(tree(files)).analysis("model.shop.a")
    assert (bool(analysis.opacity), len(analysis.problems)) == (True, problems)


def test_a_var_reaches_a_package_that_only_the_manifest_holds(tmp_path):
    model = built_model("a", "select {{ var('n') }} as x", "select 1 as x", package="lib")
    opened = workspace(tmp_path, [model])
    base, head = (
        opened.at(tree({"dbt_project.yml": f"{{name: shop, vars: {{n: {n}}}}}"})) for n in (1, 2)
    )
    assert short(difference(base, head).edited) == ["a"]
    assert base.analysis("model.lib.a").steps != head.analysis("model.lib.a").steps


def test_hooks_are_read_through_their_macros(tmp_path):
    files = {
        "macros/m.sql": "{% macro tidy(table) %}delete from {{ table }}{% endmacro %}",
        "models/a.sql": "{{ config(post_hook='{{ tidy(this) }}') }} select 1 as x",
    }
    _, head, _ = compared(tmp_path, files, {})
    assert [hook.sql for hook in head.hooks("model.shop.a")] == ["delete from {{ this }}"]


HEADER = "{% call set_sql_header(config) %}set n = N;{% endcall %} select 1 as x"
SETS_HEADER = "{% macro set_sql_header(c) %}{{ c.set('sql_header', caller()) }}{% endmacro %}"
NAMING = "{% macro generate_schema_name(name, node) %}s_N{% endmacro %}"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("models/a.sql", HEADER),
        ("models/a.sql", "{{ config(alias='a_N') }} select 1 as x"),
        ("macros/n.sql", NAMING),
    ],
)
def test_headers_and_locations_are_part_of_how_a_model_is_built(tmp_path, path, text):
    files = PAIR | {"macros/h.sql": SETS_HEADER, path: text.replace("N", "1")}
    base, head, edited = compared(tmp_path, files, {path: text.replace("N", "2")})

    before, after = (side.properties("model.shop.a").build_config for side in (base, head))
    assert "a" in edited and before != after


@pytest.mark.parametrize(
    ("path", "config"),
    [("models/a.sql", "event_time='N'"), ("models/b.sql", "partition_by={'field': 'N'}")],
)
def test_what_decides_the_rows_that_a_run_replaces_is_analysed(tmp_path, path, config):
    strategy = "microbatch" if "event_time" in config else "insert_overwrite"
    incremental = f"{{{{ config(materialized='incremental', incremental_strategy='{strategy}') }}}}"
    files = PAIR | {"models/b.sql": incremental + PAIR["models/b.sql"]}
    old, new = ({path: f"{{{{ config({config.replace('N', n)}) }}}}{files[path]}"} for n in "xy")
    base, head, edited = compared(tmp_path, files | old, new)

    assert "b" in edited
    assert base.analysis("model.shop.b").steps != head.analysis("model.shop.b").steps


@pytest.mark.parametrize(
    ("enabled", "path", "noted"),
    [("target.name == 'prod'", "a", True), ("var('on', false)", "a", False), ("false", "b", True)],
)
def test_a_model_that_only_another_environment_builds_is_named(tmp_path, enabled, path, noted):
    files = PAIR | {"models/b.sql": f"{{{{ config(enabled={enabled}) }}}}{PAIR['models/b.sql']}"}
    path = f"models/{path}.sql"
    base, head, _ = compared(tmp_path, files, {path: files[path] + " limit 1"})

    assert any("not checked: b." in note for note in difference(base, head).notes) is noted


def test_a_misspelt_severity_is_named_until_it_is_mended(tmp_path):
    def notes(before, after):
        text = "models: [{name: a, columns: [{name: x, meta: {fallout: {severity: %s}}}]}]"
        files = PAIR | {"models/m.yml": text % before}
        base, head, _ = compared(tmp_path, files, {"models/m.yml": text % after})
        for side in (base, head):
            side.properties("model.shop.a")
        return " ".join(head.shared.notes)

    assert "'crtical'" in notes("critical", "crtical")
    assert notes("crtical", "critical") == ""


def test_a_materialization_that_calls_macros_by_name_does_not_make_every_model_edited(tmp_path):
    files = PAIR | {
        "macros/m.sql": "{% materialization m, default %}{{ context[x] }}{% endmaterialization %}",
        "models/c.sql": "select {{ context['f']() }}",
    }
    assert compared(tmp_path, files, {"macros/f.sql": "{% macro f() %}{% endmacro %}"})[2] == ["c"]
