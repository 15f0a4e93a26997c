"""Compares the names of SQL types across their many spellings."""

import re

_FAMILIES = {
    "integer": {
        "int": "int integer int4 int32 signed",
        "bigint": "bigint int8 int64 long",
        "smallint": "smallint int2 int16 short",
        "tinyint": "tinyint int1 byte byteint",
        "hugeint": "hugeint int128",
    },
    "decimal": {"decimal": "decimal numeric number dec", "bigdecimal": "bigdecimal bignumeric"},
    "float": {
        "double": "double doubleprecision float8 float64",
        "float": "float",
        "real": "real float4 float32",
    },
    "text": {"text": "text varchar string char character charactervarying nvarchar nchar bpchar"},
    "boolean": {"boolean": "boolean bool bit"},
    "date": {"date": "date"},
    "time": {"time": "time timewithouttimezone"},
    "timestamp": {
        "timestamp": "timestamp timestampwithouttimezone timestamp_ntz datetime datetime2",
        "timestamptz": "timestamptz timestampwithtimezone timestamp_tz timestamp_ltz",
    },
}
_KNOWN = {
    spelling: (family, name)
    for family, names in _FAMILIES.items()
    for name, spellings in names.items()
    for spelling in spellings.split()
}
_NOISE = re.compile(r"\([\d\s,]*\)|\(max\)|\s+")
# These warehouses have one type for each family, or for two of them.
_ONE_INTEGER = ("bigquery", "snowflake")


def family_of(data_type: str) -> str | None:
    """`integer`, `decimal`, `float`, `text`, `boolean`, `date`, `time` or `timestamp`."""
    known = _KNOWN.get(_NOISE.sub("", data_type.lower()))
    return known[0] if known else None


def surely_differ(first: str, second: str, dialect: str, *, exact: bool) -> bool:
    """Whether dbt would find two types unlike. It ignores length, precision and scale.

    Without `exact`, only the family of `first` is known.
    """
    ours, theirs = (_KNOWN.get(_NOISE.sub("", name.lower())) for name in (first, second))
    if ours is None or theirs is None:
        return False
    families = {ours[0], theirs[0]}
    if dialect == "snowflake" and families == {"integer", "decimal"}:
        return False
    if len(families) == 2:
        return True
    loose = dialect in _ONE_INTEGER or "float" in (ours[1], theirs[1]) or ours[0] == "timestamp"
    return exact and not loose and ours[1] != theirs[1]
