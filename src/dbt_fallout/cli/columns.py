"""`dbt-fallout columns`."""

import argparse

from dbt_fallout.cli.arguments import add_format_argument, add_project_arguments, options_from
from dbt_fallout.cli.ods_flags import add_ods_arguments, teller, wants_json
from dbt_fallout.cli.output import print_json
from dbt_fallout.report import terminal


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        "-m",
        metavar="NAME",
        help="a model, snapshot, seed or source (default: all models)",
    )
    add_format_argument(parser)
    add_project_arguments(parser)
    add_ods_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from dbt_fallout.api.opening import opened
    from dbt_fallout.report.columns import Columns

    with opened(options_from(args), teller(args)) as current:
        columns = Columns(current.project, args.model)
        if wants_json(args):
            print_json(columns.document())
        else:
            terminal.write(columns.text() or "The project has no models.")
    return 0
