"""A warehouse of any size: staging to marts in six layers, 27 columns a model.

Depth and fan-in do not depend on the size, so a typical staging model has about as many
descendants at any size. Every model reads `amount` from both of its parents: an edit to that
column reaches every descendant, and nothing can be pruned.
"""

import random
from itertools import product

from benchmarks.projects.blueprint import Blueprint, Edit, Model, reachable, ref, source

LAYERS = ("staging", "intermediate", "intermediate", "intermediate", "marts", "marts")
PREFIXES = {"staging": "stg", "intermediate": "int", "marts": "fct"}
HUBS = 3
"""Staging models that the whole project joins, as a calendar or a customer table is."""
MODELS_PER_FOLDER = 12

SUBJECTS = ("order", "refund", "invoice", "visit", "shipment", "ticket", "lease", "claim", "trip")
MEASURES = ("fee", "tax", "cost", "margin", "weight", "units", "discount", "credit", "score")
LABELS = ("channel", "region", "tier", "currency", "segment", "carrier")
NUMBERS = ["_".join(pair) for pair in product(SUBJECTS, MEASURES)]
TEXTS = ["_".join(pair) for pair in product(SUBJECTS, LABELS)]
COMMON = {
    "record_id": "BIGINT",
    "account_id": "BIGINT",
    "created_at": "TIMESTAMP",
    "status": "VARCHAR",
    "amount": "DOUBLE",
}
TESTS = (("unique", "record_id"), ("not_null", "record_id"))

STAGING = """\
with source as (

    select * from {table}

),

renamed as (

    select
        id as record_id,
        account as account_id,
        cast(created as timestamp) as created_at,
        lower(state) as status,
        cents / 100 as amount,
        {rest}
    from source
    where {{{{ is_live('deleted') }}}}

)

select * from renamed
"""

DOWNSTREAM = """\
with base as (

    select * from {base}

),

totals as (

    select
        account_id,
        sum(amount) as total_amount,
        sum({other[0]}) as summed,
        max({other[1]}) as largest,
        avg({other[2]}) as mean,
        count(*) as records
    from {joined}
    where status <> 'void'
    group by account_id

),

final as (

    select
        base.record_id,
        base.account_id,
        base.created_at,
        base.status,
        base.amount + coalesce(totals.total_amount, 0) as amount,
        {kept},
        case
            when base.{own[0]} > {limit} then 'high'
            when totals.records > 3 then 'frequent'
            else 'low'
        end as {label},
        coalesce(totals.summed, 0) as {new[0]},
        totals.largest as {new[1]},
        round(totals.mean, 2) as {new[2]},
        base.{own[1]} / nullif(totals.records, 0) as {new[3]},
        base.{own[2]} - base.{own[3]} as {new[4]},
        sum(base.amount) over (
            partition by base.account_id order by base.created_at
        ) as {new[5]},
        lag(base.{own[4]}) over (
            partition by base.account_id order by base.created_at, base.record_id
        ) as {new[6]}
    from base
    left join totals on base.account_id = totals.account_id

)

select * from final
"""
NEXT_ITEM = ",\n        "


def layered(size: int, seed: int = 0) -> Blueprint:
    rng = random.Random(seed)
    macros = {"is_live": "{{ column }} = 0", "tidy": "nullif(trim({{ column }}), '')"}
    project = Blueprint(sources={}, models=[], macros=macros)
    layers: list[list[Model]] = []
    for depth, layer in enumerate(LAYERS):
        count = len(range(depth, size, len(LAYERS)))
        made = []
        for index in range(count):
            name = f"{PREFIXES[layer]}_{rng.choice(SUBJECTS)}s_{len(project.models) + index}"
            folder = f"{layer}/area_{depth}_{index // MODELS_PER_FOLDER}"
            if depth == 0:
                sql, columns = _staging(rng, project, name)
            else:
                base = layers[-1][index]
                sql, columns = _downstream(rng, base, _joined(rng, layers))
            documented = tuple(columns)[: 27 if layer == "marts" else 8]
            made.append(Model(name, folder, sql, columns, documented, TESTS))
        layers.append(made)
        project.models += made
    project.exposures = {f"{model.name}_board": [model.name] for model in layers[-1][::10]}
    project.edits = _edits(project, layers[0])
    return project


def _joined(rng: random.Random, layers: list[list[Model]]) -> Model:
    return rng.choice(layers[0][:HUBS] if rng.random() < 0.1 else layers[-1])


def _columns(texts: list[str], numbers: list[str]) -> dict[str, str]:
    return dict.fromkeys(texts, "VARCHAR") | dict.fromkeys(numbers, "DOUBLE")


def _own(model: Model, data_type: str) -> list[str]:
    return [n for n, kind in model.columns.items() if kind == data_type and n not in COMMON]


def _staging(rng: random.Random, project: Blueprint, name: str) -> tuple[str, dict[str, str]]:
    texts, numbers = rng.sample(TEXTS, 7), rng.sample(NUMBERS, 15)
    table = name.removeprefix("stg_")
    raw = dict(zip(("id", "account", "created", "state", "cents"), COMMON.values(), strict=True))
    project.sources[table] = raw | {"deleted": "INTEGER"} | _columns(texts, numbers)
    items = [f"{{{{ tidy('{text}') }}}} as {text}" for text in texts[:2]] + texts[2:]
    items += [f"coalesce({number}, 0) as {number}" for number in numbers[:4]] + numbers[4:]
    sql = STAGING.format(table=source(table), rest=NEXT_ITEM.join(items))
    return sql, COMMON | _columns(texts, numbers)


def _downstream(rng: random.Random, base: Model, joined: Model) -> tuple[str, dict[str, str]]:
    texts, numbers = rng.sample(_own(base, "VARCHAR"), 6), rng.sample(_own(base, "DOUBLE"), 8)
    label = rng.choice([name for name in TEXTS if name not in base.columns])
    new = rng.sample([name for name in NUMBERS if name not in base.columns], 7)
    sql = DOWNSTREAM.format(
        base=ref(base.name),
        joined=ref(joined.name),
        own=rng.sample(_own(base, "DOUBLE"), 5),
        other=rng.sample(_own(joined, "DOUBLE"), 3),
        kept=NEXT_ITEM.join(f"base.{name}" for name in texts + numbers),
        limit=rng.randrange(10, 1000),
        label=label,
        new=new,
    )
    return sql, COMMON | _columns(texts, numbers) | _columns([label], new)


def _edits(project: Blueprint, staging: list[Model]) -> dict[str, Edit]:
    children = project.children()
    ranked = sorted(staging, key=lambda model: len(reachable(children, [model.name])))
    return {
        "column": Edit(ranked[len(ranked) // 2].path, "cents / 100", "cents / 100{n}"),
        "hub": Edit(ranked[-1].path, "cents / 100", "cents / 100{n}"),
        "worst": Edit("macros/is_live.sql", " = 0", " <= {n}"),
    }
