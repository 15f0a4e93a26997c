"""Replaying past commits through the gate."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from dbt_fallout.domain.errors import FalloutError
from dbt_fallout.domain.options import Options
from dbt_fallout.gate.policy import Policy
from dbt_fallout.gate.policy_file import policy_on_disk
from dbt_fallout.gate.run import judge
from dbt_fallout.gate.verdict import Finding, Verdict, overall
from dbt_fallout.git.history import Commit, range_of
from dbt_fallout.git.ranges import Range
from dbt_fallout.git.repository import Repository
from dbt_fallout.project.discovery import footprint_of
from dbt_fallout.project.sides import sides_of
from dbt_fallout.project.touched import locate, touched_projects

Result = Literal["block", "review", "safe", "untouched", "error"]
"""`untouched`: it changes no dbt file. `error`: the gate could not have run."""


class Replayed(NamedTuple):
    commit: Commit
    result: Result
    findings: tuple[Finding, ...] = ()
    error: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def blocking(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.blocks]


def replay(
    repository: Repository,
    projects: Sequence[Path],
    commits: Iterable[Commit],
    options: Options,
    policy: Policy | None = None,
) -> Iterator[Replayed]:
    """Judges each commit by today's policy, or by `policy`, whatever it held itself."""
    policies = {project: policy or policy_on_disk(project) for project in projects}
    options = options._replace(manifest_optional=True)
    for commit in commits:
        try:
            span = range_of(repository, commit)
            verdicts = [
                verdict
                for project in projects
                if (verdict := _judge(span, project, options, policies[project])) is not None
            ]
        except FalloutError as error:
            yield Replayed(commit, "error", error=str(error))
            continue
        findings = tuple(finding for verdict in verdicts for finding in verdict.findings)
        notes = tuple(note for verdict in verdicts for note in verdict.notes)
        yield Replayed(
            commit, overall(verdicts) if verdicts else "untouched", findings, None, notes
        )


def tally(groups: Iterable[Iterable[str]]) -> list[tuple[str, int]]:
    """In how many groups each name occurs, the most frequent first."""
    counts = Counter(name for group in groups for name in set(group))
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


def _judge(span: Range, project: Path, options: Options, policy: Policy) -> Verdict | None:
    for touched in touched_projects(span, _folder_then(span, project)):
        if touched.after is not None and touched.dbt_files:
            sides = sides_of(options, span, touched, project)
            try:
                return judge(sides, policy)
            finally:
                sides.close()
    return None


def _folder_then(span: Range, project: Path) -> str:
    """Where today's project was at that commit: it may have moved since."""
    folder, located = span.head.repository.relative(project), locate(span.head)
    if folder in located:
        return folder
    name = footprint_of(project).name
    return next((p.folder for p in located.values() if p.footprint.name == name), folder)
