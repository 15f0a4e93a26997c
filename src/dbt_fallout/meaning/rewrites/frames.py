"""How row sets are put together, their conditions and values aside.

No respelling moves that frame. So two row sets whose frames differ need no proof, and two with one
frame can be the same only if their parts are, which are smaller and quicker to tell apart.
"""

from collections import Counter

from dbt_fallout.meaning.rowsets import BLOCK
from dbt_fallout.meaning.terms import ROWS, WRAP, Term, unwrapped

Pair = tuple[Term, Term]


class Frames:
    def __init__(self) -> None:
        self._of: dict[Term, int] = {}
        self._numbers: dict[tuple[str, tuple[int, ...]], int] = {}
        self._innermost: dict[Pair, Pair] = {}

    def innermost(self, old: Term, new: Term) -> Pair | None:
        """Two parts that differ, and must be one for the wholes to be. None for two frames."""
        if self._frame(old) != self._frame(new):
            return None
        path = [(old, new)]
        while path[-1] not in self._innermost and (
            below := next((p for p in self._pairs(*path[-1]) if p[0] is not p[1]), None)
        ):
            path.append(below)
        # A left join is spelt by what is equal in the rows around it, so it cannot stand alone.
        while len(path) > 1 and path[-1] not in self._innermost and path[-1][0].text == "left":
            path.pop()
        found = self._innermost.get(path[-1], path[-1])
        self._innermost.update(dict.fromkeys(path, found))
        return found

    def _pairs(self, old: Term, new: Term) -> list[Pair]:
        ours, theirs = _parts(old), _parts(new)
        if _unfiltered(old).text != BLOCK:
            return list(zip(ours, theirs, strict=True))
        # The inputs of a join have no order, so only a frame that one alone has tells its twin.
        counts, twins = Counter(map(self._of.get, ours)), {self._of[each]: each for each in theirs}
        return [(each, twins[self._of[each]]) for each in ours if counts[self._of[each]] == 1]

    def _frame(self, root: Term) -> int:
        stack = [root]
        while stack:
            if (rows := stack.pop()) in self._of:
                continue
            parts, text = _parts(rows), _unfiltered(rows).text
            if waiting := [part for part in parts if part not in self._of]:
                stack += [rows, *waiting]
                continue
            frames = [self._of[part] for part in parts]
            key = text, tuple(sorted(frames) if text == BLOCK else frames)
            self._of[rows] = self._numbers.setdefault(key, len(self._numbers))
        return self._of[root]


def _unfiltered(rows: Term) -> Term:
    """A filter may turn out to keep every row. A mark only tells two readings of a table apart."""
    while rows.kind == WRAP or (rows.text == BLOCK and len(rows.args[0].args) == 1):
        rows = rows.args[0] if rows.kind == WRAP else rows.args[0].args[0]
    return rows


def _parts(rows: Term) -> list[Term]:
    rows = _unfiltered(rows)
    operands = rows.args[0].args if rows.text == BLOCK else rows.args
    return [each for each in map(unwrapped, operands) if each.kind == ROWS]
