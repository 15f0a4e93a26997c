"""Time dbt-fallout beside ODS, and print the ratios."""

import argparse
import compileall
import os
import platform
import sys
import tempfile
from collections.abc import Iterator
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from benchmarks.speed import suites
from benchmarks.speed.measure import BenchmarkError, find
from benchmarks.speed.table import Table

SUITES = ("ratios", "scaling", "stress")
PEERS = ("parrant", "colibri")
USUAL_MODELS = 2000
LIBRARIES = ("dbt_fallout", "sqlglot", "jinja2", "yaml", "msgspec")


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    add = parser.add_argument
    add("--suite", choices=SUITES, nargs="+", default=SUITES[:2], help="default: ratios scaling")
    add("--models", type=int, default=USUAL_MODELS, help="all other sizes follow in proportion")
    add("--project", type=Path, help="measure the ratios on a copy of this compiled dbt project")
    add("--peer", choices=PEERS, nargs="+", default=[], help="also time these, once each")
    add("--runs", type=int, default=5, help="for each row; the median is shown")
    args = parser.parse_args()
    if args.models < 20 or args.runs < 1:
        parser.error("--models must be at least 20, and --runs at least 1")
    if args.project and args.peer and not (args.project / "target" / "catalog.json").is_file():
        parser.error("the peers need target/catalog.json; run `dbt docs generate`")
    return args


def _report(args: argparse.Namespace, table: Table, scratch: Path) -> Iterator[str]:
    if args.project or "ratios" in args.suite:
        for program in ("ods", *args.peer):
            find(program)
    yield (
        f"dbt-fallout {version('dbt-fallout')}, sqlglot {version('sqlglot')},"
        f" Python {platform.python_version()}, {platform.system()} {platform.machine()},"
        f" {os.cpu_count()} cores; the median of {args.runs}"
    )
    if args.project:
        bench = suites.copied(scratch, args.project)
        yield from suites.ratios(table, bench, args.project.resolve().name, args.peer, gated=False)
        return
    gated = args.models == USUAL_MODELS
    if "ratios" in args.suite:
        bench = suites.generated(scratch, "layered", args.models)
        yield from suites.ratios(table, bench, f"{args.models:,} models", args.peer, gated)
    if "scaling" in args.suite:
        yield from suites.scaling(table, scratch, args.models, gated)
    if "stress" in args.suite:
        yield from suites.stress(table, scratch, args.models / USUAL_MODELS)


def main() -> int:
    args = _arguments()
    # pip compiles bytecode on installing; uv and an editable install do not.
    for library in LIBRARIES:
        compileall.compile_dir(Path(find_spec(library).origin).parent, quiet=2)
    table = Table(args.runs)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            for paragraph in _report(args, table, Path(scratch)):
                print(paragraph, end="\n\n", flush=True)
    except BenchmarkError as error:
        print(error, file=sys.stderr)
        return 2
    if table.missed:
        print(f"Targets missed: {'; '.join(table.missed)}")
    return 1 if table.missed else 0


if __name__ == "__main__":
    sys.exit(main())
