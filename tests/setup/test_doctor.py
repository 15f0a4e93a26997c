import sys
import venv
from contextlib import closing

from dbt_fallout.domain.options import Options
from dbt_fallout.git.repository import Repository
from dbt_fallout.git.trees import commit_tree
from dbt_fallout.project.workspace import Workspace
from dbt_fallout.setup import checkup


def statuses(result):
    return {check["name"]: check["status"] for check in result.json["checks"]}


def test_a_sound_project_and_its_set_up(shop):
    result = shop.fallout("doctor", "--json")
    assert result.json["coverage"]["analysed"] == result.json["coverage"]["models"] > 15
    assert result.json["gaps"] == []
    assert statuses(result) == {
        "hook": "missing",
        "policy": "ok",
        "dbt package": "missing",
        "dbt plugin": "ok",
        "manifest": "ok",
        "catalog": "ok",
    }
    shop.fallout("init", "--hook", "git")
    assert statuses(shop.fallout("doctor", "--json"))["hook"] == "ok"
    (shop.path / ".git/hooks/pre-commit").chmod(0o644)
    shop.write("fallout.yml", "presett: strict\n")
    broken = statuses(shop.fallout("doctor", "--json"))
    assert (broken["hook"], broken["policy"]) == ("broken", "broken")


def test_gaps_come_most_costly_first_with_their_remedy(shop):
    shop.write("models/alone.py", "def model(dbt, session):\n    return None\n")
    shop.edit("models/staging/stg_payments.sql", "from source", "from from")
    first, second = shop.fallout("doctor", "--json").json["gaps"]
    assert [gap["models"][0]["name"] for gap in (first, second)] == ["stg_payments", "alone"]
    assert first["downstream"] > 2 and first["remedy"]
    assert second["cost"] == 1 and "--observed" in second["remedy"]
    text = shop.fallout("doctor").out
    assert text.index("stg_payments.sql:") < text.index("alone.py")


def test_a_policy_entry_that_matches_nothing_is_named(shop):
    shop.write(
        "fallout.yml",
        "critical: [orders.amount, ordrs.amount, orders.amont]\n"
        "overrides: [{path: marts, preset: strict}, {path: models/marts, preset: strict}]\n",
    )
    checks = shop.fallout("doctor", "--json").json["checks"]
    assert [check["detail"] for check in checks if check["status"] == "broken"] == [
        "entry 2 of `critical` matches nothing",
        "entry 3 of `critical` matches nothing",
        "entry 1 of `overrides` matches nothing",
    ]


def test_it_leaves_the_computed_refs_for_the_first_check(shop):
    shop.write("models/picked.sql", "select * from {{ ref('stg_' ~ 'orders') }}")
    shop.commit()
    shop.write("notes.txt", "Not for dbt, and not in the commit")
    shop.fallout("doctor")
    with Workspace(Options(), shop.path) as opened, closing(Repository.open(shop.path)) as git:
        project = opened.at(commit_tree(git, "HEAD"))
        picked = project.find("picked").unique_id

        assert picked in project.possible_children(project.find("stg_orders").unique_id)
        assert not project.queries.is_rendered(project.directory.definition(picked))


def test_sources_need_the_catalog(shop):
    (shop.path / "target/catalog.json").unlink()
    result = shop.fallout("doctor", "--json")
    assert statuses(result)["catalog"] == "missing"
    assert {gap["kind"] for gap in result.json["gaps"]} == {"unlisted_columns"}


def test_a_damaged_manifest_still_shows_the_set_up(shop):
    shop.write("target/manifest.json", "{")
    result = shop.fallout("doctor")
    assert result.code == 2 and "manifest" in result.err and "dbt-fallout init" in result.out


def test_a_dbt_in_another_environment_has_no_plugin(tmp_path, monkeypatch):
    venv.create(tmp_path, symlinks=True)
    dbt = tmp_path / "bin/dbt"
    monkeypatch.setenv("PATH", str(dbt.parent))
    monkeypatch.delenv("PYTHONPATH", raising=False)
    assert checkup.dbt_plugin().detail == "dbt is not on PATH"
    for first_line, detail in (
        (f"#!{tmp_path}/bin/python", "not installed beside dbt"),
        (f"#!{sys.executable}", "installed beside"),
        ("\x7fELF", f"{dbt} is no Python program"),
    ):
        dbt.write_text(f"{first_line}\n", encoding="utf-8")
        dbt.chmod(0o755)
        assert checkup.dbt_plugin().detail.startswith(detail)
