"""A node's documentation and resolved configuration."""

import json
import re
from contextlib import suppress
from typing import Any

from dbt_fallout.artifacts.loose import as_dict, as_list, as_text, dicts, is_on, plain, texts
from dbt_fallout.domain.nodes import ColumnProperties, Declared, Properties
from dbt_fallout.domain.sql.dialects import fold
from dbt_fallout.project.nodes import config_keys, property_keys
from dbt_fallout.project.nodes.configs import HOOKS, Config, own_config, version_of
from dbt_fallout.project.nodes.directory import Directory
from dbt_fallout.project.packages.macro_usage import called_as
from dbt_fallout.project.packages.package import Definition, Entry
from dbt_fallout.project.packages.settings import has_jinja
from dbt_fallout.templating.text import words

_DOC = re.compile(r"""\{\{-?\s*doc\(\s*(?:["'](\w+)["']\s*,\s*)?["'](\w+)["']\s*\)\s*-?\}\}""")
_QUOTED = re.compile(r'"([^"]+)"|`([^`]+)`|\[([^\]]+)\]')
_NOT_ABOUT_BUILDING = frozenset((
    "access", "alias", "contract", "database", "description", "docs", "enabled", "freshness",
    "grants", "group", "labels", "latest_version_pointer", "loaded_at_field", "loaded_at_query",
    "meta", "persist_docs", "query_tag", "quoting", "schema", "schema_origin", "static_analysis",
    "tags", "target_database", "target_schema",
))  # fmt: skip
_LOCATING = ("database", "schema", "alias", "target_database", "target_schema")
_DEFAULTS = {
    "delimiter": ",",
    "lookback": 1,
    "on_configuration_change": "apply",
    "on_schema_change": "ignore",
    "type": "scalar",
}


def column_name(written: object, dialect: str, *, quote: bool = False) -> str:
    """A column's folded name from the way that YAML or a config spells it."""
    name = str(written).strip()
    if quoted := _QUOTED.fullmatch(name):
        name, quote = quoted[1] or quoted[2] or quoted[3], True
    return fold(name, dialect, quoted=quote)


def name_of(column: dict[str, Any], dialect: str) -> str:
    return column_name(column.get("name"), dialect, quote=is_on(column.get("quote")))


def described(entry: Entry, definition: Definition) -> dict[str, Any]:
    """The entry's keys as they apply to this version of its model."""
    version = version_of(entry, definition)
    if not version:
        return entry.data
    own = dicts(version.get("columns"))
    rule = next((column for column in own if "include" in column or "exclude" in column), {})
    own = [column for column in own if "name" in column]
    included, excluded = texts(rule.get("include", "all")), texts(rule.get("exclude"))
    inherited = [
        column
        for column in dicts(entry.data.get("columns"))
        if str(column.get("name")) not in excluded
        and (included in (["all"], ["*"]) or str(column.get("name")) in included)
    ]
    data = dict(entry.data)
    if "tests" in version or "data_tests" in version:
        data.pop("tests", None)
        data.pop("data_tests", None)
    return data | version | {"columns": inherited + own}


def declared_severity(meta: dict[str, Any]) -> Declared | None:
    written = str(as_dict(meta.get("fallout")).get("severity")).strip().lower()
    if written == "critical":
        return "critical"
    return "low_impact" if re.fullmatch(r"low[_ -]impact", written) else None


def read_properties(directory: Directory, definition: Definition, dialect: str) -> Properties:
    config = directory.configs.resolved(definition)
    entry = directory.configs.entry(definition)
    data = described(entry, definition) if entry else {}
    columns = {}
    for column in dicts(data.get("columns")):
        if entry and "name" in column:
            properties = _column(directory, definition, entry, column, dialect)
            columns[properties.name] = properties
    meta = as_dict(config.get("meta"))
    for each in (meta, *(column.meta for column in columns.values())):
        _check_severity(directory, definition, each)
    contract = as_dict(config.get("contract") or data.get("contract"))
    return Properties(
        description=_description(directory, definition, data.get("description"), None),
        materialized=as_text(config.get("materialized")),
        access=as_text(config.get("access"))
        or ("protected" if definition.kind == "model" else None),
        contract_enforced=is_on(contract.get("enforced")),
        severity=declared_severity(meta),
        meta=meta,
        tags=tuple(dict.fromkeys(texts(config.get("tags")))),
        columns=columns,
        build_config=_build_config(directory, config) | _location(directory, definition, config),
        unexplained=_unexplained(directory, definition, config, data),
        deprecation_date=as_text(data.get("deprecation_date")),
        path=entry.path if entry else None,
        line=entry.line(data) if entry else None,
    )


def _check_severity(directory: Directory, definition: Definition, meta: dict[str, Any]) -> None:
    written = as_dict(meta.get("fallout")).get("severity") if meta else None
    if written and not declared_severity(meta) and not directory.role.is_base:
        directory.shared.note(
            f"{definition.name} has the severity {str(written)[:40]!r} under meta.fallout, which "
            "guards nothing. Write critical or low_impact."
        )


