from pathlib import Path

import pytest

from dbt_fallout.impact.compare import compare
from tests.support.projects import open_projects, write_project

TEXT = (Path(__file__).parent / "rewrites.txt").read_text(encoding="utf-8")
PAIRS = [paragraph.split("\n") for paragraph in TEXT.strip().split("\n\n")[1:]]


@pytest.mark.parametrize(("heading", "before", "after"), PAIRS, ids=[pair[0] for pair in PAIRS])
def test_rewrite(heading, before, after, tmp_path):
    expected, adapter = heading.partition(":")[0].split()
    base = write_project(tmp_path / "base", {"a": before})
    head = write_project(tmp_path / "head", {"a": after})

    impact = compare(*open_projects(base, head, adapter=adapter))

    assert (impact.unknowns, impact.breaks) == ((), ())
    assert bool(impact.changes) == (expected == "differs"), impact.changes
