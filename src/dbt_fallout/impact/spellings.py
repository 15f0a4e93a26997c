"""One form for values and tests that SQL lets people write in several ways."""

from collections.abc import Callable

from dbt_fallout.domain import plan
from dbt_fallout.impact.terms import CALL, CONSTANT, PUSH_LIMIT, Term, Terms, operator_of

_SKIP_NULLS = ("sum", "count", "min", "max", "avg")
_PREDICATES = (
    plan.AND, plan.OR, plan.NOT, plan.EQUAL, plan.LESS, plan.AT_MOST, plan.IS_NULL,
    "same", "like", "ilike", "in",
)  # fmt: skip
OPERATORS = frozenset(
    (*_PREDICATES, *_SKIP_NULLS, plan.CASE, plan.COALESCE, "filter", "is", "nullsafeneq", "nullif")
)
"""Those that one spelling may have and another lack."""
_OPPOSITE = {plan.AND: plan.OR, plan.OR: plan.AND}


def is_call(term: Term, *operators: str) -> bool:
    return term.kind == CALL and operator_of(term.text) in operators


def is_word(term: Term, *words: str) -> bool:
    return term.kind == CONSTANT and term.text in words


def call(terms: Terms, operator: str, args: tuple[Term, ...]) -> Term:
    name, null = operator_of(operator), terms.make(CONSTANT, "null")
    if operator == plan.NOT:
        return _denied(terms, args[0])
    if operator == plan.CASE:
        last = len(args) - 1
        args = tuple(a if n % 2 or n == last else as_test(terms, a) for n, a in enumerate(args))
        if len(args) == 3 and _is_never_null(args[0]):
            test, result, default = args
            if result is null or (default is not null and is_call(test, plan.NOT)):
                args = (_denied(terms, test), default, result)
    elif operator == "filter":
        args = (args[0], as_test(terms, args[1]))
    elif operator == plan.EQUAL and (rest := _beside(args, "false")):
        return _denied(terms, rest)
    elif name == "is" and len(args) == 2 and (rest := _beside(args, "true", "false")):
        holds = rest if _beside(args, "true") else _denied(terms, rest)
        return terms.call(plan.COALESCE, (holds, terms.make(CONSTANT, "false")))
    elif name == "ordered" and len(args) == 1:
        return terms.call(f"sort:{'desc=' in operator},{'nulls_first=' in operator}", args)
    elif name == "nullsafeneq":
        return _denied(terms, terms.call("same", args))
    elif operator == "nullif(expression,this)":
        return call(terms, plan.CASE, (call(terms, plan.EQUAL, args), null, args[1]))
    elif name == "div" and is_call(args[0], plan.CASE) and args[0].args[1:-1] == (null,):
        # The divisor comes first: `a / nullif(b, 0)`.
        test, _, divisor = args[0].args
        return terms.call(plan.CASE, (test, null, terms.call(operator, (divisor, *args[1:]))))
    elif name in _SKIP_NULLS and len(args) == 1:
        return _aggregate(terms, operator, args[0])
    return terms.call(operator, args)


def as_test(terms: Terms, test: Term) -> Term:
    """Where only truth counts, NULL and false are one."""
    if test.size > PUSH_LIMIT:
        return test
    if is_call(test, *_OPPOSITE):
        return terms.call(test.text, tuple(as_test(terms, part) for part in test.args))
    if is_call(test, plan.COALESCE) and len(test.args) == 2 and is_word(test.args[1], "false"):
        return as_test(terms, test.args[0])
    if (test.kind, test.text) == (CALL, plan.EQUAL) and (rest := _beside(test.args, "true")):
        return as_test(terms, rest)
    return test


def replaced(terms: Terms, root: Term, other: Callable[[Term], Term | None]) -> Term:
    """The expression with each part for which `other` has an answer replaced by it."""
    if (found := other(root)) is not None:
        return found
    if root.kind != CALL or root.size > PUSH_LIMIT:
        return root
    return terms.call(root.text, tuple(replaced(terms, arg, other) for arg in root.args))


def _is_never_null(test: Term) -> bool:
    return is_call(test.args[0] if is_call(test, plan.NOT) else test, plan.IS_NULL, "same")


def _beside(args: tuple[Term, ...], *words: str) -> Term | None:
    """Of two operands, the one that stands beside one of these words."""
    others = [arg for arg in args if not is_word(arg, *words)]
    return others[0] if len(others) == 1 else None


def _denied(terms: Terms, test: Term) -> Term:
    if is_call(test, *_OPPOSITE) and test.size <= PUSH_LIMIT:
        return terms.call(_OPPOSITE[test.text], tuple(_denied(terms, part) for part in test.args))
    if is_call(test, plan.NOT) and is_call(test.args[0], *_PREDICATES):
        return test.args[0]
    return terms.call(plan.NOT, (test,))


def _aggregate(terms: Terms, operator: str, operand: Term) -> Term:
    """`sum(case when p then x end)` is `sum(x) filter (where p)`."""
    is_distinct = is_call(operand, "distinct") and len(operand.args) == 1
    value = operand.args[0] if is_distinct else operand
    if not (is_call(value, plan.CASE) and len(value.args) == 3 and is_word(value.args[2], "null")):
        return terms.call(operator, (operand,))
    test, value, _ = value.args
    is_literal = value.kind == CONSTANT and (value.text.isdigit() or value.text.startswith("'"))
    if is_distinct:
        whole = terms.call(operator, (terms.call(operand.text, (value,)),))
    elif is_literal and operator_of(operator) == "count":
        whole = terms.make(CONSTANT, "count")
    else:
        whole = terms.call(operator, (value,))
    return terms.call("filter", (whole, test))
