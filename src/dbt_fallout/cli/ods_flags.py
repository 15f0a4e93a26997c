"""Open Data Suite's global flags, so that a script written for it keeps running."""

import argparse
from collections.abc import Callable

from dbt_fallout.report import terminal


def add_ods_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("as in Open Data Suite").add_argument
    add("-o", "--output", choices=("human", "plain", "json"), help="json is --json")
    add("-q", "--quiet", action="store_true", help="print no notes, only errors")
    # These commands neither colour, wrap nor log, so the rest have nothing to change.
    add("--color", choices=("auto", "always", "never"), help=argparse.SUPPRESS)
    add("--width", type=int, help=argparse.SUPPRESS)
    add("--log-level", help=argparse.SUPPRESS)
    add("-v", "--verbose", action="count", help=argparse.SUPPRESS)


def add_receipt_argument(parser: argparse.ArgumentParser) -> None:
    """For a command whose result is a file."""
    parser.add_argument(
        "--json",
        dest="output",
        action="store_const",
        const="json",
        help="say what was written as JSON, on stdout",
    )


def wants_json(args: argparse.Namespace) -> bool:
    return "json" in (args.output, args.format)


def teller(args: argparse.Namespace) -> Callable[[str], None]:
    """Where notes go."""
    return (lambda _: None) if args.quiet else terminal.note
