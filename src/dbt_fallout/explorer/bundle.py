"""Joins the page's JavaScript modules into one script.

Browsers refuse to import modules from a file on disk, and there is no build step. The modules keep
to named imports and to `export` before a declaration, which is all that this understands.
"""

import re
from importlib.resources import files

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./([\w-]+\.js)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function|const|class) (\w+))", re.MULTILINE)


def asset(name: str) -> str:
    return (files("dbt_fallout.explorer") / "page" / name).read_text(encoding="utf-8")


def script(entry: str = "main.js") -> str:
    linked: dict[str, str] = {}
    _link(entry, linked)
    return "\n".join(["const modules = {};", *linked.values()])


def _link(name: str, linked: dict[str, str]) -> None:
    """Adds the module after those that it imports, each in a scope of its own."""
    if name in linked:
        return
    source = asset(name)
    for _, imported in _IMPORT.findall(source):
        _link(imported, linked)
    exported = ", ".join(match[2] for match in _EXPORT.finditer(source))
    body = _EXPORT.sub(r"\1", _IMPORT.sub(r'const \1 = modules["\2"];', source))
    linked[name] = f'modules["{name}"] = (() => {{\n{body}return {{ {exported} }};\n}})();'
