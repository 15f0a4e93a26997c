"""Answers cut down to a size that an agent can afford, saying what was left out."""

import json
from typing import Any

MOST_CHARACTERS = 24_000
_LONGEST_TEXT = 400
_MOST_REPORTED = 20
# The mappings whose keys are names, and how many levels of names each has.
_BY_NAME = {"upstream.models": 2, "downstream.models": 2, "resolution": 1}


def bounded(document: dict[str, Any], limit: int, doubts: list[str]) -> dict[str, Any]:
    """At most `limit` items in each list, and fewer if the whole would still be too long."""
    while True:
        cuts: list[dict[str, Any]] = []
        body = _cut(document, "", limit, cuts)
        reasons = doubts + ["Some lists are cut short; counts are complete."] * bool(cuts)
        answer = {
            "lower_bound": bool(reasons),
            "lower_bound_reasons": reasons,
            "truncated": cuts[:_MOST_REPORTED],
            **body,
        }
        if limit <= 1 or len(json.dumps(answer, indent=2)) <= MOST_CHARACTERS:
            return answer
        limit = limit * 2 // 3


def _cut(value: Any, path: str, limit: int, cuts: list[dict[str, Any]], named: int = 0) -> Any:
    if isinstance(value, str) and len(value) > _LONGEST_TEXT:
        if not path.endswith("selector"):
            return value[:_LONGEST_TEXT] + "... (cut short)"
        # Half a selector would run, and silently skip the rest.
        cuts.append({"path": path, "shown": 0, "total": len(value.split())})
        return None
    if isinstance(value, (list, tuple)):
        if len(value) > limit:
            cuts.append({"path": path, "shown": limit, "total": len(value)})
        return [_cut(item, f"{path}[{i}]", limit, cuts) for i, item in enumerate(value[:limit])]
    if not isinstance(value, dict):
        return value
    items = list(value.items())
    named = _BY_NAME.get(path, named)
    if named and len(items) > limit:
        cuts.append({"path": path, "shown": limit, "total": len(items)})
        items = items[:limit]
    return {
        key: _cut(item, f"{path}.{key}" if path else key, limit, cuts, max(named - 1, 0))
        for key, item in items
    }
