"""Cheap text searches that tell what a file may use, without rendering or parsing it.

They may find too much, never too little. A plain word stands somewhere inside Jinja; the others:

    @orders   `ref`, `source` or `function` is called with this literal name
    ~ref a_*  the same, with a name that is computed: see `computed_names`
    #orders   SQL reads a table by this hard-coded name
    =orders   YAML defines or describes something whose name starts with this word
    shop[     an item is taken from `shop` by a computed key
    !...      one of the marks below
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from dbt_fallout.domain.references import reference_at, references
from dbt_fallout.templating.text import computed_names
from dbt_fallout.templating.text.lexing import tags

COMPUTED_REF = "!ref"
"""Jinja that may read any node, by another way than a plain call of `ref` or `source`."""
COMPUTED_ARGUMENT = "!argument"
"""Stands beside each word of `computed_names`."""
COMPUTED_VAR = "!var"
COMPUTED_ENV = "!env"
COMPUTED_NAME = "!name"
COMPUTED_DISPATCH = "!dispatch"
CONFIG = "!config"
ENABLED = "!enabled"
LIGHTDASH = "!lightdash"
METRIC = "!metric"
VERSIONS = "!versions"
SNAPSHOT = "!relation"
CONFIG_CALL = r"config\s*(?:\(|\.\s*set\b)|set_sql_header"
"""A pattern for Jinja that may set a config."""

_STATEMENT = re.compile(r"\{%")
_ASSIGNMENT = re.compile(r"\{%-?\s*set\s+\w+\s*=")
_CAPTURE = re.compile(r"[-+]?\s*set\s+(\w+)(?!\w|[\w\s,.]*=)")
_PRINT = re.compile(r"[-+]?\s*\w+\s*-?\}\}")
_WORD = re.compile(r"\w+")
_FIRST_WORD = re.compile(r"\w*")
_REF_CALLS = [re.compile(rf"({name})(?<!\w{name})\s*\(") for name in ("ref", "source", "function")]
_ALIASED_REF = re.compile(
    r"""(?:[=:,(\[]|\belse)\s*(?:builtins\.)?ref\s*(?:-?%\}|[,)\]}]|if\b)"""
    r"""|\[\s*["'](?:ref|source)["']\s*\]\s*\(|builtins\s*\[|=\s*(?:builtins\.)?source\s*-?%\}"""
)
_OTHER_RELATION = re.compile(r"get_relation\b(?!\s*\((?:\s*(?:\w+\s*=\s*)?this\.\w+\b\s*,?)+\s*\))")
_COMPUTED_ITEM = re.compile(r"""\b(\w+)(?:\[|\.get\()(?!\s*(?:'\w*'|"\w*"|-?\d+)\s*[\],)])""")
_NO_LITERAL_NAME = r"""(?!\s*\(\s*(?:'\w+'|"\w+")\s*[,)])"""
_COMPUTED_VAR = re.compile(rf"var(?<!\wvar)\b{_NO_LITERAL_NAME}")
_COMPUTED_ENV = re.compile(rf"env_var(?<!\wenv_var)\b{_NO_LITERAL_NAME}")
_COMPUTED_DISPATCH = re.compile(r"""\bdispatch\s*\((?!\s*(?:\w+\s*=\s*)?["']\w+["']\s*[,)])""")
_PART = r"""(?:\{\{[^{}]*\}\}|[\w"`\[\]$-])+"""
_TABLES = [re.compile(rf"{word}\s+({_PART}(?:\.{_PART})+)") for word in ("from", "join")]
_NAMES = {
    key: re.compile(rf"""{key}["']?[ \t]*:(?=\s*["']?(\w*))""")
    for key in ("name", "model", "measure", "fixture")
}
_ODD_NAME = r"""{key}(?<!\w{key})["']?[ \t]*:(?:\s*[*&|>!#]|[^,\n]{{0,200}}\{{[{{%]|\s*["']\{{)"""
_LIGHTDASH_KEY = re.compile(r"""(?:dimensions?|metrics|sql_on|sql_filter|sql_where)["']?[ \t]*:""")
_CONFIG_KEYS = ("config", "meta", "tags", "access", "group", "loaded_at_field")
_MARKED_KEYS = (
    "versions",
    "relation",
    "sources",
    "exposures",
    "enabled",
    "metrics",
    "saved_queries",
)


def defines(name: str) -> str:
    """The word under which YAML about `name` is found."""
    match = _FIRST_WORD.match(name)
    return f"={match[0] if match else ''}"


def code_words(text: str) -> set[str]:
    """The words of a model, test, macro or var."""
    jinja = "\n".join(blocks(text))
    words = set(_WORD.findall(jinja))
    tables = {table_parts(table)[-1].lower() for table in dotted_tables(text)}
    words.update(COMPUTED_REF if "}" in table else f"#{table}" for table in tables)
    literal = [each for each in references(jinja) if each.function != "metric"]
    words.update(f"@{each.name}" for each in literal)
    named = [call for pattern in _REF_CALLS for call in pattern.finditer(jinja)]
    # It is sought only where one of these words is more than a call.
    may_be_aliased = "builtins" in words or jinja.count("ref") + jinja.count("source") > len(named)
    is_sought = "get_relation" in words and _OTHER_RELATION.search(jinja)
    if is_sought or "Relation.create" in jinja or (may_be_aliased and _ALIASED_REF.search(jinja)):
        words.add(COMPUTED_REF)
    for call in named if len(named) > len(literal) else ():
        if not reference_at(jinja, call.start()):
            words |= {COMPUTED_ARGUMENT, computed_names.word_of(jinja, call[1], call.start())}
    if "var" in words and _COMPUTED_VAR.search(jinja):
        words.add(COMPUTED_VAR)
    if "env_var" in words and _COMPUTED_ENV.search(jinja):
        words.add(COMPUTED_ENV)
    if "dispatch" in words and _COMPUTED_DISPATCH.search(jinja):
        words.add(COMPUTED_DISPATCH)
    if "[" in jinja or "get" in words:
        words.update(f"{name}[" for name in _COMPUTED_ITEM.findall(jinja))
    return words


def any_macro_of(packages: Iterable[str]) -> list[str]:
    """The words of Jinja that may call a macro of theirs by a computed name."""
    return ["context", COMPUTED_DISPATCH, *(f"{name}[" for name in packages)]


def python_words(text: str) -> set[str]:
    # A comment between the brackets would hide a call from `references`.
    uncommented = re.sub(r"#.*", "", text)
    words = {f"@{call.name}" for call in references(text) + references(uncommented)}
    return words | {"enabled"} if "enabled" in text else words


def value_words(text: str) -> set[str]:
    """The words of YAML values, in which `ref('orders')` needs no braces."""
    words = code_words(text) if "{{" in text or "{%" in text else set()
    if "(" in text:
        for call in (call for form in {text, _unescaped(text)} for call in references(form)):
            words.add(METRIC if call.function == "metric" else f"@{call.name}")
    return words


def yaml_words(text: str) -> set[str]:
    """At least the words of each entry of this property file."""
    words = value_words(text) | {f"!{key}" for key in _MARKED_KEYS if key in text}
    if "semantic_model" in text:
        words.add("!semantic_models")
    if "meta" in text and _LIGHTDASH_KEY.search(text):
        words.add(LIGHTDASH)
    has_jinja = "{{" in text or "{%" in text
    if has_jinja and (unescaped := _unescaped(text)) is not text:
        words |= code_words(unescaped)
    if any(key in text for key in _CONFIG_KEYS):
        words.add(CONFIG)
    for key, pattern in _NAMES.items():
        names = set(pattern.findall(text))
        words.update(["=" + name for name in names])
        suspect = key in ("name", "model") and names and (has_jinja or "" in names)
        if suspect and re.search(_ODD_NAME.format(key=key), text):
            words.add(COMPUTED_NAME)
    return words


def through_last(text: str, pattern: re.Pattern[str]) -> str:
    """The start of a template that holds each match, where that can be rendered alone.

    >>> through_last("{{ config(a=1) }} select {{ x }}", re.compile("config"))
    '{{ config(a=1) }}'
    """
    ends = (end for start, end in reversed(list(_spans(text))) if pattern.search(text, start, end))
    head = text[: next(ends, 0)]
    if not head:
        return ""
    is_open = len(_STATEMENT.findall(head)) > len(_ASSIGNMENT.findall(head))
    return text if is_open or not head.endswith("}}") else head


def dotted_tables(sql: str) -> list[str]:
    """Each `schema.table` or longer name that follows FROM or JOIN, as written."""
    lower = sql.lower()
    text = sql if len(lower) == len(sql) else lower
    return [text[m.start(1) : m.end(1)] for pattern in _TABLES for m in pattern.finditer(lower)]


def dotted_spans(sql: str) -> list[tuple[int, int]]:
    """Where they stand; nowhere, in the rare text whose length depends on its case."""
    lower = sql.lower()
    patterns = _TABLES if len(lower) == len(sql) else ()
    return [match.span(1) for pattern in patterns for match in pattern.finditer(lower)]


def table_parts(table: str) -> list[str]:
    return [part.strip('"`[]') for part in table.split(".")]


def _unescaped(text: str) -> str:
    return text.replace("''", "'").replace('\\"', '"') if "''" in text or '\\"' in text else text


@lru_cache(maxsize=1)
def blocks(text: str) -> list[str]:
    """What stands inside each of its Jinja tags, comments aside."""
    return [text[start:end] for start, end in _spans(text)]


def running(text: str) -> list[str]:
    """Its `blocks`; or all of it, where the text between them may become a value.

    >>> running("{% set a %}x{% endset %}{{ a }}"), running("{% set a %}x{% endset %}{{ f(a) }}")
    ([' set a %}', ' endset %}', ' a }}'], ['{% set a %}x{% endset %}{{ f(a) }}'])
    """
    found = blocks(text)
    names = {match[1] for block in found if (match := _CAPTURE.match(block))}
    others = (b for b in found if names and not (_CAPTURE.match(b) or _PRINT.fullmatch(b)))
    is_used = any(names.intersection(_WORD.findall(block)) for block in others)
    return [text] if is_used or "endmacro" in text or "endcall" in text else found


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """From after each tag's opening to its end. dbt renders some raw blocks again, as in hooks."""
    for kind, start, end in tags(text):
        if kind == "broken":
            yield end, len(text)
            return
        if kind == "raw":
            inner = text.index("%}", start) + 2
            yield from ((inner + first, inner + last) for first, last in _spans(text[inner:end]))
        elif kind != "comment":
            yield start + 2, end
