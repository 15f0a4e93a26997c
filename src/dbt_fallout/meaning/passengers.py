"""The values of a GROUP BY or DISTINCT that split no group, as the others decide them.

In `from items join orders using (order_id) group by order_id, status`, `status` is such a
passenger if `order_id` is a key of `orders`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from dbt_fallout.domain.claims import PROVEN, Basis
from dbt_fallout.domain.sql import plan
from dbt_fallout.domain.sql.operators import Op, Operator
from dbt_fallout.meaning.dependence import follows_from
from dbt_fallout.meaning.keys import Key, not_null, ranked
from dbt_fallout.meaning.rowsets import Pair
from dbt_fallout.meaning.terms import CALL, Term, Terms

_KEEPS_LEFT = ("inner", "left", "semi", "anti")
_MAX_NESTING = 8


class _Rule(NamedTuple):
    """Rows that agree on `needs` agree on `gives`."""

    needs: frozenset[Term]
    gives: frozenset[Term]
    basis: Basis


def spine(steps: Sequence[plan.Step], rows: int) -> list[int]:
    """A row set, then each whose rows it takes with their values as they are."""
    found = [rows]
    while True:
        op, text, args = steps[found[-1]]
        if op == plan.JOIN and steps[args[0]][1] in _KEEPS_LEFT:
            found.append(steps[args[0]][2][0])
        elif op in (plan.FILTER, plan.KEYED, plan.GROUP) or text == plan.SUBSET + "first":
            found.append(args[0])
        else:
            return found


def atoms(steps: Sequence[plan.Step], roots: Iterable[int]) -> set[int]:
    """The values that these are computed from by operators, or are."""
    found, seen, stack = set(), set(), list(roots)
    while stack:
        if (position := stack.pop()) not in seen:
            seen.add(position)
            op, _, args = steps[position]
            if isinstance(op, Operator) and args:
                stack += args
            elif op != plan.CONSTANT:
                found.add(position)
    return found


class Passengers:
    def __init__(self, terms: Terms, steps: Sequence[plan.Step], values: list[Any]) -> None:
        self._terms, self._steps, self._values = terms, steps, values
        # The keys of a lateral subquery hold for one outer row at a time.
        self._is_lateral = any(op == plan.OUTER for op, _, _ in steps)

    def without(
        self, args: Sequence[int], key: frozenset[Term], believes: Callable[[Basis], bool]
    ) -> Key:
        """`key` less its passengers, for the grouping whose step has these arguments."""
        if len(key) < 2:
            return Key(key)
        equal: list[Term] = []
        found = self._rules(args[0], args[1:], equal, 0)
        rules = [rule for rule in found if believes(rule.basis)]
        twins = [pair for test in equal for pair in (test.args, test.args[::-1])]
        basis = PROVEN
        # The newest goes first: of two keys of one table, that is the one that an edit added.
        for value in sorted(key, key=lambda term: -term.serial) if rules else ():
            if (grounds := _decided(value, key - {value}, rules, twins)) is not None:
                key, basis = key - {value}, basis | grounds
        return Key(key, basis=basis)

    def _rules(self, rows: int, read: Iterable[int], equal: list[Term], depth: int) -> list[_Rule]:
        steps, values = self._steps, self._values
        chain = spine(steps, rows)
        joins = [step for step in chain[:-1] if steps[step][0] == plan.JOIN]
        tests = [
            test
            for step in chain[:-1]
            if steps[step][0] == plan.FILTER or (step in joins and self._pair(step).kind == "inner")
            for test in steps[step][2][1:]
        ]
        equal += [values[test] for test in tests if values[test].op is Op.EQUAL]
        present = not_null(values[test] for test in tests)
        used = atoms(steps, [*read, *tests, *(test for j in joins for test in steps[j][2][1:])])
        homes = {atom: self._home(atom, chain) for atom in used}
        rules = []
        for place, step in enumerate(chain):
            gives = frozenset(values[atom] for atom, home in homes.items() if home >= place)
            for key in ranked(values[step].unique_keys()) if gives else ():
                if key.unless_null <= present:
                    rules.append(_Rule(key.values, gives, key.basis))
        for join in joins if not self._is_lateral and depth < _MAX_NESTING else ():
            rules += self._of_right_side(join, used, present, depth)
        return rules

    def _pair(self, join: int) -> Pair:
        pair: Pair = self._values[self._steps[join][2][0]]
        return pair

    def _home(self, atom: int, chain: list[int]) -> int:
        """The place in the chain of the row set in which a value is first seen; -1 if in none."""
        op, text, args = self._steps[atom]
        if op == plan.PICK:
            return self._home(args[0], chain)
        if op == plan.RIGHT:
            join = next((s for s in chain if self._steps[s][2][:1] == args[:1]), None)
            return chain.index(join) if join and self._pair(join).kind == "inner" else -1
        if op in (plan.JOINED, plan.AGGREGATE) and args[0] in chain:
            return chain.index(args[0])
        is_below = op in (plan.COLUMN, plan.JOINED, plan.AGGREGATE) or text == "union"
        return len(chain) - 1 if is_below else -1

    def _of_right_side(
        self, join: int, used: set[int], present: set[Term], depth: int
    ) -> Iterator[_Rule]:
        steps, values, pair = self._steps, self._values, self._pair(join)
        pair_step, *conditions = steps[join][2]
        if pair.kind not in ("inner", "left"):
            return
        owners = {(plan.JOINED, join), *([(plan.RIGHT, pair_step)] * (pair.kind == "inner"))}
        ours = [atom for atom in used if (steps[atom][0], *steps[atom][2][:1]) in owners]
        everything = frozenset(values[atom] for atom in ours)

        def lift(value: Term) -> Term:
            return pair.after("right", value)

        if pair.kind == "inner":
            for key in ranked(pair.right.unique_keys()):
                if (key := key.moved(lift)).unless_null <= present:
                    yield _Rule(key.values, everything, key.basis)
            inside = [steps[atom][2][1] for atom in ours]
            for rule in self._rules(steps[pair_step][2][1], inside, [], depth + 1):
                needs, gives = (frozenset(map(lift, each)) for each in rule[:2])
                yield _Rule(needs, gives, rule.basis)
            return
        by = [atom for atom in atoms(steps, conditions) if steps[atom][0] != plan.RIGHT]
        is_plain = all(_is_steady(values[test]) for test in conditions)
        for key in ranked(pair.matching_keys()):
            if is_plain:
                yield _Rule(frozenset(values[atom] for atom in by), everything, key.basis)
            # The row that is made up for want of a match must differ from all that match.
            if key.values and pair.is_by_equality and not self._terms.warehouse.fills_with_defaults:
                yield _Rule(key.moved(lift).values, everything, key.basis)


def _is_steady(test: Term) -> bool:
    return not test.is_volatile and (test.kind != CALL or all(map(_is_steady, test.args)))


def _decided(
    value: Term, given: frozenset[Term], rules: list[_Rule], twins: list[tuple[Term, ...]]
) -> Basis | None:
    """The grounds on which the given values decide this one, if they do."""
    known, basis = set(given), PROVEN

    def is_known(term: Term) -> bool:
        return term in known or follows_from(term, known)

    while not is_known(value):
        alike = {theirs for ours, theirs in twins if is_known(ours)}
        useful = (
            rule
            for rule in rules
            if not rule.gives <= known and all(n in alike or is_known(n) for n in rule.needs)
        )
        rule = min(useful, key=lambda r: (value not in r.gives, len(r.basis)), default=None)
        if rule is None:
            return None
        known |= rule.gives
        basis |= rule.basis
    return basis
