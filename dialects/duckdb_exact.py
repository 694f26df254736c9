"""Exact comparison on DuckDB, of values that it would otherwise round to a double or to a microsecond.

A sort key is a string that orders as its value does, and equals another key only if the values are equal.
Each key is defined twice: in SQL for a column, and in Python for a constant.
"""

from decimal import Decimal

from vowlc.dialects.values import SUBMICROSECOND_DIGITS, Value, to_seconds

_EXPONENT_BIAS = 5_000_000_000  # Every biased exponent has 10 digits.
_MICROSECOND_BIAS = 2 * 10**18  # Every biased microsecond count has 19 digits.
_DIGITS, _COMPLEMENTS = "0123456789", "9876543210"

# Binds `n` to the parts of the number `{text}`. For NaN and infinity, `n.exponent` is `nan` or `inf`.
_WITH_PARTS = r"""
    list_transform([regexp_extract(lower({{text}}), '^([+-]?)([0-9]*)[.]?([0-9]*)e?(.*)$',
        ['sign', 'whole', 'fraction', 'exponent'])], lambda n: {})[1]
"""
_ALL_DIGITS = "(n['whole'] || n['fraction'])"
_SIGNIFICAND = f"trim({_ALL_DIGITS}, '0')"
# The number is 0.<significand> times 10 to this power.
_EXPONENT = (
    f"(coalesce(TRY_CAST(n['exponent'] AS INTEGER), 0) + length(ltrim({_ALL_DIGITS}, '0')) - length(n['fraction']))"
)
_MAGNITUDE = f"CAST({_EXPONENT} + {_EXPONENT_BIAS} AS VARCHAR) || {_SIGNIFICAND}"

# The first character orders -inf, negative numbers, zero, positive numbers, inf and NaN.
NUMBER_KEY = _WITH_PARTS.format(f"""
    CASE WHEN n['exponent'] = 'nan' THEN '5' WHEN n['exponent'] = 'inf' THEN if(n['sign'] = '-', '0', '4')
        WHEN {_SIGNIFICAND} = '' THEN '2'
        WHEN n['sign'] = '-' THEN '1' || translate({_MAGNITUDE}, '{_DIGITS}', '{_COMPLEMENTS}') || ':'
        ELSE '3' || {_MAGNITUDE} END
""")

# Long division by `{divisor}` times 10 to the power `{exponent}`. No divisor of 37 digits needs over 128 zeros.
_ZERO_COUNT = f"({_EXPONENT} - length({_SIGNIFICAND}) - ({{exponent}}))"
IS_MULTIPLE = _WITH_PARTS.format(f"""
    CASE WHEN n['exponent'] IN ('nan', 'inf') THEN false WHEN {_SIGNIFICAND} = '' THEN true
        WHEN {_ZERO_COUNT} < 0 THEN false
        ELSE list_reduce(CAST(string_split({_SIGNIFICAND} || repeat('0', least({_ZERO_COUNT}, 128)), '') AS HUGEINT[]),
            lambda remainder, digit: (remainder * 10 + digit) % {{divisor}}) % {{divisor}} = 0 END
""")

TIME_KEY = f"""
    (CAST(epoch_us({{value}}) - CAST({{offset}} AS BIGINT) * 1000000 + {_MICROSECOND_BIAS} AS VARCHAR)
        || regexp_extract({{text}}, {{pattern}}, 1))
"""
TIME_KEY_PATTERN = SUBMICROSECOND_DIGITS.pattern


def compute_sort_key(value: Value) -> str:
    """Return the result of `NUMBER_KEY` or `TIME_KEY` for the constant `value`."""
    if isinstance(value, Decimal):
        return _compute_number_key(value)
    microseconds, remainder = divmod(to_seconds(value) * 10**6, 1)
    digits = ""
    while remainder:
        digit, remainder = divmod(remainder * 10, 1)
        digits += str(digit)
    return f"{microseconds + _MICROSECOND_BIAS}{digits}"


def _compute_number_key(number: Decimal) -> str:
    if number.is_infinite():
        return "0" if number < 0 else "4"
    if not number:
        return "2"
    magnitude = f"{number.adjusted() + 1 + _EXPONENT_BIAS}{split_number(number)[0]}"
    return f"1{magnitude.translate(str.maketrans(_DIGITS, _COMPLEMENTS))}:" if number < 0 else f"3{magnitude}"


def split_number(number: Decimal) -> tuple[str, int]:
    """Return the digits of the nonzero `number` without trailing zeros, and the power of 10 of the last one."""
    digits = "".join(map(str, number.as_tuple().digits)).rstrip("0")
    return digits, number.adjusted() + 1 - len(digits)
