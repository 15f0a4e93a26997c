"""Running git so that it reads only, whatever the user's configuration and environment."""

import os
import subprocess
from collections.abc import Mapping

from dbt_fallout.domain.errors import FalloutError

LOCATION_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
)
"""Git gives these to a hook. They are wrong for any other repository, and from any other folder."""

_PATHSPEC_VARIABLES = ("GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS")
_SETTINGS = {
    "GIT_OPTIONAL_LOCKS": "0",  # or git may refresh the index as a side effect
    "GIT_NO_LAZY_FETCH": "1",  # or a partial clone goes to the network
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "LC_ALL": "C",
}


class GitMissingError(FalloutError):
    """There is no git program to run."""


def environment_elsewhere() -> dict[str, str]:
    """This process's environment, for a program that may run git in another repository."""
    return {name: value for name, value in os.environ.items() if name not in LOCATION_VARIABLES}


def decode(output: bytes) -> str:
    """Git prints names as stored: UTF-8 in practice, but any bytes must survive."""
    return output.decode("utf-8", "surrogateescape")


class Git:
    """The git program, run from one folder."""

    def __init__(self, folder: str, location: Mapping[str, str] | None = None) -> None:
        self._folder = folder
        self._environment = {**environment_elsewhere(), **_SETTINGS, **(location or {})}
        for name in _PATHSPEC_VARIABLES:
            self._environment.pop(name, None)

    def start(self, *arguments: str, errors: int = subprocess.PIPE) -> "subprocess.Popen[bytes]":
        try:
            return subprocess.Popen(
                ["git", *arguments],
                cwd=self._folder,
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
        except OSError as error:
            raise GitMissingError(
                f"git could not be started in {self._folder}: {error.strerror}.",
                "Install git and put it on PATH.",
            ) from error

    def attempt(self, *arguments: str) -> tuple[int, bytes, str]:
        """The exit code, the output and the complaint."""
        with self.start(*arguments) as process:
            output, complaint = process.communicate()
        return process.returncode, output, decode(complaint).strip()

    def answer(self, *arguments: str) -> str | None:
        """The output without its last newline, or None if git said no."""
        code, output, _ = self.attempt(*arguments)
        return None if code else decode(output).removesuffix("\n")

    def run(self, *arguments: str) -> str:
        code, output, complaint = self.attempt(*arguments)
        if code:
            raise FalloutError(
                f"git {arguments[0]} failed: {complaint or f'exit code {code}'}",
                "Check that `git status` works in this repository.",
            )
        return decode(output)
