"""Finds what a template would render in other environments, by flipping its conditions."""

from collections import deque
from collections.abc import Callable
from functools import lru_cache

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
_MIN_RENDERINGS, _MAX_RENDERINGS = 2, 96
_MAX_STEPS = 100_000
"""For all renderings of one template. Unlike a time limit, it falls alike on every run."""
_CONTEXT = 6

_conditional_code = lru_cache(maxsize=4096)(conditional_code)
_sql_tokens = lru_cache(maxsize=16)(sql_tokens)


def flipped_by(condition: str) -> frozenset[str]:
    return frozenset(condition.split(_THEN))


def untaken_branches(
    taken: Outcome, render: Callable[[frozenset[str]], Outcome], unexplored: Callable[[], str]
) -> dict[str, str]:
    """A condition met only once another is flipped, as an `elif` is, is named after both."""
    found: dict[str, str] = {}
    waiting = deque((condition, taken) for condition in taken.conditions)
    has_gaps = False
    for _ in range(min(_MAX_RENDERINGS, max(_MAX_STEPS // (taken.steps + 1), _MIN_RENDERINGS))):
        if not waiting:
            break
        condition, before = waiting.popleft()
        after = render(flipped_by(condition))
        if after.failure is None:
            if difference := _difference(before, after):
                found[condition] = difference
        # dbt could not build the model in an environment that the template refuses.
        elif after.failure.cause != "refused":
            has_gaps = True
        new = (c for c in after.conditions if c not in before.conditions + taken.conditions)
        waiting.extend((f"{condition}{_THEN}{inner}", after) for inner in new)
    if waiting or has_gaps:
        found[UNEXPLORED] = unexplored()
    return found


def hidden_code(template: Template, facts: Facts) -> str:
    """A digest of the conditional code of a template and its macros; empty if there is none."""
    package = template.node.package
    used = closure(template.text, package, facts).macros
    own = (macro for macro in used if macro.package in (package, facts.settings.project))
    hiding = {macro.name: code for macro in own if (code := _conditional_code(macro.source))}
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
    # Which of its names the rest of the SQL has: an alias may be renamed everywhere but here.
    shared = sorted(set(new[start : len(new) - end]).intersection(old))
    return digest(config, new[max(start - _CONTEXT, 0) : len(new) - end + _CONTEXT], shared)


def _tokens(outcome: Outcome) -> list[str]:
    return _sql_tokens(f"{outcome.sql or ''}\n{outcome.incremental_sql or ''}")
