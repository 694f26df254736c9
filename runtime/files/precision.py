"""Cheap conditions that find text values too precise for a double, or for a timestamp of microseconds."""

from vowlc.compiler.ir import Column
from vowlc.dialects.types import TEMPORAL, Family

SHORT_NUMBER_SIZE = 15  # A double holds any number of so few digits exactly, unless its exponent has three.
MICROSECOND_SIZE = 26  # The size of a text type whose values have at most 6 fractional digits of a second.


def build_long_number_probe(cell: str, declared_type: Family) -> str:
    """Return a condition that is true if a double may not hold the number in `cell` exactly."""
    is_long = f"strlen({cell}) > {SHORT_NUMBER_SIZE}"
    if declared_type is Family.INTEGER:
        return is_long
    has_exponent = f"contains({cell}, 'e') OR contains({cell}, 'E')"
    is_word = f"{cell} >= ':'"  # It starts with no digit, sign or point.
    is_extreme = f"regexp_matches({cell}, '[eE][+-]?[0-9]{{3}}')"
    return f"CASE WHEN {is_long} THEN true WHEN {is_word} THEN false WHEN {has_exponent} THEN {is_extreme} END"


def build_long_fraction_probe(cell: str, column: Column | None) -> str:
    """Return a condition that is true if the time in `cell` has more than 6 fractional digits of a second."""
    if column and column.format and column.type in TEMPORAL:
        return str("S" * 7 in column.format.text).lower()
    is_timestamp = column is not None and column.type is Family.TIMESTAMP
    length = len("2030-01-31 00:00:00.000000" if is_timestamp else "00:00:00.000000")
    is_impossible = f"strlen({cell}) <= {length} OR {cell} >= ':'"
    is_long = f"regexp_matches({cell}, '[.][0-9]{{7}}')"
    return f"CASE WHEN {is_impossible} THEN false WHEN contains({cell}, '.') THEN {is_long} END"
