from dbt_fallout.domain.sql.operators import Op
from dbt_fallout.meaning import rowsets
from dbt_fallout.meaning.meaning import boundary
from dbt_fallout.meaning.rewrites.frames import Frames
from dbt_fallout.meaning.terms import Terms

TERMS = Terms()
ORDERS, CUSTOMERS = (boundary(TERMS, name) for name in ("orders", "customers"))


def orders_with_no(column):
    return rowsets.filtered(TERMS, ORDERS.rows, [TERMS.call(Op.IS_NULL, (ORDERS.column(column),))])


def grouped(rows):
    return rowsets.grouped(TERMS, rows, [ORDERS.column("id")], decide=False)


def with_customers(rows):
    return rowsets.union(TERMS, [rows, CUSTOMERS.rows])


def test_the_innermost_difference_is_found_under_any_depth():
    old, new = inner = orders_with_no("a"), orders_with_no("b")
    for _ in range(2000):
        old, new = grouped(old), grouped(new)
    found = Frames().innermost(with_customers(old).term, with_customers(new).term)

    assert found == tuple(rows.term for rows in inner)


def test_a_filter_is_no_part_of_a_frame():
    pair = ORDERS.rows.term, orders_with_no("a").term

    assert Frames().innermost(*pair) == pair


def test_another_table_or_operation_is_another_frame():
    for other in (CUSTOMERS.rows, grouped(ORDERS.rows), with_customers(ORDERS.rows)):
        assert Frames().innermost(ORDERS.rows.term, other.term) is None
