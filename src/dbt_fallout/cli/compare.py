"""`dbt-fallout compare`."""

import argparse

from dbt_fallout.cli.arguments import add_format_argument, add_project_arguments, options_from
from dbt_fallout.cli.output import print_json
from dbt_fallout.report import terminal


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--observed",
        required=True,
        metavar="FILE",
        help="an export of system.access.column_lineage: CSV, JSON or JSON Lines",
    )
    add_format_argument(parser)
    add_project_arguments(parser, observed=False)


def run(args: argparse.Namespace) -> int:
    from dbt_fallout.api.opening import opened
    from dbt_fallout.project.graph import build_graph
    from dbt_fallout.project.observed_agreement import agreements
    from dbt_fallout.report import observed as report

    with opened(options_from(args), terminal.note) as current:
        observed = current.observed
        assert observed is not None
        graph = build_graph(current.static, details=False)
    result = report.document(agreements(graph, observed), observed)
    if args.format == "json":
        print_json(result)
    else:
        terminal.write(report.text(result))
    if observed.outside_project and not observed.inputs:
        terminal.note(
            "No row writes to a table of this project. Use the manifest of the environment "
            "that the export is from, with --manifest or --target-dir."
        )
    return 0
