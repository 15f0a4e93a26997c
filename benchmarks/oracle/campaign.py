"""Many trials. Each is drawn from its name, such as `7:shop:12`, so that it can be run alone."""

import random
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.oracle import commits, report, trial
from benchmarks.oracle.generated import open_generated
from benchmarks.oracle.prediction import predict
from benchmarks.oracle.shop import open_shop
from benchmarks.oracle.warehouse import Warehouse

SHOP = "shop"
BATCH = 25
"""Commits for each generated project."""


class Batch(NamedTuple):
    seed: int
    project: str
    """`shop`, or the number of a generated one."""
    numbers: Sequence[int]


class Outcome(NamedTuple):
    totals: Counter
    reproductions: list[str]


def plan(seed: int, on_shop: int, on_generated: int) -> list[Batch]:
    def split(total: int) -> list[range]:
        return [range(start, min(total, start + BATCH)) for start in range(0, total, BATCH)]

    generated = [
        Batch(seed, str(n), range(len(part))) for n, part in enumerate(split(on_generated))
    ]
    return [Batch(seed, SHOP, part) for part in split(on_shop)] + generated


def open_project(batch: Batch, folder: Path) -> Warehouse:
    if batch.project == SHOP:
        return open_shop(folder)
    return open_generated(folder, f"{batch.seed}:{batch.project}")


def run(batch: Batch, predictor: trial.Predictor = predict) -> Outcome:
    outcome = Outcome(Counter(), [])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        warehouse = open_project(batch, Path(scratch, "project"))
        for number in batch.numbers:
            name = f"{batch.seed}:{batch.project}:{number}"
            tried = trial.run(warehouse, commits.draw(warehouse, random.Random(name)), predictor)
            outcome.totals.update(report.count(tried))
            if tried.faults:
                smallest = trial.shrink(warehouse, tried, predictor)
                shown = report.reproduction(warehouse.subject, smallest)
                outcome.reproductions.append(
                    f"== python -m benchmarks.oracle --only {name}\n{shown}"
                )
        warehouse.connection.close()
    return outcome
