"""Random SQL of the kinds that lineage tools get wrong."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

AGGREGATES = ("sum({})", "min({})", "max({})", "count({})", "count(distinct {})", "avg({})")
JOINS = ("inner join", "left join", "left join", "left join", "right join", "full join")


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


class Writer:
    """Each public method writes one kind of select over the inputs `a` and `b`."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self._names = count(1)

    def kinds(self) -> list[Callable[[Input, Input], str]]:
        simple = [self.project, self.star, self.group, self.join]
        rarer = [self.join_unique, self.join_using, self.self_join, self.semi_join, self.cross_join]
        rarer += [self.set_operation, self.subqueries, self.window, self.latest, self.top]
        return [*simple, *simple, *rarer, self.join_unique, self.distinct, self.lateral]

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

    def project(self, a: Input, _: Input) -> str:
        items = [*self._kept(a), self._computed(a.values)]
        items.append(f"{self._pick(*a.values)} as {self.fresh()}")
        if self.rng.random() < 0.25:
            items.append(self._computed([items[-1].split()[-1]]))
        return f"select {', '.join(items)}\nfrom {a.sql}{self._where(a.numbers)}"

    def star(self, a: Input, _: Input) -> str:
        x = self._pick(*a.values)
        star = self._pick(
            "*",
            f"*, {self._computed(a.values)}",
            f"* exclude ({x})",
            f"* replace ({self._scalar(a.values)} as {x})",
            f"* rename ({x} as {self.fresh()})",
        )
        return f"select {star}\nfrom {a.sql}{self._where(a.numbers)}"

    def group(self, a: Input, _: Input) -> str:
        keys = list(dict.fromkeys([self._pick(*a.keys), *self._some(a.types, 1)]))
        keys = keys[: self.rng.choice((1, 1, 2))]
        calls = [self._pick(*AGGREGATES).format(x) for x in self._some(a.values, 3)]
        calls.append(self._pick("count(*)", f"count(*) filter (where {self._predicate(a.values)})"))
        items = keys + [f"{call} as {self.fresh()}" for call in calls]
        listed, ordinals = ", ".join(keys), ", ".join(str(n + 1) for n in range(len(keys)))
        by = self._pick(listed, listed, ordinals, ordinals, "all", "all", f"rollup ({listed})")
        having = self._maybe(0.2, f"\nhaving count({self._pick(*a.values)}) > 1")
        where = self._where(a.numbers)
        return f"select {', '.join(items)}\nfrom {a.sql}{where}\ngroup by {by}{having}"

    def join(self, a: Input, b: Input, kind: str = "", key: str = "") -> str:
        left = self._kept(a, "a.") if self.rng.random() < 0.75 else ["a.*"]
        both = [f"a.{x}" for x in a.values] + [f"b.{x}" for x in b.values]
        items = [*left, *self._taken(a, b, "b"), self._computed(both)]
        on = f"a.{self._pick(*a.keys)} = b.{key or self._pick(*b.keys)}"
        on += self._maybe(0.2, f" and {self._predicate(both)}")
        join = f"{kind or self._pick(*JOINS)} {b.sql} as b on {on}"
        return f"select {', '.join(items)}\nfrom {a.sql} as a\n{join}{self._where(both, 0.2)}"

    def join_unique(self, a: Input, b: Input) -> str:
        """A left join to a side that is unique on the key, or only looks it."""
        key, x, name = self._pick(*b.keys), self._pick(*b.values), self.fresh()
        order = f"over (partition by {key} order by {x} desc)"
        right = self._pick(
            f"select {key}, sum({x}) as {name} from {b.sql} group by {key}",
            f"select {key}, max({x}) as {name} from {b.sql}{self._where(b.values, 1)} group by all",
            f"select {key}, count(*) as {name} from {b.sql} group by {key}, {x}",
            f"select distinct {key}, 1 as {name} from {b.sql}",
            f"select distinct {key}, {x} as {name} from {b.sql}",
            f"select distinct on ({key}) {key}, {x} as {name} from {b.sql} order by {key}, {x}",
            f"select {key}, {x} as {name} from {b.sql} qualify row_number() {order} = 1",
            f"select {key}, {x} as {name} from {b.sql} qualify row_number() {order} <= 2",
            f"select {key}, {x} as {name} from {b.sql} qualify rank() {order} = 1",
        )
        unique = Input(f"({right})", {name: "INTEGER"})
        return self.join(a, unique, self._pick("left join", "left join", "left join", "join"), key)

    def join_using(self, a: Input, b: Input) -> str:
        shared = [key for key in a.keys if key in b.keys]
        if not shared:
            return self.join(a, b)
        key, x, name = self._pick(*shared), self._pick(*b.values), self.fresh()
        right = self._pick(
            f"(select {key}, {x} as {name} from {b.sql})",
            f"(select {key}, min({x}) as {name} from {b.sql} group by 1)",
        )
        listed = dict.fromkeys([key, *self._some(a.types, 4), name])
        kind = self._pick(*JOINS)
        join = self._pick(*[f"{kind} {right} as b using ({key})"] * 3, f"natural {kind} {right} b")
        return f"select {self._pick('*', ', '.join(listed))}\nfrom {a.sql} as a\n{join}"

    def self_join(self, a: Input, _: Input) -> str:
        return self.join(a, a)

    def semi_join(self, a: Input, b: Input) -> str:
        on = f"a.{self._pick(*a.keys)} = b.{self._pick(*b.keys)}"
        on += f" and b.{self._pick(*b.values)} > {self.rng.randint(3, 30)}"
        join = f"{self._pick('semi', 'anti')} join {b.sql} as b on {on}"
        items = self._pick("*", ", ".join(self._kept(a, "a.")))
        return f"select {items}\nfrom {a.sql} as a\n{join}"

    def cross_join(self, a: Input, b: Input) -> str:
        name = self.fresh()
        total = f"(select max({self._pick(*b.values)}) as {name} from {b.sql}) as b"
        items = [*self._kept(a, "a."), f"a.{self._pick(*a.values)} - b.{name} as {self.fresh()}"]
        join = self._pick(",", "\ncross join")
        return f"select {', '.join(items)}\nfrom {a.sql} as a{join} {total}"

    def lateral(self, a: Input, b: Input) -> str:
        name, on = self.fresh(), f"b.{self._pick(*b.keys)} = a.{self._pick(*a.keys)}"
        inner = f"select sum(b.{self._pick(*b.values)}) as {name} from {b.sql} as b where {on}"
        items = ", ".join([*self._kept(a, "a."), f"c.{name}"])
        return f"select {items}\nfrom {a.sql} as a, lateral ({inner}) as c"

    def set_operation(self, a: Input, b: Input) -> str:
        operator = self._pick(*["union all"] * 3, "union", "except", "union all by name")
        if self.rng.random() < 0.35:
            operator = self._pick(operator, operator, "intersect")
            other = self._pick("*", ", ".join(a.types))
            sides = [f"select {x} from {a.sql}{self._where(a.numbers, 1)}" for x in ("*", other)]
        else:
            width = min(3, len(a.values), len(b.values))
            lists = [[self._pick(*t.keys), *self.rng.sample(t.values, width)] for t in (a, b)]
            sides = [
                f"select {', '.join(names)} from {t.sql}"
                for names, t in zip(lists, (a, b), strict=True)
            ]
        return f"\n{operator}\n".join(sides)

    def subqueries(self, a: Input, b: Input) -> str:
        mine, theirs, x = self._pick(*a.keys), self._pick(*b.keys), self._pick(*b.values)
        x = self._pick(x, f"b.{x}")
        match = f"from {b.sql} as b where b.{theirs} = a.{mine}"
        k = self.rng.randint(3, 30)
        item = self._pick(
            f"(select max({x}) {match})",
            f"(select count(*) {match})",
            f"(select min({x}) from {b.sql} as b)",
            f"case when exists (select 1 {match} and {x} > {k}) then 1 else 0 end",
        )
        where = self._pick(
            f"a.{mine} in (select {theirs} from {b.sql} as b where {x} > {k})",
            f"exists (select * {match})",
            f"not exists (select 1 {match} and {x} > {k})",
            f"a.{self._pick(*a.values)} >= (select min({x}) from {b.sql} as b)",
        )
        items = ", ".join([*self._kept(a, self._pick("", "a.")), f"{item} as {self.fresh()}"])
        return f"select {items}\nfrom {a.sql} as a" + self._maybe(0.5, f"\nwhere {where}")

    def window(self, a: Input, _: Input) -> str:
        key, x, y = self._pick(*a.keys), self._pick(*a.values), self._pick(*a.numbers)
        kept = self._kept(a)
        spec = f"partition by {key} order by {y}"
        total = ", ".join(dict.fromkeys([y, x, *kept]))
        call = self._pick(
            f"sum({x}) over ({spec})",
            f"rank() over ({spec} desc)",
            f"count(*) over (partition by {key})",
            f"lag({x}) over (partition by {key} order by {total})",
            f"max({x}) over (order by {total} rows between 2 preceding and current row)",
            f"min({x}) over w",
        )
        named = f"\nwindow w as ({spec})" if call.endswith(" w") else ""
        return f"select {', '.join(kept)}, {call} as {self.fresh()}\nfrom {a.sql}{named}"

    def latest(self, a: Input, _: Input) -> str:
        kept, rank = self._kept(a), self.fresh("n")
        order = ", ".join(dict.fromkeys([self._pick(*a.values), *kept[1:]]))
        call = f"row_number() over (partition by {kept[0]} order by {order})"
        items = ", ".join(kept)
        return self._pick(
            f"select {items}\nfrom {a.sql}\nqualify {call} = 1",
            f"select {items}, {call} as {rank}\nfrom {a.sql}\nqualify {rank} <= 2",
            f"select {items}\nfrom (select *, {call} as {rank} from {a.sql}) as r where {rank} = 1",
        )

    def top(self, a: Input, _: Input) -> str:
        kept = self._kept(a)
        ordinals = ", ".join(str(n + 1) for n in reversed(range(len(kept))))
        order = self._pick(f"{self._pick(*a.values)} desc, {', '.join(kept)}", ordinals, "all")
        limit = self.rng.randint(8, 20)
        return f"select {', '.join(kept)}\nfrom {a.sql}\norder by {order}\nlimit {limit}"

    def distinct(self, a: Input, _: Input) -> str:
        items = self._pick("*", ", ".join(self._kept(a, most=2)))
        return f"select distinct {items}\nfrom {a.sql}"
