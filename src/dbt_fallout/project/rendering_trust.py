"""Checks the renderer against dbt's compiled SQL, and decides when that SQL may stand in."""

from msgspec import structs

from dbt_fallout.domain.rendering import Template
from dbt_fallout.project.cache import Cache
from dbt_fallout.project.rendering_cache import Renderings
from dbt_fallout.project.rendering_evidence import Evidence, Witness
from dbt_fallout.templating.agreement import Agreement, agreement, obviously_same
from dbt_fallout.templating.closure import closure
from dbt_fallout.templating.dbt_sql import is_stub
from dbt_fallout.templating.facts import Facts
from dbt_fallout.templating.lexing import code_digest
from dbt_fallout.templating.outcome import Outcome
from dbt_fallout.templating.plain import parse_plain, render_plain


class Trust:
    def __init__(self, facts: Facts, cache: Cache, evidence: Evidence) -> None:
        self._facts = facts
        self._cache = cache
        self._evidence = evidence
        self._as_compiled: dict[str, Renderings | None] = {}

    def disagreement(self, template: Template, outcome: Outcome) -> Agreement | None:
        """The newest text that dbt compiled is rendered as dbt saw it, whatever this revision's is.

        So both sides of a comparison reach the same decision.
        """
        unique_id = template.node.unique_id
        witness = self._evidence.current(unique_id)
        witness = witness or next(iter(self._evidence.witnesses(unique_id)), None)
        if witness is None:
            return None
        dbts = witness.compiled.compiled_code
        if witness.is_of(template.text) and (
            obviously_same(outcome, dbts) or "warehouse" in outcome.influences
        ):
            return None
        theirs = self._render_as_compiled(template, witness)
        if theirs is None or theirs.sql is None or theirs.failure or obviously_same(theirs, dbts):
            return None
        key = (theirs, dbts, template.node)
        found = self._cache.get("agreement", key, Agreement)
        if found is None:
            found = agreement(theirs, dbts, template.node)
            self._cache.put("agreement", key, found)
        return found if found.kind == "differs" else None

    def compiled_sql(self, template: Template) -> str | None:
        """dbt's SQL for this code, if the macros and vars that it may use are what they were."""
        text, package = template.text, template.node.package
        for witness in self._evidence.witnesses(template.node.unique_id):
            raw, sql = witness.compiled.raw_code, witness.compiled.compiled_code
            if is_stub(sql) or not (witness.is_of(text) or code_digest(raw) == code_digest(text)):
                continue
            then, blocks = self._renderings(witness), self._evidence.vars(witness)
            if then and blocks is not None:
                used = closure(text, package, then.facts, blocks)
                if used.digest() == closure(text, package, self._facts).digest():
                    return sql
        return None

    def _render_as_compiled(self, template: Template, witness: Witness) -> Outcome | None:
        raw = witness.compiled.raw_code
        if not witness.is_of(template.text):
            template = structs.replace(template, text=raw)
        # Loading the manifest's macros costs more than all the rest, for a plain model.
        plain = render_plain(raw, template.node, self._facts) if parse_plain(raw) else None
        if plain and obviously_same(plain, witness.compiled.compiled_code):
            return plain
        renderings = self._renderings(witness)
        return renderings.render(template) if renderings else None

    def _renderings(self, witness: Witness) -> Renderings | None:
        if witness.macros not in self._as_compiled:
            macros = self._evidence.macros(witness)
            then = Renderings(Facts(self._facts.host, macros), self._cache) if macros else None
            self._as_compiled[witness.macros] = then
        return self._as_compiled[witness.macros]
