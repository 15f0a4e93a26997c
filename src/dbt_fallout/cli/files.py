"""Where an export goes: stdout, or a file that is replaced whole or not at all."""

import argparse
import os
from pathlib import Path
from typing import NamedTuple

from dbt_fallout.cli.arguments import some_path
from dbt_fallout.cli.output import teller
from dbt_fallout.domain.errors import FalloutError
from dbt_fallout.report import terminal
from dbt_fallout.report.json_text import dumps


class Written(NamedTuple):
    text: str
    path: str | None
    summary: str


def add_file_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--output-file", type=some_path, metavar="FILE", help="where to write (default: stdout)"
    )


def deliver(args: argparse.Namespace, *results: Written, as_json: bool) -> None:
    """`as_json` is about the word on what was written."""
    files = []
    for text, path, summary in results:
        if path is None or path == "-":
            terminal.write(text)
            continue
        _save(text, path)
        files.append({"path": path, "summary": summary})
        if not as_json:
            teller(args)(f"Wrote {path}: {summary}.")
    if files and as_json:
        terminal.write(dumps({"schema_version": 1, "files": files}))


def _save(text: str, output_file: str) -> None:
    try:
        _replace(Path(output_file).expanduser(), text.encode("utf-8", "backslashreplace"))
    except OSError as error:
        raise FalloutError(
            f"Cannot write {output_file}: {error.strerror}.", "Give --output-file another path."
        ) from error


def _replace(path: Path, content: bytes) -> None:
    if path.is_symlink() or (path.exists() and not path.is_file()):
        path.write_bytes(content)  # A link, a pipe or /dev/stdout must stay what it is.
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        scratch.write_bytes(content)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
