"""What the graph formats share: the two-part name of an edge's kind, and text fit for XML."""

import re
from functools import cache
from html import escape

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_BLANKS = {9: "&#9;", 10: "&#10;", 13: "&#13;"}


@cache
def split_kind(kind: str) -> tuple[str, str]:
    """The type and the subtype.

    >>> split_kind("identity"), split_kind("indirect:join")
    (('direct', 'identity'), ('indirect', 'join'))
    """
    family, _, subtype = kind.rpartition(":")
    return family or "direct", subtype


def xml_text(text: str) -> str:
    """For an element or an attribute. A character that XML cannot hold is spelt out."""
    if text.isprintable():
        return escape(text)
    return escape(_NOT_XML.sub(lambda found: ascii(found[0])[1:-1], text)).translate(_BLANKS)
