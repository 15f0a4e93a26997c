"""What a respelling is given: the terms, the dialect, and the types that it may rest on."""

from collections.abc import Callable, Mapping, Sequence

from dbt_fallout.domain.data_types import DataType
from dbt_fallout.domain.sql.operators import PLAIN, SUBJECT, Op, Operator, detailed
from dbt_fallout.meaning.terms import CALL, CONSTANT, EITHER, WRAP, Term, Terms

Args = tuple[Term, ...]
Rule = Callable[["Form", Operator, Args], Term | None]
"""Gives the call in its one spelling, or None to leave it. Its operands are respelt already."""
Rules = Mapping[Op, Rule]


class Form:
    def __init__(
        self, terms: Terms, type_of: Callable[[Term], DataType | None], rules: Sequence[Rules]
    ) -> None:
        self.terms, self.type_of, self._rules = terms, type_of, rules
        self.dialect = terms.warehouse.dialect
        self.null, self.true, self.false = map(self.constant, ("null", "true", "false"))

    def call(self, operator: Op | Operator, *args: Term) -> Term:
        operator = PLAIN[operator] if isinstance(operator, Op) else operator
        for rules in self._rules:
            if (rule := rules.get(operator.name)) and (found := rule(self, operator, args)):
                return found
        return self.terms.call(operator, args)

    def constant(self, text: object) -> Term:
        return self.terms.make(CONSTANT, str(text))

    def cast(self, value: Term, data_type: str) -> Term:
        return self.call(detailed(Op.CAST, data_type), value)

    def family(self, term: Term) -> str:
        """Empty where it is not known."""
        found = self.type_of(term)
        return found.family if found else ""


def operand(operator: Operator, args: Args, name: str = SUBJECT) -> Term | None:
    return args[operator.operands.index(name)] if name in operator.operands else None


def takes(operator: Operator, *names: str) -> bool:
    """Whether it has these operands and no others."""
    return sorted(operator.operands) == sorted(names)


def string_of(term: Term) -> str | None:
    return term.text[1:] if term.kind == CONSTANT and term.text.startswith("'") else None


def whole_number(term: Term) -> int | None:
    digits = term.text.removeprefix("-") if term.kind == CONSTANT else ""
    return int(term.text) if digits.isascii() and digits.isdigit() and len(digits) < 19 else None


def results_of(case: Term) -> list[Term]:
    return [*case.args[1::2], case.args[-1]]


def with_results(case: Term, answer: Callable[[Term], Term]) -> Args:
    """A CASE's operands, with each result replaced."""
    last = len(case.args) - 1
    return tuple(answer(a) if n % 2 or n == last else a for n, a in enumerate(case.args))


def rebuilt(terms: Terms, term: Term, args: Args) -> Term:
    """The same term over other operands."""
    if (term.kind, term.text) == (EITHER, "incremental") and len(set(args)) == 1:
        return args[0]
    if args == term.args:
        return term
    if term.kind == CALL:
        return terms.call(term.operator, args)
    if term.kind == WRAP:
        return terms.wrap(term.text, args[0], args[1:])
    return terms.make(term.kind, term.text, args, term.operator)
