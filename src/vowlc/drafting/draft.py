"""Writes profiles as a contract. It quotes no value of the data, so a draft is safe to share."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from vowlc.dialects.types import Family
from vowlc.drafting.profile import ColumnProfile, TableProfile, profile
from vowlc.drafting.survey import database_tables, named_files
from vowlc.grammar.source import Mistake
from vowlc.grammar.spelling import did_you_mean
from vowlc.records import Record, replace
from vowlc.runtime.connection import ConnectionOptions
from vowlc.runtime.files.paths import format_of, stem_of
from vowlc.runtime.sources import DataSource, Files

_YAML_WORDS = ("true", "false", "null", "yes", "no", "on", "off", "y", "n")


class Draft(Record):
    text: str
    has_server: bool
    found_nulls: tuple[str, ...]  # What the CSV files turned out to write for NULL.


def draft(source: DataSource, wanted: Sequence[str], path: Path | None, timeout: float | None = None) -> Draft:
    """`path` is where the contract will be, which gives its name and the start of its server's path."""
    files = named_files(source)
    known = list(dict.fromkeys(files.tables)) if files else [] if wanted else database_tables(source, timeout)
    if unknown := next((name for name in wanted if files and name not in known), None):
        raise Mistake(f"there is no table `{unknown}`", help=did_you_mean(unknown, known))
    if not (names := list(dict.fromkeys(wanted)) or known):
        raise Mistake("the source holds no table", help="give CSV, JSON or Parquet files, or a database")
    if files:
        source = Files(tuple(each for each in files.paths if each.table in names))
    tables = _profiles(names, source, timeout)
    found_nulls: tuple[str, ...] = ()
    if isinstance(source, Files) and not source.paths[0].nulls:
        found_nulls, tables = _with_nulls_found(source, tables, timeout)
        source = _reading(source, found_nulls)
    title = (path and path.name.partition(".")[0]) or (names[0] if len(names) == 1 else "data")
    server = _server(source, path.parent if path else Path()) if isinstance(source, Files) else []
    lines = [
        "# Drafted from the data as it is today. Keep the rules that should always hold, and add your own.",
        "apiVersion: v3.1.0",
        "kind: DataContract",
        f"id: {_scalar(title)}",
        f"name: {_scalar(title)}",
        "version: 0.1.0",
        "status: draft",
        *server,
        "schema:",
        *(f"  {line}" for table in tables for line in _table(table)),
    ]
    return Draft("\n".join(lines) + "\n", bool(server), found_nulls)


def _profiles(names: Sequence[str], source: DataSource, timeout: float | None) -> list[TableProfile]:
    with closing(source.connect(ConnectionOptions(timeout))) as connection:
        return list(profile(names, connection))


def _with_nulls_found(
    files: Files, tables: list[TableProfile], timeout: float | None
) -> tuple[tuple[str, ...], list[TableProfile]]:
    """Taken as text, `NA` would make a column of numbers a string that is never missing.

    It counts as NULL only if that gives some column a type: among words alone, it may well be Namibia.
    """

    def read_with(nulls: tuple[str, ...]) -> list[TableProfile]:
        return _profiles([table.name for table in tables], _reading(files, nulls), timeout) if nulls else tables

    columns = [column for table in tables for column in table.columns]
    suspects = tuple(sorted({text for column in columns for text in column.null_texts}))
    trial = read_with(suspects)
    types = [column.type for table in trial for column in table.columns]
    typed = [column for column, type in zip(columns, types, strict=True) if type not in (Family.TEXT, None)]
    nulls = tuple(sorted({text for column in typed for text in column.null_texts}))
    return nulls, trial if nulls == suspects else read_with(nulls)


def _reading(files: Files, nulls: tuple[str, ...]) -> Files:
    return replace(files, paths=tuple(replace(each, nulls=nulls) for each in files.paths))


def _server(files: Files, folder: Path) -> list[str]:
    """Only where one entry can say where every table is."""
    first = files.paths[0]
    places = {first.path}
    if files.paths[1:]:
        if any(stem_of(Path(each.path)) != each.table for each in files.paths):
            return []
        places = {
            os.path.join(os.path.dirname(each.path), "{model}" + os.path.basename(each.path)[len(each.table or "") :])
            for each in files.paths
        }
    format = format_of(Path(first.path))
    if len(places) > 1 or format is None or (format == "duckdb" and first.table):
        return []
    path = _scalar(Path(os.path.relpath(places.pop(), folder)).as_posix())
    if format == "duckdb":
        return ["servers:", "  - server: local", "    type: duckdb", f"    database: {path}"]
    lines = ["servers:", "  - server: local", "    type: local", f"    format: {format}", f"    path: {path}"]
    custom = [f"encoding, value: {_scalar(first.encoding)}"] if first.encoding else []
    if first.decimal_separator:
        custom.append(f"decimalSeparator, value: {_scalar(first.decimal_separator)}")
    if any(first.nulls):
        custom.append(f"nullValues, value: [{', '.join(map(_scalar, first.nulls))}]")
    if custom:
        lines += ["    customProperties:", *(f"      - {{property: {each}}}" for each in custom)]
    return lines


def _table(table: TableProfile) -> Iterator[str]:
    key = next((column for column in table.columns if column.is_unique and column.is_required), None)
    yield f"- name: {_scalar(table.name)}"
    yield "  properties:"
    for column in table.columns:
        yield f"    - name: {_scalar(column.name)}"
        yield from (f"      {line}" for line in _rules(column, is_key=column is key))
    if table.rows:
        yield from ("  quality:", "    - id: has_rows", "      metric: rowCount", "      mustBeGreaterThan: 0")


def _rules(column: ColumnProfile, *, is_key: bool) -> Iterator[str]:
    if column.type:
        yield f"logicalType: {column.type}"
    if column.physical_type:
        yield f"physicalType: {_scalar(column.physical_type)}"
    if column.is_required:
        yield "required: true"
    if column.is_unique:
        yield "primaryKey: true" if is_key else "unique: true"
    if column.is_never_negative:
        yield "logicalTypeOptions: {minimum: 0}"


def _scalar(text: str) -> str:
    if re.fullmatch(r"[A-Za-z_][\w./-]*", text) and text.lower() not in _YAML_WORDS:
        return text
    return json.dumps(text, ensure_ascii=not text.isprintable())
