"""Finds what a template would render in other environments, by flipping its conditions."""

import re
from collections import deque
from collections.abc import Callable, Iterable
from functools import lru_cache

from dbt_fallout.cache.store import Cache
from dbt_fallout.domain.digest import digest
from dbt_fallout.domain.nodes import Node
from dbt_fallout.domain.rendering import DESCRIBED, UNEXPLORED, WHERE, Asked, Template
from dbt_fallout.templating.agreement import common_prefix
from dbt_fallout.templating.closure import Closure, closure
from dbt_fallout.templating.facts.facts import Facts
from dbt_fallout.templating.facts.outcome import Outcome
from dbt_fallout.templating.text.lexing import STRING, code_digest, pieces, sql_tokens
from dbt_fallout.templating.text.scan import conditional_code, named_nodes

_THEN = ", then "
_VAR = re.compile(r"\bvar\('([^']+)'\)")
_GIVEN = re.compile(r"(?:^\{|, )'([^']+)': ")
_NO_INPUT = re.compile(
    rf"{STRING}|(?:\||\.|\bis) ?\w+|\b(?:var|and|or|not|in|True|False|None|each of|has items)\b"
)
_MIN_RENDERINGS, _MAX_RENDERINGS = 2, 96
_MAX_STEPS = 100_000
"""For all renderings of one template. Unlike a time limit, it falls alike on every run."""
_CONTEXT = 6
_CONFIG_ALWAYS_READ = ("materialized", "full_refresh")
_READS_CONFIG = re.compile(r"\bconfig\s*\.|\bmodel\s*\.\s*meta")
_READS_ANYTHING = ("context",)
"""It calls macros by computed names, which a text search cannot follow."""

_conditional_code = lru_cache(maxsize=4096)(conditional_code)
_references = lru_cache(maxsize=4096)(named_nodes)
_code_digest = lru_cache(maxsize=256)(code_digest)
_sql_tokens = lru_cache(maxsize=16)(sql_tokens)


def flipped_by(condition: str) -> list[str]:
    return condition.split(_THEN)


def is_pinned(condition: str, var_is_pinned: Callable[[str], bool]) -> bool:
    """Whether flipping it takes another value for a var that the project file sets."""
    for part in flipped_by(condition):
        text, _, given = part.partition(WHERE)
        if given and any(map(var_is_pinned, _GIVEN.findall(given))):
            return True
        names = _VAR.findall(text)
        on_vars_alone = names and not re.search(r"[^\W\d]", _NO_INPUT.sub("", text))
        if on_vars_alone and not given and all(map(var_is_pinned, names)):
            return True
    return False


