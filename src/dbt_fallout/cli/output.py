"""How every command prints. The flags are Open Data Suite's, so that its scripts keep running."""

import argparse
import sys
from collections.abc import Callable

from dbt_fallout.report import terminal
from dbt_fallout.report.terminal import Terminal


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", choices=("human", "plain", "json"), help="json is --json")
    add("-q", "--quiet", action="store_true", help="print no notes, only errors")
    add("--color", choices=("auto", "always", "never"), help="for reports (default: auto)")
    add("--width", type=int, metavar="N", help="of reports (default: the terminal's)")
    # Nothing is logged, so these have nothing to change.
    add("--log-level", help=argparse.SUPPRESS)
    add("-v", "--verbose", action="count", help=argparse.SUPPRESS)


def wants_json(args: argparse.Namespace) -> bool:
    return "json" in (args.output, args.format)


def terminal_from(args: argparse.Namespace) -> Terminal:
    """Stdout, as `--width`, `--color` and `-o plain` amend it."""
    found = Terminal.of(sys.stdout)
    plain = args.color == "never" or args.output == "plain"
    return Terminal(
        args.width or found.width, not plain and (args.color == "always" or found.colour)
    )


def teller(args: argparse.Namespace) -> Callable[[str], None]:
    """Where notes go."""
    return (lambda _: None) if args.quiet else terminal.note


def show(args: argparse.Namespace, document: Callable[[], object], text: Callable[[], str]) -> None:
    """Prints the one of the two that is asked for."""
    from dbt_fallout.report.json_text import dumps

    terminal.write(dumps(document()) if wants_json(args) else text())
