"""SQL that rewrites numbers with a decimal comma or digit groups as plain numbers, and finds the columns to rewrite."""

from collections.abc import Callable, Mapping

from vowlc.dialects.types import Family
from vowlc.records import Record
from vowlc.runtime.connection import Row
from vowlc.runtime.files.sql import full_match, identifier, literal

INFERRED = "inferred"  # In place of a stated separator: a comma, if the values prove it.

_OTHER_GROUP_MARKS = "'’ \xa0\u202f"
_EXPONENT = "([eE][+-]?[0-9]+)?"
_WITH_POINT = rf"[+-]?([0-9]+\.[0-9]*|\.[0-9]+){_EXPONENT}"
_AMBIGUOUS = "[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"  # Its mark may separate thousands or decimals.
# Appended to a number with the wrong separator, so that it fails `type`, also when a saved row is read again.
POINT_SUFFIX = " [decimal point]"


class _Evidence(Record):
    """What some value of a column shows."""

    has_other_text: bool
    has_decimal_comma: bool
    has_decimal_point: bool
    needs_rewrite: bool


def build_plain_number(cell: str, separator: str) -> str:
    """Return SQL for `cell` as a plain number if it is a number under `separator`, else as text that is not one."""
    decimal_mark = "." if separator == "." else ","
    is_number = full_match(cell, _build_pattern(decimal_mark))
    if separator == INFERRED:
        is_number += f" AND NOT {full_match(cell, _AMBIGUOUS.replace('[.,]', '[.]'))}"
    plain = f"translate({cell}, {literal(decimal_mark + _get_group_marks(decimal_mark))}, '.')"
    marked = f"{cell} || {literal(POINT_SUFFIX)}"
    return f"CASE WHEN {is_number} THEN {plain} WHEN {full_match(cell, _WITH_POINT)} THEN {marked} ELSE {cell} END"


def build_comma_probe(cell: str) -> str:
    """Return a cheap condition that is true if `cell` may be a number with a comma."""
    pattern = f"[-+0-9.,eE{_OTHER_GROUP_MARKS}]+"
    return f"CASE WHEN contains({cell}, ',') THEN {full_match(cell, pattern)} END"


def find_number_columns(
    query: str, columns: Mapping[str, Family], separator: str, ask: Callable[[str], list[Row]]
) -> set[str]:
    """Return those `columns` of `query` whose values are written with `separator`.

    A column without a declared type qualifies only if all its values are numbers, so that text is never rewritten.
    """
    decimal_mark = "." if separator == "." else ","
    aggregates = []
    for cell in map(identifier, columns):
        is_number, is_ambiguous = full_match(cell, _build_pattern(decimal_mark)), full_match(cell, _AMBIGUOUS)
        has_comma = f"{is_number} AND contains({cell}, ',')"
        conditions = (
            f"NOT {is_number}",
            f"{has_comma} AND NOT {is_ambiguous}",
            f"{full_match(cell, _WITH_POINT)} AND NOT {is_ambiguous}",
            has_comma if separator == INFERRED else f"{is_number} AND {cell} <> {build_plain_number(cell, separator)}",
        )
        aggregates.append(f"[{', '.join(f'bool_or({condition})' for condition in conditions)}]")
    [row] = ask(f"SELECT {', '.join(aggregates)} FROM ({query})")
    evidence = {name: _Evidence(*flags) for name, flags in zip(columns, row, strict=True)}
    numbers = {
        name
        for name, type in columns.items()
        if type is not Family.UNKNOWN or (evidence[name].needs_rewrite and not evidence[name].has_other_text)
    }
    if separator != INFERRED:
        return numbers
    proven = {name for name in numbers if evidence[name].has_decimal_comma and not evidence[name].has_decimal_point}
    # Unless a decimal point contradicts it, one column proves the convention of the whole file.
    return numbers if proven and not any(evidence[name].has_decimal_point for name in columns) else proven


def _get_group_marks(decimal_mark: str) -> str:
    return ("," if decimal_mark == "." else ".") + _OTHER_GROUP_MARKS


def _build_pattern(decimal_mark: str) -> str:
    integer = f"([0-9]+|[1-9][0-9]{{0,2}}([{_get_group_marks(decimal_mark)}][0-9]{{3}})+)"
    fraction = "[.][0-9]*" if decimal_mark == "." else ",[0-9]+"
    return f"[+-]?({integer}({fraction})?|[{decimal_mark}][0-9]+){_EXPONENT}"
