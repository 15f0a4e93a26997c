import json

import pytest

from tests.support.builds import ledger


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    return ledger(tmp_path_factory.mktemp("ledger"))


@pytest.mark.parametrize("command", ["columns --model totals", "lineage --select totals.total"])
def test_output_chooses_the_format_and_the_other_flags_change_nothing(books, command):
    def out(flags):
        return books.fallout(*command.split(), *flags.split()).out

    assert json.loads(out("-o json")) == json.loads(out("--format json"))
    assert out("-o plain --color never --width 80 --log-level warn -vv") == out("") != ""


@pytest.mark.parametrize("command", ["graph --format dot", "export --namespace n", "view"])
def test_a_written_file_is_told_as_json_or_not_at_all(books, command, tmp_path):
    path = tmp_path / "written"
    words = [*command.split(), "--output-file", str(path)]

    assert [file["path"] for file in books.fallout(*words, "--json").json["files"]] == [str(path)]
    content = path.read_bytes()
    quiet = books.fallout(*words, "-q")
    assert (quiet.code, quiet.out, quiet.err) == (0, "", "")
    assert path.read_bytes() == content
    assert "Wrote" in books.fallout(*words).err


def test_json_does_not_follow_a_result_on_stdout(books):
    assert "nodes" in books.fallout("graph", "--json").json


def test_quiet_keeps_errors(books):
    assert "totals" in books.fallout("columns", "--model", "totls", "-q").err


def test_view_takes_a_format_as_the_others_do(books, tmp_path):
    assert books.fallout("view", "--site", str(tmp_path), "--format", "json").json["files"]


def test_an_argument_that_is_not_text_is_named(books):
    result = books.fallout("export", "--namespace", "caf\udce9")
    assert result.code == 2 and "'caf\\udce9' is not UTF-8" in result.err
