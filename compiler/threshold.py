"""What a check's value must be, and the constants that rules are written with."""

import operator
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, time
from decimal import Decimal, InvalidOperation
from typing import Any

from vowlc.dialects.types import NUMERIC, Family, Value
from vowlc.dialects.values import SUBMICROSECOND_DIGITS
from vowlc.grammar.date_format import DateFormat
from vowlc.records import Record

_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_COMPARE: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
BETWEEN, NOT_BETWEEN = "between", "not between"
OPERATORS = (*_COMPARE, BETWEEN, NOT_BETWEEN)


class Constant(Record):
    """A constant as it was spelt. Its type is that of what it meets: `010` is ten beside a number, else that text."""

    text: str
    written_as: Family = Family.NUMBER  # Or BOOLEAN, or TEXT. It decides only where nothing else does.

    def read(self, family: Family, format: DateFormat | None = None) -> Value | None:
        """None if it is no value of that family."""
        family = self.written_as if family is Family.UNKNOWN else family
        if family in NUMERIC:
            return _read_number(self.text)
        if family is Family.BOOLEAN:
            return _BOOLEANS.get(self.text.lower())
        return self.text if family is Family.TEXT else _read_moment(self.text, format)

    def get_submicrosecond_digits(self, format: DateFormat | None) -> str:
        """Return the digits of a second after the sixth, which `read` drops."""
        match = SUBMICROSECOND_DIGITS.search(self.text) if has_submicroseconds(format) else None
        return match[1] if match else ""

    def says_its_zone(self, format: DateFormat | None) -> bool:
        return getattr(_spelt_moment(self.text, format), "tzinfo", None) is not None

    def __str__(self) -> str:
        return repr(self.text) if self.written_as is Family.TEXT else self.text


def has_submicroseconds(format: DateFormat | None) -> bool:
    """Whether text in `format`, or in ISO 8601 if it is None, can have over 6 digits of a second."""
    return format is None or any(field.letter == "S" and field.width > 6 for field in format.fields)


def _read_number(text: str) -> Decimal | None:
    if text.lower() in ("true", "false"):
        return Decimal(_BOOLEANS[text.lower()])
    try:
        number = Decimal(int(text, 0) if text[:2] in ("0x", "0o") else text.lower().replace(".inf", "inf"))
    except InvalidOperation, ValueError:
        return None
    return None if number.is_nan() or abs(number.adjusted()) > 400 else number


def _read_moment(text: str, format: DateFormat | None) -> date | time | datetime | None:
    try:
        return None if (moment := _spelt_moment(text, format)) is None else in_utc(moment)
    except OverflowError:
        return None


def _spelt_moment(text: str, format: DateFormat | None) -> date | time | datetime | None:
    def formatted(text: str) -> date | time | datetime:
        if format is None:
            raise ValueError(text)
        moment = format.parse(text)
        return moment.time() if not format.has_date else moment if format.has_time else moment.date()

    readers = (formatted, date.fromisoformat, datetime.fromisoformat, *([time.fromisoformat] * (":" in text)))
    for read in readers:
        try:
            return read(text)
        except ValueError, OverflowError:
            continue
    return None


def in_utc(moment: date | time | datetime) -> date | time | datetime:
    if isinstance(moment, datetime) and moment.tzinfo:
        return moment.astimezone(UTC).replace(tzinfo=None)
    if isinstance(moment, time) and moment.tzinfo:
        return datetime.combine(date(2000, 1, 2), moment).astimezone(UTC).time()
    return moment


class Condition(Record):
    operator: str
    operands: tuple[Constant, ...]

    def holds(self, value: object) -> bool:
        pairs = [_comparable(value, operand) for operand in self.operands]
        if self.operator in _COMPARE:
            return _COMPARE[self.operator](*pairs[0])
        return bool(operator.ge(*pairs[0]) and operator.le(*pairs[1])) == (self.operator == BETWEEN)

    @property
    def is_reversed(self) -> bool:
        low, high = _read_number(self.operands[0].text), _read_number(self.operands[-1].text)
        return low is not None and high is not None and low > high

    def __str__(self) -> str:
        return f"{self.operator} {' and '.join(map(str, self.operands))}"


class Incomparable(Exception):
    """A value and an operand of different types."""


def _comparable(value: object, operand: Constant) -> tuple[Any, Any]:
    other: object = None
    match value:
        case float():  # The engine's 0.1 is the double nearest to the operand's.
            other = number if (number := _read_number(operand.text)) is None else float(number)
        case int() | Decimal():
            other = _read_number(operand.text)
        case str() if operand.written_as is Family.TEXT:
            other = operand.text
        case date() | time():
            value, other = in_utc(value), _read_moment(operand.text, None)
            if isinstance(value, date) and isinstance(other, date):
                value, other = as_datetime(value), as_datetime(other)
            elif type(value) is not type(other):
                other = None
    if other is None:
        raise Incomparable(f"the query gives a {type(value).__name__}, which cannot be compared with {operand}")
    return value, other


def as_datetime(day: date) -> datetime:
    return day if isinstance(day, datetime) else datetime.combine(day, time())


def is_not_finite(value: object) -> bool:
    """Infinity and NaN meet no threshold: some engines give them for a division by zero, where others raise."""
    return isinstance(value, float | Decimal) and not Decimal(value).is_finite()


class Threshold(Record):
    conditions: tuple[Condition, ...]

    @staticmethod
    def of(operator: str, *operands: object) -> Threshold:
        return Threshold((Condition(operator, tuple(Constant(str(operand)) for operand in operands)),))

    @property
    def operands(self) -> Iterable[Constant]:
        return (operand for condition in self.conditions for operand in condition.operands)

    @property
    def is_zero(self) -> bool:
        return any(each.operator == "=" and _read_number(each.operands[0].text) == 0 for each in self.conditions)

    def is_met_by(self, value: object) -> bool:
        if value is None or is_not_finite(value):
            return False
        return all(condition.holds(value) for condition in self.conditions)

    def __str__(self) -> str:
        return " and ".join(map(str, self.conditions))


NONE = Threshold.of("=", 0)
