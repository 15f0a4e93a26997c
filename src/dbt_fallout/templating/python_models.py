"""What can be read from a Python model without running it."""

import ast
import re
import warnings
from typing import Any, NamedTuple

from dbt_fallout.templating.lexing import digest
from dbt_fallout.templating.outcome import merge_config
from dbt_fallout.templating.scan import Reference, references

_HAS_DOCSTRING = (ast.Module, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class PythonModel(NamedTuple):
    references: list[Reference]
    config: dict[str, Any]
    content: str
    """A digest that comments, docstrings and layout do not move."""


def read_python(text: str) -> PythonModel:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(text.removeprefix("\ufeff"))
        code = _code(tree)
    except (SyntaxError, ValueError, RecursionError):
        lines = [line.rstrip() for line in text.splitlines() if not re.match(r"\s*(#|$)", line)]
        return PythonModel(references("\n".join(lines)), {}, digest(lines))
    found: list[Reference] = []
    config: dict[str, Any] = {}
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name(id="dbt"), attr="config")):
                merge_config(config, _literal_keywords(node))
            case ast.Call(func=ast.Attribute(value=ast.Name(id="dbt"), attr="ref" | "source")):
                found += references(ast.unparse(node))
    return PythonModel(list(dict.fromkeys(found)), config, digest(code))


def _code(tree: ast.Module) -> str:
    """Source text, unlike `ast.dump`, reads the same in every version of Python."""
    for node in ast.walk(tree):
        if isinstance(node, _HAS_DOCSTRING) and ast.get_docstring(node) is not None:
            node.body = node.body[1:] or [ast.Pass()]
    return ast.unparse(tree)


def _literal_keywords(call: ast.Call) -> dict[str, Any]:
    values = {}
    for keyword in call.keywords:
        try:
            values[str(keyword.arg)] = ast.literal_eval(keyword.value)
        except (ValueError, TypeError):
            values[str(keyword.arg)] = ast.unparse(keyword.value)
    return values
