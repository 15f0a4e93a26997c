"""Whether rows that agree on some values must agree on another."""

from collections.abc import Container, Iterable
from functools import lru_cache

from dbt_fallout.meaning.terms import (
    AGGREGATE,
    CALL,
    LOOKUP_SIDE,
    PUSH_LIMIT,
    SUBQUERY,
    TOTAL,
    WRAP,
    Term,
)

_MAX_SEARCHED = 500


def follows_from(term: Term, known: Container[Term]) -> bool:
    """Whether the term is computed, or fetched, by constants and other known terms alone."""
    if term.is_constant:
        return True
    inputs = _inputs(term)
    return inputs is not None and all(each in known or follows_from(each, known) for each in inputs)


def _inputs(term: Term) -> Iterable[Term] | None:
    """What it takes from its row; None if that is more than we can list."""
    if term.kind == CALL:
        return term.args if term.size <= PUSH_LIMIT and not term.is_volatile else None
    is_total = term.kind == AGGREGATE and not term.text and term.args[0].text == TOTAL
    if is_total or (term.kind == SUBQUERY and term.text in ("", "exists")):
        return _correlated(term)
    if (term.kind, term.text) == (WRAP, "lookup"):
        tests, lateral = term.args[2], _correlated(term)
        return None if lateral is None else [*lateral, *_left_side(tests)]
    return None


def _left_side(test: Term) -> list[Term]:
    if test.kind == CALL and (parts := _inputs(test)) is not None:
        return [each for part in parts for each in _left_side(part)]
    return [] if test.text == LOOKUP_SIDE else [test]


# Every key of every grouping above asks about the same lookups.
@lru_cache(maxsize=1024)
def _correlated(root: Term) -> list[Term] | None:
    """At least the values that it reads from the query around it."""
    found, seen, stack, varies = [], {root}, [root], False
    while stack and len(seen) <= _MAX_SEARCHED:
        term = stack.pop()
        varies = varies or term.is_volatile
        if term.kind == WRAP and term.text.startswith("outer"):
            found.append(term.args[0])
        else:
            stack += [arg for arg in dict.fromkeys(term.args) if arg not in seen]
            seen.update(term.args)
    return None if stack or (found and varies) else found
