"""Dates and timestamps that Python or Arrow cannot print: infinite ones, and years past 9999."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc


def format_infinite_values(column: pa.Array) -> pa.Array:
    """Return `column`, as text if it has an infinite date or timestamp. DuckDB stores those as the extreme integers."""
    if not (pa.types.is_date32(column.type) or pa.types.is_timestamp(column.type)):
        return column
    infinity = 2 ** (column.type.bit_width - 1) - 1
    integers = column.view(pa.int32() if pa.types.is_date32(column.type) else pa.int64())
    is_infinite = pc.equal(pc.abs(integers), infinity)
    if not is_infinite.true_count:
        return column
    finite_text = pc.if_else(is_infinite, None, column).cast(pa.string())
    return pc.if_else(is_infinite, pc.if_else(pc.greater(integers, 0), "infinity", "-infinity"), finite_text)


def convert_to_python(column: pa.Array) -> list[Any]:
    """`to_pylist`, with text for each value that no Python type can hold."""
    try:
        values: list[Any] = column.to_pylist()
    except OverflowError, ValueError:
        return list(map(_convert_scalar, column))
    return values


def _convert_scalar(scalar: pa.Scalar) -> object:
    if scalar.is_valid and isinstance(scalar, pa.ListScalar):
        return convert_to_python(scalar.values)
    if scalar.is_valid and isinstance(scalar, pa.StructScalar):
        return {name: _convert_scalar(field) for name, field in scalar.items()}
    try:
        return scalar.as_py()
    except OverflowError, ValueError:
        return format_infinite_values(pa.repeat(scalar, 1)).cast(pa.string())[0].as_py()
