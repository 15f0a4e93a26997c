import os
import random
import subprocess
import sys

import pytest

from dbt_fallout.cache.store import FILE_NAME, Cache
from dbt_fallout.comparison.difference import difference
from dbt_fallout.project.whole_project_cache import remembered
from dbt_fallout.templating import renderer
from tests.support.revisions import built_model, tree, workspace, write_build

WRITER = """
import sys, pathlib
from dbt_fallout.cache.store import Cache
for round in range(int(sys.argv[2])):
    cache = Cache(pathlib.Path(sys.argv[1]))
    for n in range(50):
        assert cache.get("n", (round, n), str) in (None, str(n) * 500)
        cache.put("n", (round, n), str(n) * 500)
    cache.close()
    print(flush=True)
"""


def filled(folder, count=200, **options):
    cache = Cache(folder, **options)
    for n in range(count):
        cache.put("n", n, str(n) * 500)
    cache.close()


def survivors(folder, count=200):
    cache = Cache(folder)
    values = {n: cache.get("n", n, str) for n in range(count)}
    cache.close()
    assert all(value in (None, str(n) * 500) for n, value in values.items())
    return sum(value is not None for value in values.values())


def test_values_outlive_the_process_and_keep_their_type(tmp_path):
    filled(tmp_path)

    assert survivors(tmp_path) == 200
    assert Cache(tmp_path).get("n", 1, int) is None
    assert (tmp_path / ".gitignore").read_text(encoding="utf-8") == "*\n"


