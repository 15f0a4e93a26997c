"""This project as a git repository that pip, pre-commit and dbt can install from."""

from tests.support.shop import ROOT, Shop


def snapshot(destination):
    """Commits the files on disk, so that work in progress is what gets tested. Tagged v0.0."""
    destination.mkdir(parents=True)
    repository = Shop(destination)
    repository.git("init", "--quiet", "--initial-branch=main", "--template=")
    repository.git("config", "user.name", "Test")
    repository.git("config", "user.email", "test@example.com")
    repository.git(f"--work-tree={ROOT}", "add", "--all")
    repository.git("commit", "--quiet", "--message", "Snapshot")
    repository.git("reset", "--quiet", "--hard")
    repository.git("tag", "v0.0")
    return repository
