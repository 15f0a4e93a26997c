"""The life of an acknowledgement, from the block to the merge and after."""

import pytest

from integration_tests.tests.edits import PAYMENTS, apply
from integration_tests.tests.verdict_table import NAMED_BY_A_WHERE, SUMMED

REASON = "The till now records tenths of a cent"


def check(shop, *flags):
    result = shop.fallout("check", "--format", "json", *flags)
    verdict = result.json["verdict"]
    assert result.code == (1 if verdict == "block" else 0)
    return verdict


def ack(shop, *words):
    result = shop.fallout("ack", "--reason", REASON, *words)
    assert result.code == 0, result.text


def records(shop):
    return shop.git("ls-files", ".fallout/acks").splitlines()


@pytest.fixture
def blocked(shop):
    shop.git("switch", "--create", "feature")
    SUMMED.stage(shop)
    assert check(shop) == "block"
    return shop


def test_the_record_is_staged_and_says_who_why_and_what(blocked):
    ack(blocked)
    [record] = records(blocked)
    text = blocked.git("show", f":{record}")
    for expected in (REASON, "Test", "stg_payments", "lifetime_value"):
        assert expected in text
    assert check(blocked) == "review"


@pytest.mark.parametrize("words", [["--reason", ""], ["--reason", " \t"], []])
def test_a_reason_is_required(blocked, words):
    result = blocked.fallout("ack", *words)
    assert result.code == 2
    assert "reason" in result.err
    assert not (blocked.path / ".fallout/acks").exists()


def test_an_unstaged_record_approves_nothing(blocked):
    ack(blocked)
    blocked.git("rm", "--cached", *records(blocked))
    assert check(blocked) == "block"


def test_a_damaged_record_approves_nothing_and_is_named(blocked):
    ack(blocked)
    [record] = records(blocked)
    blocked.write(record, "<<<<<<< HEAD\n" + blocked.read(record)[:60])
    blocked.stage()
    result = blocked.fallout("check")
    assert result.code == 1
    assert record.rpartition("/")[2] in result.text


def test_reformatting_keeps_it_and_a_new_meaning_does_not(blocked):
    ack(blocked)
    blocked.edit(PAYMENTS, "amount / 1000", "(AMOUNT/1000) -- tenths\n")
    blocked.edit(PAYMENTS, "renamed", "cleaned")
    blocked.stage()
    assert check(blocked) == "review"
    blocked.edit(PAYMENTS, "1000", "1001")
    blocked.stage()
    assert check(blocked) == "block"


def test_a_newly_reached_critical_column_blocks_again(blocked):
    ack(blocked)
    blocked.commit()
    blocked.git("switch", "main")
    blocked.write("models/marts/tax.sql", "select sum(amount) as paid from {{ ref('orders') }}\n")
    blocked.commit()
    blocked.git("switch", "feature")
    assert check(blocked, "--base", "main", "--head", "HEAD") == "review"
    blocked.git("rebase", "main")
    assert check(blocked, "--base", "main", "--head", "HEAD") == "block"


def test_naming_one_change_leaves_the_other_blocked(blocked):
    NAMED_BY_A_WHERE.stage(blocked)
    ack(blocked, "stg_payments.amount")
    findings = blocked.fallout("check", "--format", "json").json["findings"]
    still = {
        each["model"] for each in findings if each["level"] == "block" and not each["acknowledged"]
    }
    assert still == {"stg_reviews"}


def test_ci_honours_the_record_until_the_merge(blocked):
    ack(blocked)
    blocked.commit()
    blocked.git("switch", "main")
    assert check(blocked, "--base", "main", "--head", "feature") == "review"
    blocked.git("merge", "--no-ff", "--no-commit", "feature")
    assert check(blocked) != "block"
    blocked.commit("Merge")
    assert check(blocked, "--base", "HEAD~1", "--head", "HEAD") == "review"


def test_an_old_record_never_approves_the_same_change_again(blocked):
    ack(blocked)
    blocked.commit()
    blocked.edit(PAYMENTS, "amount / 1000", "amount / 100")
    blocked.commit()
    apply(blocked, SUMMED.steps)
    blocked.stage()
    assert check(blocked) == "block"
    ack(blocked)
    assert check(blocked) == "review"


def test_a_skipped_hook_is_caught_and_acknowledged_afterwards(blocked):
    blocked.commit()
    assert check(blocked, "--base", "main", "--head", "HEAD") == "block"
    ack(blocked, "--base", "main")
    assert check(blocked) == "safe"
    blocked.commit("Acknowledge")
    assert check(blocked, "--base", "main", "--head", "HEAD") == "review"


def test_nothing_is_recorded_when_nothing_blocks(shop):
    shop.fallout("ack", "--reason", REASON)
    assert shop.git("status", "--porcelain") == ""
