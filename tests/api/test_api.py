import inspect
import re

import pytest

from dbt_fallout import api
from tests.support.shop import ROOT


@pytest.mark.parametrize(
    ("ask", "command"),
    [
        (lambda project: project.columns("orders"), "columns --model orders"),
        (lambda project: project.lineage("stg_orders.status+"), "lineage -s stg_orders.status+"),
        (
            lambda project: project.what_if("stg_orders.status=removed"),
            "impact --column stg_orders.status=removed",
        ),
        (lambda project: project.impact(base="main"), "impact --base main"),
        (lambda project: project.check(), "check"),
    ],
)
def test_it_answers_as_the_command_line_does(shop, capsys, ask, command):
    shop.write("models/staging/stg_stores.sql", "select 1 as id")
    shop.stage()
    result = ask(api.Fallout(shop.path))
    assert capsys.readouterr() == ("", "")
    assert result.data == shop.fallout(*command.split(), "--json").json
    assert result.text.split() == shop.fallout(*command.split()).out.split()


def test_graph_from_artifacts_alone(shop, tmp_path):
    (shop.path / "target").rename(tmp_path / "build")
    result = api.Fallout(target_dir=tmp_path / "build").graph("orders", upstream=0, downstream=0)
    assert [node["name"] for node in result.data["nodes"]] == ["orders"]


def test_errors(shop):
    with pytest.raises(api.NotFoundError, match="Did you mean orders"):
        api.Fallout(shop.path).columns("ordrs")
    with pytest.raises(api.FalloutError, match="needs a change"):
        api.Fallout(shop.path).what_if()


def test_every_public_name_is_documented():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    methods = [name for name in vars(api.Fallout) if not name.startswith("_")]
    for name in (*api.__all__, *methods, *inspect.signature(api.Fallout).parameters):
        assert f"`{name}" in page


def test_the_example_runs(shop, monkeypatch, capsys):
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    monkeypatch.chdir(shop.path)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert "broken-reference" in capsys.readouterr().out