@pytest.mark.parametrize("seed", range(12))
def test_damage_is_a_miss_and_never_a_wrong_value(tmp_path, seed):
    filled(tmp_path)
    chance, data = random.Random(seed), bytearray((tmp_path / FILE_NAME).read_bytes())
    for _ in range(60):
        data[chance.randrange(100 if seed % 4 == 0 else len(data))] = chance.randrange(256)
    (tmp_path / FILE_NAME).write_bytes(data[: len(data) // 2] if seed % 4 == 1 else data)

    assert survivors(tmp_path) < 200
    filled(tmp_path)
    assert survivors(tmp_path) == 200 or seed % 4 > 1


def test_a_folder_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    filled(tmp_path / "file" / "cache")

    assert survivors(tmp_path / "file" / "cache") == 0


def test_its_size_is_bounded_and_the_newest_stay(tmp_path):
    for round in range(20):
        cache = Cache(tmp_path, max_bytes=200_000)
        for n in range(50):
            cache.put("n", (round, n), "x" * 1000)
        cache.close()

    assert (tmp_path / FILE_NAME).stat().st_size < 350_000
    assert Cache(tmp_path).get("n", (19, 0), str) and not Cache(tmp_path).get("n", (0, 0), str)


def test_writers_may_overlap_or_be_killed(tmp_path):
    def start(rounds):
        command = [sys.executable, "-c", WRITER, str(tmp_path), str(rounds)]
        return subprocess.Popen(command, stdout=subprocess.PIPE)

    with start(10**6) as doomed, start(20) as first, start(20) as second:
        for _ in range(5):
            doomed.stdout.readline()
        doomed.kill()
        assert (first.wait(), second.wait()) == (0, 0)
    assert Cache(tmp_path).get("n", (0, 7), str) == "7" * 500


def answers(project):
    return [
        (
            node,
            project.analysis(node.unique_id),
            project.properties(node.unique_id),
            project.consumers(node.unique_id),
            project.parents(node.unique_id),
            project.possible_children(node.unique_id),
        )
        for node in project.nodes()
    ]


BY_TAG = (
    "select 0 as x {% for node in graph.nodes.values() if execute and 'u' in node.tags %}"
    " union all select x from {{ node.relation_name }} {% endfor %}"
)
BY_COLUMNS = (
    "{% set columns = adapter.get_columns_in_relation(ref('mid')) if execute else [] %}"
    "select x from {{ ref('b' if columns | length > 1 else 'mid') }}"
)


def random_edit(chance):
    n = chance.randrange(1, 16)
    parent = f"{{{{ ref('m{chance.randrange(n)}') }}}}"
    column = chance.choice("abc")
    field = chance.choice(["meta", "config.meta", "name", "depends_on"])
    setting = chance.choice(["tags='u'", "tags='v'", "enabled=false", "materialized='ephemeral'"])
    tested = f"{{name: {column}, tests: [unique]}}"
    return chance.choice([
        {f"models/m{n}.sql": f"select * from {parent}"},
        {f"models/m{n}.sql": f"select {{{{ f() }}}}, {column} as k from {parent}"},
        {f"models/m{n}.sql": f"select {{{{ var('v') }}}} from {{{{ ref('m' ~ {n - 1}) }}}}"},
        {f"models/m{n}.sql": None},
        {f"models/m{n}.sql": f"{{{{ config({setting}) }}}} select a as x, a from {parent}"},
        {"models/by_tag.sql": BY_TAG},
        {"models/by_columns.sql": BY_COLUMNS.replace("'mid'", f"'m{n}'").replace("'b'", "'m0'")},
        {f"models/m{n}.sql": f"select '{{{{ graph.nodes['model.shop.m1'].{field} }}}}' as a"},
        {"models/n.yml": f"models: [{{name: m1, description: {column}, meta: {{k: {n}}}}}]"},
        {"models/m0.sql": f"select 1 as a, 2 as {column}2"},
        {"macros/f.sql": f"{{% macro f() %}}{column}{{% endmacro %}}"},
        {"dbt_project.yml": f"name: shop\nvars: {{v: {column}}}"},
        {"models/m.yml": f"models: [{{name: m{n}, columns: [{tested}]}}]"},
        {"models/m.yml": f"models: [{{name: m{n}, config: {{enabled: false}}}}]"},
    ])  # fmt: skip


def test_cached_and_uncached_answers_agree_and_no_difference_goes_unnamed(tmp_path):
    chance = random.Random(1)
    files = {f"models/m{n + 1}.sql": f"select a from {{{{ ref('m{n}') }}}}" for n in range(15)}
    files["models/m0.sql"] = "select 1 as a"
    for _ in range(40):
        before, files = files, files | random_edit(chance)
        results = []
        for cache in (True, False):
            with workspace(tmp_path, cache=cache) as opened:
                base, head = opened.sides(tree(before), tree(files))
                results.append((difference(base, head).edited, answers(head)))
        assert results[0] == results[1]
        # One that lists a parent's columns is met by the walk, as that parent's reader.
        for node in (each for each in head.nodes() if each.name != "by_columns"):
            old, new = (side.directory.definition(node.unique_id) for side in (base, head))
            if not old or base.queries.rendered(old).sql != head.queries.rendered(new).sql:
                assert node.unique_id in results[0][0]


def test_a_warm_run_finds_readers_without_reading_a_file(tmp_path):
    files = {f"models/m{n + 1}.sql": f"select a from {{{{ ref('m{n}') }}}}" for n in range(50)}
    for revision in (tree(files), warm := tree(files)):
        with workspace(tmp_path) as opened:
            assert opened.at(revision).possible_children("model.shop.m7") == ["model.shop.m8"]

    assert warm.reads == []


@pytest.mark.parametrize(
    ("reader", "edit"),
    [
        (BY_TAG, {"models/b.sql": "{{ config(tags='u') }} select 1 as x"}),
        (BY_TAG, {"models/b.sql": "{% set t %}u{% endset %}{{ config(tags=t) }} select 1 as x"}),
        (BY_COLUMNS, {"models/mid.sql": "select x, 2 as y from {{ ref('top') }}"}),
        (BY_COLUMNS, {"models/top.sql": "select 2 as y, * from {{ ref('cells') }}"}),
        (BY_COLUMNS, {"seeds/cells.csv": "x,y\n1,2\n"}),
    ],
    ids=["a tag", "a tag in a block", "a column", "a column through a star", "a seed's header"],
)
def test_a_computed_ref_follows_an_edit_of_another_node(tmp_path, reader, edit):
    files = {
        "seeds/cells.csv": "x\n1\n",
        "models/top.sql": "select * from {{ ref('cells') }}",
        "models/mid.sql": "select * from {{ ref('top') }}",
        "models/b.sql": "{% set t %}v{% endset %}{{ config(tags=t) }} select 1 as x",
        "models/reader.sql": reader,
    }
    for revision, children in ((files, []), (files | edit, ["model.shop.reader"])):
        with workspace(tmp_path) as opened:
            assert opened.at(tree(revision)).possible_children("model.shop.b") == children


def test_a_computed_ref_follows_assumed_columns_and_forgets_them(tmp_path):
    files = dict.fromkeys(("models/mid.sql", "models/b.sql"), "select 1 as x")
    files |= {"models/wide.sql": "select 1 as x, 2 as y", "models/reader.sql": BY_COLUMNS}
    for assumes in (False, True, False):
        with workspace(tmp_path) as opened:
            shop = opened.at(tree(files))
            if assumes:
                shop = shop.assuming({"model.shop.mid": shop.analysis("model.shop.wide")})
            assert shop.possible_children("model.shop.b") == ["model.shop.reader"] * assumes


def test_an_edit_of_sql_alone_leaves_computed_refs_unrendered(tmp_path):
    files = {"models/b.sql": "{{ config(tags='u') }} select 1 as x", "models/reader.sql": BY_TAG}
    for revision in (files, files | {"models/b.sql": "{{ config(tags='u') }} select 2 as x"}):
        with workspace(tmp_path) as opened:
            shop = opened.at(tree(revision))
            assert shop.possible_children("model.shop.b") == ["model.shop.reader"]

    assert not shop.queries.is_rendered(shop.directory.definition("model.shop.reader"))


def test_a_rendering_follows_just_the_fields_of_graph_that_it_read(tmp_path, monkeypatch):
    def sql(description, meta):
        files = {
            "models/a.sql": "select 1",
            "models/a.yml": f"models: [{{name: a, description: {description}, meta: {meta}}}]",
            "models/b.sql": "{{ graph.nodes['model.shop.a'].meta.k }}",
            "models/c.sql": "{{ fromjson(tojson(graph.nodes['model.shop.a'])).description }}"
            "{{ fromyaml(toyaml(graph.nodes['model.shop.a'])).meta.k }}",
        }
        rendered.clear()
        with workspace(tmp_path) as opened:
            shop = opened.at(tree(files))
            definitions = [shop.directory.definition(f"model.shop.{name}") for name in "bc"]
            return [shop.queries.rendered(each).sql for each in definitions], rendered[:]

    def render(template, *rest, real=renderer.render):
        rendered.append(template.node.name)
        return real(template, *rest)

    rendered = []
    monkeypatch.setattr(renderer, "render", render)
    assert sql("old", "{k: 1}") == (["1", "old1"], ["b", "c"])
    assert sql("new", "{k: 1}") == (["1", "new1"], ["c"])
    assert sql("new", "{k: 2}") == (["2", "new2"], ["b", "c"])


@pytest.mark.parametrize(
    ("branch", "edit", "matches"),
    [
        ("1", {"dbt_project.yml": "name: shop\nmodels: {+persist_docs: {relation: true}}"}, True),
        ("1", {"models/m.yml": "models: [{name: a, meta: {k: 2}}]"}, True),
        (
            "{{ config.meta_get('k') }}",
            {"models/m.yml": "models: [{name: a, meta: {k: 2}}]"},
            False,
        ),
        ("{{ graph.nodes | length }}", {"models/m.yml": "models: [{name: a, meta: {k: 2}}]"}, True),
        ("{{ graph.nodes | length }}", {"models/b.sql": "select 1"}, False),
        ("{{ graph.nodes[x].meta }}", {"models/m.yml": "models: [{name: a, meta: {k: 2}}]"}, False),
        ("{{ var('v', 1) }}", {"dbt_project.yml": "name: shop\nvars: {v: 2}"}, False),
        ("{{ f() }}", {"macros/f.sql": "{% macro f() %}2{% endmacro %}"}, False),
        ("{{ f() }}", {"macros/g.sql": "{% macro g() %}2{% endmacro %}"}, True),
        ("{{ context['g']() }}", {"macros/g.sql": "{% macro g() %}2{% endmacro %}"}, False),
        ("1", {"models/a.sql": "select 2"}, False),
    ],
)
def test_branches_match_only_where_nothing_that_they_may_read_differs(
    tmp_path, branch, edit, matches
):
    files = {"models/a.sql": f"select 1 {{% if var('on', 0) %}}, {branch}{{% endif %}}"}
    with workspace(tmp_path) as opened:
        base, head = opened.sides(tree(files), tree(files | edit))
        assert difference(base, head).branches_match("model.shop.a") is matches


def test_a_rewritten_manifest_is_noticed_between_runs_and_during_one(tmp_path):
    def build(schema):
        write_build(tmp_path / "target", [built_model(n, "select 1", schema=schema) for n in "ab"])

    files = {"models/a.sql": "select 1", "models/b.sql": "select 1"}
    for schema in ("one", "second"):
        build(schema)
        with workspace(tmp_path) as opened:
            shop = opened.at(tree(files))
            assert shop.find("a").relation.schema == schema
    build("the_third")
    assert shop.find("b").relation.schema == "the_third"


def test_nothing_is_written_into_a_read_only_target(tmp_path):
    target = write_build(tmp_path / "target")
    target.chmod(0o555)
    with workspace(tmp_path) as opened:
        assert len(answers(opened.at(tree({"models/a.sql": "select 1"})))) == 1

    assert os.listdir(target) == ["manifest.json"]


def test_an_answer_about_the_whole_project_is_kept_until_anything_changes(tmp_path, monkeypatch):
    def answer(files, fresh, **options):
        with workspace(tmp_path, **options) as opened:
            return remembered(opened.at(tree(files)), "test", int, lambda: fresh)

    plain, reading = ({"models/a.sql": sql} for sql in ("select 1", "select {{ env_var('N') }}"))
    assert [answer(plain, 1), answer(plain, 2), answer(plain, 3, vars={"v": 1})] == [1, 1, 3]
    assert [answer(reading, 4), answer(reading, 5)] == [4, 4]
    monkeypatch.setenv("N", "1")
    assert answer(reading, 6) == 6
    monkeypatch.setenv("OTHER", "1")
    computing = {"models/a.sql": "select {{ env_var('OTH' ~ 'ER') }}"}
    assert [answer(reading, 0), answer(computing, 8)] == [6, 8]
    monkeypatch.setenv("OTHER", "2")
    assert answer(computing, 9) == 9
    write_build(tmp_path / "target", catalog={})
    assert answer(reading, 7) == 7


def test_a_secret_never_reaches_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DBT_ENV_SECRET_KEY", "hunter2hunter2")
    secret = "{{ env_var('DBT_ENV_SECRET_KEY') }}"
    files = {
        "dbt_project.yml": f'name: shop\nmodels: {{+meta: {{key: "{secret}"}}}}',
        "models/a.sql": f"select '{secret}' as a, {{{{ graph.nodes | length }}}} as b",
    }
    with workspace(tmp_path) as opened:
        answers(opened.at(tree(files)))

    assert b"hunter2" not in (tmp_path / "target/fallout" / FILE_NAME).read_bytes()


def test_a_flipped_bit_in_the_schema_row_is_only_a_miss(tmp_path):
    cache = Cache(tmp_path)
    cache.put("kind", "key", "value")
    cache.close()
    sound = (tmp_path / "cache.db").read_bytes()
    start = sound.index(b"tableentries") - 8
    for at in range(start, sound.index(b"value blob not null") + 21):
        damaged = bytearray(sound)
        damaged[at] ^= 0x80 if at % 2 else 1 << at % 7
        (tmp_path / "cache.db").write_bytes(damaged)
        cache = Cache(tmp_path)
        assert cache.get("kind", "key", str) in ("value", None)
        cache.put("kind", "other", "value")
        cache.close()
