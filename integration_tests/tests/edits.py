"""An edit to the shop and the answer that it must get, as data."""

from dataclasses import dataclass

import pytest

CUSTOMERS = "models/staging/stg_customers.sql"
ORDERS = "models/staging/stg_orders.sql"
PAYMENTS = "models/staging/stg_payments.sql"
REVIEWS = "models/staging/stg_reviews.sql"
STORES = "models/staging/stg_stores.sql"
ORDERS_MART = "models/marts/orders.sql"
LEDGER = "models/marts/payment_ledger.sql"
MARTS_YAML = "models/marts/marts.yml"


def replace(path, old, new):
    return ("edit", path, old, new)


def write(path, text):
    return ("write", path, text)


def delete(path):
    return ("git", "rm", "--quiet", path)


def move(path, to):
    return ("git", "mv", path, to)


def apply(shop, steps):
    for method, *arguments in steps:
        getattr(shop, method)(*arguments)


@dataclass(frozen=True)
class Case:
    name: str
    steps: list
    blocks: tuple = ()
    """Exactly the rules that block."""
    warns: tuple = ()
    """Rules that must warn. With neither these nor `blocks`, the verdict must be safe."""
    affects: tuple = ()
    """`model.column:severity` entries that the impact must list."""
    before: tuple = ()
    """Steps committed first, without running dbt."""

    def stage(self, shop):
        if self.before:
            apply(shop, self.before)
            shop.commit("Set the scene")
        apply(shop, self.steps)
        shop.stage()

    @property
    def verdict(self):
        return "block" if self.blocks else "review" if self.warns else "safe"

    def verify(self, document):
        findings = document["findings"]
        said = "\n".join(f"{each['rule']}: {each['message']}" for each in findings)
        assert rules(document, "block") == set(self.blocks), said
        assert rules(document, "warn") >= set(self.warns), said
        assert document["verdict"] == self.verdict, said
        assert affected(document) >= set(self.affects)


def rules(document, level):
    return {each["rule"] for each in document["findings"] if each["level"] == level}


def affected(document):
    return {
        f"{each['model']}.{each['column']}:{each['severity']}"
        for each in document["affected_columns"]
    }


def each_of(cases):
    """Runs a test once for each case."""
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.name.replace(" ", "-"))
