"""Edit models, build both versions on DuckDB, and hold `dbt-fallout check` against the data."""

import argparse
import multiprocessing
import os
import re
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from benchmarks.oracle import campaign, report


def _one_commit(name: str) -> campaign.Batch:
    if not (parts := re.fullmatch(r"(-?\d+):(shop|\d+):(\d+)", name)):
        raise argparse.ArgumentTypeError("expected SEED:PROJECT:NUMBER, such as 0:shop:12")
    return campaign.Batch(int(parts[1]), parts[2], [int(parts[3])])


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.oracle", description=__doc__)
    parser.add_argument("--shop", type=int, default=400, help="commits on the jaffle shop")
    parser.add_argument("--generated", type=int, default=800, help="commits on generated projects")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", type=_one_commit, nargs="+", help="replay the named commits")
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1)
    args = parser.parse_args()
    batches = args.only or campaign.plan(args.seed, args.shop, args.generated)
    if not batches or args.jobs < 1:
        parser.error("there is nothing to run")

    columns = {"shop": Counter(), "generated": Counter(), "all": Counter()}
    with ProcessPoolExecutor(args.jobs, multiprocessing.get_context("spawn")) as pool:
        for batch, outcome in zip(batches, pool.map(campaign.run, batches), strict=True):
            for reproduction in outcome.reproductions:
                print(reproduction, end="\n\n", flush=True)
            columns["shop" if batch.project == campaign.SHOP else "generated"] += outcome.totals
            columns["all"] += outcome.totals
            if sys.stderr.isatty():
                print(f"{columns['all']['commits']} commits", end="\r", file=sys.stderr)
    print(report.table({name: totals for name, totals in columns.items() if totals}))
    return 0 if report.passes(columns["all"]) else 1


if __name__ == "__main__":
    sys.exit(main())
