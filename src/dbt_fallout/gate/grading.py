"""From an impact to its findings, one for each rule and change."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from hashlib import sha256

from dbt_fallout.domain.impact import Affected, Break, Change, Impact, ReachedExposure, Unknown
from dbt_fallout.domain.readers import OutsideReader
from dbt_fallout.domain.verdict import Finding, Level, Reach
from dbt_fallout.gate.hits import hits_by_change, hits_of, uncaused_hits
from dbt_fallout.gate.policy.policy import strictest
from dbt_fallout.rules import wording
from dbt_fallout.rules.listed import RANK, RULES, is_defect
from dbt_fallout.rules.rule import Hit

LevelOf = Callable[[Hit, Reach], Level]
"""The policy's level for a hit, given the change that makes it."""

Graded = list[tuple[Hit, Level]]

_EFFECTS = ("critical-column", "rows-change", "exposure-reached")
_KEEPS_VALUES = ("added", "model_added", "renamed", "reordered")


def findings_of(impact: Impact, level_of: LevelOf, folder: str = "") -> list[Finding]:
    spoilt = _spoilt(impact, level_of)
    findings = [
        finding
        for change, hits in hits_by_change(impact)
        for finding in _of_change(change, hits, level_of, folder, spoilt.get(change))
    ]
    for hit in uncaused_hits(impact):
        findings.extend(_of_reader(hit, level_of, folder))
    return sorted(findings, key=importance)


def _spoilt(impact: Impact, level_of: LevelOf) -> dict[Change, Level]:
    """The changes that only come of another's break, each with the level of that break."""
    levels: dict[Change, Level] = {}
    for entry in impact.breaks:
        for hit in hits_of(entry) if entry.spoils else ():
            causes = [impact.changes[cause] for cause in entry.causes]
            subjects = [Reach(cause.model, cause.column) for cause in causes] or [hit.reach]
            level = strictest(level_of(hit, subject) for subject in subjects)
            for change in (impact.changes[position] for position in entry.spoils):
                levels[change] = strictest([level, levels.get(change, "off")])
    return levels


def importance(finding: Finding) -> tuple[object, ...]:
    declared = any(entry.declared for entry in finding.evidence.affected)
    return (
        not (finding.acknowledged and is_defect(finding)),
        not finding.blocks,
        finding.level != "block",
        RANK[finding.rule],
        not declared,
        -len(finding.reaches),
        finding.model,
        finding.column,
    )


def _of_change(
    change: Change, hits: list[Hit], level_of: LevelOf, folder: str, spoilt: Level | None
) -> Iterator[Finding]:
    subject = Reach(change.model, change.column)
    graded = [(hit, level_of(hit, subject)) for hit in hits]
    graded = _without_follow_ons(change, graded, spoilt)
    by_rule: dict[str, dict[Level, list[Hit]]] = defaultdict(lambda: defaultdict(list))
    for hit, level in graded:
        by_rule[hit.rule][level].append(hit)
    for rule in filter(by_rule.__contains__, RULES):
        if (level := strictest(by_rule[rule])) == "off":
            continue
        chosen = by_rule[rule][level]
        evidence = _evidence(chosen)
        # As a compiler does, point at the use that no longer holds.
        uses = [
            entry
            for entry in evidence.breaks
            if entry.path and entry.rule != "removed-public-column"
        ]
        at = uses[0] if uses else change
        yield Finding(
            rule=rule,
            level=level,
            model=change.model,
            column=change.column,
            path=at.path,
            line=at.line,
            message=_message(rule, change, evidence, folder),
            reaches=tuple(sorted({hit.reach for hit in chosen})),
            fingerprint=change.fingerprint,
            change=change,
            evidence=evidence,
            editions=_editions(chosen),
        )


def _without_follow_ons(change: Change, graded: Graded, spoilt: Level | None) -> Graded:
    """Drops what merely follows from a break or an unknown, which is a finding already."""
    rules = {hit.rule for hit, _ in graded}
    blocking = {hit.rule for hit, level in graded if level == "block"}
    if spoilt is not None:
        rules.add("broken-reference")
        blocking.update(["broken-reference"] if spoilt == "block" else [])

    if any(hit.rule == "broken-project" and level != "off" for hit, level in graded):
        graded = [(hit, level) for hit, level in graded if hit.rule != "unknown-impact"]
        blocking.update(["unknown-impact"] if "broken-project" in blocking else [])

    def follows_from(hit: Hit) -> str | None:
        if hit.rule not in _EFFECTS:
            return None
        if failing := [rule for rule in ("broken-reference", "broken-sql") if rule in rules]:
            return max(failing, key=blocking.__contains__)
        if change.kind == "unknown" or hit.presumed:
            return "unknown-impact"
        if hit.rule == "exposure-reached" and "removed-public-column" in rules:
            return "removed-public-column"
        return None

    def stands(hit: Hit) -> bool:
        cause = follows_from(hit)
        # Relaxing the first rule must not let a declared-critical column through unseen.
        return cause is None or (hit.declared and cause not in blocking)

    kept = [(hit, level) for hit, level in graded if stands(hit)]
    if change.kind in _KEEPS_VALUES and not any(hit.rule in _EFFECTS[:2] for hit, _ in kept):
        return [(hit, level) for hit, level in kept if hit.rule != "exposure-reached"]
    return kept


def _of_reader(hit: Hit, level_of: LevelOf, folder: str) -> Iterator[Finding]:
    subject = Reach(hit.models[0], hit.reach.column)
    level = level_of(hit, subject)
    if level == "off":
        return
    evidence = _evidence([hit])
    at = hit.entry if isinstance(hit.entry, Break | Unknown) else None
    yield Finding(
        rule=hit.rule,
        level=level,
        model=subject.model,
        column=subject.column,
        path=at.path if at else None,
        line=at.line if at else None,
        message=_message(hit.rule, None, evidence, folder),
        reaches=(hit.reach,),
        fingerprint=sha256(repr((hit.rule, hit.reach, subject)).encode()).hexdigest()[:16],
        evidence=evidence,
    )


def _message(rule: str, change: Change | None, evidence: Impact, folder: str) -> str:
    """One sentence for a finding."""
    effect = RULES[rule].effect(evidence, folder)
    says_it_all = ("unknown-impact", "broken-project", "broken-sql")
    if change is None or (change.kind == "unknown" and rule in says_it_all):
        return f"{effect}."
    return f"{wording.headline(change)}: {effect}."


def _editions(hits: list[Hit]) -> dict[Reach, int]:
    found: dict[Reach, int] = {}
    for hit in hits:
        own = hit.entry.edition if isinstance(hit.entry, Affected | Break) else 1
        if isinstance(hit.entry, ReachedExposure) and isinstance(hit.entry.exposure, OutsideReader):
            own = 2
        edition = max(own, RULES[hit.rule].edition)
        found[hit.reach] = min(edition, found.get(hit.reach, edition))
    return {reach: edition for reach, edition in found.items() if edition > 1}


def _evidence(hits: list[Hit]) -> Impact:
    entries = [hit.entry for hit in hits]
    breaks = [entry for entry in entries if isinstance(entry, Break)]
    return Impact(
        affected=tuple(entry for entry in entries if isinstance(entry, Affected)),
        # Those that fail now come before those that fail once they are mended.
        breaks=tuple(sorted(breaks, key=lambda entry: entry.edition)),
        unknowns=tuple(entry for entry in entries if isinstance(entry, Unknown)),
        exposures=tuple(entry for entry in entries if isinstance(entry, ReachedExposure)),
    )
