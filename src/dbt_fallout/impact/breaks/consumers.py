"""What a change breaks in tests, semantic models, configs and exposures."""

from collections.abc import Callable, Iterator
from functools import cache

from msgspec.structs import replace

from dbt_fallout.domain.impact import Break
from dbt_fallout.domain.lineage import ROW_SET, UNNAMED, ColumnId, Problem
from dbt_fallout.domain.nodes import Consumer, Use
from dbt_fallout.domain.readers import OutsideReader
from dbt_fallout.domain.sql import plan
from dbt_fallout.impact.breaks.outside import broken_reader, lacks, reader_break
from dbt_fallout.impact.breaks.problems import (
    blame_own_edit,
    blame_parents,
    column_of,
    new_problems,
)
from dbt_fallout.impact.walk.delta import Delta
from dbt_fallout.impact.walk.ledger import NO_CAUSES, Causes, Ledger
from dbt_fallout.impact.walk.walk import Walk

# dbt only warns of a test whose model is missing or disabled, and leaves it out.
_LEFT_OUT = ("test", "singular_test")
_NEED_THEIR_REFS = ("exposure", "semantic_model", "unit_test")
_WORDS = {
    "test": "the test",
    "singular_test": "the test",
    "unit_test": "the unit test",
    "semantic_model": "the semantic model",
    "metric": "the metric",
    "config": "the config",
    "exposure": "the exposure",
    "analysis": "the analysis",
    "hook": "the hook",
}


def broken_consumers(walk: Walk, ledger: Ledger, delta: Delta) -> Iterator[Break]:
    unique_id, model = delta.node.unique_id, delta.node.name

    @cache
    def earlier() -> dict[str, Consumer]:
        return {c.unique_id: c for c in walk.base.consumers(unique_id)} if delta.old else {}

    for consumer in walk.head.consumers(unique_id):
        if consumer.kind == "singular_test" and delta.new:
            yield from _broken_query(walk, ledger, consumer, consumer.unique_id in earlier())
            continue
        if isinstance(consumer, OutsideReader):
            yield from broken_reader(ledger, delta, consumer, earlier())
            continue
        uses = [use for use in consumer.uses if use.node == unique_id]
        for name, use in _missed(delta, consumer, uses, earlier).items():
            blamed = (ledger.structure.get(ColumnId(unique_id, n)) for n in (name, UNNAMED))
            causes = next(filter(None, blamed), NO_CAUSES)
            found = consumer_break(consumer, use, model, name, causes)
            if consumer.kind == "config" and delta.new:
                own = blame_own_edit(ledger, delta, Problem("missing_column", name, ""))
                found = replace(found, spoils=tuple(c for c in own if c not in causes))
            yield found


def dangling_consumers(walk: Walk) -> Iterator[Break]:
    """New consumers of a model that neither side has."""
    for unique_id in walk.absent:
        earlier = {consumer.unique_id for consumer in walk.base.consumers(unique_id)}
        left_out = []
        for consumer in walk.head.consumers(unique_id):
            uses = [use for use in consumer.uses if use.node == unique_id]
            if not uses or consumer.unique_id in earlier:
                continue
            name = unique_id.split(".", 2)[-1]
            if isinstance(consumer, OutsideReader):
                fault = f"reads {name}, which is not there"
                yield reader_break(consumer, uses[0], name, ROW_SET, NO_CAUSES, fault)
            elif consumer.kind in _NEED_THEIR_REFS:
                yield consumer_break(consumer, uses[0], name, ROW_SET, NO_CAUSES)
            elif consumer.kind in _LEFT_OUT and walk.head.is_undefined(unique_id):
                fault = f"names {name}, which is not there, so dbt leaves the test out"
                left_out.append(consumer_break(consumer, uses[0], name, ROW_SET, NO_CAUSES, fault))
        for first in left_out[:1]:
            more = f", and {len(left_out) - 1:,} more" if left_out[1:] else ""
            remedy = "Mend the name, or remove the test."
            yield replace(first, rule="suspect-edit", message=first.message + more, remedy=remedy)


def lost_measures(walk: Walk) -> Iterator[Break]:
    """dbt does not parse a project in which a metric names no measure."""
    had = (c for node in walk.edited if walk.base.node(node) for c in walk.base.consumers(node))
    metrics = {consumer.unique_id for consumer in had if consumer.kind == "metric"}
    for unique_id in sorted(metrics.union(n for n in walk.absent if n.startswith("metric."))):
        for metric in () if walk.base.consumers(unique_id) else walk.head.consumers(unique_id):
            use = metric.uses[0]
            fault = f"names the measure {use.column}, which is not there"
            yield consumer_break(metric, use, metric.name, ROW_SET, NO_CAUSES, fault)


def consumer_break(
    consumer: Consumer, use: Use, model: str, name: str, causes: Causes, fault: str = ""
) -> Break:
    """`fault` says what is wrong with the consumer, unless it names what is not there."""
    what = model if name == ROW_SET else f"{model}.{name}"
    is_exposure = consumer.kind == "exposure"
    fault = fault or f"{'reads' if is_exposure else 'names'} {what}, which is not there"
    return Break(
        rule="removed-public-column" if is_exposure and causes else "broken-reference",
        causes=tuple(sorted(causes)),
        node=consumer.unique_id,
        model=consumer.name,
        column=name,
        message=f"{_WORDS[consumer.kind]} {consumer.name} {fault}",
        path=consumer.path,
        line=use.line or consumer.line,
        subject=model,
    )


def _missed(
    delta: Delta, consumer: Consumer, uses: list[Use], earlier: Callable[[], dict[str, Consumer]]
) -> dict[str, Use]:
    """The names that a consumer can no longer find in the node."""
    if delta.new is None:
        return {ROW_SET: uses[0]} if uses else {}
    if delta.new.analysis.opacity:
        return {}
    unique_id, gone, missed = delta.node.unique_id, delta.difference.gone, {}

    def was_missed(name: str) -> bool:
        if not (delta.old and lacks(delta.old.analysis.shape, name, [])):
            return False
        others = (each for each in earlier().values() if not isinstance(each, OutsideReader))
        return any((u.node, u.column) == (unique_id, name) for each in others for u in each.uses)

    for use in uses:
        if use.column is None and consumer.kind == "exposure":
            missed.update(dict.fromkeys(gone, use))
        elif (
            use.column
            and lacks(delta.new.analysis.shape, use.column, gone)
            and not was_missed(use.column)
        ):
            missed.setdefault(use.column, use)
    return missed


def _broken_query(walk: Walk, ledger: Ledger, test: Consumer, existed: bool) -> Iterator[Break]:
    old = walk.base.analysis(test.unique_id) if existed else None
    parents = [use.node for use in test.uses]
    for problem in new_problems(walk, old, walk.head.analysis(test.unique_id)):
        if problem.kind == "missing_node" and not problem.name.startswith(plan.EXTERNAL):
            continue
        yield Break(
            rule="broken-reference",
            causes=tuple(sorted(blame_parents(ledger, parents, problem))),
            node=test.unique_id,
            model=test.name,
            column=column_of(problem),
            message=f"the test {test.name} {problem.message}",
            path=test.path,
            line=walk.head.locate(test.unique_id, problem.line, problem.name),
            subject=test.name,
        )
