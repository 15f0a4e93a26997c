"""One project's diagnosis. A broken part is reported beside the sound ones."""

from pathlib import Path
from typing import NamedTuple

from dbt_fallout.domain.errors import FalloutError
from dbt_fallout.domain.options import Options
from dbt_fallout.gate.opening import Opened
from dbt_fallout.gate.policy.find import policy_on_disk
from dbt_fallout.gate.policy.policy import Policy
from dbt_fallout.git.repository import Repository
from dbt_fallout.project.workspace import Workspace
from dbt_fallout.setup import checkup
from dbt_fallout.setup.coverage import Coverage, measure
from dbt_fallout.setup.reader_coverage import reader_checks


class Diagnosis(NamedTuple):
    checks: list[checkup.Check]
    project: str | None = None
    adapter: str | None = None
    coverage: Coverage | None = None
    notes: tuple[str, ...] = ()
    failure: FalloutError | None = None
    """Why there is no coverage."""


def diagnose(options: Options, project_dir: Path | None) -> Diagnosis:
    checks, rules = [], Policy()
    if project_dir is not None:
        policy = checkup.policy(project_dir)
        checks += [checkup.hook(Repository.find(project_dir), project_dir), policy]
        checks += [checkup.dbt_package(project_dir), checkup.dbt_plugin()]
        if policy.status == "ok":
            rules = policy_on_disk(project_dir)
    try:
        with Opened(options, project_dir, rules).workspace as workspace:
            checks += _artifacts(workspace)
            project = workspace.current()
            coverage = measure(project)
            # The first check would otherwise have to render every model that computes its refs.
            for node in project.nodes():
                project.possible_children(node.unique_id)
            checks += checkup.policy_entries(rules, project)
            checks += reader_checks(project)
            return Diagnosis(checks, project.name, project.adapter, coverage, (*workspace.notes,))
    except FalloutError as error:
        return Diagnosis(checks, failure=error)


def _artifacts(workspace: Workspace) -> list[checkup.Check]:
    no_manifest = "checks need dbt on PATH, and the first runs `dbt parse`, which is slow"
    no_catalog = "types, and the columns of sources, are known only where documented"
    return [
        checkup.artifact("manifest", workspace.manifest_path, no_manifest, "dbt parse"),
        checkup.artifact("catalog", workspace.catalog_path, no_catalog, "dbt docs generate"),
    ]
