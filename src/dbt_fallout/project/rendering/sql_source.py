"""What one revision's templates give: their SQL, their configs, their hooks and their branches."""

import re
from collections.abc import Mapping, Set
from functools import partial
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from dbt_fallout.cache.store import Cache
from dbt_fallout.domain.digest import digest
from dbt_fallout.domain.nodes import Node
from dbt_fallout.domain.rendering import (
    REHEARSAL,
    STAND_INS,
    UNEXPLORED,
    Host,
    Rendered,
    Template,
)
from dbt_fallout.domain.unknowns import Opacity
from dbt_fallout.project.rendering.answer_logic import logic_digest
from dbt_fallout.project.rendering.branches import (
    branch_inputs,
    flipped_by,
    hidden_code,
    is_pinned,
    nameable,
    rehearsed_inputs,
    untaken_branches,
)
from dbt_fallout.project.rendering.cache import Renderings
from dbt_fallout.project.rendering.compiled_sql import Evidence
from dbt_fallout.project.rendering.routes import sql_of
from dbt_fallout.project.rendering.stand_ins import CAUSES, render_reading, with_stand_ins
from dbt_fallout.project.rendering.subject import Built, Means, Subject, opacity_of, parents_of
from dbt_fallout.project.rendering.trust import Trust
from dbt_fallout.templating.closure import Closure, closure
from dbt_fallout.templating.facts.facts import Facts, Question
from dbt_fallout.templating.facts.outcome import Outcome
from dbt_fallout.templating.text.lexing import code_digest
from dbt_fallout.templating.text.locate import names, source_line, without_comments
from dbt_fallout.templating.text.scan import guarded_references, leading_config
from dbt_fallout.templating.text.words import CONFIG_CALL

if TYPE_CHECKING:
    from dbt_fallout.project.rendering.run_dbt import Compiler

_SETS_CONFIG = re.compile(CONFIG_CALL)
_UNEXPLORED = Opacity(
    "untaken_branch", "it has Jinja branches that cannot be rendered in this environment"
)


