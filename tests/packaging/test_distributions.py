"""What is built holds the whole product, and works outside the checkout."""

import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from integration_tests.tests.verdict_table import ONE_OF_EACH_ROW
from tests.support.shop import ROOT
from tests.support.snapshot import snapshot

PYPROJECT = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
[(LOWEST, ABOVE)] = re.findall(r'"sqlglot>=([\d.]+),<([\d.]+)"', PYPROJECT)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A clone, with the sdist in dist/ and the wheel that was built from that sdist."""
    clone = snapshot(tmp_path_factory.mktemp("built") / "dbt-fallout")
    clone.run(sys.executable, "-m", "build", "--no-isolation", check=True)
    return clone


def test_the_wheel_holds_all_of_src_and_nothing_else(built):
    [wheel] = built.path.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed == {name.removeprefix("src/") for name in built.git("ls-files", "src").split()}
    assert {Path(name).suffix for name in packed} >= {".py", ".js", ".css", ".json", ".md"}


def test_the_sdist_is_also_the_dbt_package(built):
    [sdist] = built.path.glob("dist/*.tar.gz")
    with tarfile.open(sdist) as archive:
        packed = {name.partition("/")[2] for name in archive.getnames()}
    assert packed >= {"dbt_project.yml", ".dbtignore", "macros/check.sql", "LICENSE"}


@pytest.mark.parametrize(
    ("python", "platform", "machine", "has_wheel"),
    [
        ("3.10", "linux", "x86_64", False),
        ("3.11", "linux", "x86_64", True),
        ("3.13", "linux", "aarch64", True),
        ("3.13", "linux", "s390x", False),
        ("3.13", "darwin", "arm64", True),
        ("3.13", "win32", "AMD64", True),
        ("3.13", "win32", "ARM64", False),
    ],
)
def test_compiled_sqlglot_is_required_only_where_it_has_a_wheel(
    built, python, platform, machine, has_wheel
):
    [wheel] = built.path.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        [name] = [name for name in archive.namelist() if name.endswith("/METADATA")]
        [line] = re.findall(r"Requires-Dist: (sqlglotc.*)", archive.read(name).decode())
    system = {"python_version": python, "sys_platform": platform, "platform_machine": machine}
    assert Requirement(line).marker.evaluate(system) == has_wheel


def interpreter(version):
    """Python of that version, from PATH or pyenv."""
    found = [shutil.which(f"python{version}")]
    if pyenv := shutil.which("pyenv"):
        root = Path(subprocess.check_output([pyenv, "root"], encoding="utf-8").strip())
        found += root.glob(f"versions/{version}.*/bin/python")
    for python in filter(None, found):
        if subprocess.run([python, "-c", ""], capture_output=True).returncode == 0:
            return python
    pytest.skip(f"Python {version} is not installed")


@pytest.mark.installs
@pytest.mark.parametrize(
    ("python", "source", "beside"),
    [
        ("3.10", "wheel", "dbt"),
        ("3.10", "sdist", "lowest sqlglot"),
        ("3.10", "git", "highest sqlglot"),
        ("3.13", "wheel", "lowest sqlglot"),
        ("3.13", "sdist", "nothing"),
        ("3.13", "git", "dbt"),
    ],
)
def test_an_install_runs_the_gate_and_the_explorer(built, shop, tmp_path, python, source, beside):
    ours = {
        "wheel": next(built.path.glob("dist/*.whl")),
        "sdist": next(built.path.glob("dist/*.tar.gz")),
        "git": f"git+{built.path.as_uri()}@v0.0",
    }[source]
    others = {
        "nothing": [],
        "dbt": ["dbt-core~=1.11.0", "dbt-duckdb"],
        "lowest sqlglot": [f"sqlglot=={LOWEST}"],
        # Without sqlglotc, as on Python 3.10, nothing else holds sqlglot back.
        "highest sqlglot": [f"sqlglot<{ABOVE}", "--upgrade"],
    }[beside]
    tools = tmp_path / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
    shop.run(interpreter(python), "-m", "venv", tools.parent, check=True)
    flags = ("--no-compile", "--only-binary=sqlglotc")
    shop.run(tools / "pip", "install", *flags, ours, *others, check=True)
    shop.run(tools / "pip", "check", check=True)

    shop.run(tools / "dbt-fallout", "view", "--output-file", tmp_path / "view.html", check=True)
    assert "lifetime_value" in (tmp_path / "view.html").read_text(encoding="utf-8")
    for case in ONE_OF_EACH_ROW:
        case.stage(shop)
        case.verify(shop.run(tools / "dbt-fallout", "check", "--format", "json").json)
        shop.git("reset", "--quiet", "--hard")

    if beside == "dbt":
        # This Python may have a DuckDB too old to open the file.
        (shop.path / "jaffle_shop.duckdb").unlink()
        shop.write("packages.yml", f"packages:\n- local: {built.path.as_posix()}\n")
        shop.run(tools / "dbt", "deps", check=True)
        result = shop.run(tools / "dbt", "run-operation", "dbt_fallout.columns", check=True)
        assert "lifetime_value" in result.out