def untaken_branches(
    taken: Outcome,
    render: Callable[[list[str]], Outcome],
    unexplored: Callable[[], str],
    cache: Cache,
) -> dict[str, str]:
    """A condition met only once another is flipped, as an `elif` is, is named after both."""
    found: dict[str, str] = {}
    waiting = deque((condition, taken) for condition in taken.conditions)
    has_gaps = False
    for _ in range(min(_MAX_RENDERINGS, max(_MAX_STEPS // (taken.steps + 1), _MIN_RENDERINGS))):
        if not waiting:
            break
        condition, before = waiting.popleft()
        after = render(flipped_by(condition))
        if after.failure is None:
            if difference := _difference(before, after, cache):
                found[condition] = difference
        # dbt could not build the model in an environment that the template refuses.
        elif after.failure.cause != "jinja_refuses":
            has_gaps = True
        # A condition on several vars is named anew whenever one of them has another value.
        known = {_unnamed(each) for each in before.conditions + taken.conditions}
        new = (each for each in after.conditions if _unnamed(each) not in known)
        waiting.extend((f"{condition}{_THEN}{inner}", after) for inner in new)
    if waiting or has_gaps:
        found[UNEXPLORED] = unexplored()
    return found


def _unnamed(condition: str) -> str:
    return condition.partition(WHERE)[0]


def branch_inputs(template: Template, taken: Outcome, facts: Facts) -> str:
    """A digest of what may decide any of its branches, the project's macros and vars aside.

    Nearly every commit moves something in `graph`. Where the branch that is taken reads it, its
    SQL shows whether that matters to this model.
    """
    node, used = template.node, closure(template.text, template.node.package, facts)
    texts = (template.text, *(macro.source for macro in used.macros), repr(used.vars))
    words = frozenset().union(*map(_jinja_words, texts))
    named = [facts.resolve(node, each) for text in texts for each in _references(text)]
    everything = not words.isdisjoint(_READS_ANYTHING)
    config = {
        key: value
        for key, value in template.config.items()
        if everything or key in _CONFIG_ALWAYS_READ or {key, f"{key}_get", f"{key}_require"} & words
    }
    graph: object = None
    if "graph" in taken.influences:
        graph = taken.sql, taken.incremental_sql, taken.conditions
    elif everything or "graph" in words:
        fields = [f for f in DESCRIBED if everything or any(_has_field(t, f) for t in texts)]
        questions = [("graph",), *(("all_described", field) for field in fields)]
        graph = [facts.ask(question, node)[1] for question in questions]
    return digest(node, template.text, template.version, named, config, graph)


def rehearsed_inputs(
    template: Template, rehearsal: Outcome, used: Closure, parents: Iterable[Node]
) -> str:
    """A digest of what it reads of its project, even on a path that the rehearsal did not take."""
    texts = (template.text, *(macro.source for macro in used.macros))
    words = frozenset().union(*map(_jinja_words, texts))
    reads_config = rehearsal.read_config or any(map(_READS_CONFIG.search, texts))
    meta = template.config.get("meta")
    config = template.config | (meta if isinstance(meta, dict) else {})
    named = sorted(config.keys() & words - {"meta"}) if reads_config else []
    queries = rehearsal.asked.queries if rehearsal.asked else ()
    return digest(
        _tokens(rehearsal),
        [sql_tokens(query) for query in queries],
        nameable(used, template.node.name, texts).vars,
        [(key, config[key]) for key in named],
        sorted(parent.unique_id for parent in parents),
    )


@lru_cache(maxsize=4096)
def _jinja_words(text: str) -> frozenset[str]:
    tags = (piece.text for piece in pieces(text) if piece.kind in ("value", "block"))
    return frozenset(re.findall(r"\w+", " ".join(tags)))


@lru_cache(maxsize=16384)
def _has_field(text: str, field: str) -> bool:
    return re.search(rf"""[.'"]{field}\b""", text) is not None


def hidden_code(template: Template, facts: Facts) -> str:
    """A digest of the conditional code of a template and its macros; empty if there is none."""
    package = template.node.package
    used = closure(template.text, package, facts).macros
    own = (macro for macro in used if facts.settings.is_own(macro.package, template.node))
    hiding = {macro.name: code for macro in own if (code := _conditional_code(macro.source))}
    # An implementation is called by the name that dispatches to it.
    called = [name.rpartition("__")[2] for name in hiding]
    code = "".join((conditional_code(template.text, called), *hiding.values()))
    if not code:
        return ""
    texts = (template.text, *(macro.source for macro in used))
    reach = nameable(closure(code, package, facts), template.node.name, texts)
    return digest(_code_digest(code), reach.digest())


def nameable(reach: Closure, model: str, texts: Iterable[str]) -> Closure:
    """Leaves out the vars whose names the code has no words for.

    A computed name, as in `var(table ~ '_identifier')`, brings every var into a closure, and
    then any new var would pass for an edit of every model that calls such a macro.
    """
    words = set(_words(model)).union(*map(_quoted_words, texts))
    kept: set[str] = set()
    while found := [v for v in reach.vars if v[0] not in kept and _words(v[0]) <= words]:
        for name, value in found:
            kept.add(name)
            words |= _words(str(value))
    return reach._replace(vars=tuple(var for var in reach.vars if var[0] in kept))


@lru_cache(maxsize=4096)
def _quoted_words(text: str) -> frozenset[str]:
    # From every quote to the next, so that a stray apostrophe hides nothing.
    quoted = (found for quote in "'\"" for found in re.findall(f"(?={quote}(.*?){quote})", text))
    return _words(" ".join(quoted))


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    """Numbers are left out: a loop can count them."""
    return frozenset(re.findall(r"[a-z]+", text.lower()))


def _difference(before: Outcome, after: Outcome, cache: Cache) -> str:
    """A digest of what the flip brought in, and of where; empty if it changed nothing."""
    key = digest([(o.sql, o.incremental_sql, o.config, o.asked) for o in (before, after)])
    if (found := cache.get("flip", key, str)) is None:
        cache.put("flip", key, found := _brought_in(before, after))
    return found


def _brought_in(before: Outcome, after: Outcome) -> str:
    old, new = _tokens(before), _tokens(after)
    config = {key: value for key, value in after.config.items() if before.config.get(key) != value}
    if after.asked and after.asked.queries != (before.asked or Asked()).queries:
        config["asked"] = [sql_tokens(query) for query in after.asked.queries]
    if old == new and "asked" not in config:
        return digest(config) if before.config != after.config else ""
    start = common_prefix(old, new)
    end = common_prefix(old[start:][::-1], new[start:][::-1])
    # Which of its names the rest of the SQL has: an alias may be renamed everywhere but here.
    shared = sorted(set(new[start : len(new) - end]).intersection(old))
    return digest(config, new[max(start - _CONTEXT, 0) : len(new) - end + _CONTEXT], shared)


def _tokens(outcome: Outcome) -> list[str]:
    return _sql_tokens(f"{outcome.sql or ''}\n{outcome.incremental_sql or ''}")
