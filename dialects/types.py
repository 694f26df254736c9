"""Column types: their family, and the precision, scale, unit and time zone that a comparison depends on."""

import re
from collections.abc import Iterable, Mapping
from enum import StrEnum

from vowlc.dialects.values import Value as Value
from vowlc.records import Record


class Family(StrEnum):
    TEXT = "string"
    INTEGER = "integer"
    DECIMAL = "decimal"
    FLOAT = "float"
    NUMBER = "number"  # Any of the three above.
    BOOLEAN = "boolean"
    DATE = "date"
    TIME = "time"
    TIMESTAMP = "timestamp"
    TEMPORAL = "date or time"  # Any of the three above, which is what `date` means in ODCS v3.0.
    BINARY = "binary"
    ARRAY = "array"
    OBJECT = "object"
    MAP = "map"
    OTHER = "other"
    UNKNOWN = "unknown"  # Neither declared nor read from a catalog.


NUMERIC = frozenset({Family.INTEGER, Family.DECIMAL, Family.FLOAT, Family.NUMBER})
TEMPORAL = frozenset({Family.DATE, Family.TIME, Family.TIMESTAMP, Family.TEMPORAL})
NESTED = frozenset({Family.ARRAY, Family.OBJECT, Family.MAP})

_ALSO_TAKES = {
    Family.NUMBER: NUMERIC,
    Family.TEMPORAL: TEMPORAL,
    Family.TEXT: frozenset({Family.BINARY}),  # ODCS has no type for bytes but `string`.
    Family.OBJECT: frozenset({Family.MAP}),
}


def takes(declared: Family, found: Family) -> bool:
    return declared in (found, Family.UNKNOWN) or found in _ALSO_TAKES.get(declared, ())


class SqlType(Record):
    family: Family
    name: str = ""  # The engine's own name, in capitals and without sizes. Empty when only the family is known.
    sizes: tuple[int, ...] = ()  # The length, or the precision and scale.
    is_collated: bool = True  # False where text is known to compare by code point, as in a file.
    holds_nan: bool = False  # For an exact type that has a NaN too.
    has_own_collation: bool = False  # Known to, on an engine where only such a column takes a COLLATE.
    members: tuple[tuple[str, SqlType], ...] = ()  # A struct's fields, an array's element, or a map's key and value.
    # The fields below are unset where they are not known, as for a type that is only declared.
    scale: int | None = None  # The digits after the point: of an exact number, or of the seconds of a time.
    limits: tuple[int, int] | None = None  # The least and the greatest value, in units of the last digit.
    float_bits: int | None = None
    has_time_zone: bool = False
    is_serialized: bool = False  # For text that holds values of other types, which may be `nan` or `inf`.
    aliases: tuple[str, ...] = ()  # Other names that a `physicalType` may use, in capitals, such as a domain's.

    @property
    def may_be_float(self) -> bool:
        return self.family in (Family.FLOAT, Family.NUMBER)

    @property
    def may_be_nan(self) -> bool:
        return self.may_be_float or self.holds_nan

    def __str__(self) -> str:
        sizes = f"({', '.join(map(str, self.sizes))})" if self.sizes else ""
        return f"{self.name or self.family}{sizes}"


def compute_decimal_limits(precision: int) -> tuple[int, int]:
    return 1 - 10**precision, 10**precision - 1


def compute_integer_limits(bits: int, *, is_signed: bool = True) -> tuple[int, int]:
    return (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if is_signed else (0, 2**bits - 1)


def count_integer_digits(type: SqlType) -> int | None:
    """Return the most digits that a value of the exact numeric `type` has before the point, if that is bounded."""
    return len(str(type.limits[1])) - (type.scale or 0) if type.limits else None


def by_name[T](groups: Mapping[T, Iterable[str]]) -> Mapping[str, T]:
    """Lets a dialect list its type names by what they have in common."""
    return {name: meaning for meaning, names in groups.items() for name in names}


_SIZES = re.compile(r"\(\s*(\d+)(?:\s+(?:CHAR|BYTE))?\s*(?:,\s*(-?\d+)\s*)?\)")


def split_type_name(spelling: str) -> tuple[str, tuple[int, ...]]:
    """`timestamp(3)  with time zone` gives `TIMESTAMP WITH TIME ZONE` and `(3,)`."""
    spelling = spelling.upper()
    found = _SIZES.search(spelling)
    sizes = tuple(int(size) for size in found.groups() if size) if found else ()
    return " ".join(_SIZES.sub(" ", spelling).split()).replace(" [", "["), sizes
