"""An impact, sorted by change and by the rule that each of its entries falls under."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Final, NamedTuple

from dbt_fallout.domain.impact import Affected, Break, Change, Impact, ReachedExposure, Unknown
from dbt_fallout.domain.lineage import ROW_SET, Opacity
from dbt_fallout.gate.verdict import Reach, Rule

Entry = Affected | Break | Unknown | ReachedExposure

_BREAK_RULES: Final[dict[str, Rule]] = {
    "reference": "broken-reference",
    "contract": "broken-contract",
    "public": "removed-public-column",
}


class Hit(NamedTuple):
    """One thing that a change does."""

    rule: Rule
    reach: Reach
    models: tuple[str, ...]
    """The names of the models whose overrides apply to it."""
    entry: Entry
    presumed: bool = False
    """Whether it is only supposed, for something that cannot be analysed."""

    @property
    def declared(self) -> bool:
        return isinstance(self.entry, Affected) and self.entry.declared


def hits_by_change(impact: Impact) -> Iterator[tuple[Change, list[Hit]]]:
    found: dict[int, list[Hit]] = defaultdict(list)
    for entry in _entries(impact):
        if hit := hit_of(entry):
            presumed = set(entry.presumed) if isinstance(entry, Affected) else set()
            for cause in entry.causes:
                found[cause].append(hit._replace(presumed=True) if cause in presumed else hit)
    for position, change in enumerate(impact.changes):
        yield change, _with_own_hit(change, found[position])


def uncaused_hits(impact: Impact) -> Iterator[Hit]:
    """What an edit did to a reader itself, such as a new test of a column that does not exist.

    An effect that could not be traced to any change counts too: it must not pass unseen.
    """
    entries: tuple[Entry, ...] = (*impact.breaks, *impact.unknowns, *impact.affected)
    for entry in entries:
        if not entry.causes and (hit := hit_of(entry)):
            yield hit


def _entries(impact: Impact) -> tuple[Entry, ...]:
    return (*impact.breaks, *impact.unknowns, *impact.affected, *impact.exposures)


def hit_of(entry: Entry) -> Hit | None:
    if isinstance(entry, Break):
        reach = Reach(entry.model, entry.column)
        return Hit(_BREAK_RULES[entry.kind], reach, (entry.subject,), entry)
    if isinstance(entry, Unknown):
        return Hit("unknown-impact", Reach(entry.model, ROW_SET), (entry.model,), entry)
    if isinstance(entry, ReachedExposure):
        reach = Reach(entry.exposure.name, ROW_SET)
        return Hit("exposure-reached", reach, entry.depends_on_models, entry)
    if entry.severity == "low_impact":
        return None
    rule: Rule = "critical-column" if entry.severity == "critical" else "rows-change"
    return Hit(rule, Reach(entry.model, entry.column), (entry.model,), entry)


def _with_own_hit(change: Change, hits: list[Hit]) -> list[Hit]:
    """A change to rows, or one that cannot be read, counts even where nothing reads the model."""
    own: Entry
    if change.kind == "unknown":
        opacity = Opacity("unresolved", "other", change.after or "the edit cannot be analysed")
        own = Unknown(change.node, change.model, opacity, (), change.path, change.line)
    elif change.kind == "rows_changed":
        own = Affected(change.node, change.model, ROW_SET, "filter", (), None)
    else:
        return hits
    hit = hit_of(own)
    if hit is None or any((other.rule, other.reach) == (hit.rule, hit.reach) for other in hits):
        return hits
    return [hit, *hits]
