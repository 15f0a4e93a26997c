"""Git for scratch repositories, whatever the caller's own configuration."""

import os
import subprocess
from pathlib import Path

SETTINGS = (
    "user.name=Benchmark",
    "user.email=benchmark@example.com",
    "commit.gpgsign=false",
    "core.autocrlf=false",
    "gc.auto=0",
    f"core.hooksPath={os.devnull}",
)


def git(root: Path, *args: str) -> str:
    # Under a hook, GIT_INDEX_FILE and GIT_DIR point at the caller's repository.
    env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    settings = [part for setting in SETTINGS for part in ("-c", setting)]
    command = ["git", *settings, *args]
    return subprocess.check_output(command, cwd=root, env=env, encoding="utf-8")


def commit_everything(root: Path) -> None:
    git(root, "init", "--quiet", "--initial-branch=main")
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--allow-empty", "--message=Add the project")
