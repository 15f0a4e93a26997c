"""Canonical forms. Two expressions or row sets that mean the same are one `Term` object.

Acknowledgements hold digests of these forms, so they must stay as they are: a new proof belongs in
`rewrites`, or rests on facts about parents, which the digests are taken without.

A value's term is written over the columns of boundary nodes, through any number of CTEs and
models. It says what the value is for a given row; which rows there are is the row set's term.
"""

import hashlib
from collections.abc import Container, Iterable, Iterator
from operator import attrgetter

from dbt_fallout.domain.sql import plan
from dbt_fallout.domain.sql.operators import (
    COMMUTATIVE,
    PLAIN,
    STRICT,
    VOLATILE,
    Op,
    Operator,
    detailed,
    other,
)
from dbt_fallout.meaning.proofs import Proofs
from dbt_fallout.meaning.warehouse import Warehouse

LEAF = "leaf"
CONSTANT = "constant"
CALL = "call"
EITHER = "either"
AGGREGATE = "aggregate"
SUBQUERY = "subquery"
WRAP = "wrap"
"""A value seen through a join or from a subquery: `args[0]`, in the context `args[1:]`."""
ROWS = "rows"

TOTAL = "total"
"""The one row of a grand total."""
LOOKUP_SIDE = "lookup side"
"""Wraps the right side's values in the condition of a join that keeps none of its rows."""

_FLAT = (Op.AND, Op.OR)
_REWRITTEN = frozenset({Op.CASE, Op.COALESCE, Op.AT_MOST, Op.LESS})
_SIMPLIFIED = _REWRITTEN | {*_FLAT, Op.CAST, Op.FIELD, Op.SET}
# Pushing a context down copies the term. Past this size the context stays on top.
PUSH_LIMIT = 200
_NO_OPERATOR = other("")


class Term:
    __slots__ = (
        "args",
        "is_constant",
        "is_strict",
        "is_volatile",
        "kind",
        "op",
        "operator",
        "serial",
        "size",
        "text",
    )

    def __init__(
        self, kind: str, text: str, args: "tuple[Term, ...]", serial: int, operator: Operator
    ) -> None:
        self.kind = kind
        self.text = text
        self.args = args
        self.serial = serial
        self.operator = operator
        self.op = op = operator.name
        """`Op.OTHER` for all but calls."""
        self.size = 1
        self.is_volatile = bool(op.traits & VOLATILE)
        self.is_constant = kind == CONSTANT and not self.is_volatile
        self.is_strict = kind == LEAF or (kind == AGGREGATE and args[0].text != TOTAL)
        """Whether it is NULL on a row that an outer join made up."""
        if kind == CALL:
            size, is_constant, is_strict = 1, not self.is_volatile, False
            for arg in args:
                size += arg.size
                is_constant = is_constant and arg.is_constant
                is_strict = is_strict or arg.is_strict
            self.size = min(size, PUSH_LIMIT + 1)
            self.is_constant, self.is_strict = is_constant, is_strict and bool(op.traits & STRICT)
        elif kind == WRAP:
            self.is_strict = args[0].is_strict and text != "lookup"

    def calls(self, *names: Op) -> bool:
        """Whether it is one of these operators, over some operands."""
        return self.kind == CALL and self.op in names

    def has(self, trait: int) -> bool:
        return self.kind == CALL and bool(self.op.traits & trait)


_serial = attrgetter("serial")


