"""Measures the renderer: each text that dbt compiled, rendered by us and compared."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from dbt_fallout.domain.rendering import Host, Template
from dbt_fallout.project.cache import Cache
from dbt_fallout.project.rendering_cache import Renderings
from dbt_fallout.project.rendering_evidence import Evidence, Witness
from dbt_fallout.templating.agreement import agreement
from dbt_fallout.templating.facts import Facts

Columns = Sequence[tuple[str, str | None]]

AGREEING = {
    "same": "the same, comments and layout aside",
    "incremental": "the same as the incremental branch",
    "relations": "the same but for the names of relations",
    "volatile": "the same but for the time and the invocation's id",
}
DIFFERING = {
    "differs": "differs, and nothing explains it",
    "error": "its Jinja fails here",
    "refused": "its Jinja raises an error here",
    "limit": "its Jinja takes too much time or memory",
    "var": "needs a var that is not set",
    "settings": "differs, and dbt may have had other vars, configs or another target",
    "columns": "lists columns or types that are not known",
    "warehouse_state": "differs, and dbt may have seen other tables or columns",
    "warehouse": "queries the warehouse",
}


class Comparison(NamedTuple):
    cause: str
    """A key of `AGREEING` or `DIFFERING`."""
    detail: str = ""


class _Catalogued:
    """A warehouse that holds exactly the tables for which `listed` gives any columns."""

    def __init__(self, listed: Callable[[str], Columns]) -> None:
        self._listed = listed

    def columns(self, unique_id: str) -> Columns:
        return self._listed(unique_id)

    def exists(self, unique_id: str) -> bool:
        return bool(self.columns(unique_id))


class RenderCheck:
    """It uses the manifest's own macros, so that later edits do not count as differences."""

    def __init__(
        self, host: Host, cache: Cache, evidence: Evidence, catalog: Callable[[str], Columns]
    ) -> None:
        macros = evidence.macros()
        # What dbt saw is not recorded: the project as it would be built, the catalog, or nothing.
        warehouses = (None, _Catalogued(catalog), _Catalogued(lambda _: ()))
        self._attempts = [Renderings(Facts(host, macros, each), cache) for each in warehouses]

    def compare(self, template: Template, witness: Witness) -> Comparison:
        compiled = witness.compiled
        template = Template(template.node, compiled.raw_code, template.config, template.version)
        results = []
        for renderings in self._attempts:
            outcome = renderings.render(template)
            if outcome.failure:
                results.append(Comparison(outcome.failure.cause, outcome.failure.detail))
            else:
                found = agreement(outcome, compiled.compiled_code, template.node)
                if found.kind in AGREEING:
                    return Comparison(found.kind)
                cause = "warehouse_state" if found.kind == "warehouse" else found.kind
                results.append(Comparison(cause, found.describe()))
            if "warehouse" not in outcome.influences:
                break
        return results[0]
