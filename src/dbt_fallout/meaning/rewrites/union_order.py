"""Branches of a union that read one table and have changed places.

The first form orders branches by their tables, so these keep the order that they are written in.
"""

from collections.abc import Iterable, Iterator, Sequence

from dbt_fallout.meaning.rewrites.form import rebuilt
from dbt_fallout.meaning.terms import EITHER, ROWS, Term, Terms, parts_of


def reorderings(
    terms: Terms, old: Sequence[Term], new: Sequence[Term], more: Iterable[Term]
) -> Iterator[dict[Term, Term]]:
    """Each gives the terms of `new` and `more` with their branches in the order that `old` has."""
    before, after = _unions(old), _unions(new)
    roots = (*new, *more)
    for count in sorted({len(union.args) for union in after - before}):
        were, are = (_branches(unions, count) for unions in (before, after))
        if were != are and len(set(are)) == count and set(were) == set(are):
            yield _reordered(terms, roots, [are.index(branch) for branch in were])


def _is_a_union(term: Term) -> bool:
    return term.kind in (EITHER, ROWS) and term.text.partition("\0")[0] == "union"


def _unions(roots: Sequence[Term]) -> set[Term]:
    seen, fresh = set(roots), set(roots)
    while fresh:
        fresh = {arg for term in fresh for arg in term.args} - seen
        seen |= fresh
    return set(filter(_is_a_union, seen))


def _branches(unions: set[Term], count: int) -> list[frozenset[Term]]:
    """Each as its rows and its values."""
    alike = [union for union in unions if len(union.args) == count]
    return [frozenset(union.args[place] for union in alike) for place in range(count)]


def _reordered(terms: Terms, roots: Sequence[Term], order: Sequence[int]) -> dict[Term, Term]:
    """Rows and values must move together, so every union of that many branches is reordered."""
    done: dict[Term, Term] = {}
    for root in roots:
        for term in parts_of(root, done):
            args = tuple(done[arg] for arg in term.args)
            if _is_a_union(term) and len(args) == len(order):
                word, *tables = term.text.split("\0")
                text = "\0".join([word, *(tables[place] for place in order if tables)])
                done[term] = terms.make(term.kind, text, tuple(args[place] for place in order))
            else:
                done[term] = rebuilt(terms, term, args)
    return done
