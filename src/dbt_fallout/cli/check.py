"""`check`: the gate."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from dbt_fallout.domain.options import Options
from dbt_fallout.report import answers, terminal
from dbt_fallout.report.hints import Invocation

if TYPE_CHECKING:
    import argparse

BLOCKED = 1


def configure(parser: argparse.ArgumentParser) -> None:
    from dbt_fallout.cli import arguments

    parser.add_argument("--base", metavar="REF", help="compare with the merge base, not with HEAD")
    side = parser.add_mutually_exclusive_group()
    side.add_argument("--head", metavar="REF", help="check this commit, not the index")
    side.add_argument("--staged", action="store_true", help="check the index (the default)")
    arguments.add_report_arguments(parser)
    arguments.add_project_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from dbt_fallout.cli import arguments
    from dbt_fallout.cli.output import teller, terminal_from

    answer = answers.check(
        arguments.options_from(args),
        base=args.base,
        head=args.head,
        format=arguments.report_format(args),
        widen=args.widen,
        terminal=terminal_from(args),
        invocation=Invocation(arguments.project_flags(args), hook=True),
    )
    answer.show(teller(args))
    return _code(answer)


def run_as_hook() -> int:
    """`check` with no flags."""
    screen = terminal.Terminal.of(sys.stdout)
    answer = answers.check(Options(), terminal=screen, invocation=Invocation(hook=True))
    answer.show()
    return _code(answer)


def _code(answer: answers.Answer) -> int:
    return BLOCKED if answer.outcome == "block" else 0
