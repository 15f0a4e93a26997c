import pytest
from filelock import FileLock

from tests.support.shop import Shop, unbuilt_shop
from tests.support.snapshot import snapshot

_CONFIG = """\
repos:
  - repo: {url}
    rev: v0.0
    hooks:
      - id: dbt-fallout
"""


@pytest.fixture(scope="session")
def once(tmp_path_factory, worker_id):
    """`once(name, make)` calls `make(path)` once in this test run, for all of its workers."""
    base = tmp_path_factory.getbasetemp()
    shared = (base if worker_id == "master" else base.parent) / "shared"
    shared.mkdir(exist_ok=True)

    def once(name, make):
        finished = shared / f"{name}.done"
        with FileLock(shared / f"{name}.lock"):
            if not finished.exists():
                assert not (shared / name).exists(), f"making {name} failed in an earlier test"
                make(shared / name)
                finished.touch()
        return shared / name

    return once


@pytest.fixture(scope="session")
def published(once):
    """This project, as the git repository that users install it from."""
    return Shop(once("dbt-fallout", snapshot))


@pytest.fixture
def install_hook(once, published, monkeypatch):
    """`install_hook(repository)` commits a pre-commit configuration and installs the git hook."""

    def install(repository, *flags):
        repository.write(".pre-commit-config.yaml", _CONFIG.format(url=published.path.as_uri()))
        repository.commit("Add the hook")
        repository.run("pre-commit", "install", *flags, check=True)
        return repository

    def fill(home):
        monkeypatch.setenv("PRE_COMMIT_HOME", str(home))
        install(unbuilt_shop(home / "first-user"), "--install-hooks")

    monkeypatch.setenv("PRE_COMMIT_HOME", str(once("pre-commit", fill)))
    return install
