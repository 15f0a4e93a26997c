"""Unit tests, whose fixtures name columns of their model and of its inputs."""

from collections.abc import Iterator
from typing import Any

from dbt_fallout.artifacts import seeds
from dbt_fallout.artifacts.loose import as_dict, as_text, dicts, texts
from dbt_fallout.artifacts.references import Reference
from dbt_fallout.domain.nodes import Consumer, Use
from dbt_fallout.project.mentions import Mentions
from dbt_fallout.project.package import Entry


def unit_test(mentions: Mentions, entry: Entry) -> Consumer:
    data = entry.data
    name, line = str(data.get("name")), entry.line(data)
    tested = _tested(mentions, entry)
    uses = [use for node in tested for use in _fixture(mentions, entry, node, data.get("expect"))]
    for given in dicts(data.get("given")):
        nodes = (
            tested if given.get("input") == "this" else mentions.nodes(given.get("input"), entry)
        )
        uses += [use for node in nodes for use in _fixture(mentions, entry, node, given)]
    unique_id = data.get("unique_id") or f"unit_test.{entry.package}.{data.get('model')}.{name}"
    return Consumer(str(unique_id), name, "unit_test", tuple(dict.fromkeys(uses)), entry.path, line)


def _tested(mentions: Mentions, entry: Entry) -> list[str]:
    """Every version of its model, unless it chooses."""
    directory, name = mentions.directory, str(entry.data.get("model"))
    choice = as_dict(entry.data.get("versions"))
    included = texts(entry.data.get("version") or choice.get("include"))
    excluded = texts(choice.get("exclude"))
    versions = [
        definition.unique_id
        for definition in directory.packages.by_name[entry.package].named(name)
        if definition.version and definition.version not in excluded
        if not included or definition.version in included
    ]
    return versions or [directory.resolve(entry.package, Reference("ref", name))]


def _fixture(mentions: Mentions, entry: Entry, node: str, written: Any) -> Iterator[Use]:
    fixture = as_dict(written)
    rows, line = fixture.get("rows"), entry.line(fixture)
    uses: dict[str | None, Use] = {}
    for row in dicts(rows):
        for use in mentions.named(node, row, entry.line(row)):
            uses.setdefault(use.column, use)
    if fixture.get("format") == "csv" and not uses:
        file = as_text(fixture.get("fixture"))
        package = mentions.directory.packages.by_name[entry.package]
        content = package.fixture(file) if file else (as_text(rows) or "").encode()
        uses = {u.column: u for u in mentions.named(node, seeds.header(content or b""), line)}
    yield from uses.values() or [Use(node, None, line)]
