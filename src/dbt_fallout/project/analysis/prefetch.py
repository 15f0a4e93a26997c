"""Analysing many nodes at once: parents first, and on every core when that repays starting them."""

from collections import deque
from collections.abc import Sequence

from dbt_fallout.domain.lineage import Analysis
from dbt_fallout.domain.sql.query import Query
from dbt_fallout.project.analysis.analyses import Analyses
from dbt_fallout.project.analysis.queries import Queries
from dbt_fallout.project.packages.package import Definition
from dbt_fallout.project.session.job import Job, Outline
from dbt_fallout.project.session.progress import Progress
from dbt_fallout.project.session.shared import Shared


def prefetch(
    definitions: Sequence[Definition], queries: Queries, analyses: Analyses, shared: Shared
) -> None:
    with Progress("Analysing", 2 * len(definitions)) as progress:
        _Flow(definitions, queries, analyses, shared, progress).run()


class _Flow:
    """Only this process can render, so it does that first, while the workers analyse.

    A query is analysed as soon as its parents are. Nodes on a cycle are left out.
    """

    def __init__(
        self,
        definitions: Sequence[Definition],
        queries: Queries,
        analyses: Analyses,
        shared: Shared,
        progress: Progress,
    ) -> None:
        self._queries = queries
        self._analyses = analyses
        self._shared = shared
        self._progress = progress
        self._unrendered = {each.unique_id: each for each in definitions}
        self._next = list(reversed(self._unrendered))
        self._unfinished = set(self._unrendered)
        self._blocked: dict[str, int] = {}
        self._children: dict[str, list[Query]] = {}
        self._freed: list[Query] = []
        self._jobs: deque[Job] = deque()
        self._sent: dict[str, Job] = {}
        self._looked_up = self._misses = self._missed_sql = 0

    def run(self) -> None:
        pool = self._shared.pool
        while self._unrendered or self._freed or self._jobs or self._sent:
            idle = not (self._unrendered or self._freed or self._jobs)
            for job, packed in pool.collect(wait=idle):
                if self._sent.pop(job.key, None):
                    self._answered(job, packed)
            while self._freed:
                self._look_up(self._freed.pop())
            for job in pool.offer(
                self._jobs, keep_a_share=not (self._unrendered or pool.only_asks)
            ):
                self._sent[job.key] = job
            if self._unrendered:
                self._render_next()
            elif self._jobs:
                self._answered(self._jobs.pop(), None)

    def _render_next(self) -> None:
        """Parents are rendered next, so that there is soon something to analyse."""
        definition = self._unrendered.pop(self._next.pop(), None)
        if definition is None:
            return
        self._progress.advance()
        query = self._queries.query(definition)
        if query is None:
            self._finish(definition.unique_id)
            return
        reads = dict.fromkeys(read for _, read in query.relations if read != query.unique_id)
        parents = [each for each in reads if each in self._unfinished or self._outlines(each)]
        self._blocked[query.unique_id] = len(parents)
        for parent in parents:
            self._children.setdefault(parent, []).append(query)
        self._next += parents
        self._freed += [] if parents else [query]

    def _outlines(self, parent: str) -> bool:
        """Whether it takes a job to learn the columns of this parent, which was not asked for."""
        job = self._analyses.outline(parent)
        if job is None or self._shared.known(job.kind, job.key, Outline) is not None:
            return False
        self._unfinished.add(parent)
        self._progress.advance(-1)  # It is a step that the total does not hold.
        self._count(len(job.query.sql) // 2)  # Parsing is about half of an analysis.
        self._jobs.append(job)
        return True

    def _look_up(self, query: Query) -> None:
        job, pool = self._analyses.job(query), self._shared.pool
        if self._shared.known("analysis", job.key, Analysis) is not None:
            self._looked_up += 1
            self._analyses.analysis(query.unique_id)
            self._finish(query.unique_id)
            return
        self._count(len(query.sql))
        # The caller can get on with the first nodes while the worker is at the later ones.
        if pool.only_asks and query.unique_id not in self._children and pool.begin(job):
            self._finish(query.unique_id)
        else:
            self._jobs.append(job)

    def _count(self, characters: int) -> None:
        """Tells the pool how much there is to do, by the share of misses so far."""
        self._looked_up += 1
        self._misses += 1
        self._missed_sql += characters
        if self._misses > 3:
            self._shared.pool.expect(self._missed_sql * len(self._unfinished) // self._looked_up)

    def _answered(self, job: Job, packed: bytes | None) -> None:
        """With nothing from a worker, it is worked out here."""
        answer = Analysis if job.kind == "analysis" else Outline
        if packed is not None:
            self._shared.remember_packed(job.kind, job.key, answer, packed)
        self._shared.done(job, answer)
        if answer is Analysis:
            self._analyses.analysis(job.query.unique_id)
        self._finish(job.query.unique_id)

    def _finish(self, unique_id: str) -> None:
        self._progress.advance()
        self._unfinished.discard(unique_id)
        for child in self._children.pop(unique_id, ()):
            self._blocked[child.unique_id] -= 1
            self._freed += [] if self._blocked[child.unique_id] else [child]
