"""Jinja inside YAML: project files, property files and config values."""

import ast
import re
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from dbt_fallout.domain.nodes import Node, Relation
from dbt_fallout.domain.rendering import Macro, Settings, Template
from dbt_fallout.templating.errors import RenderError
from dbt_fallout.templating.facts import Facts, Reads
from dbt_fallout.templating.lexing import has_jinja, pieces

_NATIVE = re.compile(r"\|\s*as_(bool|number|native)\s*$")


def render_value(value: Any, settings: Settings, package: str) -> Any:
    """Renders each string in it, or raises `RenderError`. As in dbt, macros are out of reach.

    A string that is one expression ending in `as_bool`, `as_number` or `as_native`, or one that
    renders as `True` or `False`, gives that value rather than text.
    """
    if isinstance(value, dict):
        return {key: render_value(item, settings, package) for key, item in value.items()}
    if isinstance(value, list):
        return [render_value(item, settings, package) for item in value]
    if not isinstance(value, str) or not has_jinja(value):
        return value
    text = _render(value, settings, package)
    tags = list(pieces(value.strip()))
    native = len(tags) == 1 and _NATIVE.search(tags[0].inside)
    if native or text.strip() in ("True", "False"):
        literal = text.strip().title() if native and native[1] == "bool" else text.strip()
        try:
            return ast.literal_eval(literal)
        except (ValueError, SyntaxError):
            pass
    return text


def _render(text: str, settings: Settings, package: str) -> str:
    from dbt_fallout.templating.renderer import render_setting

    node = Node(f"setting.{package}", "", "model", package, "", Relation(None, None, "", ""))
    return render_setting(Template(node, text, {}), Reads(Facts(_OnlySettings(settings)), node))


class _OnlySettings:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def macro(self, package: str, name: str) -> Macro | None:
        return None

    def macro_packages(self) -> Sequence[str]:
        return ()

    def graph(self) -> Mapping[str, Any]:
        return {}

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise RenderError("it names a model where only vars and the target are known")

    ref = source = function = exists = node_at = columns = _refuse
