"""What dbt does around a model's select, where that bears on its data."""

import re
from collections.abc import Iterator
from typing import Any

from dbt_fallout.domain.lineage import Opacity
from dbt_fallout.impact.delta import Delta
from dbt_fallout.impact.walk import Walk

_WRITES_ITS_TABLE = re.compile(
    r"""\b(delete(\s+from)?|update|(insert|merge|copy)(\s+into)?|truncate(\s+table)?)
        \s+\{\{-?\s*this\s*-?\}\}
      | \{\{-?\s*this\s*-?\}\}\s+(drop|rename|alter)\s+column""",
    re.IGNORECASE | re.VERBOSE,
)


def edited_step(walk: Walk, delta: Delta) -> tuple[Opacity, str] | None:
    """An edit of the `sql_header`, or of a hook that writes to the table, with its new text."""
    unique_id = delta.node.unique_id
    before, after = (side.properties(unique_id).build_config for side in (walk.base, walk.head))
    if before == after or _steps(before) == _steps(after):
        return None
    header = _steps(before)[0] != _steps(after)[0]
    what = "its sql_header" if header else "a hook that writes to its table"
    remedy = "Check by hand what that does to its data."
    return Opacity("unresolved", "other", f"{what} was edited", remedy), repr(_steps(after))


def _steps(config: dict[str, Any]) -> tuple[list[str], list[str]]:
    hooks = [str(hook) for key in sorted(config) if key.endswith("hook") for hook in config[key]]
    header = str(config.get("sql_header") or "").split()
    return header, [hook for hook in hooks if _WRITES_ITS_TABLE.search(hook)]


def schema_change_notes(walk: Walk, delta: Delta) -> Iterator[str]:
    """dbt refuses some changes of columns until a seed or an incremental model is built anew."""
    difference = delta.difference
    if not (delta.old and delta.new and (difference.gone or difference.added)):
        return
    properties = walk.head.properties(delta.node.unique_id)
    policy = properties.build_config.get("on_schema_change", "ignore")
    refused = policy == "fail" or (policy == "ignore" and difference.gone)
    if delta.node.kind == "seed" or (properties.materialized == "incremental" and refused):
        yield f"The columns of {delta.node.name} change: its next run needs --full-refresh."
