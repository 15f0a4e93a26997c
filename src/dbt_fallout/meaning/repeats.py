"""Left joins that only repeat rows, which a grouping and `max` or `count(distinct)` do not see."""

from collections.abc import Iterable
from functools import reduce
from operator import or_

from dbt_fallout.domain.sql.operators import Op
from dbt_fallout.meaning.keys import NO_KEYS
from dbt_fallout.meaning.rowsets import BLOCK, RowSet, as_block, block
from dbt_fallout.meaning.terms import CONSTANT, LEAF, ROWS, WRAP, Term, Terms, parts_of

_BLIND = (Op.MIN, Op.MAX, Op.ALL_TRUE, Op.ANY_TRUE)
_VOLATILE, _LATERAL = 1, 2
"""The first two bits of a set of marks."""


def ignores_repeats(call: Term) -> bool:
    """Of the call of an aggregate function."""
    if call.op is Op.FILTER:
        return ignores_repeats(call.args[0])
    if len(call.args) != 1:
        return False
    return call.calls(*_BLIND) or (
        call.calls(Op.COUNT, Op.SUM, Op.AVG) and call.args[0].op is Op.DISTINCT
    )


def without_repeats(terms: Terms, rows: RowSet, read: Iterable[Term]) -> RowSet:
    """The rows without the left joins that neither these values nor any condition reads."""
    inputs, filters = block(rows.term)
    joins = [each for each in inputs if (each.kind, each.text) == (ROWS, "left")]
    if not joins:
        return rows
    read = [*read, *filters]
    needed = reduce(or_, (_marks(terms, each) for each in read), 0)
    dropped: set[Term] = set()
    while True:
        idle = (
            join
            for join in joins
            if join not in dropped and inputs.count(join) == 1 and (own := _own_marks(terms, join))
            if not own & needed
            if not any(own & _marks(terms, i) for i in inputs if i not in (join, *dropped))
        )
        if (join := next(idle, None)) is None:
            break
        dropped.add(join)
    if not dropped:
        return rows
    before = rows
    while before.repeats and before.repeats[0] in dropped:
        before = before.repeats[1]
    term = as_block(terms, [each for each in inputs if each not in dropped], filters)
    return rows.like(term, NO_KEYS if before is rows else before.unique_keys)


def _own_marks(terms: Terms, join: Term) -> int:
    """What every value of its right side is marked with; nothing if we cannot tell."""
    right = join.args[0]
    if right.kind == WRAP:
        return _bit(terms, right.text) | _VOLATILE
    marks = _marks(terms, right)
    return marks | _VOLATILE if marks and not marks & _LATERAL else 0


def _is_a_table(rows: Term) -> bool:
    """A node, or rows that the SQL makes up."""
    return rows.text != BLOCK and all(arg.kind not in (ROWS, WRAP) for arg in rows.args)


def _bit(terms: Terms, mark: str) -> int:
    return terms.mark_bits.setdefault(mark, 4 << len(terms.mark_bits))


def _marks(terms: Terms, root: Term) -> int:
    """The tables that a term is written over, and the tags that tell two readings of one apart."""
    known = terms.marks
    for term in parts_of(root, known):
        marks = _VOLATILE if term.is_volatile else 0
        for arg in term.args:
            marks |= known[arg]
        if (mark := _mark(term)) is not None:
            marks |= _bit(terms, mark) | (_LATERAL if mark.startswith("outer") else 0)
        known[term] = marks
    return known[root]


def _mark(term: Term) -> str | None:
    if term.kind == LEAF or (term.kind == ROWS and _is_a_table(term)):
        return term.text.partition("\0")[0]
    if term.kind == WRAP and term.text.startswith(("again", "outer")):
        return term.text
    is_nullable = term.kind == WRAP and term.text == "nullable" and term.args[1].kind == CONSTANT
    return term.args[1].text if is_nullable else None
