"""Time the explorer in headless Chromium on a generated project. Exits 1 on a missed budget."""

import argparse
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.projects.layered import layered
from benchmarks.projects.repository import write_repository
from tests.support.browser import chromium, chromium_path

OPEN_BUDGET_MS = 2000
CLICK_BUDGET_MS = 100

# A task queued from an animation frame runs once that frame has been laid out and painted.
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
TYPE = """const input = document.querySelector('#search input');
    input.focus(); input.value = text; input.dispatchEvent(new Event('input'));"""
FIRST_MATCHES = f"""async (text) => {{
    {TYPE}
    await {PAINTED};
    if (!document.querySelector('[role=option]')) throw new Error('no matches');
    return performance.now();
}}"""
CLICK = f"""async (element) => {{
    await {PAINTED};
    const [start, address] = [performance.now(), location.hash];
    element.click();
    await {PAINTED};
    if (location.hash === address) throw new Error('the click did nothing');
    return performance.now() - start;
}}"""


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.explorer", description=__doc__)
    parser.add_argument("--models", type=int, default=2000)
    parser.add_argument("--clicks", type=int, default=40, help="of each kind")
    args = parser.parse_args()
    if chromium_path() is None:
        parser.error("chromium is not on PATH")
    project = layered(args.models)
    chance = random.Random(0)
    children = project.children()
    models = [model.name for model in project.models]
    busiest = sorted(models, key=lambda name: -len(children.get(name, ())))[:3]
    names = [*busiest, *chance.choices(models, k=args.clicks)]
    with tempfile.TemporaryDirectory() as folder:
        write_repository(project, Path(folder))
        subprocess.run([sys.executable, "-m", "dbt_fallout", "view"], cwd=folder, check=True)
        page = Path(folder, "lineage.html")
        print(f"{len(project.models):,} models, a page of {page.stat().st_size / 1e6:.1f} MB")
        times = measure(page, names, chance)
    return report(times)


def measure(path: Path, names: list[str], chance: random.Random) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {"open": [], "click a model": [], "click a column": []}
    with chromium() as browser:
        for attempt in range(5):
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            page.goto(path.as_uri())
            times["open"].append(page.evaluate(FIRST_MATCHES, names[0]))
            for name in names[attempt::5]:
                page.evaluate(f"(text) => {{ {TYPE} }}", name)
                times["click a model"].append(page.get_by_role("option").first.evaluate(CLICK))
                column = chance.choice(page.locator(".selected .row[data-column]").all())
                times["click a column"].append(column.evaluate(CLICK))
            page.close()
    return times


def report(times: dict[str, list[float]]) -> int:
    print(f"{'ms':<16}{'median':>8}{'95%':>8}{'worst':>8}{'budget':>8}")
    missed = False
    for name, taken in times.items():
        budget = OPEN_BUDGET_MS if name == "open" else CLICK_BUDGET_MS
        high = sorted(taken)[round(0.95 * (len(taken) - 1))]
        figures = (statistics.median(taken), high, max(taken), budget)
        verdict = "  missed" if high > budget else ""
        print(f"{name:<16}" + "".join(f"{figure:>8.0f}" for figure in figures) + verdict)
        missed |= high > budget
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
