"""Streams rows into a CSV or Parquet file."""

import json
from collections.abc import Callable
from decimal import Decimal
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from vowlc.runtime.rows.batches import Batches
from vowlc.runtime.rows.temporal import convert_to_python, format_infinite_values
from vowlc.runtime.values import MASK, jsonable

# A spreadsheet runs a cell that starts like this. A plain number with a sign is no formula.
_FORMULA = r"^([\t\r]|\s*[=+\-@＝＋－＠])"
_NUMBER = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"


def masked(batches: Batches, hides: Callable[[str], bool]) -> Batches:
    for batch in batches:
        columns = [
            pc.if_else(column.is_valid(), str(MASK), None) if hides(name) else column
            for name, column in zip(batch.schema.names, batch.columns, strict=True)
        ]
        yield pa.RecordBatch.from_arrays(columns, batch.schema.names)


def write_parquet(batches: Batches, path: Path) -> None:
    from pyarrow import parquet

    batches = map(_without_intervals, batches)
    head = next(batches)
    with parquet.ParquetWriter(path, head.schema) as writer:
        for batch in chain([head], batches):
            writer.write_batch(batch)


def write_csv(batches: Batches, path: Path) -> None:
    from pyarrow import csv

    inert = map(_inert, batches)
    head = next(inert)
    with csv.CSVWriter(path, head.schema) as writer:
        for batch in chain([head], inert):
            writer.write_batch(batch)


WRITERS = {"csv": write_csv, "parquet": write_parquet}


def _without_intervals(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Arrow cannot write them to Parquet, so they become text."""
    columns = [_cells(column) if pa.types.is_interval(column.type) else column for column in batch.columns]
    return pa.RecordBatch.from_arrays(columns, batch.schema.names)


def _inert(batch: pa.RecordBatch) -> pa.RecordBatch:
    names = _cells(pa.array(batch.schema.names, pa.string())).to_pylist()
    return pa.RecordBatch.from_arrays([_cells(column) for column in batch.columns], names)


def _cells(column: pa.Array) -> pa.Array:
    types = pa.types
    if types.is_dictionary(column.type):
        return _cells(column.dictionary_decode())
    is_plain = types.is_primitive(column.type) or types.is_decimal(column.type) or types.is_null(column.type)
    if is_plain and not types.is_interval(column.type):
        return format_infinite_values(column)
    is_text = types.is_string(column.type) or types.is_large_string(column.type) or types.is_string_view(column.type)
    text = (column if is_text else pa.array(map(_spelt, convert_to_python(column)))).cast(pa.string())
    if not (is_suspect := pc.match_substring_regex(text, _FORMULA)).true_count:
        return text
    is_formula = pc.and_not(is_suspect, pc.match_substring_regex(text, _NUMBER))
    return pc.if_else(is_formula, pc.binary_join_element_wise("'", text, ""), text)


def _spelt(value: object) -> str | None:
    if isinstance(value, pa.MonthDayNano):
        return f"P{value.months}M{value.days}DT{Decimal(value.nanoseconds).scaleb(-9).normalize():f}S"
    if isinstance(value, list | dict):
        return json.dumps(jsonable(value), ensure_ascii=False)
    return None if value is None else value.hex() if isinstance(value, bytes) else str(value)
