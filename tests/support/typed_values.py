"""Seeded columns of numbers and times around a bound, with the results that exact arithmetic gives for them.

A value is a `Fraction`: the number itself, or the seconds since 1970 or since midnight. Nothing here uses vowlc.
"""

import math
import operator
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pyarrow as pa

BOUNDS = {
    "minimum": operator.ge,
    "maximum": operator.le,
    "exclusiveMinimum": operator.gt,
    "exclusiveMaximum": operator.lt,
}
SCALES = {"s": 0, "ms": 3, "us": 6, "ns": 9}
YEAR_2, YEAR_9998 = -62_104_060_800, 253_339_228_800

INTEGER_TYPES = [getattr(pa, f"{sign}int{bits}")() for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOAT_TYPES = [pa.float32(), pa.float64()]
DECIMAL_TYPES = [
    *(pa.decimal32(9, 2), pa.decimal64(18, 6), pa.decimal128(20, 0), pa.decimal128(38, 2), pa.decimal128(38, 38)),
    *(pa.decimal256(30, 9), pa.decimal256(60, 20)),
]
NUMBER_TYPES = [*INTEGER_TYPES, *FLOAT_TYPES, *DECIMAL_TYPES]
TIMESTAMP_TYPES = [pa.timestamp(unit, zone) for unit in SCALES for zone in (None, "Asia/Tokyo")]
TIME_TYPES = [pa.time32("s"), pa.time32("ms"), pa.time64("us"), pa.time64("ns")]


@dataclass
class Case:
    type: pa.DataType
    values: list  # Of `Fraction` and None.
    bound: Fraction
    step: Fraction | None  # For `multipleOf`.

    @property
    def logical_type(self):
        return "timestamp" if pa.types.is_timestamp(self.type) else "time" if pa.types.is_time(self.type) else "number"

    def format_value(self, value):
        if self.logical_type == "number":
            return f"{to_decimal(value):f}"
        whole, fraction = divmod(value, 1)
        text = (datetime(1970, 1, 1) + timedelta(seconds=whole)).isoformat() + f"{to_decimal(fraction):f}"[1:]
        return text if self.logical_type == "timestamp" else text[11:]

    def build_property(self, name):
        bound = self.format_value(self.bound)
        options = dict.fromkeys(BOUNDS, bound) | {"enum": [bound]}
        options |= {"multipleOf": self.format_value(self.step)} if self.step else {}
        rules = {"required": True, "unique": True, "logicalTypeOptions": options}
        return {"name": name, "logicalType": self.logical_type, **rules}

    def count_violations(self):
        values = [value for value in self.values if value is not None]
        counts = {rule: sum(not holds(value, self.bound) for value in values) for rule, holds in BOUNDS.items()}
        counts |= {"multipleOf": sum(value % self.step != 0 for value in values)} if self.step else {}
        return counts | {
            "present": 0,
            "type": 0,
            "required": len(self.values) - len(values),
            "unique": sum(count for count in Counter(values).values() if count > 1),
            "enum": sum(value != self.bound for value in values),
        }

    def to_texts(self):
        return [None if value is None else self.format_value(value) for value in self.values]

    def to_arrow(self):
        return build_array(self.values, self.type)


def to_decimal(value):
    with localcontext(prec=2000):
        return Decimal(value.numerator) / value.denominator


def get_scale(type):
    return SCALES[type.unit] if hasattr(type, "unit") else getattr(type, "scale", 0)


def get_range(type):
    """Return the least and the greatest value of an exact type, in units of its last digit."""
    if pa.types.is_integer(type):
        limits = np.iinfo(type.to_pandas_dtype())
        return limits.min, limits.max
    if pa.types.is_decimal(type):
        return 1 - 10**type.precision, 10**type.precision - 1
    if pa.types.is_time(type):
        return 0, 86_400 * 10 ** get_scale(type) - 1
    return max(YEAR_2 * 10 ** get_scale(type), 2 - 2**63), min(YEAR_9998 * 10 ** get_scale(type), 2**63 - 2)


def read_float(number):
    """Return the logical value of a NumPy float: its shortest decimal form, or a 64-bit integer exactly."""
    is_integer = number.dtype == np.float64 and number.is_integer() and abs(number) <= 2**64
    return Fraction(int(number) if is_integer else Decimal(str(number)))


def can_hold(type, value):
    if pa.types.is_floating(type):
        return abs(value) < 1e38 and read_float(type.to_pandas_dtype()(value)) == value
    units, (low, high) = value * 10 ** get_scale(type), get_range(type)
    return units.denominator == 1 and low <= units <= high


def build_array(values, type):
    def convert(value):
        if pa.types.is_floating(type):
            return float(value)
        return to_decimal(value) if pa.types.is_decimal(type) else int(value * 10 ** get_scale(type))

    return pa.array([None if value is None else convert(value) for value in values], type)


def generate_case(random, type):
    """Return 8 rows: 5 adjacent values of `type`, the extremes or a repeat, and a NULL."""
    if pa.types.is_floating(type):
        float_type = type.to_pandas_dtype()
        floats = [float_type(random.choice([0.1, -0.3, 1.0, 2.0**53, 1e-20, 123456.789, random.random()]))]
        for _ in range(4):
            floats.append(np.nextafter(floats[-1], float_type(math.inf)))
        adjacent, others = list(map(read_float, floats)), [Fraction(0), read_float(floats[random.randrange(5)])]
        index = random.randrange(4)
        midpoint = (Fraction(float(floats[index])) + Fraction(float(floats[index + 1]))) / 2
        bounds, step = [adjacent[index], adjacent[0], midpoint, Fraction(10**39)], None
    else:
        unit, (low, high) = Fraction(1, 10 ** get_scale(type)), get_range(type)
        start = random.choice([low, high - 4, -2, 2**53 - 2, random.randint(low, high), 10 ** get_scale(type) - 2])
        start = min(max(start, low), high - 4)
        adjacent = [(start + offset) * unit for offset in range(5)]
        others = random.sample([low * unit, high * unit, *adjacent], 2)
        bounds = [adjacent[2] + unit * Fraction(offset) for offset in ("0", "0", "0.5", "0.001", "-0.001")]
        step = random.choice([unit * 2, unit * 3, unit * Fraction(5, 2), Fraction(1), Fraction(1, 4)])
        if type in TIMESTAMP_TYPES:
            bounds += [Fraction(YEAR_2), Fraction(YEAR_9998)]
        elif type not in TIME_TYPES:
            bounds += [(low - 1) * unit, (high + 1) * unit]
    values = [*adjacent, *others, None]
    random.shuffle(values)
    return Case(type, values, random.choice(bounds), step if type in NUMBER_TYPES else None)
