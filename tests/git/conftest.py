import pytest

from tests.support.repos import new_repo


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """A tiny project in a repository, which is also the current folder."""
    made = new_repo(tmp_path / "repo")
    monkeypatch.chdir(made.path)
    return made
