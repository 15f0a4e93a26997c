"""A seed's CSV, read as dbt reads it."""

import csv
import hashlib
import io
from collections.abc import Iterator, Sequence
from itertools import chain, count
from string import ascii_lowercase

from dbt_fallout.artifacts.text import decode

_MAX_FIELD = 2**31 - 1
_HEADER_BYTES = 1024 * 1024


def _rows(data: bytes, delimiter: str) -> Iterator[list[str]]:
    csv.field_size_limit(_MAX_FIELD)
    # Before Python 3.11 the reader refuses NUL.
    text = io.StringIO(decode(data).replace("\0", "\ufffd"))
    usable = len(delimiter) == 1 and delimiter not in '\r\n"'
    return filter(None, csv.reader(text, delimiter=delimiter if usable else ","))


def header(data: bytes, delimiter: str = ",") -> list[str]:
    """The column names; empty for an empty file.

    >>> header(b'id;"full name"\\r\\n1;x', ";")
    ['id', 'full name']
    """
    if len(data) > _HEADER_BYTES:
        data = data[: data.rfind(b"\n", 0, _HEADER_BYTES) + 1] or data
    return [name.strip() for name in next(_rows(data, delimiter), [])]


def column_names(data: bytes, delimiter: str) -> list[str]:
    """The names that dbt gives the table's columns. It numbers a repeated one.

    >>> column_names(b"k,v,v,", ",")
    ['k', 'v', 'v_2', 'd']
    """
    names: dict[str, None] = {}
    for place, written in enumerate(header(data, delimiter)):
        name = written or ascii_lowercase[place % 26] * (place // 26 + 1)
        numbered = (f"{name}_{number}" for number in count(2))
        names[next(each for each in chain([name], numbered) if each not in names)] = None
    return list(names)


def rows_digest(data: bytes, delimiter: str, positions: Sequence[int]) -> str:
    """A digest of the rows, in any order, cut down to the fields at these positions."""
    rows = _rows(data, delimiter)
    next(rows, None)
    total = 0
    for row in rows:
        fields = "\0".join([row[at] if 0 <= at < len(row) else "" for at in positions])
        total += int.from_bytes(hashlib.blake2b(fields.encode(), digest_size=16).digest(), "big")
    return f"{total:x}"


def fault(data: bytes, delimiter: str) -> str:
    """Why dbt cannot load it; "" if it can. It pads a short row.

    >>> fault(b"k,v\\na\\nb,1,2", ",")
    'row 2 has 3 values under 2 column names'
    """
    rows = _rows(data, delimiter)
    width = len(next(rows, []))
    for number, row in enumerate(rows, 1):
        if len(row) > width:
            return f"row {number} has {len(row)} values under {width} column names"
    return ""


def has_checksum(data: bytes, checksum: str) -> bool:
    """Whether this is the file that a manifest gave that checksum, by any version's rule."""
    unix = data.strip().replace(b"\r\n", b"\n")
    forms = (data.strip(), unix, unix.replace(b"\n", b"\r\n"))
    return any(hashlib.sha256(form).hexdigest() == checksum for form in forms)
