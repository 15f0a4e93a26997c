"""The explorer as one HTML document that needs no other file."""

import base64
import hashlib
import json
from collections.abc import Mapping
from functools import cache
from string import Template

from dbt_fallout.explorer.bundle import asset, script

_STYLE_SHEETS = ("theme.css", "frame.css", "search.css", "overview.css", "canvas.css", "panel.css")


def page(data: Mapping[str, object]) -> str:
    """`data` holds `graph`, and may hold `overlay`, `start` and `server`; see page/main.js."""
    code, style = _code()
    return Template(asset("index.html")).substitute(
        policy=content_policy(served="server" in data),
        style=style,
        script=code,
        # With no `<` left, no text of the user's can end the element that holds it.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    )


def content_policy(*, served: bool) -> str:
    """Allows our own script and style sheet, and requests to our own server if there is one."""
    code, style = _code()
    return (
        f"default-src 'none'; script-src '{_digest(code)}'; style-src '{_digest(style)}'; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    ) + ("; connect-src 'self'" if served else "")


@cache
def _code() -> tuple[str, str]:
    return script(), "\n".join(map(asset, _STYLE_SHEETS))


def _digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
