"""Two projects in, the impact of their difference out."""

from collections.abc import Sequence

from dbt_fallout.domain.impact import Impact
from dbt_fallout.domain.project import Project
from dbt_fallout.impact import breaks, rebuilds
from dbt_fallout.impact.changes import Recorder
from dbt_fallout.impact.consumers import reached_consumers
from dbt_fallout.impact.contracts import broken_contract
from dbt_fallout.impact.edits import Edit
from dbt_fallout.impact.ledger import Ledger
from dbt_fallout.impact.reach import Reach
from dbt_fallout.impact.severity import Declarations, IsCritical
from dbt_fallout.impact.walk import Walk


def compare(
    base: Project,
    head: Project,
    is_critical: IsCritical | None = None,
    *,
    edited: Sequence[str] | None = None,
) -> Impact:
    """`is_critical` names the policy's critical columns, and is asked of both sides.

    Changes come in the order of the graph, parents first.
    """
    walk = Walk(base, head, head.edited_since(base) if edited is None else edited)
    ledger, declared = Ledger(), Declarations(base, head, is_critical)
    for delta in walk.run():
        count = len(ledger.changes)
        edit = Recorder(walk, ledger, delta).record() if delta.edited else Edit()
        Reach(walk, ledger, declared, delta, edit).trace()
        failures = list(breaks.broken_sql(walk, ledger, delta))
        if delta.edited or delta.difference:
            failures += broken_contract(walk, ledger, delta)
        ledger.breaks += failures
        if delta.edited or delta.reshaped:
            ledger.breaks += breaks.broken_consumers(walk, ledger, delta)
            ledger.breaks += breaks.broken_promises(walk, ledger, delta)
        rebuilds.decide(
            walk, ledger, delta, changed=len(ledger.changes) > count, broken=bool(failures)
        )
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
    )
