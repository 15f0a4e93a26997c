"""Timings, and their ratios to one another."""

from collections.abc import Callable
from typing import NamedTuple

from tabulate import tabulate

from benchmarks.speed.measure import Timing, typical

HEADERS = ("work", "wall s", "CPU s", "peak MB", "against", "ratio", "target", "")


class Row(NamedTuple):
    name: str
    run: Callable[[], Timing]
    against: str = ""
    most: float | None = None
    """The highest ratio that meets the target."""
    most_megabytes: float | None = None
    prepare: Callable[[], object] | None = None
    """Run once beforehand, untimed."""
    once: bool = False


class Table:
    def __init__(self, runs: int) -> None:
        self.runs = runs
        self.timings: dict[str, Timing] = {}
        self.missed: list[str] = []

    def measure(self, rows: list[Row]) -> str:
        """Later rows, in later calls too, may be held against earlier ones.

        The rows take turns, so that a machine whose speed drifts slows them alike.
        """
        for row in rows:
            if row.prepare:
                row.prepare()
        runs: dict[str, list[Timing]] = {row.name: [] for row in rows}
        for turn in range(self.runs):
            for row in rows:
                if not (row.once and turn):
                    runs[row.name].append(row.run())
        lines = []
        for row in rows:
            timing = self.timings[row.name] = typical(runs[row.name])
            lines.append([row.name, *timing, *self._verdict(row, timing)])
        return tabulate(lines, HEADERS, floatfmt=("", ".3f", ".3f", ".0f", "", ".2f"))

    def _verdict(self, row: Row, timing: Timing) -> list[object]:
        if not row.against:
            return ["", None, "", ""]
        ratio = timing.wall / self.timings[row.against].wall
        if row.most is None:
            return [row.against, ratio, "", ""]
        met = ratio <= row.most and timing.megabytes < (row.most_megabytes or float("inf"))
        if not met:
            self.missed.append(row.name)
        target = f"<= {row.most}" + (f", < {row.most_megabytes} MB" if row.most_megabytes else "")
        return [row.against, ratio, target, "met" if met else "MISSED"]
