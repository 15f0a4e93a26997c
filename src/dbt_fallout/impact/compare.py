"""Two projects in, the impact of their difference out."""

from dbt_fallout.domain.impact import Impact
from dbt_fallout.domain.project import Project
from dbt_fallout.impact import breaks, rebuilds
from dbt_fallout.impact.asked import doubt_stale_answers
from dbt_fallout.impact.branch_readers import follow_into_branches
from dbt_fallout.impact.build_steps import schema_change_notes
from dbt_fallout.impact.changes import Recorder
from dbt_fallout.impact.consumer_breaks import broken_consumers, dangling_consumers, lost_measures
from dbt_fallout.impact.consumers import reached_consumers
from dbt_fallout.impact.contracts import broken_contract
from dbt_fallout.impact.demands import unmet_demands
from dbt_fallout.impact.edits import Edit, pair_changed_renames
from dbt_fallout.impact.ledger import Ledger
from dbt_fallout.impact.reach import Reach
from dbt_fallout.impact.severity import Declarations, IsCritical
from dbt_fallout.impact.walk import Supposed, Walk


def compare(
    base: Project,
    head: Project,
    is_critical: IsCritical | None = None,
    *,
    supposed: Supposed | None = None,
) -> Impact:
    """`is_critical` names the policy's critical columns, and is asked of both sides.

    `supposed` says what differs, where no files do.
    Changes come in the order of the graph, parents first.
    """
    walk = Walk(base, head, supposed)
    ledger, declared = Ledger(), Declarations(walk.base, head, is_critical)
    for delta in walk.run():
        pair_changed_renames(walk, delta)
        count = len(ledger.changes)
        edit = Recorder(walk, ledger, delta).record() if delta.edited else Edit()
        ledger.notes += follow_into_branches(walk, delta)
        doubt_stale_answers(walk, ledger, delta)
        Reach(walk, ledger, declared, delta, edit).trace()
        failures = list(breaks.broken_sql(walk, ledger, delta))
        if delta.edited or delta.difference:
            failures += broken_contract(walk, ledger, delta)
        ledger.breaks += failures
        ledger.notes += () if failures else breaks.taken_on_trust(delta)
        ledger.notes += schema_change_notes(walk, delta)
        if delta.edited or delta.reshaped:
            ledger.breaks += broken_consumers(walk, ledger, delta)
            ledger.breaks += unmet_demands(walk, ledger, delta)
            ledger.breaks += breaks.broken_promises(walk, ledger, delta)
        rebuilds.decide(
            walk, ledger, delta, changed=len(ledger.changes) > count, broken=bool(failures)
        )
    ledger.breaks += dangling_consumers(walk)
    ledger.breaks += lost_measures(walk)
    rebuilds.follow_moves(walk, ledger)
    exposures, tests = reached_consumers(walk, ledger)
    # A singular test is met once for each model that it reads; the last meeting knows the most.
    distinct = {
        (found.node, found.kind, found.column, found.message): found for found in ledger.breaks
    }
    return Impact(
        changes=tuple(ledger.changes),
        affected=tuple(
            sorted(ledger.affected.values(), key=lambda each: (each.model, each.column))
        ),
        breaks=tuple(distinct[key] for key in sorted(distinct)),
        unknowns=tuple(sorted(ledger.unknowns, key=lambda each: (each.model, each.causes))),
        exposures=tuple(exposures),
        rebuilds=tuple(sorted(ledger.rebuilds.values(), key=lambda each: each.model)),
        skipped=tuple(sorted(ledger.skipped, key=lambda each: (each.model, each.reads))),
        tests=tuple(tests),
        notes=tuple(ledger.notes),
    )
