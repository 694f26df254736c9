"""A driver's rows as Arrow batches of one schema."""

import json
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import pyarrow as pa

from vowlc.dialects.types import NESTED, Family, SqlType
from vowlc.runtime.connection import INEXACT_KEY, EngineText
from vowlc.runtime.databases.base import BATCH, Answer

_PLAIN = {
    Family.TEXT: pa.string(),
    Family.INTEGER: pa.int64(),
    Family.FLOAT: pa.float64(),
    Family.BOOLEAN: pa.bool_(),
    Family.DATE: pa.date32(),
    Family.TIME: pa.time64("us"),
    Family.BINARY: pa.binary(),
}
_MAX_DIGITS = 38  # DuckDB has no wider decimal.
_DEFAULT_SCALE = 12  # For a decimal with no declared scale, whose later values may have more digits than the first.
_CONVERSION_ERRORS = (pa.ArrowException, ArithmeticError, TypeError, ValueError)
_COMPARED_BY_VALUE = (int, float, Decimal, date, time, timedelta, list, EngineText)


def record_batches(answer: Answer) -> Generator[pa.RecordBatch]:
    """Yield at least one batch. A column whose values fit no Arrow type is text, and its field says so.

    The first rows and the driver's extremes decide each type. A later value that does not fit raises.
    """
    types = answer.types or [SqlType(Family.UNKNOWN)] * len(answer.columns)
    rows = answer.take(BATCH)
    samples: list[Sequence[Any]] = list(zip(*rows, strict=True)) or [()] * len(types)
    if answer.fetch_extremes and len(rows) == BATCH:
        samples = [(*values, *extremes) for values, extremes in zip(samples, answer.fetch_extremes(), strict=True)]
    arrow_types = list(map(_choose_arrow_type, types, samples, strict=True))
    while True:
        columns = list(zip(*rows, strict=True)) or [()] * len(types)
        schema = pa.schema(map(_build_field, answer.columns, types, arrow_types, columns, strict=True))
        yield pa.RecordBatch.from_arrays(list(map(_build_array, columns, arrow_types, strict=True)), schema=schema)
        if not rows or not (rows := answer.take(BATCH)):
            return


def _choose_arrow_type(type: SqlType, values: Sequence[Any]) -> pa.DataType:
    with suppress(*_CONVERSION_ERRORS):
        arrow_type = _get_arrow_type(type, values)
        _build_array(values, arrow_type)
        return arrow_type
    return pa.string()


def _get_arrow_type(type: SqlType, values: Sequence[Any]) -> pa.DataType:
    if type.family in (Family.DECIMAL, Family.INTEGER) and type.sizes:
        size, scale = (*type.sizes, 0)[:2]
        return pa.decimal128(_MAX_DIGITS, scale) if size <= _MAX_DIGITS else pa.string()
    if type.family in _PLAIN:
        return pa.float32() if type.float_bits == 32 else _PLAIN[type.family]
    if type.family is Family.TIMESTAMP:
        return pa.timestamp("us", "UTC" if type.name.endswith("WITH TIME ZONE") else None)
    if type.family in NESTED - {Family.ARRAY}:
        return pa.string()
    if type.family is Family.DECIMAL or any(isinstance(value, Decimal) for value in values):
        return _get_decimal_type([Decimal(value) for value in values if value is not None])
    inferred = pa.array(values).type
    return pa.string() if "null" in str(inferred) or isinstance(inferred, pa.BaseExtensionType) else inferred


def _get_decimal_type(values: Sequence[Decimal]) -> pa.DataType:
    """Raise `ValueError` if a value is not finite, or they need too many digits."""
    scale = max((-int(value.as_tuple().exponent) for value in values), default=0)
    max_scale = _MAX_DIGITS - max([0, *(value.adjusted() + 1 for value in values if value)])
    if max(scale, 0) > max_scale:
        raise ValueError(f"a decimal has more than {_MAX_DIGITS} digits")
    return pa.decimal128(_MAX_DIGITS, max(scale, min(_DEFAULT_SCALE, max_scale)))


def _build_field(name: str, type: SqlType, arrow_type: pa.DataType, values: Sequence[Any]) -> pa.Field:
    is_printed = arrow_type == pa.string() and type.family is not Family.TEXT
    if is_printed and any(
        isinstance(value, _COMPARED_BY_VALUE) or (type.family is Family.OTHER and isinstance(value, str))
        for value in values
    ):
        reason = f"column `{name}` has values that cannot be copied exactly from {type.name or 'its type'}"
        return pa.field(name, arrow_type, metadata={INEXACT_KEY: reason})
    return pa.field(name, arrow_type)


def _build_array(values: Sequence[Any], type: pa.DataType) -> pa.Array:
    if type == pa.string():
        values = [value if value is None or isinstance(value, str) else _format_value(value) for value in values]
    elif pa.types.is_time(type):  # MySQL returns a TIME as a duration.
        values = [_convert_to_time(value) if isinstance(value, timedelta) else value for value in values]
    elif pa.types.is_list(type) and any(isinstance(value, str) for value in values):
        raise TypeError("Arrow would split a string into a list of characters")
    return pa.array(values, type)


def _convert_to_time(duration: timedelta) -> time:
    if duration.days:
        raise ValueError(f"{duration} is not a time of day")
    return (datetime.min + duration).time()


def _format_value(value: object) -> str:
    if isinstance(value, Decimal):
        return f"{value:f}"
    return json.dumps(value, default=str) if isinstance(value, dict | list | bool) else str(value)


def at_least_one(batches: Iterable[pa.RecordBatch], schema: Callable[[], pa.Schema]) -> Iterator[pa.RecordBatch]:
    """For a driver that speaks Arrow itself."""
    batch = None
    for batch in batches:
        yield batch
    if batch is None:
        yield pa.RecordBatch.from_pylist([], schema=schema())
