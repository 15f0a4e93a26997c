"""Merges, cherry-picks and rebases: only what the person edits is their change."""

import pytest

from dbt_fallout.domain.errors import FalloutError
from tests.support.repos import PROJECT, compared

A, B = PROJECT["models/a.sql"], PROJECT["models/b.sql"]
OURS, THEIRS = A.replace("1 as", "11 as"), A.replace("1 as", "12 as")


def diverge(repo, ours, *theirs):
    for number, files in enumerate(theirs):
        repo.git("switch", "-qc", f"side{number}", "main")
        repo.save(files)
    repo.git("switch", "-q", "main")
    repo.save(ours)


def merge(repo, ours, *theirs):
    diverge(repo, ours, *theirs)
    repo.run("git", "merge", "--no-commit", *(f"side{n}" for n in range(len(theirs))))
    assert (repo.path / ".git/MERGE_HEAD").exists()


def resolve(repo, files):
    repo.put(files)
    repo.stage()


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"models/a.sql": OURS}, {"models/b.sql": None, "models/c.sql": "new"}),
        ({"models/a.sql": OURS}, {"models/a.sql": A.replace("5 as", "50 as")}),
        ({"models/a.sql": None, "models/moved/a.sql": A}, {"models/a.sql": THEIRS}),
        ({"models/a.sql": OURS}, {"models/a.sql": None, "models/moved/a.sql": A}),
    ],
    ids=["other files", "the same file", "we moved it", "they moved it"],
)
def test_a_clean_merge_changes_nothing(repo, ours, theirs):
    merge(repo, ours, theirs)
    assert compared() == compared(staged=False) == {}


def test_a_file_that_git_puts_in_a_moved_folder_is_only_moved(repo):
    repo.git("config", "merge.directoryRenames", "true")
    repo.save({"models/old/c.sql": "select 'c'"})
    moved = {"models/old/c.sql": None, "models/new/c.sql": "select 'c'"}
    merge(repo, moved, {"models/old/d.sql": "select 'd'"})
    assert compared()[""] == {
        "models/new/d.sql": [None, "select 'd'"],
        "models/old/d.sql": ["select 'd'", None],
    }


def test_an_octopus_merge(repo):
    edits = [{"models/a.sql": A.replace(f"{n} as", f"{n}0 as")} for n in (1, 3, 5)]
    merge(repo, *edits)
    assert compared() == {}


def test_an_edit_slipped_into_a_merge_is_seen_beside_what_came_in(repo):
    merge(repo, {"README.md": "ours"}, {"models/a.sql": THEIRS, ".fallout/acks/old.yml": "theirs"})
    seen = repo.spy()
    resolve(repo, {"models/a.sql": THEIRS + "where false"})
    repo.git("commit", "--no-edit")
    assert seen() == {"": {"models/a.sql": [THEIRS, THEIRS + "where false"]}}


def test_dropping_their_edit_is_a_change(repo):
    merge(repo, {"README.md": "ours"}, {"models/a.sql": THEIRS})
    resolve(repo, {"models/a.sql": A})
    assert compared() == {"": {"models/a.sql": [THEIRS, A]}}


@pytest.mark.parametrize("chosen", [OURS, THEIRS])
def test_choosing_a_side_of_a_conflict_is_no_change(repo, chosen):
    merge(repo, {"models/a.sql": OURS}, {"models/a.sql": THEIRS})
    with pytest.raises(FalloutError, match=r"unresolved conflicts in models/a\.sql"):
        compared()
    resolve(repo, {"models/a.sql": chosen})
    assert compared() == {}


def test_choosing_conflict_by_conflict(repo):
    lines = "".join(f"line {n}\n" for n in range(12))
    repo.save({"models/a.sql": lines})

    def edited(first, last):
        return {"models/a.sql": lines.replace("line 1\n", first).replace("line 10\n", last)}

    merge(repo, edited("ours\n", "ours too\n"), edited("theirs\n", ""))
    for picks in (("ours\n", ""), ("theirs\n", "ours too\n")):
        resolve(repo, edited(*picks))
        assert compared() == {}


def test_a_new_resolution_is_a_change_but_their_clean_edits_are_not(repo):
    theirs = THEIRS.replace("5 as", "50 as")
    merge(repo, {"models/a.sql": OURS}, {"models/a.sql": theirs})
    resolve(repo, {"models/a.sql": theirs.replace("12", "13")})
    assert compared() == {
        "": {"models/a.sql": [theirs.replace("12", "11"), theirs.replace("12", "13")]}
    }


def test_taking_our_whole_file_drops_their_clean_edits(repo):
    merge(repo, {"models/a.sql": OURS}, {"models/a.sql": THEIRS.replace("5 as", "50 as")})
    resolve(repo, {"models/a.sql": OURS})
    assert compared() == {"": {"models/a.sql": [OURS.replace("5 as", "50 as"), OURS]}}


@pytest.mark.parametrize("result", [None, OURS])
def test_an_edit_against_a_deletion(repo, result):
    merge(repo, {"models/a.sql": OURS}, {"models/a.sql": None})
    resolve(repo, {"models/a.sql": result})
    assert compared() == {}


def test_base_during_a_merge_of_that_base_leaves_its_commits_out(repo):
    merge(repo, {"models/a.sql": OURS}, {"models/b.sql": "theirs"})
    assert compared(base="side0") == {"": {"models/a.sql": [A, OURS]}}


def test_a_cherry_pick_is_a_change_and_brings_its_acknowledgement(repo):
    picked = {"models/a.sql": THEIRS, ".fallout/acks/x.yml": "record"}
    diverge(repo, {"models/a.sql": OURS}, picked)
    seen = repo.spy()
    assert repo.run("git", "cherry-pick", "side0").code
    resolve(repo, {"models/a.sql": THEIRS})
    repo.run("git", "cherry-pick", "--continue", check=True, GIT_EDITOR="true")
    assert seen()[""] == {".fallout/acks/x.yml": [None, "record"], "models/a.sql": [OURS, THEIRS]}


def test_a_commit_during_a_rebase_is_compared_with_the_new_parent(repo):
    diverge(repo, {"models/a.sql": OURS}, {"models/a.sql": THEIRS, "models/b.sql": "upstream"})
    seen = repo.spy()
    assert repo.run("git", "rebase", "side0").code
    resolve(repo, {"models/a.sql": OURS})
    repo.git("commit", "--no-edit")
    assert seen() == {"": {"models/a.sql": [THEIRS, OURS]}}