class Terms:
    """Makes terms, each once."""

    def __init__(self, warehouse: Warehouse | None = None) -> None:
        self.warehouse = warehouse or Warehouse()
        self.proofs = Proofs()
        self.by_branch: dict[tuple[Term, int], tuple[Term, ...]] = {}
        self.marks: dict[Term, int] = {}
        """For `repeats`: what each term is written over, as a set of `mark_bits`."""
        self.mark_bits: dict[str, int] = {}
        self._made: dict[tuple[str, str, tuple[Term, ...]], Term] = {}
        self._wrapped: dict[tuple[str, Term, tuple[Term, ...]], Term] = {}
        self._digests: dict[Term, str] = {}
        self._blanked: dict[tuple[frozenset[Term] | None, bool], dict[Term, Term]] = {}

    def make(
        self, kind: str, text: str, args: tuple[Term, ...] = (), operator: Operator = _NO_OPERATOR
    ) -> Term:
        key = (kind, text, args)
        term = self._made.get(key)
        if term is None:
            term = self._made[key] = Term(kind, text, args, len(self._made), operator)
        return term

    def leaf(self, symbol: str, column: str) -> Term:
        return self.make(LEAF, f"{symbol}\0{column}")

    def call(self, operator: Op | Operator, args: tuple[Term, ...]) -> Term:
        if not isinstance(operator, Operator):
            operator = PLAIN[operator]
        name = operator.name
        if operator.is_bare:
            return self.make(CONSTANT, operator.key, (), operator)
        if name in _SIMPLIFIED:
            simpler = self._simplified(operator, args)
            if isinstance(simpler, Term):
                return simpler
            args = simpler
        if name.traits & COMMUTATIVE:
            args = tuple(sorted(args, key=_serial))
        return self.make(CALL, operator.key, args, operator)

    def _simplified(self, operator: Operator, args: tuple[Term, ...]) -> Term | tuple[Term, ...]:
        """What stands for the whole call, or else its operands."""
        name = operator.name
        if name in _REWRITTEN:
            return self._rewritten(name, args) or args
        if name in _FLAT:
            parts = {part for arg in args for part in self.operands(name, arg)}
            return parts.pop() if len(parts) == 1 else tuple(parts)
        if name is Op.CAST:
            return args[0] if args[0].operator == operator else args
        if name is Op.SET:
            return tuple(set(args))
        if args[0].op is not Op.STRUCT:
            return args
        members = dict(zip(args[0].operator.operands, args[0].args, strict=False))
        return members.get(operator.detail.lower()) or args

    def _rewritten(self, operator: Op, args: tuple[Term, ...]) -> Term | None:
        """The same call as linters, and people, also write it."""
        last = args[-1]
        if operator == Op.COALESCE:
            flat = tuple(part for arg in args for part in self.operands(operator, arg))
            return self.call(operator, flat) if len(flat) > len(args) else None
        if operator != Op.CASE:
            first = (operator, last.text) in ((Op.AT_MOST, "1"), (Op.LESS, "2"))
            numbered = unwrapped(args[0])
            if first and (numbered.kind, numbered.text) == (AGGREGATE, plan.ROW_NUMBER):
                return self.call(Op.EQUAL, (args[0], self.make(CONSTANT, "1")))
            return None
        if last.op is Op.CASE:
            return self.call(operator, args[:-1] + last.args)
        if len(args) != 3:
            return None
        test, result, _ = args
        true, false = self.make(CONSTANT, "true"), self.make(CONSTANT, "false")
        if {result, last} == {true, false}:
            holds = self.call(Op.COALESCE, (test, false))
            return holds if result is true else self.call(Op.NOT, (holds,))
        if test.op is Op.NOT:
            test, result, last = test.args[0], last, result
        if test.op is Op.IS_NULL and test.args[0] is last:
            return self.call(Op.COALESCE, (last, result))
        return None

    def set_of(self, terms: Iterable[Term]) -> Term:
        return self.call(Op.SET, tuple(terms))

    @staticmethod
    def operands(operator: Op, term: Term) -> tuple[Term, ...]:
        return term.args if term.op is operator else (term,)

    def pick(self, name: str, unnamed: Term) -> Term:
        """One column out of the unnamed ones, as it would be had it been listed."""
        if unnamed.kind == LEAF:
            return self.leaf(unnamed.text.rpartition("\0")[0], name)
        if unnamed.kind == WRAP:
            return self.wrap(unnamed.text, self.pick(name, unnamed.args[0]), unnamed.args[1:])
        if unnamed.kind == EITHER:
            return self.make(EITHER, unnamed.text, tuple(self.pick(name, a) for a in unnamed.args))
        if unnamed.op is Op.FIELDS:
            return self.call(detailed(Op.FIELD, name), unnamed.args)
        return self.call(other(f"pick:{name}"), (unnamed,))

    def wrap(self, how: str, term: Term, context: tuple[Term, ...] = ()) -> Term:
        """The term in a context, which is pushed down to the leaves where that keeps its meaning.

        So `(a + 1) seen through a join` and `(a seen through the join) + 1` are one term.
        """
        nullable = how in ("lookup", "nullable")
        if nullable and term.kind == CALL and self.warehouse.fills_with_defaults:
            return self.make(WRAP, how, (term, *context))
        if how == "nullable" and term.is_strict:
            return term
        if term.is_constant and not nullable:
            return term
        if (
            term.kind != CALL
            or term.size > PUSH_LIMIT
            or (nullable and not term.is_strict)
            or term.is_volatile
        ):
            return self.make(WRAP, how, (term, *context))
        key = (how, term, context)
        pushed = self._wrapped.get(key)
        if pushed is None:
            args = tuple(a if a.is_constant else self.wrap(how, a, context) for a in term.args)
            pushed = self._wrapped[key] = self.call(term.operator, args)
        return pushed

    def digest(self, root: Term) -> str:
        """A name for the term that is the same in every process."""
        known = self._digests
        for term in parts_of(root, known):
            parts = [known[arg] for arg in term.args]
            if term.has(COMMUTATIVE):
                parts.sort()
            text = "\1".join([term.kind, term.text, *parts])
            known[term] = hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:32]
        return known[root]

    def without_rows(
        self, root: Term, rows: Iterable[Term] | None = None, *, bare: bool = False
    ) -> Term:
        """The term with these row sets, or all of them, blanked out of its aggregates and lookups.

        A `bare` term also loses the marks of the joins that it came through, and that of an
        incremental model whose first and later runs then agree.
        """
        blank = self.make(ROWS, "")
        rows = None if rows is None else frozenset(rows)
        known = self._blanked.setdefault((rows, bare), {})
        for term in parts_of(root, known, whole=ROWS):
            if term.kind == ROWS:
                known[term] = blank if rows is None or term in rows else term
                continue
            args = tuple(known[arg] for arg in term.args)
            if (
                term.kind == WRAP and bare and term.text.startswith(("lookup", "nullable", "again"))
            ) or (
                bare and (term.kind, term.text) == (EITHER, "incremental") and len(set(args)) == 1
            ):
                known[term] = args[0]
            elif term.kind == CALL:
                known[term] = self.call(term.operator, args)
            else:
                known[term] = self.make(term.kind, term.text, args, term.operator)
        return known[root]


def unwrapped(term: Term) -> Term:
    while term.kind == WRAP:
        term = term.args[0]
    return term


def parts_of(root: Term, done: Container[Term] = (), whole: str = "") -> Iterator[Term]:
    """The terms under `root`, each once and after its operands, but for those that are `done`.

    A term of the kind `whole` is not looked into.
    """
    seen, stack = set[Term](), [(root, iter((root,)))]
    while True:
        for part in stack[-1][1]:
            if part not in seen and part not in done:
                seen.add(part)
                if part.args and part.kind != whole:
                    stack.append((part, reversed(part.args)))
                    break
                yield part
        else:
            if len(stack) == 1:
                return
            yield stack.pop()[0]
