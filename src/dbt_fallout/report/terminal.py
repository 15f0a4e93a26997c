"""Text that is safe to print, and the streams that it goes to. Imported on every run."""

from __future__ import annotations

import os
import re
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TextIO

# Controls, line separators, marks that reorder text, and surrogates.
_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_CODES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36"}


def safe(text: str) -> str:
    r"""The text with each character that a terminal would obey spelt out. Keeps `\n` and tabs.

    >>> print(safe("a\x1b[2J"))
    a\x1b[2J
    """
    if text.isprintable():
        return text
    return re.sub(_UNSAFE, lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, width: int | None = None) -> str:
    """Safe text on one line, cut to `width` cells."""
    line = safe(" ".join(text.split()))
    if width is None or cells(line) <= width:
        return line
    line = line[: max(width - 3, 1)]
    while len(line) > 1 and cells(line) > width - 3:
        line = line[:-1]
    return line + "..."


def cells(text: str) -> int:
    """How many columns of a terminal the text takes."""
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)


class Terminal:
    """How wide text may be, and whether it may be coloured. The default suits a log."""

    def __init__(self, width: int = 100, colour: bool = False) -> None:
        self.width = max(width, 30)
        self.colour = colour

    @classmethod
    def of(cls, stream: TextIO) -> Terminal:
        return cls(_width(stream), _wants_colour(stream))

    def paint(self, text: str, *styles: str) -> str:
        """Styles are `bold`, `dim`, `red`, `green`, `yellow` and `cyan`."""
        if not (self.colour and text and styles):
            return text
        return f"\x1b[{';'.join(_CODES[style] for style in styles)}m{text}\x1b[0m"


def _width(stream: TextIO) -> int:
    stated = os.environ.get("COLUMNS", "")
    if stated.isdecimal() and int(stated):
        return int(stated)
    try:
        return os.get_terminal_size(stream.fileno()).columns or 100
    except (OSError, ValueError):
        return 100


def _wants_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    if os.environ.get("FORCE_COLOR", "0") not in ("", "0"):
        return True
    if os.name == "nt" and not {"WT_SESSION", "TERM", "TERM_PROGRAM"} & os.environ.keys():
        return False  # The old Windows console prints the codes.
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def write(text: str) -> None:
    """Prints a result as it is. A reader that has gone away does not change the exit code."""
    _send(sys.stdout, text)


def note(text: str) -> None:
    """Prints a remark, made safe, on stderr."""
    try:
        _send(sys.stderr, safe(text))
    except OSError:
        abandon(sys.stderr)  # Raising would end in exit code 1, which means blocked.


def _send(stream: TextIO, text: str) -> None:
    if not text:
        return
    try:
        stream.write(text if text.endswith("\n") else text + "\n")
        stream.flush()
    except BrokenPipeError:
        abandon(stream)


def abandon(stream: TextIO) -> None:
    """Points a stream that fails at nothing, or Python's last flush would complain of it."""
    nothing = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nothing, stream.fileno())
    os.close(nothing)


def prepare_streams() -> None:
    """Files and pipes get UTF-8; a terminal keeps its encoding, and what it lacks is escaped."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
        elif hasattr(stream, "reconfigure"):
            chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if chosen else "utf-8", errors="backslashreplace")
