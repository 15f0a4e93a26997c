from pathlib import Path

import pytest
import yaml

from dbt_fallout.sql.outline import own_shape
from tests.support.sql import analysed, names, query_over

FILES = sorted(Path(__file__).parent.glob("*_cases.yml"))
CASES = [case for path in FILES for case in yaml.safe_load(path.read_text(encoding="utf-8"))]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_lineage(case):
    analysis = analysed(case["sql"], case["tables"], case["dialect"])

    assert analysis.opacity is None
    assert [problem.kind for problem in analysis.problems] == case.get("problems", [])
    assert [name.lower() for name in analysis.shape.columns] == list(case["columns"])
    for output, (name, sources) in zip(analysis.outputs, case["columns"].items(), strict=True):
        assert names(output.inputs, direct=True) == set(sources), name
        shaped_by = case.get("shaped_by", {}).get(name, [])
        assert names(output.inputs, direct=False) == set(shaped_by), name
    assert names(analysis.row_inputs) == set(case["rows"])
    assert own_shape(query_over(case["sql"], case["tables"], case["dialect"])) in (
        None,
        analysis.shape,
    )
