"""Changes and findings in words. Plain text: each report escapes it for its own medium."""

from collections.abc import Sequence
from typing import Final

from dbt_fallout.domain.impact import Break, Change, Impact, ReachedExposure, Unknown
from dbt_fallout.domain.lineage import ROW_SET
from dbt_fallout.gate.verdict import Rule, from_root

MEANINGS: Final[dict[Rule, str]] = {
    "broken-reference": "Something still names a column or model that is gone, or no longer binds.",
    "broken-contract": "A model no longer matches its enforced contract.",
    "removed-public-column": "A public column or model, or one that an exposure reads, is gone.",
    "critical-column": "The change reaches a critical column.",
    "unknown-impact": "The change is inside, or reaches, something that cannot be analysed.",
    "rows-change": "Rows may change.",
    "exposure-reached": "An exposure reads an affected model.",
}
REMEDIES: Final[dict[Rule, str]] = {
    "broken-reference": "Update or remove the readers in the same commit.",
    "broken-contract": "Bring the model and its contract back into line, or add a new version.",
    "removed-public-column": "Keep it until its users have moved, or acknowledge the removal.",
    "critical-column": "Check that the new values are intended, and acknowledge the change.",
    "unknown-impact": "Mend the cause, or check the model yourself and acknowledge the change.",
    "rows-change": "Check that the new rows are intended.",
    "exposure-reached": "Tell the exposure's owner.",
}


def dotted(model: str, column: str) -> str:
    return model if column == ROW_SET else f"{model}.{column}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(names: Sequence[str], most: int = 3) -> str:
    """`a`, `a and b`, `a, b, c and 4 more`."""
    shown = list(names) if len(names) <= most else [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def headline(change: Change) -> str:
    name = dotted(change.model, change.column)
    return {
        "added": f"{name} added",
        "removed": f"{name} removed",
        "renamed": f"{name} renamed to {change.after}",
        "reordered": f"{name} moved",
        "type_changed": f"{name} changed type",
        "logic_changed": f"{name} changed",
        "rows_changed": f"rows of {name} changed",
        "model_added": f"{name} added",
        "model_removed": f"{name} removed",
        "unknown": f"{name} changed in an unknown way",
    }[change.kind]


def place(folder: str, path: str | None, line: int | None = None) -> str:
    """`file:line` from the repository's root, as far as it is known."""
    if not path:
        return ""
    return from_root(folder, path) + (f":{line}" if line else "")


def broken(entry: Break) -> str:
    message = entry.message.rstrip(".")
    return message if entry.model in message.split() else f"{entry.model} {message}"


def unknown(entry: Unknown) -> str:
    return f"{entry.model} cannot be analysed: {entry.opacity.detail.rstrip('.')}"


def exposure(entry: ReachedExposure) -> str:
    reader = entry.exposure
    owner = reader.owner or reader.owner_email
    return f"the {reader.type or 'exposure'} {reader.name}" + (f" ({owner})" if owner else "")


def message(rule: Rule, change: Change | None, evidence: Impact, folder: str) -> str:
    """One sentence for a finding."""
    effect = _effect(rule, evidence, folder)
    if change is None or (change.kind == "unknown" and rule == "unknown-impact"):
        return f"{effect}."
    return f"{headline(change)}: {effect}."


def _effect(rule: Rule, evidence: Impact, folder: str) -> str:
    if rule == "critical-column":
        names = [dotted(entry.model, entry.column) for entry in evidence.affected]
        return f"it reaches the critical column{'s' * (len(names) > 1)} {listing(names)}"
    if rule == "rows-change":
        return f"rows may change in {listing([entry.model for entry in evidence.affected])}"
    if rule == "exposure-reached":
        return f"it reaches {listing([exposure(entry) for entry in evidence.exposures])}"
    clauses = [
        broken(entry) + (f" ({place(folder, entry.path, entry.line)})" if entry.path else "")
        for entry in evidence.breaks
    ] + [unknown(entry) for entry in evidence.unknowns]
    more = [f"and {len(clauses) - 2:,} more"] if len(clauses) > 2 else []
    return "; ".join([*clauses[:2], *more])
