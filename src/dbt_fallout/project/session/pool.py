"""Shares jobs out among workers. Beyond one that had a head start, they start for enough work."""

from collections import deque
from collections.abc import Iterator
from queue import SimpleQueue

from dbt_fallout.project.session import spawn
from dbt_fallout.project.session.job import Job
from dbt_fallout.project.session.worker import Answer, Worker

SQL_PER_WORKER = 250_000
"""Characters of uncached SQL that take well over the time that a worker needs to start."""
_SQL_WORTH_SHARING = 60_000
"""This much repays loading the parser here too, beside a worker that has it."""
_MAX_WORKERS = 7
_BATCH = 6
_BATCHES_AHEAD = 4


class Pool:
    def __init__(self) -> None:
        self._workers = [Worker(spawn.started_early.pop())] if spawn.started_early else []
        self._answers: SimpleQueue[Answer] = SimpleQueue()
        self._takes_a_share = False
        self._begun: dict[tuple[str, str], SimpleQueue[Answer]] = {}

    def expect(self, characters: int) -> None:
        """Says that about this much SQL is yet to be analysed."""
        self._takes_a_share |= characters >= _SQL_WORTH_SHARING
        if characters < SQL_PER_WORKER:
            return
        self._workers = [each for each in self._workers if not each.retired]
        count = min(spawn.spare_cores(), _MAX_WORKERS, characters // SQL_PER_WORKER)
        started = (spawn.spawn() for _ in range(count - len(self._workers)))
        self._workers += map(Worker, filter(None, started))

    @property
    def only_asks(self) -> bool:
        """Whether waiting for a worker is quicker than loading the parser here."""
        return bool(self._workers) and not (self._takes_a_share or spawn.has_parser())

    def begin(self, job: Job) -> bool:
        """Has a worker do it meanwhile, for a later `ask`. False if none is ready."""
        ready = [worker for worker in self._workers if worker.is_ready]
        if ready and (job.kind, job.key) not in self._begun:
            answers = self._begun[job.kind, job.key] = SimpleQueue()
            min(ready, key=lambda worker: len(worker.batches)).submit([job], answers)
        return bool(ready)

    def ask(self, job: Job) -> bytes | None:
        """The packed answer; None if it is for this process to work out."""
        if answers := self._begun.pop((job.kind, job.key), None):
            return answers.get()[0][1]
        return self._workers[0].ask(job) if self.only_asks else None

    def offer(self, jobs: deque[Job], *, keep_a_share: bool) -> list[Job]:
        """Takes those that a worker will start on soon. `collect` gives each of them back."""
        taken = []
        for worker in self._workers:
            while worker.is_ready and len(worker.batches) < _BATCHES_AHEAD:
                spare = len(jobs) - sum(len(batch) for batch, _ in worker.batches.copy())
                count = min(
                    _BATCH, spare // (len(self._workers) + 1) if keep_a_share else len(jobs)
                )
                if count <= 0:
                    break
                batch = [jobs.popleft() for _ in range(count)]
                worker.submit(batch, self._answers)
                taken += batch
        return taken

    def collect(self, *, wait: bool) -> Iterator[tuple[Job, bytes | None]]:
        """Jobs with their packed analyses; with None, those that a worker failed to answer."""
        while wait or not self._answers.empty():
            yield from self._answers.get()
            wait = False

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()
        self._workers = []
