"""A document as every command prints it."""

import json


def dumps(content: object) -> str:
    """ASCII only, so that it is the same in any encoding and holds nothing a terminal obeys."""
    return json.dumps(content, indent=2).replace("\x7f", "\\u007f") + "\n"
