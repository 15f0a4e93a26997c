"""`ref('orders')` and its kin, wherever Jinja, YAML or Python spells them out."""

import re
from typing import NamedTuple

_FUNCTIONS = ("ref", "source", "function", "metric")
_IN_BRACKETS = r"\s*\(([^()]*)\)"
_CALL = re.compile(rf"\b({'|'.join(_FUNCTIONS)}){_IN_BRACKETS}")
# A pattern that starts with a literal is searched for ten times as fast.
_CALLS = [re.compile(rf"({name})(?<!\w{name}){_IN_BRACKETS}") for name in _FUNCTIONS]
_ARGUMENT = re.compile(r"""\s*(?:(\w+)\s*=\s*)?(?:'([^']*)'|"([^"]*)"|([\d.]+))\s*(?:,|$)""")


class Reference(NamedTuple):
    function: str
    name: str
    scope: str | None = None
    """A ref's package, or a table's source."""
    version: str | None = None

    @property
    def is_node(self) -> bool:
        """Whether it names something that SQL can read."""
        return bool(self.scope) if self.function == "source" else self.function != "metric"


def references(text: str) -> list[Reference]:
    """The calls whose arguments are all literals.

    >>> references("ref('orders', v=2)")
    [Reference(function='ref', name='orders', scope=None, version='2')]
    """
    found = sorted((match for call in _CALLS for match in call.finditer(text)), key=re.Match.start)
    calls = (_call(match[1], match[2].strip()) for match in found)
    return [call for call in calls if call]


def reference(code: str) -> Reference | None:
    """The call that is the whole of this code, if its arguments are all literals."""
    match = _CALL.fullmatch(code)
    return _call(match[1], match[2].strip()) if match else None


def reference_at(code: str, start: int) -> Reference | None:
    """The call that starts there, if its arguments are all literals."""
    match = _CALL.match(code, start)
    return _call(match[1], match[2].strip()) if match else None


def _call(function: str, arguments: str) -> Reference | None:
    names: list[str] = []
    version, position = None, 0
    while position < len(arguments):
        argument = _ARGUMENT.match(arguments, position)
        if not argument:
            return None
        value = argument[2] or argument[3] or argument[4] or ""
        if argument[1] in ("v", "version"):
            version = value
        elif argument[1] == "source_name":
            names.insert(0, value)
        elif argument[1] and names and function != "source":
            return None  # Only the macro that overrides it knows what that argument means.
        else:
            names.append(value)
        position = argument.end()
    if len(names) == 2:
        return Reference(function, names[1], names[0], version)
    return Reference(function, names[0], None, version) if len(names) == 1 else None
