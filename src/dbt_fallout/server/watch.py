"""Notices changed files by polling, which works on network drives and in containers too."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dbt_fallout.domain.errors import FalloutError
from dbt_fallout.git import disk

Stamps = dict[str, tuple[int, int]]
"""For each file, its time of change and its size."""

_ARTIFACTS = ("manifest.json", "catalog.json")


def stamps(paths: Iterable[Path]) -> Stamps:
    """The files among `paths`, and the dbt files below the folders among them."""
    found: Stamps = {}
    for path in paths:
        for file in _files(path):
            with suppress(OSError):  # It was deleted since it was listed.
                status = os.stat(file)
                found[file] = (status.st_mtime_ns, status.st_size)
    return found


def _files(path: Path) -> list[str]:
    return [os.path.join(path, name) for name in disk.walk(path)] if path.is_dir() else [str(path)]


def require_whole_artifacts(before: Stamps, now: Stamps) -> None:
    """A half-written catalog would only cost types and columns, so reading it would not fail."""
    for file, (_, size) in now.items():
        if file.endswith(_ARTIFACTS) and before.get(file) != now[file]:
            with open(file, "rb") as stream:
                stream.seek(max(size - 64, 0))
                if not stream.read().rstrip(b" \t\r\n\0").endswith(b"}"):
                    raise FalloutError(f"{Path(file).name} is incomplete: dbt may be writing it.")
