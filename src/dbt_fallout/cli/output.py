"""Where an export goes: stdout, or a file that is replaced whole or not at all."""

import argparse
import json
import os
from pathlib import Path
from typing import NamedTuple

from dbt_fallout.cli.ods_flags import teller
from dbt_fallout.domain.errors import FalloutError
from dbt_fallout.report import terminal


class Written(NamedTuple):
    text: str
    path: str | None
    summary: str


def add_output_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output-file", metavar="FILE", help="where to write (default: stdout)")


def print_json(document: object) -> None:
    terminal.write(json.dumps(document, indent=2, ensure_ascii=False))


def deliver(args: argparse.Namespace, *results: Written) -> None:
    files = []
    for text, path, summary in results:
        if path is None or path == "-":
            terminal.write(text)
            continue
        _save(text, path)
        files.append({"path": path, "summary": summary})
        if args.output != "json":
            teller(args)(f"Wrote {path}: {summary}.")
    if files and args.output == "json":
        print_json({"schema_version": 1, "files": files})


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
