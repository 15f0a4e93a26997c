"""`dbt-fallout compare`."""

import argparse

from dbt_fallout.cli.arguments import add_format_argument, add_project_arguments, options_from
from dbt_fallout.cli.ods_flags import add_ods_arguments, teller, wants_json
from dbt_fallout.cli.output import print_json
from dbt_fallout.report import terminal


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--observed",
        required=True,
        metavar="FILE",
        help="an export of system.access.column_lineage: CSV, JSON or JSON Lines",
    )
    # Scripts pass it to every command. The comparison is always of the analysis alone.
    parser.add_argument("--trust-observed", action="store_true", help=argparse.SUPPRESS)
    add_format_argument(parser)
    add_project_arguments(parser, observed=False)
    add_ods_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from dbt_fallout.api.opening import opened
    from dbt_fallout.project.graph import build_graph
    from dbt_fallout.project.observed_agreement import agreements
    from dbt_fallout.report import observed as report

    with opened(options_from(args), teller(args)) as current:
        observed = current.observed
        assert observed is not None
        graph = build_graph(current.static, details=False)
    result = report.document(agreements(graph, observed), observed)
    if wants_json(args):
        print_json(result)
    else:
        terminal.write(report.text(result))
    if observed.outside_project and not observed.inputs:
        teller(args)(
            "No row writes to a table of this project. Use the manifest of the environment "
            "that the export is from, with --manifest or --target-dir."
        )
    return 0
