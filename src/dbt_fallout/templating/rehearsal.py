"""Stand-in answers from the warehouse, for a rendering that only learns what a template asks it.

The SQL of such a rendering is never used.
"""

from typing import Any

from dbt_fallout.templating.conditions import StandIn
from dbt_fallout.templating.placeholders import placeholder

ANSWER = placeholder("var", "answer")


class Cell(StandIn):
    """Text, a number or a date, as the template pleases."""

    def __getattr__(self, name: str) -> "Cell":
        super().__getattr__(name)
        return self

    def _itself(self, *args: Any, **kwargs: Any) -> "Cell":
        return self

    def _holds(self, other: object) -> bool:
        return True

    def __index__(self) -> int:
        return 1

    __call__ = __add__ = __radd__ = __sub__ = __rsub__ = _itself
    __mul__ = __rmul__ = __truediv__ = __floordiv__ = _itself
    __lt__ = __le__ = __gt__ = __ge__ = _holds


class Answer(list[Any]):
    """A table, row or column of one item, which any name or position selects."""

    def __getitem__(self, key: Any) -> Any:
        return self if isinstance(key, slice) else super().__getitem__(0)

    @property
    def columns(self) -> "Answer":
        return self

    rows = columns

    def values(self) -> list[Any]:
        return list(self)


def table_of(value: Any) -> Answer:
    return Answer([Answer([value])])
