"""What differs between two revisions, as far as their files tell. Neither is changed by asking."""

from collections.abc import Callable, Collection, Mapping
from functools import partial

from dbt_fallout.artifacts.yaml_files import YamlError
from dbt_fallout.comparison.checks import (
    materializations,
    package_versions,
    stale_sql,
    warehouse_functions,
)
from dbt_fallout.comparison.checks.disabled_models import hidden_models
from dbt_fallout.comparison.checks.project_edits import project_edits
from dbt_fallout.comparison.edited_nodes import Edits
from dbt_fallout.comparison.refusals import nodes, unreadable_files
from dbt_fallout.comparison.refusals.listed import refusals
from dbt_fallout.comparison.sameness import branches_match
from dbt_fallout.domain.comparison import Comparison
from dbt_fallout.domain.unknowns import Doubt
from dbt_fallout.project.revision import Revision

Check = Callable[[Revision, Revision, Collection[str]], Mapping[str, Doubt]]
"""From the base, the head and the edited nodes, to the nodes that are in doubt."""

CHECKS: tuple[Check, ...] = (
    warehouse_functions.doubts,
    materializations.doubts,
    stale_sql.doubts,
    nodes.doubts,
)
"""Where two doubt one node, the later one's cause is given."""


def difference(base: Revision, head: Revision) -> Comparison:
    assumed = base.assumed.keys() | head.assumed.keys()
    ids = {each for each in assumed if base.assumed.get(each) != head.assumed.get(each)}
    if base.directory is head.directory:
        return Comparison(base, head, tuple(sorted(ids)))
    if not (base.directory.packages.tree and head.directory.packages.tree):
        from dbt_fallout.comparison.other_build import differing

        return Comparison(base, head, tuple(sorted(ids | differing(base, head))))
    edits = Edits(base, head)
    try:
        ids |= edits.nodes()
    except YamlError:
        # YAML in UTF-16 does not parse either, and the encoding is what there is to mend.
        if unreadable := tuple(unreadable_files.search(base, head, ids)):
            return Comparison(base, base, (), breaks=unreadable)
        raise
    bumps = package_versions.bumps(base, head)
    ids |= bumps.users
    base = base.rendering_with(base.evidence, bumps.old_macros) if bumps.old_macros else base
    base, head = stale_sql.on_one_route(base, head, ids)
    doubts = {node: doubt for check in CHECKS for node, doubt in check(base, head, ids).items()}
    shared = (*project_edits(base, head, ids), *bumps.edits)
    borne_on = {node for edit in shared for node in edit.nodes}
    return Comparison(
        base,
        head.doubting(doubts),
        tuple(sorted(ids | doubts.keys() | borne_on)),
        partial(_branches_match, base, head, edits.with_other_macros | bumps.users),
        notes=tuple(hidden_models(base, head, ids)),
        reconfigured=tuple(sorted(edits.reconfigured - ids)),
        breaks=refusals(base, head, ids),
        project_edits=shared,
        formerly=bumps.formerly,
    )


def _branches_match(
    base: Revision, head: Revision, with_other_macros: Collection[str], unique_id: str
) -> bool:
    return unique_id not in with_other_macros and branches_match(base, head, unique_id)
