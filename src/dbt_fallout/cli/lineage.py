"""`dbt-fallout lineage`."""

import argparse

from dbt_fallout.cli.arguments import add_format_argument, add_project_arguments, options_from
from dbt_fallout.cli.ods_flags import add_ods_arguments, teller, wants_json
from dbt_fallout.cli.output import print_json
from dbt_fallout.report import terminal


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--select",
        "-s",
        required=True,
        metavar="[+]MODEL.COLUMN[+]",
        help="a + before it for upstream only, after it for downstream only",
    )
    add_format_argument(parser)
    add_project_arguments(parser)
    add_ods_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from dbt_fallout.api.opening import opened
    from dbt_fallout.report import lineage_json, lineage_text

    with opened(options_from(args), teller(args)) as current:
        lineage = current.lineage(args.select)
        if wants_json(args):
            print_json(lineage_json.document(lineage))
        else:
            terminal.write(lineage_text.text(lineage))
    return 0
