"""The functions of text that dbt's macros and people spell in more than one way."""

from functools import reduce

from dbt_fallout.domain.sql.operators import SUBJECT, Op, Operator
from dbt_fallout.domain.words import words
from dbt_fallout.meaning.rewrites.casts import UNSIZED_TEXT, target_of
from dbt_fallout.meaning.rewrites.form import (
    Args,
    Form,
    Rules,
    operand,
    string_of,
    takes,
    whole_number,
)
from dbt_fallout.meaning.terms import PUSH_LIMIT, Term

_JOINED = Operator(Op.JOIN_TEXT, "joined", "dpipe", (SUBJECT, "other"))
_POSITION = Operator(Op.POSITION, "place in", "str_position")
_FIRST = Operator(Op.LEFT, "first letters", "left", (SUBJECT, "other"))
_LAST = Operator(Op.RIGHT, "last letters", "right", (SUBJECT, "other"))
_FIRST_PART = Operator(Op.SPLIT_PART, "first part", "split_part", (SUBJECT, "other"))
_CONCAT_IS_STRICT = words("athena bigquery databricks redshift snowflake spark trino")
_CONCAT_SKIPS_NULLS = words("duckdb postgres")
_KNOWN = _CONCAT_IS_STRICT | _CONCAT_SKIPS_NULLS


def _joined(form: Form, operator: Operator, args: Args) -> Term | None:
    if form.dialect not in _KNOWN:
        return None
    left, right = args[operator.subject], args[1 - operator.subject]
    is_nested = right.operator == _JOINED and right.size <= PUSH_LIMIT
    if is_nested and all(form.family(e) == "text" for e in (left, *right.args)):
        return form.call(_JOINED, form.call(_JOINED, left, right.args[0]), right.args[1])
    if form.dialect in ("duckdb", "postgres", "snowflake"):
        # Beside a text, `||` casts a whole number by itself.
        if form.family(left) == "text" and (number := _number_in(form, right)):
            right = number
        elif form.family(right) == "text":
            left = _number_in(form, left) or left
    return form.terms.call(_JOINED, (left, right))


def _number_in(form: Form, term: Term) -> Term | None:
    target = target_of(term, form.dialect)
    is_whole = target and (target.family, target.size) == ("text", None) and target.name != "char"
    return term.args[0] if is_whole and form.family(term.args[0]) == "integer" else None


def _concat(form: Form, operator: Operator, args: Args) -> Term | None:
    if len(args) < 2 or len(args) > 50 or operator.written or form.dialect not in _KNOWN:
        return None
    if form.dialect in _CONCAT_SKIPS_NULLS:
        types = map(form.type_of, args)
        if not all(each and each.family == "text" and each.name != "char" for each in types):
            return None
        args = tuple(_or_empty(form, arg) for arg in args)
    return reduce(lambda left, right: form.call(_JOINED, left, right), args)


def _or_empty(form: Form, term: Term) -> Term:
    last = term.args[-1] if term.calls(Op.COALESCE) else term
    return term if string_of(last) is not None else form.call(Op.COALESCE, term, form.constant("'"))


def _position(form: Form, operator: Operator, args: Args) -> Term | None:
    has_strpos = form.dialect in ("athena", "bigquery", "postgres", "redshift", "trino")
    names = ("", "strpos", "instr" if form.dialect == "bigquery" else "")
    is_alike = has_strpos and takes(operator, "substr", SUBJECT) and operator.written in names
    return form.terms.call(_POSITION, args) if is_alike else None


def _end(form: Form, operator: Operator, args: Args) -> Term | None:
    """`left(x, 2)` and `right(x, 2)`. They differ from `substr` for a count below one."""
    value, count = operand(operator, args), operand(operator, args, "other")
    if not (value and count and (whole_number(count) or 0) > 0) or form.dialect not in _KNOWN:
        return None
    return form.terms.call(_FIRST if operator.name is Op.LEFT else _LAST, (value, count))


def _substring(form: Form, operator: Operator, args: Args) -> Term | None:
    value, start = operand(operator, args), operand(operator, args, "start")
    length = operand(operator, args, "length")
    if not (value and start) or operator.written or form.dialect not in _KNOWN:
        return None
    first = whole_number(start) or 0
    if length and first == 1:
        return _end(form, _FIRST, (value, length))
    # Only BigQuery is known to start at the first letter of a text that is too short.
    is_last = form.dialect == "bigquery" and length is None and first < 0
    return _end(form, _LAST, (value, form.constant(-first))) if is_last else None


def _split_part(form: Form, operator: Operator, args: Args) -> Term | None:
    """Past the last part `split_part` gives '' and a list NULL, so only the first is alike."""
    if form.dialect != "duckdb" or not takes(operator, "delimiter", "part_index", SUBJECT):
        return None
    delimiter, place, value = args
    is_first = place.text == "1" and string_of(delimiter)
    return form.terms.call(_FIRST_PART, (value, delimiter)) if is_first else None


def _subscript(form: Form, operator: Operator, args: Args) -> Term | None:
    """A parser counts a DuckDB list's places from zero, unless it notes where they start."""
    first = {(): "0", ("source_offset",): "1"}.get(operator.options)
    if form.dialect != "duckdb" or len(args) != 2 or args[0].text != first:
        return None
    parts = args[1]
    if not parts.calls(Op.SPLIT) or parts.operator.options or not string_of(parts.args[0]):
        return None
    return form.terms.call(_FIRST_PART, (parts.args[1], parts.args[0]))


def _case(form: Form, operator: Operator, args: Args) -> Term | None:
    """`dbt.right` guards against a length of zero: `case when 2 = 0 then '' else ... end`."""
    if len(args) != 3 or args[2].operator != _LAST or form.dialect not in UNSIZED_TEXT:
        return None
    never = form.terms.call(Op.EQUAL, (args[2].args[1], form.constant(0)))
    return args[2] if args[0] is never and string_of(args[1]) == "" else None


RULES: Rules = {
    Op.JOIN_TEXT: _joined,
    Op.CONCAT: _concat,
    Op.POSITION: _position,
    **dict.fromkeys((Op.LEFT, Op.RIGHT), _end),
    Op.SUBSTRING: _substring,
    Op.SPLIT_PART: _split_part,
    Op.SUBSCRIPT: _subscript,
    Op.CASE: _case,
}
