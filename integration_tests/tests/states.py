"""The states that target/ is found in at commit time, each made once by real dbt."""

from integration_tests.tests.edits import (
    CUSTOMERS,
    LEDGER,
    ORDERS_MART,
    PAYMENTS,
    REVIEWS,
    STORES,
    apply,
    delete,
    replace,
    write,
)
from tests.support.shop import built_shop, derived_shop

# Each step hides something that a verdict depends on, so trusting these artifacts gets it wrong.
_ANOTHER_VERSION = [
    delete("models/marts/store_directory.sql"),
    delete("models/marts/exposures.yml"),
    delete(LEDGER),
    replace(PAYMENTS, "amount / 100", "amount / 1000"),
    replace(ORDERS_MART, "sum(amount) as amount", "cast(0 as double) as amount"),
    replace(REVIEWS, "    is_spam,\n", ""),
    replace("models/intermediate/int_latest_reviews.sql", "where not is_spam", ""),
    replace(STORES, "upper(city)", "lower(city)"),
    replace("macros/money.sql", "/ 100 ", "/ 1000 "),
    replace("dbt_project.yml", "session_gap_minutes: 30", "session_gap_minutes: 5"),
    write("models/marts/call_list.sql", "select phone from {{ ref('stg_customers') }}\n"),
    replace(CUSTOMERS, "    phone,", "    phone,\n    1 as one,"),
]


def older_than_the_edit():
    return built_shop()


def older_than_head():
    return _after_dbt("other-version", _ANOTHER_VERSION, ("run",), ("docs", "generate"))


def parse_only():
    return _after_dbt("parsed", [], ("parse",))


def partly_compiled():
    return _after_dbt("partly", [], ("run", "--select", "stg_payments"))


def no_catalog():
    """As after a first `dbt parse`: no compiled SQL either."""

    def prepare(shop):
        manifest = parse_only().read("target/manifest.json")
        shop.write("target/manifest.json", manifest)
        (shop.path / "target/catalog.json").unlink()

    return derived_shop("no-catalog", prepare)


def fresh(case):
    """Compiled from the very edit that `case` stages."""
    return _after_dbt("fresh", case.steps, ("compile",))


def add_unstaged_work(shop):
    """Makes the files on disk those that `older_than_head`'s artifacts were compiled from."""
    index = shop.git("write-tree")
    shop.git("reset", "--quiet", "--hard")
    apply(shop, _ANOTHER_VERSION)
    shop.git("read-tree", index)


def _after_dbt(name, steps, *commands):
    """The shop as committed, with the target/ that dbt's commands left after other edits."""

    def prepare(shop):
        apply(shop, steps)
        for command in commands:
            shop.dbt(*command)
        shop.stage()
        shop.git("reset", "--quiet", "--hard")

    return derived_shop(name, prepare, repr((steps, commands)))
