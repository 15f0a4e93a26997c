"""One form for a CASE, a COALESCE or a test, however its branches are ordered, merged or nested."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import partial
from operator import is_

from dbt_fallout.domain.data_types import DataType
from dbt_fallout.domain.sql.operators import PREDICATE, Op
from dbt_fallout.domain.words import words
from dbt_fallout.meaning.rewrites.diagrams import (
    DECISION,
    IS_NULL,
    STRICT_EVERYWHERE,
    YES_OR_NO,
    Cut,
    Diagrams,
    TooLarge,
    strict_operands,
)
from dbt_fallout.meaning.rewrites.form import Args, results_of
from dbt_fallout.meaning.rewrites.scales import Point, Scales
from dbt_fallout.meaning.rowsets import BLOCK
from dbt_fallout.meaning.terms import CALL, CONSTANT, EITHER, ROWS, WRAP, Term, Terms, parts_of

_COMPARISONS = (Op.EQUAL, Op.LESS, Op.AT_MOST)
_NAN_IS_GREATEST = words("databricks duckdb fabric postgres redshift snowflake spark tsql")
"""Or there is no NaN. Elsewhere each comparison with it is false."""
_MAX_NESTING = 12
_JOINS = ("left", "semi", "anti", "full")


class Decisions:
    def __init__(self, terms: Terms, type_of: Callable[[Term], DataType | None]) -> None:
        self._terms, self._type_of, self._dialect = terms, type_of, terms.warehouse.dialect
        self._d, self._scales = Diagrams(terms), Scales(self._dialect)
        self._done: dict[Term, Term] = {}
        self._origins: dict[Term, Term] = {}
        self._nulls: dict[Term, Term] = {}
        self._varying: set[Term] = set()
        """What may give two answers when it is asked twice."""

    def of(self, root: Term) -> Term:
        for term in parts_of(root, self._done):
            args = tuple(self._done[arg] for arg in term.args)
            varies = term.op in (Op.GENERATED, Op.UNKNOWN_FUNCTION) or (
                term.kind in (CALL, WRAP) and not self._varying.isdisjoint(args)
            )
            self._d.begin()
            try:
                found = None if varies else self._decided(term, args)
            except TooLarge:
                found = None
            found = self._done[term] = found or self._plain(term, args)
            self._origins.setdefault(found, term)
            self._varying.update([found] if varies else ())
        return self._done[root]

    def _plain(self, term: Term, args: Args) -> Term:
        if term.kind == CALL:
            return self._terms.call(term.operator, args)
        return self._terms.make(term.kind, term.text, args, term.operator)

    def _decided(self, term: Term, args: Args) -> Term | None:
        d = self._d
        if term.kind != CALL:
            return self._with_filters(term, args)
        if term.op is Op.CASE:
            pairs = zip((*args[:-1:2], d.true), (*args[1::2], args[-1]), strict=True)
            _, found = d.first([(self._truth(test), self._root(result)) for test, result in pairs])
            return self._chosen(found, [self._done[each] for each in results_of(term)])
        if term.op is Op.COALESCE:
            found = self._root(args[-1])
            for value in args[-2::-1]:
                found = d.choose(self._is_null(value), found, self._root(value))
            return self._chosen(found, args)
        if term.op is Op.FILTER:
            test = self._holds([args[1]])
            return args[0] if test is d.true else self._terms.call(Op.FILTER, (args[0], test))
        if answer := self._test(term.op, args):
            return self._as_value(answer)
        return self._lifted(term, args)

    def _with_filters(self, term: Term, args: Args) -> Term | None:
        """Where only truth counts, NULL and false are one."""
        is_rows = term.kind == ROWS and term.text in (BLOCK, *_JOINS)
        if term.kind == EITHER and "\1" in term.text:
            return None if args[0] in self._varying else self._plain(term, (self._holds(args),))
        if not (is_rows or (term.kind, term.text) == (WRAP, "lookup")) or not args[-1].calls(
            Op.SET
        ):
            return None
        if args[-1] in self._varying:
            return None
        test = self._holds(args[-1].args)
        if term.text == BLOCK and test is self._d.true and len(args[0].args) == 1:
            return args[0].args[0]
        return self._plain(term, (*args[:-1], test))

    def _holds(self, tests: Sequence[Term]) -> Term:
        found = self._d.true
        for test in sorted(tests, key=lambda each: -each.serial):
            found = self._d.choose(self._truth(test), found, self._d.false)
        return found

    def _test(self, op: Op, args: Args) -> Term | None:
        d = self._d
        if op is Op.NOT:
            return self._denied(self._truth(args[0]))
        if op in (Op.AND, Op.OR):
            decisive, usual = (d.false, d.true) if op is Op.AND else (d.true, d.false)
            tests = [self._truth(arg) for arg in args]
            branches = [
                (d.where(test, partial(is_, answer)), answer)
                for answer in (decisive, d.null)
                for test in tests
            ]
            return d.first([*branches, (d.true, usual)])[1]
        if any(arg.calls(Op.TUPLE, Op.STRUCT) for arg in args):
            return None
        if op is Op.IS_NULL:
            return self._is_null(args[0])
        if op is Op.IS and len(args) == 2 and args[0] in (d.true, d.false):
            return d.where(self._truth(args[1]), lambda result: result is args[0])
        if op is Op.SAME:
            first, second = map(self._is_null, args)
            equal = d.where(self._compared(Op.EQUAL, *args, nan=True), lambda r: r is d.true)
            return d.choose(first, second, equal)
        return self._compared(op, *args) if op in _COMPARISONS else None

    def _denied(self, test: Term) -> Term:
        d = self._d
        return d.expanded(test, lambda r: {d.true: d.false, d.false: d.true}.get(r, r))

    def _root(self, term: Term) -> Term:
        return term.args[0] if (term.kind, term.text) == (DECISION, "of") else term

    def _results(self, term: Term) -> Args:
        """All that decide its type, even those that no row reaches."""
        if term in self._d.nodes or term in (self._d.true, self._d.false):
            return self._d.true, self._d.false
        if self._root(term) is not term:
            return term.args[1].args
        return () if term is self._d.null else (term,)

    def _chosen(self, root: Term, among: Sequence[Term]) -> Term:
        d, results = self._d, {each for term in among for each in self._results(term)}
        if d.true in results and all(map(self._is_boolean, results)):
            return self._as_value(d.expanded(root, self._truth))
        if results == {root}:
            return root
        return self._terms.make(DECISION, "of", (root, self._terms.set_of(results)))

    def _as_value(self, test: Term) -> Term:
        """`flag = true` is `flag`."""
        nodes, node = self._d.nodes, self._d.nodes.get(test)
        while node and node.question == IS_NULL and node.branches[0] in nodes:
            node = nodes[node.branches[0]]
        if node and node.question == "truth" and self._truth(node.subject) is test:
            return node.subject if self._is_boolean(node.subject) else test
        return test

    def _is_boolean(self, term: Term) -> bool:
        """Where a number may stand for a test, 2 is true and does not equal `true`."""
        if term in self._d.nodes or term.has(PREDICATE) or term in (self._d.true, self._d.false):
            return True
        found = self._type(term)
        return found.family == "boolean" if found else self._dialect != "generic"

    def _type(self, term: Term) -> DataType | None:
        return self._type_of(self._origins.get(term, term))

    def _truth(self, term: Term) -> Term:
        d = self._d
        if (root := self._root(term)) is not term:
            return d.expanded(root, self._truth)
        if term in d.nodes or term in (d.true, d.false, d.null):
            return term
        return d.choose(self._is_null(term), d.null, d.whether(term, "truth"))

    def _is_null(self, term: Term, depth: int = 0) -> Term:
        if term not in self._nulls:
            if depth > _MAX_NESTING:
                raise TooLarge
            self._nulls[term] = self._when_null(term, partial(self._is_null, depth=depth + 1))
        return self._nulls[term]

    def _when_null(self, term: Term, is_null: Callable[[Term], Term]) -> Term:
        d, root = self._d, self._root(term)
        if root is not term or term in d.nodes:
            return d.expanded(root, is_null)
        if term is d.null:
            return d.true
        if self._is_literal(term):
            return d.false
        # A LIKE is NULL only through its operands. A quotient or a cast may be so by itself.
        operands = strict_operands(term)
        is_total = operands and term.calls(Op.LIKE, Op.ILIKE, Op.LOWER, Op.UPPER)
        found = d.false if is_total else d.whether(term, IS_NULL)
        for operand in operands:
            found = d.choose(is_null(operand), d.true, found)
        return found

    def _is_literal(self, term: Term) -> bool:
        """Oracle takes '' for NULL."""
        if term.kind != CONSTANT:
            return term.calls(Op.CAST) and bool(self._scales.point(term, lambda: self._type(term)))
        is_number = term.text.lstrip("-.")[:1].isdigit()
        is_text = term.text.startswith("'") and (term.text, self._dialect) != ("'", "generic")
        return is_number or is_text or term.text in ("true", "false")

    def _compared(self, op: Op, left: Term, right: Term, *, nan: bool = False) -> Term:
        """`nan` asks for a comparison in which NaN equals itself."""
        d = self._d
        if d.null in (left, right):
            return d.null
        for value, constant in ((left, right), (right, left)):
            if op is Op.EQUAL and constant in (d.true, d.false) and self._is_boolean(value):
                test = self._truth(value)
                return test if constant is d.true else self._denied(test)
            point = self._scales.point(constant, partial(self._type, value))
            if point and (point.is_ordered or op is Op.EQUAL):
                return self._with_point(op, value, constant, point, is_left=value is left)
        first, second = sorted((left, right), key=lambda each: each.serial)
        pair = self._terms.make(DECISION, "pair", (first, second))
        found = d.ask(pair, "order", *self._ranges(op, Point("order", 0), is_left=first is left))
        if self._may_be_nan(left) or self._may_be_nan(right):
            unordered = d.whether(pair, "both nan") if nan else d.false
            found = d.choose(d.whether(pair, "nan"), unordered, found)
        return d.choose(self._is_null(left), d.null, d.choose(self._is_null(right), d.null, found))

    def _may_be_nan(self, term: Term) -> bool:
        if self._dialect in _NAN_IS_GREATEST or self._is_literal(term):
            return False
        found = self._type(term)
        return found is None or found.family in ("float", "number")

    def _with_point(
        self, op: Op, value: Term, constant: Term, point: Point, *, is_left: bool
    ) -> Term:
        d, (cuts, answers) = self._d, self._ranges(op, point, is_left=is_left)
        met = partial(self._type, value)
        points = {each: self._scales.point(each, met) for each in self._results(value)}
        placed = {each: at for each, at in points.items() if at and at.scale == point.scale}
        others = points.keys() - placed.keys()

        def answer(result: Term) -> Term:
            if result in placed:
                return answers[bisect_right(cuts, (placed[result].place, False))]
            return self._compared(op, *((result, constant) if is_left else (constant, result)))

        # A choice among several values may turn one into another's type before it is compared.
        is_plain = len(others) < 2 and not any(each.is_constant for each in others)
        if is_plain and (placed or self._root(value) is not value):
            return d.expanded(self._root(value), answer)
        found = d.ask(value, point.scale, cuts, answers)
        if point.scale == "number" and op is not Op.EQUAL and self._may_be_nan(value):
            in_order = d.ask(value, "nan", YES_OR_NO, (d.true, d.false))
            found = d.choose(in_order, found, d.false)
        return d.choose(self._is_null(value), d.null, found)

    def _ranges(self, op: Op, point: Point, *, is_left: bool) -> tuple[tuple[Cut, ...], Args]:
        """The answers below, at and above the point, for the value on one side of the operator."""
        d, place = self._d, point.place
        cuts = (place, False), ((place + 1, False) if point.is_whole else (place, True))
        holds = (
            op is not Op.EQUAL and is_left,
            op is not Op.LESS,
            op is not Op.EQUAL and not is_left,
        )
        return cuts, tuple(d.true if each else d.false for each in holds)

    def _lifted(self, term: Term, args: Args) -> Term | None:
        """`a / nullif(b, 0)` is `case when b = 0 then null else a / b end`."""
        guarded = [a for a in args if self._root(a) is not a and len(self._results(a)) == 1]
        if not guarded or not term.calls(*STRICT_EVERYWHERE):
            return None
        d = self._d
        bare = tuple(self._results(arg)[0] if arg in guarded else arg for arg in args)
        found = result = self._terms.call(term.operator, bare)
        self._origins.setdefault(result, term)
        for arg in guarded:
            found = d.choose(d.where(self._root(arg), lambda r: r is d.null), d.null, found)
        return self._chosen(found, [result])
