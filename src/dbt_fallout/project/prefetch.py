"""Analysing many nodes at once: parents first, and on every core when that repays starting them."""

import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from dbt_fallout.domain.lineage import Analysis
from dbt_fallout.domain.query import Query
from dbt_fallout.project.analyses import Analyses, Job
from dbt_fallout.project.package import Definition
from dbt_fallout.project.progress import Progress
from dbt_fallout.project.queries import Queries
from dbt_fallout.project.shared import Shared

if TYPE_CHECKING:
    from dbt_fallout.project.worker import Worker

SQL_PER_WORKER = 250_000
"""Characters of uncached SQL that take well over the time that a worker needs to start."""
START_SECONDS = 0.35
_MAX_WORKERS = 7
_BATCH = 40


def prefetch(
    definitions: Sequence[Definition], queries: Queries, analyses: Analyses, shared: Shared
) -> None:
    with Progress("Analysing", 2 * len(definitions)) as progress, _Pool(shared) as pool:
        pending = {}
        for definition in definitions:
            if query := queries.query(definition):
                pending[definition.unique_id] = query
            progress.advance()
        left = sum(len(query.sql) for query in pending.values())
        for wave in _waves(pending):
            jobs = [analyses.job(query) for query in wave]
            missed = [job for job in jobs if shared.known("analysis", job.key, Analysis) is None]
            size = sum(len(query.sql) for query in wave)
            pool.expect(left * len(missed) // len(jobs) if len(missed) > 1 else 0)
            left -= size
            progress.advance(len(jobs) - len(missed))
            while missed:
                progress.advance(pool.run_some(missed))
            for query in wave:
                analyses.analysis(query.unique_id)


def _waves(queries: dict[str, Query]) -> Iterator[list[Query]]:
    """Each wave reads only earlier ones. Nodes on a cycle are left out."""
    children: dict[str, list[str]] = {}
    waiting = {}
    for unique_id, query in queries.items():
        parents = {read for _, read in query.relations if read in queries and read != unique_id}
        waiting[unique_id] = len(parents)
        for parent in parents:
            children.setdefault(parent, []).append(unique_id)
    wave = [unique_id for unique_id, count in waiting.items() if not count]
    while wave:
        yield [queries[unique_id] for unique_id in wave]
        freed = []
        for child in (child for unique_id in wave for child in children.get(unique_id, ())):
            waiting[child] -= 1
            freed += [] if waiting[child] else [child]
        wave = freed


class _Pool:
    def __init__(self, shared: Shared) -> None:
        self._shared = shared
        self._workers: list[Worker] = []
        self._ready_at = 0.0

    def expect(self, characters: int) -> None:
        if characters >= SQL_PER_WORKER and not self._workers:
            from dbt_fallout.project import worker

            count = min(worker.spare_cores(), _MAX_WORKERS, characters // SQL_PER_WORKER)
            self._workers = [worker.Worker() for _ in range(count)]
            self._ready_at = time.monotonic() + START_SECONDS

    def run_some(self, jobs: list[Job]) -> int:
        """Takes jobs off the list, shares them with the workers that have had time to start."""
        workers = self._workers[: len(jobs) - 1] if time.monotonic() >= self._ready_at else []
        count = min(len(jobs), _BATCH * (len(workers) + 1) if workers else 4)
        batch = [jobs.pop() for _ in range(count)]
        shares = _shares(batch, len(workers) + 1)
        for worker, share in zip(workers, shares[1:], strict=True):
            worker.submit(share)
        for job in shares[0]:
            self._shared.remember("analysis", job.key, job.run())
        for worker, share in zip(workers, shares[1:], strict=True):
            results = worker.results() or [job.run() for job in share]
            for job, analysis in zip(share, results, strict=True):
                self._shared.remember("analysis", job.key, analysis)
        return count

    def __enter__(self) -> "_Pool":
        return self

    def __exit__(self, *exception: object) -> None:
        for worker in self._workers:
            worker.stop()


def _shares(jobs: list[Job], count: int) -> list[list[Job]]:
    """Splits jobs so that each share has about as much SQL."""
    shares: list[list[Job]] = [[] for _ in range(count)]
    loads = [0] * count
    for job in sorted(jobs, key=lambda job: -len(job.query.sql)):
        lightest = loads.index(min(loads))
        shares[lightest].append(job)
        loads[lightest] += len(job.query.sql) + 1
    return shares
