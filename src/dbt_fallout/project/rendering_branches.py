"""Finds what a template would render in other environments, by flipping its conditions."""

from collections import deque
from collections.abc import Callable

from dbt_fallout.domain.rendering import Template
from dbt_fallout.templating.agreement import common_prefix
from dbt_fallout.templating.closure import closure
from dbt_fallout.templating.facts import Facts
from dbt_fallout.templating.lexing import code_digest, digest, sql_tokens
from dbt_fallout.templating.outcome import Outcome
from dbt_fallout.templating.scan import conditional_code

UNEXPLORED = "a branch that was not rendered"
"""Stands for every branch that no rendering shows."""

_THEN = ", then "
_MAX_RENDERINGS = 96
_CONTEXT = 6


def flipped_by(condition: str) -> frozenset[str]:
    return frozenset(condition.split(_THEN))


def untaken_branches(
    taken: Outcome, render: Callable[[frozenset[str]], Outcome], unexplored: Callable[[], str]
) -> dict[str, str]:
    """A condition met only once another is flipped, as an `elif` is, is named after both."""
    found: dict[str, str] = {}
    waiting = deque((condition, taken) for condition in taken.conditions)
    for _ in range(_MAX_RENDERINGS):
        if not waiting:
            break
        condition, before = waiting.popleft()
        after = render(flipped_by(condition))
        if after.failure is None:
            if difference := _difference(before, after):
                found[condition] = difference
        # dbt could not build the model in an environment that the template refuses.
        elif after.failure.cause != "refused":
            found[UNEXPLORED] = unexplored()
        new = (c for c in after.conditions if c not in before.conditions + taken.conditions)
        waiting.extend((f"{condition}{_THEN}{inner}", after) for inner in new)
    if waiting:
        found[UNEXPLORED] = unexplored()
    return found


def hidden_code(template: Template, facts: Facts) -> str:
    """A digest of the conditional code of a template and its macros; empty if there is none."""
    package = template.node.package
    used = closure(template.text, package, facts).macros
    own = (macro for macro in used if macro.package in (package, facts.settings.project))
    hiding = {macro.name: code for macro in own if (code := conditional_code(macro.source))}
    # An implementation is called by the name that dispatches to it.
    called = [name.rpartition("__")[2] for name in hiding]
    code = "".join((conditional_code(template.text, called), *hiding.values()))
    return digest(code_digest(code), closure(code, package, facts).digest()) if code else ""


def _difference(before: Outcome, after: Outcome) -> str:
    """A digest of what the flip brought in, and of where; empty if it changed nothing."""
    old, new = _tokens(before), _tokens(after)
    config = {key: value for key, value in after.config.items() if before.config.get(key) != value}
    if old == new:
        return digest(config) if before.config != after.config else ""
    start = common_prefix(old, new)
    end = common_prefix(old[start:][::-1], new[start:][::-1])
    return digest(config, new[max(start - _CONTEXT, 0) : len(new) - end + _CONTEXT])


def _tokens(outcome: Outcome) -> list[str]:
    return sql_tokens(f"{outcome.sql or ''}\n{outcome.incremental_sql or ''}")
