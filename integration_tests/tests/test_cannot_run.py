"""What cannot be checked ends in exit code 2 and one message with the remedy."""

import shutil
from pathlib import Path

import pytest

from integration_tests.tests.edits import PAYMENTS
from integration_tests.tests.verdict_table import SUMMED

DAMAGE = {
    "empty": lambda text: "",
    "cut short": lambda text: text[: len(text) // 2],
    "not json": lambda text: "<html>Sign in</html>",
    "a list": lambda text: "[]",
    "another document": lambda text: '{"results": []}',
}


def assert_refused(result, *phrases):
    assert result.code == 2, result.text
    assert result.out == ""
    assert len(result.err.splitlines()) <= 4, result.err
    assert "Internal error" not in result.err
    for phrase in phrases:
        assert phrase in result.err


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_manifest(shop, damage):
    shop.write("target/manifest.json", damage(shop.read("target/manifest.json")))
    SUMMED.stage(shop)
    assert_refused(shop.fallout("check"), "manifest.json", "dbt ")


def test_no_manifest_and_no_dbt(shop, tmp_path, monkeypatch):
    shutil.rmtree(shop.path / "target")
    SUMMED.stage(shop)
    only_git = tmp_path / "bin"
    only_git.mkdir()
    git = Path(shutil.which("git"))
    (only_git / git.name).symlink_to(git)
    monkeypatch.setenv("PATH", str(only_git))
    assert_refused(shop.fallout("check"), "manifest", "dbt parse")


def test_a_named_manifest_that_is_missing(shop):
    SUMMED.stage(shop)
    assert_refused(shop.fallout("check", "--manifest", "prod.json"), "prod.json")


@pytest.mark.parametrize("words", [["check"], ["impact"], ["ack", "--reason", "why"]])
def test_no_git_repository(shop, words):
    shutil.rmtree(shop.path / ".git")
    assert_refused(shop.fallout(*words), "git repository")


def test_an_unknown_base(shop):
    assert_refused(shop.fallout("check", "--base", "origin/trunk"), "origin/trunk")


def test_sql_that_does_not_parse_is_a_block_that_names_the_file(shop):
    shop.edit(PAYMENTS, "amount / 100", "amount / (")
    shop.stage()
    result = shop.run("dbt-fallout", "check")
    assert result.code == 1
    assert "unknown-impact" in result.out
    assert PAYMENTS in result.out
    assert "Traceback" not in result.text
