"""Each warehouse's ways to take a date, a part or the start of a period from a moment."""

from dbt_fallout.domain.data_types import MOMENTS
from dbt_fallout.domain.sql.operators import SUBJECT, Op, Operator
from dbt_fallout.domain.words import words
from dbt_fallout.meaning.rewrites.casts import target_of
from dbt_fallout.meaning.rewrites.form import Args, Form, Rules, operand, takes
from dbt_fallout.meaning.terms import CONSTANT, Term

SPARK = words("databricks spark")
TRINO = words("athena trino")
KNOWN = words("bigquery duckdb postgres redshift snowflake") | SPARK | TRINO
"""The dialects whose dates these rules are known to hold for."""
DAYS = words("day week month quarter year")
CLOCK = words("hour minute second")

TRUNC = Operator(Op.TIMESTAMP_TRUNC, "start of", "date_trunc", (SUBJECT, "unit"))
_PART = Operator(Op.EXTRACT, "part of", "extract", (SUBJECT, "other"))
_FLOAT_PART = Operator(Op.EXTRACT, "float part of", "extract", (SUBJECT, "other"), ("written",))
_NOW = Operator(Op.NOW, "now", "current_timestamp", is_bare=True)

_UNITS = {f"{unit}s": unit for unit in DAYS | CLOCK} | {"dayofweek": "dow", "dayofyear": "doy"}
_SHORT = {
    "mon": "month",
    "mons": "month",
    "yr": "year",
    "yrs": "year",
    "hr": "hour",
    "min": "minute",
}
_CALENDAR = "year quarter month day dayofmonth dayofweek dayofyear weekofyear hour minute"
_PART_FUNCTIONS = {
    "duckdb": words(f"{_CALENDAR} week second"),
    "snowflake": words(f"{_CALENDAR} week second"),
    # Spark's `extract(second ...)` has a fraction, and its `second()` has none.
    **dict.fromkeys(SPARK, words(_CALENDAR)),
    **dict.fromkeys(TRINO, words("year quarter month day week hour minute second")),
    **dict.fromkeys(("fabric", "tsql"), words("year month day")),
}
"""Those that give what `extract` does, in the same type."""


def unit_of(form: Form, term: Term | None) -> str:
    """The date part that a keyword or a string names. Empty if it is computed."""
    if term is None or term.kind != CONSTANT:
        return ""
    word = term.operator.detail if term.op is Op.WORD else term.text.lstrip("'").lower()
    word = word.removeprefix("word:")
    if form.dialect in ("duckdb", "postgres", "redshift", "snowflake"):
        word = _SHORT.get(word, word)
    return _UNITS.get(word, word) if word.replace("_", "").isalpha() else ""


def keyword(form: Form, unit: str) -> Term:
    return form.constant(f"word:{unit}")


def is_cast_to(form: Form, term: Term, *families: str) -> bool:
    """Of a date or a timestamp."""
    target = target_of(term, form.dialect)
    return bool(target and target.family in families and form.family(term.args[0]) in MOMENTS)


def as_midnight(form: Form, term: Term) -> Term | None:
    """The date that this is a cast of to a timestamp, in no zone but the session's."""
    is_cast = is_cast_to(form, term, "timestamp") and form.family(term.args[0]) == "date"
    return term.args[0] if is_cast else None


def same_day(form: Form, term: Term) -> Term:
    """The moment under any casts that keep its day."""
    while True:
        is_utc = form.dialect == "bigquery" and is_cast_to(form, term, "timestamp")
        if not (is_utc or is_cast_to(form, term, "date") or as_midnight(form, term)):
            return term
        term = term.args[0]


def _to_date(form: Form, operator: Operator, args: Args) -> Term | None:
    """`date(x)` and `to_date(x)`. BigQuery's `date` takes texts that its cast refuses."""
    if not takes(operator, SUBJECT) or "safe" in operator.options or form.dialect not in KNOWN:
        return None
    if (operator.name is Op.TO_DATE) != (form.dialect in {"snowflake", *SPARK}):
        return None
    is_text = form.dialect == "bigquery" and form.family(args[0]) not in MOMENTS
    return None if is_text else form.cast(args[0], "date")


def _day_by_trunc(form: Form, operator: Operator, args: Args) -> Term | None:
    """Redshift's `trunc` of a timestamp gives a date."""
    is_trunc = (form.dialect, operator.key) == ("redshift", "trunc(this)")
    return form.cast(args[0], "date") if is_trunc and form.family(args[0]) == "timestamp" else None


def _to_time(form: Form, operator: Operator, args: Args) -> Term | None:
    """BigQuery's `timestamp(x)` and `datetime(x)`."""
    if form.dialect != "bigquery" or not takes(operator, SUBJECT):
        return None
    name = operator.written or operator.detail
    is_cast = name in ("datetime", "timestamp") and form.family(args[0]) in MOMENTS
    return form.cast(args[0], name) if is_cast else None


