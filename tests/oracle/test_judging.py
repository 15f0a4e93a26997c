"""The oracle passes a right prediction, and catches each kind of wrong one."""

import pytest

from benchmarks.oracle import judge, report, trial
from benchmarks.oracle.commits import Commit, Step
from benchmarks.oracle.edits import cosmetic, values
from benchmarks.oracle.prediction import ROW_SET, Prediction
from benchmarks.oracle.subject import Model, Probe, Subject
from benchmarks.oracle.warehouse import Warehouse, connect

UP, DOWN = '"memory"."main"."up"', '"memory"."main"."down"'
BASE = {
    "up": "select n as id, n * 10 as amount, n % 2 as parity from range(1, 7) as t (n)",
    "down": f"select id, amount as paid from {UP}",
}
BOTH = {"up", "down"}


@pytest.fixture
def warehouse(tmp_path):
    models = {"up": Model("up", UP, "up.sql"), "down": Model("down", DOWN, "down.sql")}
    probes = [Probe(("not_null_parity",), f"select parity from {UP}")]
    return Warehouse(Subject("tiny", tmp_path, models, BASE, {}, probes), connect())


def attempt(warehouse, old, new, named=(), edit=values.change_value, down=BASE["down"], **said):
    prediction = Prediction(**{"rebuilt": BOTH, **said})
    for model, column in (name.split(".") for name in named):
        prediction.named[model].add(column)
    version = {"up": BASE["up"].replace(old, new), "down": down}
    return trial.run(warehouse, Commit((Step(edit, "up", 0),), version), lambda *_: prediction)


VALUE = ("n * 10", "n * 11")
TRADED = ("n * 10", "(7 - n) * 10")
ROWS = ("(n)", "(n) where n > 1")
DROPPED = ("n * 10 as amount, ", "")
UNTESTABLE = (", n % 2 as parity", "")
AMOUNTS = ["up.amount", "down.paid"]
CASES = {
    "right about a value": (VALUE, {"named": AMOUNTS}, []),
    "a column left out": (VALUE, {"named": AMOUNTS[:1]}, [(judge.MISSED, "down")]),
    "the same values in other rows": (TRADED, {"named": AMOUNTS[:1]}, [(judge.MISSED, "down")]),
    "right about rows": (ROWS, {"named": [f"up.{ROW_SET}", f"down.{ROW_SET}"]}, []),
    "columns for rows": (
        ROWS,
        {"named": [f"up.{ROW_SET}", "down.id", "down.paid"]},
        [(judge.MISSED, "down")],
    ),
    "a model left out": (VALUE, {"named": AMOUNTS, "rebuilt": {"up"}}, [(judge.SKIPPED, "down")]),
    "right about a break": (DROPPED, {"named": AMOUNTS, "broken": {"down"}}, []),
    "a break left out": (DROPPED, {"named": AMOUNTS}, [(judge.UNNAMED, "down")]),
    "a test left out": (UNTESTABLE, {"named": ["up.parity"]}, [(judge.UNNAMED, "not_null_parity")]),
    "a lost column left out": (UNTESTABLE, {"broken": {"not_null_parity"}}, [(judge.MISSED, "up")]),
    "a false break": (VALUE, {"named": AMOUNTS, "broken": {"down"}}, [(judge.INVENTED, "down")]),
    "right about layout": ((", ", ",\n"), {"edit": cosmetic.reformat}, []),
    "layout flagged": (
        (", ", ",\n"),
        {"edit": cosmetic.reformat, "named": ["up.id"]},
        [(judge.COSMETIC, "")],
    ),
    "a rename that hides a new value": (
        ("n * 10 as amount", "n * 11 as total"),
        {
            "renames": {("amount", "total")},
            "named": ["down.paid"],
            "down": f"select id, total as paid from {UP}",
        },
        [(judge.MISSED, "up")],
    ),
    "a crash": (VALUE, {"crash": "boom"}, [(judge.CRASHED, "")]),
}


@pytest.mark.parametrize(("edit", "said", "expected"), CASES.values(), ids=CASES)
def test_faults(warehouse, edit, said, expected):
    tried = attempt(warehouse, *edit, **said)
    assert [(fault.kind, fault.model) for fault in tried.faults] == expected


def test_an_entry_for_rows_names_every_column(warehouse):
    tried = attempt(warehouse, *VALUE, named=["up.amount", f"down.{ROW_SET}"])
    assert (tried.faults, tried.precision) == ([], (2, 3))
    assert not report.passes(report.count(tried))


def test_a_reproduction_shows_the_edit_and_the_model_judged_wrongly(warehouse):
    shown = report.reproduction(warehouse.subject, attempt(warehouse, *VALUE, named=AMOUNTS[:1]))
    assert "changed columns missed: down (paid)" in shown
    assert "+ SELECT n AS id, n * 11 AS amount" in shown
    assert "SELECT id, amount AS paid FROM up" in shown
