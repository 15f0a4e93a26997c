"""What a change breaks: readers' SQL, consumers, and promises to other teams."""

from collections.abc import Iterator

from dbt_fallout.domain import plan
from dbt_fallout.domain.impact import Break
from dbt_fallout.domain.lineage import ROW_SET, UNNAMED, Analysis, ColumnId, Problem, Shape
from dbt_fallout.domain.nodes import Consumer, Use
from dbt_fallout.impact.delta import Delta
from dbt_fallout.impact.ledger import NO_CAUSES, Causes, Ledger, union
from dbt_fallout.impact.walk import Walk

_WORDS = {
    "test": "the test",
    "singular_test": "the test",
    "unit_test": "the unit test",
    "semantic_model": "the semantic model",
    "metric": "the metric",
    "config": "the config",
    "exposure": "the exposure",
}


def broken_sql(walk: Walk, ledger: Ledger, delta: Delta) -> Iterator[Break]:
    """Problems that the node's SQL has now and did not have before."""
    if delta.new is None:
        return
    node, parents = delta.node, walk.parents(delta)
    old = delta.old.analysis if delta.old else None
    problems = [(p, "") for p in _new_problems(walk, old, delta.new.analysis)]
    if (
        old
        and not problems
        and any(p in walk.deltas and walk.deltas[p].difference.gone for p in parents)
    ):
        problems = list(_in_other_branches(walk, node.unique_id))
    for problem, where in problems:
        causes = _from_parents(ledger, parents, problem) or _from_own_edit(ledger, delta, problem)
        line = None if where else walk.head.locate(node.unique_id, problem.line, problem.name)
        message = f"{node.name} {problem.message}{where}"
        yield Break(
            "reference",
            tuple(sorted(causes)),
            node.unique_id,
            node.name,
            _column(problem),
            message,
            node.path,
            line,
            node.name,
        )


def _column(problem: Problem) -> str:
    return (
        problem.name
        if problem.kind in ("missing_column", "ambiguous", "ungrouped", "duplicate")
        else ROW_SET
    )


def _new_problems(walk: Walk, old: Analysis | None, new: Analysis) -> list[Problem]:
    if old is new:
        return []
    known = {(problem.kind, problem.name) for problem in old.problems} if old else set()
    problems = [problem for problem in new.problems if (problem.kind, problem.name) not in known]
    # A name whose column is gone can fall to another input's unnamed columns, and look sound.
    guessed = dict(new.guessed)
    believed = {name for name, _ in old.guessed} if old else set()
    still = {(node, name) for node, name, _ in new.named}
    for node, name, _ in old.named if old else ():
        above = walk.deltas.get(node)
        if not above or not above.new or name not in above.difference.gone or name not in guessed:
            continue
        moved_to_source = (
            any(other != node and n == name for other, n in still) and node not in new.parents
        )
        if name not in believed and not moved_to_source:
            problems.append(
                Problem("missing_column", name, f"names {name}, which is not there", guessed[name])
            )
    return list({(problem.kind, problem.name): problem for problem in problems}.values())


def _in_other_branches(walk: Walk, unique_id: str) -> Iterator[tuple[Problem, str]]:
    seen = set()
    for condition in walk.head.untaken_branches(unique_id):
        old, new = (side.analysis_when(unique_id, condition) for side in (walk.base, walk.head))
        for problem in _new_problems(walk, old, new):
            if problem.kind == "missing_column" and not old.opacity and problem.name not in seen:
                seen.add(problem.name)
                yield problem, f", in the other branch of `{condition}`"


def _from_parents(ledger: Ledger, parents: list[str], problem: Problem) -> Causes:
    if problem.kind == "missing_node":
        return ledger.structure.get(ColumnId(problem.name, ROW_SET), NO_CAUSES)
    by_name = problem.kind in ("missing_column", "ambiguous", "duplicate", "ungrouped")
    for name in (
        (problem.name, UNNAMED)
        if by_name and problem.name.isidentifier()
        else (problem.name, ROW_SET)
    ):
        found = union(
            [ledger.structure.get(ColumnId(parent, name), NO_CAUSES) for parent in parents]
            or [NO_CAUSES]
        )
        harmless = (
            ("reordered", "model_added")
            if problem.kind != "missing_column"
            else ("reordered", "model_added", "added")
        )
        if causes := frozenset(
            cause for cause in found if ledger.changes[cause].kind not in harmless
        ):
            return causes
    return NO_CAUSES