def _cast(form: Form, operator: Operator, args: Args) -> Term | None:
    """The date of a period's start is the start of the date's period."""
    if form.dialect not in KNOWN or operator.detail != "date":
        return None
    if (value := same_day(form, args[0])) is not args[0]:
        return form.cast(value, "date")
    if value.operator != TRUNC or form.family(value.args[0]) not in MOMENTS:
        return None
    unit, day = unit_of(form, value.args[1]), form.cast(value.args[0], "date")
    if unit == "day":
        return day
    if unit not in DAYS or day is value.args[0]:
        return None
    return form.cast(form.call(TRUNC, day, value.args[1]), "date")


def _truncated(form: Form, operator: Operator, args: Args) -> Term | None:
    value, unit = operand(operator, args), unit_of(form, operand(operator, args, "unit"))
    dialect, name = form.dialect, operator.written or operator.detail
    if value is None or len(args) != 2 or dialect not in KNOWN or unit not in DAYS | CLOCK:
        return None
    if dialect in SPARK and name == "trunc":
        is_alike = unit in DAYS - {"day"} and form.family(value) in MOMENTS
        return form.cast(form.call(TRUNC, value, keyword(form, unit)), "date") if is_alike else None
    if dialect == "bigquery":
        if name != "date_trunc" and form.family(value) != "timestamp":
            return None
    elif name not in ("date_trunc", "timestamp_trunc") and (dialect, name) != (
        "snowflake",
        "trunc",
    ):
        return None
    keeps_dates = dialect in {"bigquery", "snowflake", *TRINO}
    if unit == "day" and keeps_dates and form.family(value) == "date":
        return value
    return form.terms.call(TRUNC, (value, keyword(form, unit)))


def _part(form: Form, unit: str, value: Term, operator: Operator = _PART) -> Term:
    if unit in DAYS | {"dow", "doy"} and form.dialect in KNOWN:
        value = same_day(form, value)
    return form.terms.call(operator, (keyword(form, unit), value))


def _extracted(form: Form, operator: Operator, args: Args) -> Term | None:
    unit, value = unit_of(form, operand(operator, args)), operand(operator, args, "other")
    if not unit or value is None or form.dialect not in KNOWN | _PART_FUNCTIONS.keys():
        return None
    if (form.dialect, unit) == ("bigquery", "date"):
        return form.cast(value, "date") if form.family(value) in MOMENTS else None
    if form.dialect in ("postgres", "redshift") and "written" in operator.options:
        # `date_part` gives a float, and `extract` an exact number.
        return _part(form, unit, value, _FLOAT_PART)
    is_own = operator.written in ("", "datepart" if form.dialect in ("fabric", "tsql") else "")
    return _part(form, unit, value) if is_own else None


def _part_by_function(form: Form, operator: Operator, args: Args) -> Term | None:
    """`year(x)`."""
    name = operator.written or operator.detail
    if (name, operator.options) == ("day_of_week", ("zero_based",)):
        # What a newer parser makes of DuckDB's `extract(dow from x)`.
        name = "dayofweek"
    if name not in _PART_FUNCTIONS.get(form.dialect, ()) or len(args) != 1:
        return None
    value = args[0]
    if value.calls(Op.TO_DATE) and "default_date" in value.operator.operands:
        # The parser's own addition to T-SQL's.
        value = value.args[value.operator.subject]
    unit = {"dayofmonth": "day", "weekofyear": "week"}.get(name) or _UNITS.get(name, name)
    return _part(form, unit, value)


def _unparsed(form: Form, operator: Operator, args: Args) -> Term | None:
    if (form.dialect, operator.detail, args) == ("duckdb", "now", ()):
        return form.terms.call(_NOW, ())
    names = ("date_part", "datepart") if form.dialect == "duckdb" else ("date_part",)
    if form.dialect in {"duckdb", *SPARK} and operator.detail in names and len(args) == 2:
        unit = unit_of(form, args[0]) if args[0].text.startswith("'") else ""
        return _part(form, unit, args[1]) if unit else None
    return None


def _now(form: Form, operator: Operator, args: Args) -> Term | None:
    return form.terms.call(_NOW, ()) if not (args or operator.options) else None


def _whole_part(form: Form, operator: Operator, args: Args) -> Term | None:
    """Under a cast to an integer, the two types of a whole part are one."""
    value = args[0]
    if value.operator != _FLOAT_PART or operator.detail not in ("bigint", "int", "integer"):
        return None
    is_whole = unit_of(form, value.args[0]) in DAYS | {"dow", "doy", "hour", "minute"}
    return form.call(operator, form.terms.call(_PART, value.args)) if is_whole else None


RULES: Rules = {
    **dict.fromkeys((Op.DATE, Op.TO_DATE), _to_date),
    Op.OTHER: _day_by_trunc,
    Op.TO_TIME: _to_time,
    Op.CAST: lambda *call: _cast(*call) or _whole_part(*call),
    **dict.fromkeys((Op.DATE_TRUNC, Op.TIMESTAMP_TRUNC, Op.TIME_TRUNC), _truncated),
    Op.EXTRACT: _extracted,
    **dict.fromkeys((Op.YEAR, Op.MONTH, Op.DAY, Op.DATE_PART), _part_by_function),
    Op.UNKNOWN_FUNCTION: _unparsed,
    Op.NOW: _now,
}
