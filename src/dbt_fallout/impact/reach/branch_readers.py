"""Changes that reach a node only through a Jinja branch that this environment does not take."""

from collections.abc import Iterator
from dataclasses import replace

from dbt_fallout.domain.lineage import ROW_SET, UNNAMED
from dbt_fallout.domain.sql.operators import other
from dbt_fallout.impact.changes.branches import shut
from dbt_fallout.impact.walk.delta import Delta, Side, difference
from dbt_fallout.impact.walk.ledger import NO_CAUSES, Ledger, union
from dbt_fallout.impact.walk.walk import Walk
from dbt_fallout.meaning import rowsets
from dbt_fallout.meaning.keys import Keys
from dbt_fallout.meaning.meaning import Meaning


def follow_into_branches(walk: Walk, ledger: Ledger, delta: Delta) -> list[str]:
    """Adds what differs there to the delta, and says where that is all that shows of it."""
    if delta.opaque or not (delta.old and delta.new and delta.new.analysis.steps):
        return []
    notes, ruled_out = [], {}
    for condition, old, new in _branches_that_read_a_change(walk, delta):
        there = difference(old, new).data
        fed = {name: old.feeding(name) | new.feeding(name) for name in there}
        # A copy that only the branch has is neither critical nor read by anything here.
        names = [
            name
            for name in there
            if fed[name] and (name == ROW_SET or delta.new.output(name) or any(fed[name].values()))
        ]
        if walk.head.is_pinned(delta.node.unique_id, condition):
            inputs = (c for name in names if name not in delta.difference.data for c in fed[name])
            known = (ledger.data, ledger.structure)
            ruled_out[condition] = union([k.get(c, NO_CAUSES) for c in inputs for k in known])
            continue
        for name in names:
            delta.elsewhere.setdefault(name, []).extend((new, old))
        if hidden := [name for name in names if name not in delta.difference.data]:
            _fold_in(walk, delta, new.meaning, hidden)
            notes.append(f"{delta.node.name} is reached in the other branch of `{condition}`.")
    if causes := union(list(ruled_out.values())):
        first = next(condition for condition, found in ruled_out.items() if found)
        ledger.add_unknown(delta.node, shut(first, "reads what changed"), causes, None)
    return notes


def _branches_that_read_a_change(walk: Walk, delta: Delta) -> Iterator[tuple[str, Side, Side]]:
    node, unique_id = delta.node, delta.node.unique_id
    above = [walk.deltas[parent] for parent in walk.changed_above.get(unique_id, ())]
    if not any(parent.difference for parent in above):
        return
    rebinds = delta.edited or any(parent.reshaped for parent in above)
    for condition in walk.head.untaken_branches(unique_id):
        new = walk.head.analysis_when(unique_id, condition)
        old = walk.base.analysis_when(unique_id, condition) if rebinds else new
        if delta.old and delta.new and old is delta.old.analysis and new is delta.new.analysis:
            continue
        if not (old.opacity or new.opacity) and any(map(walk.reads_a_change, (new, old))):
            yield condition, *walk.sides(node, old, new)


def _fold_in(walk: Walk, delta: Delta, there: Meaning, names: list[str]) -> None:
    """Makes them show to the node's readers, as any other difference would."""
    assert delta.old and delta.new
    meanings, unique_id, terms = walk.meanings, delta.node.unique_id, walk.meanings.terms
    if unique_id not in meanings.new:
        delta.old.meaning = meanings.old[unique_id] = meanings.before(unique_id)
        copy = replace(delta.old.meaning, columns=dict(delta.old.meaning.columns))
        delta.new.meaning = meanings.new[unique_id] = copy
    meaning, total = delta.new.meaning, delta.difference
    if ROW_SET in names:
        marked = rowsets.combined(terms, "elsewhere", [meaning.rows, there.rows.term])
        meaning.rows, total.rows = meaning.rows.like(marked.term, _keys(meaning, there)), True
    for name in (name for name in names if name != ROW_SET):
        both = terms.call(other("elsewhere"), (meaning.column(name), there.column(name)))
        if name == UNNAMED:
            meaning.rest = both
        else:
            meaning.columns[name] = both
        total.values.append(name)


def _keys(here: Meaning, there: Meaning) -> Keys:
    """The keys that hold in both branches."""
    same = {here.column(name): term for name, term in there.columns.items()}
    return frozenset(
        key
        for key in here.rows.unique_keys()
        if any(its <= {same.get(term) for term in key} for its in there.rows.unique_keys())
    )
