"""Past commits, each as the range that the hook would have seen."""

from typing import NamedTuple

from dbt_fallout.domain.errors import FalloutError
from dbt_fallout.git.ranges import Range, of_merge
from dbt_fallout.git.repository import Repository
from dbt_fallout.git.revisions import at_commit, commit_over


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    """Those that this clone holds; only the first, when following first parents."""
    date: str
    subject: str


def commits(
    repository: Repository, span: str, last: int | None, first_parent: bool = False
) -> list[Commit]:
    """Newest first. `span` is a ref or a range such as `v1..main`."""
    if repository.head is None and span == "HEAD":
        raise FalloutError("This repository has no commits yet.", "There is nothing to replay.")
    dots = "..." if "..." in span else ".."
    ends = [repository.commit(end or "HEAD") for end in span.split(dots, 1)]
    output = repository.git.run(
        "rev-list",
        "--topo-order",
        "--encoding=UTF-8",
        "--format=%P%x00%cs%x00%s",
        *([f"--max-count={last}"] if last else []),
        *(["--first-parent"] if first_parent else []),
        dots.join(ends),
        "--",
    )
    lines = output.split("\n")
    found = []
    for header, fields in zip(lines[:-1:2], lines[1::2], strict=True):
        parents, date, subject = fields.split("\0", 2)
        kept = parents.split()[: 1 if first_parent else None]
        found.append(Commit(header.split()[1], tuple(kept), date, subject))
    return found


def range_of(repository: Repository, commit: Commit) -> Range:
    if not commit.parents and repository.is_shallow and repository.parents(commit.id):
        raise FalloutError("This shallow clone lacks its parent.", "Run git fetch --unshallow.")
    parent = commit.parents[0] if commit.parents else None
    before = at_commit(repository, parent, f"{commit.id[:10]}~1")
    after = commit_over(before, parent, commit.id, commit.id[:10])
    if len(commit.parents) > 1:
        return of_merge(before, commit.parents, after)
    return Range(before, after, list(after.edits))
