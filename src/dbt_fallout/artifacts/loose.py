"""Reading values from YAML or JSON that may have any type."""

from typing import Any

LINE = "\0line"
"""The key under which a mapping read from YAML holds its line."""


def as_dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    """A lone value counts as a list of one."""
    if isinstance(value, (list, tuple)):
        return list(value)
    return [] if value is None else [value]


def as_text(value: object) -> str | None:
    return None if value is None or value == "" or isinstance(value, (dict, list)) else str(value)


def dicts(value: object) -> list[dict[str, Any]]:
    return [item for item in as_list(value) if isinstance(item, dict)]


def texts(value: object) -> list[str]:
    return [text for item in as_list(value) if (text := as_text(item))]


def is_off(value: object) -> bool:
    """Whether a switch that is on by default has been turned off."""
    return value is not None and str(value).strip().lower() in ("false", "0")


def is_on(value: object) -> bool:
    return str(value).strip().lower() in ("true", "1")


def plain(value: Any) -> Any:
    """The value without its line numbers."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items() if key != LINE}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return value


def strings_in(value: object) -> list[str]:
    """Every string among the values, at any depth."""
    if isinstance(value, str):
        return [value]
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [text for item in items for text in strings_in(item)]
