"""Random SQL of the kinds that lineage tools get wrong."""

from collections.abc import Callable

from benchmarks.oracle.joins import JoinWriter
from benchmarks.oracle.phrases import Input

AGGREGATES = ("sum({})", "min({})", "max({})", "count({})", "count(distinct {})", "avg({})")


class Writer(JoinWriter):
    """Each kind of select is a method over the inputs `a` and `b`."""

    def kinds(self) -> list[Callable[[Input, Input], str]]:
        simple = [self.project, self.star, self.group, self.join]
        rarer = [self.join_unique, self.join_using, self.self_join, self.semi_join, self.cross_join]
        rarer += [self.set_operation, self.subqueries, self.window, self.latest, self.top]
        rarer += [self.join_unique, self.distinct, self.lateral, self.join_twice, self.exotic]
        return [*simple, *simple, *rarer, self.exotic]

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

    def exotic(self, a: Input, b: Input) -> str:
        kept, new, t = ", ".join(self._kept(a)), self.fresh(), a.sql
        key, x, y = self._pick(*a.keys), self._pick(*a.values), self._pick(*a.values)
        other = f"select {self._pick(*b.keys)}, {self._pick(*b.values)} from {b.sql}"
        return self._pick(
            f"select {kept}, hash(whole) % 50 as {new} from {t} as whole",
            f"select {kept}, unnest([{x}, {y}]) as {new} from {t}",
            f"select {kept}, s.p as {new} from (select *, {{'p': {x}, 'q': {y}}} as s from {t})",
            f"select {kept}, list_sum(list_transform([{x}], lambda e: e + {y})) {new} from {t}",
            f"select columns('^({key}|v.*)$'), {x} + 1 as {new} from {t}",
            f"select {kept}, n from {t} join (values (1), (2), (3)) as t (n) on {key} % 4 = n",
            f"select {kept}, {new} from {t} left join ({other}) as t (k, {new}) on k = {key}",
            f"select {kept}, {new} from (with t as (select *, {x} - 1 as {new} from {t}) from t)",
            f"select {key}, sum({x}) as {new}, sum(sum({y})) over (order by {key}) {self.fresh()}"
            f" from {t} group by {key}",
            f"select * from (select {key}, {x} % 2 as k, {y} as z from {t})"
            f" pivot (sum(z) for k in (0 as {new}, 1 as {self.fresh()}))",
        )
