"""Telling `git commit --amend` from a plain commit.

Git gives a hook no sign of it, so this reads the command line of the git that started the hook.
Where the system does not show it, an amendment is judged like a new commit on top of the old one.
"""

import os
import subprocess
from collections.abc import Sequence

_MOST_ANCESTORS = 8
_TAKE_A_VALUE = frozenset({"--message", "--file", "--author", "--date", "--trailer"})


def is_amending() -> bool:
    if "GIT_INDEX_FILE" not in os.environ:
        return False
    process = os.getppid()
    for _ in range(_MOST_ANCESTORS):
        if process <= 1 or (found := _describe(process)) is None:
            break
        process, words = found
        if words and os.path.basename(words[0]) == "git":
            return asks_to_amend(words[1:])
    return False


def asks_to_amend(arguments: Sequence[str]) -> bool:
    if "commit" not in arguments:
        return False
    amend = False
    words = iter(arguments[arguments.index("commit") + 1 :])
    for word in words:
        if word == "--":
            break
        if word in _TAKE_A_VALUE or (word[:1] == "-" and word[1:].isalpha() and word[-1] in "mF"):
            next(words, None)
        elif word == "--no-amend":
            amend = False
        elif len(word) >= len("--am") and "--amend".startswith(word):
            amend = True
    return amend


def _describe(process: int) -> tuple[int, list[str]] | None:
    """A process's parent and command line."""
    try:
        if os.path.isdir("/proc/self"):
            with open(f"/proc/{process}/stat", "rb") as file:
                parent = int(file.read().rpartition(b")")[2].split()[1])
            with open(f"/proc/{process}/cmdline", "rb") as file:
                return parent, os.fsdecode(file.read()).split("\0")
        command = ["ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", str(process)]
        words = os.fsdecode(subprocess.run(command, capture_output=True).stdout).split()
        return int(words[0]), words[1:]
    except (OSError, ValueError, IndexError):
        return None