def _from_own_edit(ledger: Ledger, delta: Delta, problem: Problem) -> Causes:
    """The node's own changes that come of the broken name, so that they raise no second finding."""
    assert delta.new is not None
    unique_id, steps = delta.node.unique_id, delta.new.analysis.steps
    own = [
        (place, change) for place, change in enumerate(ledger.changes) if change.node == unique_id
    ]
    if problem.kind != "missing_column":
        related = (
            ("rows_changed", "model_added")
            if problem.kind in ("ungrouped", "missing_node")
            else ("added", "removed", "model_added")
        )
        return frozenset(
            place
            for place, change in own
            if change.kind in related or change.column == problem.name
        )
    holds: list[bool] = []
    for op, text, args in steps:
        holds.append(
            (op, text) == (plan.CONSTANT, f"name:{problem.name}") or any(holds[arg] for arg in args)
        )
    at = ((place, change, delta.new.step(change.column)) for place, change in own)
    return frozenset(
        place
        for place, change, step in at
        if change.kind == "model_added" or (step >= 0 and holds[step])
    )


def broken_consumers(walk: Walk, ledger: Ledger, delta: Delta) -> Iterator[Break]:
    unique_id, model = delta.node.unique_id, delta.node.name
    earlier = (
        {consumer.unique_id: consumer for consumer in walk.base.consumers(unique_id)}
        if delta.old
        else {}
    )
    for consumer in walk.head.consumers(unique_id):
        before = earlier.get(consumer.unique_id)
        if consumer.kind == "singular_test" and delta.new:
            yield from _broken_query(walk, ledger, delta, consumer, before)
            continue
        uses = [use for use in consumer.uses if use.node == unique_id]
        for name, use in _missed(delta, consumer, uses, earlier).items():
            causes = ledger.structure.get(ColumnId(unique_id, name)) or ledger.structure.get(
                ColumnId(unique_id, UNNAMED), NO_CAUSES
            )
            what = model if name == ROW_SET else f"{model}.{name}"
            verb = "reads" if consumer.kind == "exposure" else "names"
            message = f"{_WORDS[consumer.kind]} {consumer.name} {verb} {what}, which is not there"
            yield Break(
                "public" if consumer.kind == "exposure" and causes else "reference",
                tuple(sorted(causes)),
                consumer.unique_id,
                consumer.name,
                name,
                message,
                consumer.path,
                use.line or consumer.line,
                model,
            )


def _missed(
    delta: Delta, consumer: Consumer, uses: list[Use], earlier: dict[str, Consumer]
) -> dict[str, Use]:
    """The names that a consumer can no longer find in the node."""
    if delta.new is None:
        return {ROW_SET: uses[0]} if uses else {}
    if delta.new.analysis.opacity:
        return {}
    unique_id, gone, missed = delta.node.unique_id, delta.difference.gone, {}
    already = {
        use.column for other in earlier.values() for use in other.uses if use.node == unique_id
    }
    for use in uses:
        if use.column is None and consumer.kind == "exposure":
            missed.update(dict.fromkeys(gone, use))
        elif (
            use.column
            and _lacks(delta.new.analysis.shape, use.column, gone)
            and not (
                delta.old
                and use.column in already
                and _lacks(delta.old.analysis.shape, use.column, [])
            )
        ):
            missed.setdefault(use.column, use)
    return missed


def _lacks(shape: Shape, name: str, gone: list[str]) -> bool:
    if name in shape.columns or any(name.lower() == column.lower() for column in shape.columns):
        return False
    return shape.completeness == "complete" or name in shape.excluded or name in gone


def _broken_query(
    walk: Walk, ledger: Ledger, delta: Delta, test: Consumer, before: Consumer | None
) -> Iterator[Break]:
    old = walk.base.analysis(test.unique_id) if before else None
    new = walk.head.analysis(test.unique_id)
    parents = [use.node for use in test.uses]
    for problem in _new_problems(walk, old, new):
        if problem.kind == "missing_node" and problem.name in walk.deltas:
            continue
        causes = tuple(sorted(_from_parents(ledger, parents, problem)))
        line = walk.head.locate(test.unique_id, problem.line, problem.name)
        message = f"the test {test.name} {problem.message}"
        yield Break(
            "reference",
            causes,
            test.unique_id,
            test.name,
            _column(problem),
            message,
            test.path,
            line,
            delta.node.name,
        )


def broken_promises(walk: Walk, ledger: Ledger, delta: Delta) -> Iterator[Break]:
    """Other projects may read a public model, and we cannot see them."""
    node, gone = delta.node, [ROW_SET] if delta.new is None else delta.difference.gone
    if delta.old is None or not gone or walk.base.properties(node.unique_id).access != "public":
        return
    for name in gone:
        causes = tuple(sorted(ledger.structure.get(ColumnId(node.unique_id, name), NO_CAUSES)))
        message = f"{node.name} is public and " + (
            "is gone" if name == ROW_SET else f"loses {name}"
        )
        yield Break(
            "public", causes, node.unique_id, node.name, name, message, node.path, None, node.name
        )