def _column(
    directory: Directory, definition: Definition, entry: Entry, column: dict[str, Any], dialect: str
) -> ColumnProperties:
    render = directory.packages.values.render
    if has_jinja(column["name"]):
        column = column | {"name": render(column["name"], entry.package)}
    configured = "config" in column or "meta" in column or "tags" in column
    config = render(own_config(column), entry.package) if configured else {}
    meta = config.get("meta", {})
    return ColumnProperties(
        name=name_of(column, dialect),
        description=_description(directory, definition, column.get("description"), column["name"]),
        data_type=as_text(render(column.get("data_type"), entry.package)),
        severity=declared_severity(meta) if meta else None,
        meta=meta,
        tags=tuple(dict.fromkeys(texts(config.get("tags")))) if config else (),
        line=entry.line(column),
    )


def _description(
    directory: Directory, definition: Definition, written: object, column: object
) -> str | None:
    """Docs blocks are filled in. Other Jinja is only prose here, so the manifest's text will do."""

    def block(match: re.Match[str]) -> str:
        packages = directory.packages.search_order(definition.package)
        found = (p.doc(match[2]) for p in packages if match[1] in (None, p.project.name))
        return next((text for text in found if text is not None), match[0])

    text = as_text(written)
    if text is None or not has_jinja(text):
        return text
    text = _DOC.sub(block, text)
    if has_jinja(text):
        built = directory.manifest.descriptions(definition.unique_id)
        return built.get("" if column is None else str(column)) or text
    return text


def hook_texts(config: Config) -> list[str]:
    hooks = (hook for key in HOOKS for hook in as_list(config.get(key)))
    return [
        str(hook.get("sql") if isinstance(hook, dict) else hook) for hook in map(_decoded, hooks)
    ]


def _decoded(hook: object) -> object:
    """`after_commit` and its kin give a hook as JSON."""
    with suppress(ValueError):
        return json.loads(hook) if isinstance(hook, str) and '"sql"' in hook else hook
    return hook


def _build_config(directory: Directory, config: Config) -> Config:
    """Spelled alike whether it comes from files or from a manifest, which adds the defaults."""
    kept = {
        key: plain(value)
        for key, value in config.items()
        if key not in _NOT_ABOUT_BUILDING and not _is_unset(value) and value != _DEFAULTS.get(key)
    }
    for key in (key for key in HOOKS if key in kept):
        kept[key] = [" ".join(text.split()) for text in hook_texts({key: kept[key]})]
    calls = [text for text in (*hook_texts(config), kept.get("sql_header")) if has_jinja(text)]
    for adapter in ("default", directory.packages.settings.adapter):
        name = f"materialization_{kept.get('materialized')}_{adapter}"
        calls += [f"{{{{ {name} }}}}"] if directory.usage.any_macro(name) else []
    if sources := directory.usage.reached_from("\n".join(map(str, calls))) if calls else None:
        kept["macros"] = sources
    return kept


def unexplained_config(directory: Directory, definition: Definition, config: Config) -> Config:
    adapter, is_built = directory.packages.settings.adapter, directory.role.among_builds
    found = {
        key: plain(value)
        for key, value in config.items()
        if not _is_unset(value) and value != _DEFAULTS.get(key) and (value or not is_built)
        if not config_keys.reason(key, definition.kind, adapter, config)
    }
    own = (key for key in found if config_keys.may_be_the_users(key, config))
    rendered = {key for key in own if _is_rendered(directory, definition, config, key)}
    return {key: value for key, value in found.items() if key not in rendered}


def _is_rendered(directory: Directory, definition: Definition, config: Config, key: str) -> bool:
    """Whether its code or hooks read this key, so that their SQL shows what it does."""
    usage, read = (
        directory.usage,
        re.compile(rf"""config\.(?:get|require)\(\s*["']{re.escape(key)}["']"""),
    )
    text = "\n".join([directory.code(definition).text, *hook_texts(config)])
    macros = filter(None, map(usage.any_macro, usage.macros_with(key)))
    readers = {name for m in macros if read.search(m.source) for name in called_as(m.name)}
    named = {word for word in usage.leading_to(readers) if word in text}
    return bool(read.search(text) or (named and named & words.code_words(text)))


def _unexplained(
    directory: Directory, definition: Definition, config: Config, data: dict[str, Any]
) -> Config:
    found = unexplained_config(directory, definition, config)
    if directory.role.among_builds or directory.is_built(definition):
        return found
    return found | property_keys.unexplained(data, config, directory.packages.settings.adapter)


def _location(directory: Directory, definition: Definition, config: Config) -> Config:
    """What names its relation. Two builds are expected to differ there, and two revisions not."""
    if directory.role.among_builds or definition.kind not in ("model", "seed", "snapshot"):
        return {}
    parts = [f"{key}: {config[key]}" for key in _LOCATING if config.get(key)]
    parts += filter(None, [directory.usage.naming_digest])
    return {"location": parts} if parts else {}


def _is_unset(value: object) -> bool:
    if isinstance(value, dict):
        return all(item is None for item in value.values())
    return value is None or value == []
