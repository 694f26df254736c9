"""Converts a pandas, Polars or other data frame to Arrow, sharing its memory where the layout is Arrow's."""

from contextlib import suppress
from typing import Any

import narwhals as nw
import pyarrow as pa
import pyarrow.compute as pc

from vowlc.compiler.ir import Table
from vowlc.dialects.types import Family
from vowlc.runtime.python_objects import convert_objects
from vowlc.runtime.source_columns import SourceColumn

type _Converted = tuple[pa.Array | pa.ChunkedArray, SourceColumn | None]


def convert_frame(frame: Any, table: Table) -> tuple[pa.Table, dict[int, SourceColumn]]:
    """Return the rows, and by index, a description of each column that holds Python objects as text."""
    if nw.dependencies.is_pandas_like_dataframe(frame):
        # A named index counts as a column, as it does in pandas.
        levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
        series = [*((name, frame.index.get_level_values(name)) for name in levels), *frame.items()]
        names = [str(name) for name, _ in series]
        columns = [_convert_pandas_series(str(name), values, table) for name, values in series]
    elif nw.dependencies.is_polars_dataframe(frame):
        names, columns = frame.columns, list(map(_convert_polars_series, frame.iter_columns()))
    elif hasattr(frame, "__arrow_c_stream__"):
        return frame if isinstance(frame, pa.Table) else pa.table(frame), {}
    else:
        return nw.from_native(frame, eager_only=True).to_arrow(), {}
    descriptions = {index: source for index, (_, source) in enumerate(columns) if source}
    return pa.Table.from_arrays([array for array, _ in columns], names), descriptions


def without_int128(frame: Any) -> Any:
    """Return a Polars frame with 128-bit integers, which Arrow lacks, as decimals. One of 39 digits raises."""
    import polars

    schema = frame.collect_schema()
    return frame.cast(
        {name: _replace_int128(type, polars.Decimal(38, 0)) for name, type in schema.items() if "Int128" in str(type)}
    )


def _replace_int128(type: Any, replacement: Any) -> Any:
    import polars

    match type:
        case polars.Int128() | polars.UInt128():
            return replacement
        case polars.List() | polars.Array():
            return polars.List(_replace_int128(type.inner, replacement))
        case polars.Struct():
            return polars.Struct({field.name: _replace_int128(field.dtype, replacement) for field in type.fields})
    return type


def _convert_polars_series(series: Any) -> _Converted:
    import polars

    if "Int128" in str(series.dtype):
        with suppress(polars.exceptions.PolarsError):
            return without_int128(series.to_frame()).to_arrow()[0], None
        if series.dtype.is_integer():
            return series.cast(polars.String).to_arrow().cast(pa.decimal256(39, 0)), None
    elif series.dtype != polars.Object:
        return series.to_frame().to_arrow()[0], None
    return convert_objects(series.name, series.to_list())


def _convert_pandas_series(name: str, series: Any, table: Table) -> _Converted:
    """NaN is NULL, as it is in pandas."""
    array: Any = None
    source = None
    with suppress(pa.ArrowException, OverflowError, TypeError):
        array = pa.array(series, from_pandas=True)
    # PyArrow infers a type from the first objects, and coerces the others. It coerces nothing to a string.
    has_objects = getattr(series.dtype, "categories", series).dtype == object
    if array is None or (has_objects and array.type != pa.string()):
        array, source = convert_objects(name, series.to_numpy(dtype=object, na_value=None).tolist())
    declared = {column.type for column in table.stored_as([name.lower()])}
    if (
        declared
        and array.null_count == len(array)
        and (pa.types.is_floating(array.type) or pa.types.is_null(array.type))
    ):
        return pa.nulls(len(array), pa.string()), None  # pandas could not know its type.
    if Family.DATE in declared and pa.types.is_timestamp(array.type) and array.type.tz is None:
        is_midnight = pc.equal(array, pc.floor_temporal(array, unit="day"))
        if pc.all(is_midnight, min_count=0).as_py():
            return array.cast(pa.date32()), None  # pandas has no type for dates.
    return array, source
