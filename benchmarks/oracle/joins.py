"""Random joins."""

from benchmarks.oracle.phrases import Input, Phrases

JOINS = ("inner join", "left join", "left join", "left join", "right join", "full join")


class JoinWriter(Phrases):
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

    def join_twice(self, a: Input, b: Input) -> str:
        """The second join's key comes from the first one's right side."""
        key, x, first, second = (
            self._pick(*b.keys),
            self._pick(*b.values),
            self.fresh(),
            self.fresh(),
        )
        sides = [
            f"(select {key}, {call}({x}) as {name} from {b.sql} group by {key})"
            for call, name in (("min", first), ("sum", second))
        ]
        items = ", ".join(
            [*self._kept(a, "a."), self._pick(f"b.{first}", "1 as one"), f"c.{second}"]
        )
        return (
            f"select {items}\nfrom {a.sql} as a"
            f"\nleft join {sides[0]} as b on b.{key} = a.{self._pick(*a.keys)}"
            f"\n{self._pick(*JOINS)} {sides[1]} as c on c.{key} = b.{self._pick(key, first)}"
        )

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
