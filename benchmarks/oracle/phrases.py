"""The small pieces of a random query."""

import random
from dataclasses import dataclass
from itertools import count


@dataclass(frozen=True)
class Input:
    """Something that can follow `from`."""

    sql: str
    types: dict[str, str]

    @property
    def numbers(self) -> list[str]:
        return [name for name, kind in self.types.items() if kind != "VARCHAR"]

    @property
    def keys(self) -> list[str]:
        """Keys share one small range of values, so any two of them join."""
        return [name for name in self.numbers if name.endswith("id")] or self.numbers

    @property
    def values(self) -> list[str]:
        return [name for name in self.numbers if not name.endswith("id")] or self.numbers


class Phrases:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self._names = count(1)

    def fresh(self, prefix: str = "v") -> str:
        return f"{prefix}{next(self._names)}"

    def _pick(self, *options: str) -> str:
        return self.rng.choice(options)

    def _some(self, names, most: int) -> list[str]:
        names = list(names)
        return self.rng.sample(names, min(len(names), self.rng.randint(max(1, most - 2), most)))

    def _maybe(self, chance: float, text: str) -> str:
        return text if self.rng.random() < chance else ""

    def _scalar(self, numbers: list[str]) -> str:
        x, y = self._pick(*numbers), self._pick(*numbers)
        k = self.rng.randint(2, 9)
        return self._pick(
            f"{x} + {y}",
            f"{x} * {k}",
            f"coalesce({x}, {y}, 0)",
            f"case when {x} > {k * 3} then {y} else {k} end",
            f"greatest({x}, {k * 3})",
            f"cast({x} as bigint) - {k}",
            f"{x} / nullif({y}, 0)",
        )

    def _predicate(self, numbers: list[str]) -> str:
        x, k = self._pick(*numbers), self.rng.randint(1, 6)
        options = (f"{x} > {k}", f"{x} is not null", f"{x} <> {k}", f"{x} not in ({k}, {k + 2})")
        return self._pick(*options, f"({x} >= {k} or {self._pick(*numbers)} is null)")

    def _where(self, numbers: list[str], chance: float = 0.35) -> str:
        terms = [self._predicate(numbers) for _ in range(self.rng.choice((1, 1, 2)))]
        return self._maybe(chance, f"\nwhere {' and '.join(terms)}")

    def _kept(self, a: Input, prefix: str = "", most: int = 4) -> list[str]:
        names = dict.fromkeys([self._pick(*a.keys), *self._some(a.types, most)])
        return [prefix + name for name in names]

    def _computed(self, numbers: list[str]) -> str:
        return f"{self._scalar(numbers)} as {self.fresh()}"

    def _taken(self, a: Input, b: Input, alias: str) -> list[str]:
        return [
            f"{alias}.{name} as {self.fresh()}"
            if name in a.types
            else self._pick(name, f"{alias}.{name}", f"coalesce({alias}.{name}, 0) as {name}")
            for name in self._some(b.values, 2)
        ]