class SqlSource:
    """One for each revision. `evidence` is shared by all; `compiler` is given for `--compile`."""

    def __init__(
        self,
        host: Host,
        cache: Cache,
        evidence: Evidence | None = None,
        compiler: "Compiler | None" = None,
    ) -> None:
        self._facts, self._cache = Facts(host), cache
        self._known: dict[str, tuple[Template, Rendered]] = {}
        self._renderings = Renderings(self._facts, cache)
        evidence = evidence or Evidence(cache, None)
        trust = Trust(self._facts, cache, evidence)
        self._means = Means(self._renderings, trust, evidence, compiler)

    def get(
        self,
        template: Template,
        built: Built | None = None,
        config: Mapping[str, Any] | None = None,
    ) -> Rendered:
        """Never raises for bad Jinja. It may call `host.columns` for the node's parents."""
        if built or config is not None:
            return sql_of(Subject(template, self._means, built, config))
        known = self._known.get(template.node.unique_id)
        if known is None or known[0] != template:
            rendered = sql_of(Subject(template, self._means))
            known = self._known[template.node.unique_id] = template, rendered
        return known[1]

    def untaken(self, template: Template) -> dict[str, str]:
        """See `Project.untaken_branches`. It renders the template once for each condition."""
        rendered = self.get(template)
        if rendered.opacity:
            return {}
        if rendered.route == "compiled":
            return {UNEXPLORED: hidden} if (hidden := hidden_code(template, self._facts)) else {}
        mode = [STAND_INS] if rendered.stand_ins else []
        return untaken_branches(
            self._renderings.render(template, mode),
            lambda flipped: render_reading(self._renderings, template, [*mode, *flipped]),
            lambda: hidden_code(template, self._facts),
            self._cache,
        )

    def _behind_the_warehouse(self, template: Template) -> str:
        """A digest of the untaken branches that need stand-ins; empty if some fail even so.

        Unlike `hidden_code`, an edit of any other branch does not move it.
        """
        taken, read = self._renderings.render(template), set[str]()

        def render(flipped: list[str]) -> Outcome:
            outcome = self._renderings.render(template, flipped)
            if outcome.failure and outcome.failure.cause in CAUSES:
                outcome = render_reading(self._renderings, template, [STAND_INS, *flipped])
            read.update(outcome.vars)
            return outcome

        found = {} if taken.failure else untaken_branches(taken, render, str, self._cache)
        if taken.failure or UNEXPLORED in found:
            return ""
        known = self.untaken(template)
        hidden = sorted(item for item in found.items() if item[0] not in known)
        return digest(hidden, logic_digest(template, self._facts, read, taken.config))

    def asked_of_columns(self, unique_id: str) -> Set[Question]:
        """All that its renderings so far owe to the SQL of other nodes."""
        return self._facts.asked_of_columns.get(unique_id, frozenset())

    def answer(self, question: Question) -> str:
        """A digest of the answer to one of those."""
        kind, unique_id = map(str, question)
        return digest(getattr(self._facts, kind)(unique_id))

    def is_pinned(self, package: str, condition: str) -> bool:
        return is_pinned(condition, partial(self._facts.is_pinned, package))

    def used_by(self, template: Template) -> Closure:
        """The macros that it may use, and the vars that it has the words for."""
        used = closure(template.text, template.node.package, self._facts)
        return nameable(used, template.node.name, [template.text, *(m.source for m in used.macros)])

    def branch_inputs(self, template: Template) -> str:
        return branch_inputs(template, self._renderings.render(template), self._facts)

    def listed(self, template: Template) -> tuple[str, ...]:
        """The nodes whose columns it asks the warehouse for."""
        if "warehouse" not in self._renderings.render(template).influences:
            return ()
        asked = self._renderings.render(template, [REHEARSAL]).asked
        return asked.listed if asked else ()

    def unparsed_refs(self, template: Template) -> list[Node]:
        """What it names with `ref` when it runs, but not when dbt parses it."""
        if "execute" not in template.text and "is_incremental" not in template.text:
            return []
        guarded = (each for each in guarded_references(template.text) if each.function == "ref")
        named = [self._facts.resolve(template.node, each) for each in guarded]
        if run := [node for node in named if node in self._renderings.render(template).parents]:
            parsed = self._renderings.declare(template)
            return [node for node in run if not parsed.failure and node not in parsed.parents]
        return []

    def compiled_from(self, template: Template) -> tuple[str, str]:
        """For one that dbt's SQL serves: digests of its code, and of what else that SQL follows."""
        used = closure(template.text, template.node.package, self._facts)
        code = digest(code_digest(template.text), used._replace(vars=()).digest())
        outcome = self._renderings.render(template)
        if not (outcome.failure and outcome.failure.cause == "render_limit"):
            outcome = self._renderings.render(template, [REHEARSAL])
        parents = parents_of(template, outcome, self._facts)
        return code, rehearsed_inputs(template, outcome, used, parents)

    def unset_var(self, template: Template) -> Opacity | None:
        failure = self._renderings.render(template).failure
        return opacity_of(failure) if failure and failure.cause == "unset_var" else None

    def when(self, template: Template, condition: str) -> Rendered:
        """`get`, with one of its `untaken` conditions decided the other way."""
        taken = self.get(template)
        if taken.opacity or (taken.route == "compiled" and condition != UNEXPLORED):
            return taken
        if condition == UNEXPLORED:
            content = self.untaken(template).get(UNEXPLORED)
            if content and taken.route == "rendered":
                content = self._behind_the_warehouse(template) or content
            unexplored = Rendered(
                None, None, taken.parents, taken.config, _UNEXPLORED, content or ""
            )
            return unexplored if content else taken
        if taken.stand_ins:
            return with_stand_ins(Subject(template, self._means), flipped_by(condition)) or taken
        outcome = self._renderings.render(template, flipped_by(condition))
        # A branch that fails is covered by `UNEXPLORED`.
        if outcome.failure:
            return taken
        return Rendered(outcome.sql, outcome.incremental_sql, outcome.parents, outcome.config)

    def declared(self, template: Template) -> Rendered:
        """What `dbt parse` would learn: only `config` and `parents`. Never calls `host.columns`."""
        outcome = self._renderings.declare(template)
        return Rendered("", None, parents_of(template, outcome, self._facts), outcome.config)

    def config(self, template: Template) -> dict[str, Any]:
        """`declared().config`, from just the `config()` calls where nothing else sets any."""
        calls, rest = leading_config(template.text)
        used = closure(rest, template.node.package, self._facts)
        code = (rest, *(macro.source for macro in used.macros), *map(str, used.vars))
        if not any(_SETS_CONFIG.search(text) for text in code):
            template = replace(template, text=calls)
        return self._renderings.declare(template).config

    def locate(self, template: Template, line: int | None, name: str | None = None) -> int | None:
        """The line of `template.text` for a line of its rendered SQL, on which `name` stands."""
        rendered = self.get(template)
        if rendered.sql is None and line is not None:
            return line
        if line is None or rendered.sql is None:
            lines = enumerate(without_comments(template.text).split("\n"), 1)
            return next((number for number, text in lines if name and names(text, name)), None)
        texts = [rendered.sql, *([rendered.incremental_sql] if rendered.incremental_sql else [])]
        on_line = ((sql, "".join(sql.split("\n")[line - 1 : line])) for sql in texts)
        fitting = (sql for sql, text in on_line if (names(text, name) if name else text.strip()))
        return source_line(template.text, next(fitting, texts[0]), line, name)
