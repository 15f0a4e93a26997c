"""Other processes that analyse queries, so that a large job uses every core.

They are plain subprocesses: `multiprocessing` would import the caller's main module again, and
that may be dbt.
"""

import os
import subprocess
import sys
from contextlib import suppress
from typing import IO

import msgspec

from dbt_fallout.domain.lineage import Analysis
from dbt_fallout.project.analyses import Job

_START = (
    "import sys; sys.path[:] = sys.argv[1:]; from dbt_fallout.project.worker import serve; serve()"
)


def _send(stream: IO[bytes], value: object) -> None:
    data = msgspec.msgpack.encode(value)
    stream.write(len(data).to_bytes(8, "big"))
    stream.write(data)
    stream.flush()


def _receive(stream: IO[bytes]) -> bytes:
    return stream.read(int.from_bytes(stream.read(8), "big"))


def serve() -> None:
    """Answers batches of jobs until its input closes."""
    import gc

    import dbt_fallout.sql.analyser  # noqa: F401

    gc.freeze()
    gc.set_threshold(50_000)
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    while data := _receive(sys.stdin.buffer):
        _send(answers, [job.run() for job in msgspec.msgpack.decode(data, type=list[Job])])


def spare_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return (len(affinity(0)) if affinity else os.cpu_count() or 1) - 1


class Worker:
    """If it cannot start or dies, it answers nothing, and the caller does the work itself."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        with suppress(OSError, ValueError, TypeError):
            self._process = subprocess.Popen(
                [sys.executable, "-c", _START, *sys.path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )

    def submit(self, jobs: list[Job]) -> None:
        try:
            if self._process and self._process.stdin:
                _send(self._process.stdin, jobs)
        except (OSError, UnicodeError):
            self.stop()

    def results(self) -> list[Analysis]:
        try:
            if self._process and self._process.stdout:
                return msgspec.msgpack.decode(_receive(self._process.stdout), type=list[Analysis])
        except (OSError, msgspec.DecodeError):
            self.stop()
        return []

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError), process:
                pass
