"""JSON files as queries: a list of objects, or one object after another. A nested value stays its JSON text."""

import json
import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NoReturn

from vowlc.compiler.ir import Column, Table
from vowlc.dialects.types import NESTED, Family
from vowlc.grammar.source import Mistake
from vowlc.records import Record
from vowlc.runtime.files import json_numbers
from vowlc.runtime.files.decoding import (
    NAME_THE_ENCODING,
    NOT_UTF_8,
    decode_file,
    open_text,
    read_tail,
    require_utf_8,
)
from vowlc.runtime.files.partitions import FILE_COLUMN, parse_partitions, partition_columns
from vowlc.runtime.files.paths import DataFile
from vowlc.runtime.files.sql import aliased, identifier, literal, path_list, type_map
from vowlc.runtime.files.workspace import DuckError, Workspace, several

_LARGEST_PARSED_AGAIN = 50_000_000  # In bytes. Python finds the line of a mistake, where DuckDB's count is off.
_TAIL_BYTES = 65_536
_NAMED = re.compile(r'in file "(.*?)", (?:at byte \d+ )?in (line|record)\S* (\d+)')
_MAY_BE_NUMBER = (Family.NUMBER, Family.UNKNOWN, None)
_SPACE = re.compile(r"\s*")


class _Layout(Record):
    """What the files of one call of DuckDB's reader have in common."""

    format: str
    variants: frozenset[tuple[str, str]]  # The name and the key of each column where the two differ.
    partitions: tuple[tuple[str, bool], ...]  # Each partition key, and whether the records have it too.


def non_string_flag(name: str) -> str:
    return f"vowlc non-string {name}"


class JsonFiles:
    """The query has one more column for each that is declared a string, which is true where the value is none."""

    def __init__(self, files: Sequence[DataFile], table: Table, workspace: Workspace) -> None:
        self.table, self.workspace = table, workspace
        self.paths = {file: decode_file(file, workspace) for file in files}
        self.formats = {file: _detect_format(file, path) for file, path in self.paths.items()}
        self.column_errors: dict[str, str] = {}  # By name in lower case.
        self._has_long_numbers = False
        try:
            keys = self._read_keys()
        except DuckError as error:
            self.mend(error)
        # For each file that has records: the key that holds each column, by the column's name in lower case.
        self._keys = {file: self._resolve_keys(file, keys[file]) for file in files if file in keys}
        self.stored_names = {file: tuple(spellings) for file, spellings in self._keys.items()}
        self._names: dict[str, str] = {} if keys else {c.physical.lower(): c.physical for c in table.columns}
        for spellings in self._keys.values():
            self._names |= {lower: key.strip() for lower, key in spellings.items() if lower not in self._names}
        partition_columns(list(self.paths.values()), self._names)  # Raises unless the files are partitioned alike.
        types = {column.physical.lower(): column.type for column in table.columns}
        self.strings = [name for lower, name in self._names.items() if types.get(lower) is Family.TEXT]
        self._numbers = [name for lower, name in self._names.items() if types.get(lower) in _MAY_BE_NUMBER]
        self.nested = [name for lower, name in self._names.items() if types.get(lower) in NESTED]
        if self._has_long_numbers:
            self._reject_rounded_nested_numbers()

    def query(self, files: Collection[DataFile] | None = None) -> str:
        """Return a query over `files`, by default all."""
        groups: dict[_Layout, list[Path]] = {}
        for file in files or self.paths:
            keys = self._keys.get(file, {})
            variants = frozenset((self._names[lower], key) for lower, key in keys.items() if key != self._names[lower])
            partitions = tuple((key, key.lower() in keys) for key in parse_partitions(file.path))
            groups.setdefault(_Layout(self.formats[file], variants, partitions), []).append(self.paths[file])
        return " UNION ALL BY NAME ".join(self._build_query(paths, layout) for layout, paths in groups.items())

    def mend(self, error: DuckError) -> NoReturn:
        """Raises, with the place and the cause."""
        message = error.original
        named = _NAMED.search(message)
        file = next((file for file, path in self.paths.items() if named and str(path.absolute()) == named[1]), None)
        if named is None or file is None:
            raise error
        if "has duplicate key" in message:
            raise Mistake(f"{file.path}: {named[2]} {named[3]} has a key twice")
        _require_json(file, self.paths[file])
        if "UTF-8" in message:
            raise Mistake(f"{file.path}: {NOT_UTF_8}", help=NAME_THE_ENCODING)
        raise Mistake(f"{file.path}: near {named[2]} {named[3]}, the file is no list or stream of JSON objects")

    def _build_query(self, paths: list[Path], layout: _Layout) -> str:
        variants = dict(layout.variants)
        keys = {name: variants.get(name, name) for name in self._names.values() or ["vowlc no keys"]}
        types = dict.fromkeys(keys.values(), "VARCHAR")
        types |= {keys[name]: "JSON" for name in (*self.strings, *self.nested)}  # There, a string keeps its quotes.
        columns = {name: f"j.{identifier(key)}" for name, key in keys.items()}
        for name in self._numbers if self._has_long_numbers else ():
            columns[name] = json_numbers.build_unrounded_number(columns[name], keys[name], 'raw."vowlc record"')
        for name in self.strings:
            columns[non_string_flag(name)] = f"NOT starts_with({columns[name]}, '\"')"
            columns[name] += " ->> '$'"
        for name in self.nested:
            columns[name] += "::VARCHAR"
        partitions = partition_columns(paths, (key for key, is_stored in layout.partitions if is_stored))
        columns |= {self._names.get(key.lower(), key): value for key, value in partitions.items()}
        arguments = f"{_build_arguments(paths, layout.format)}, records = true, columns = {type_map(types)}"
        source = f"read_json({arguments}) AS j"
        if self._has_long_numbers:
            records = f"SELECT json FROM read_json_objects({_build_arguments(paths, layout.format)})"
            source += f' POSITIONAL JOIN ({records}) AS raw("vowlc record")'
        return f"SELECT {aliased(columns)} FROM {source}"

    def _build_records_query(self) -> str:
        """Return a query for the text of each record, as `json`."""
        return " UNION ALL ".join(
            f"FROM read_json_objects({_build_arguments(paths, format)})"
            for format in sorted(set(self.formats.values()))
            if (paths := [path for file, path in self.paths.items() if self.formats[file] == format])
        )

    def _reject_rounded_nested_numbers(self) -> None:
        numbers: dict[str, list[Column]] = {}  # By the name of the table's column that holds them.
        for column in self.table.nested:
            if column.type in _MAY_BE_NUMBER:
                numbers.setdefault(column.lineage[0].physical, []).append(column)
        for name, columns in numbers.items():
            probe = json_numbers.build_nested_rounding_probe("json", columns)
            if self.workspace.ask(f"SELECT 1 FROM ({self._build_records_query()}) WHERE {probe} LIMIT 1"):
                cause = f"a number inside `{name}` is too precise for a double; write it as a string"
                self.column_errors[name.lower()] = f"{several([file.path for file in self.paths])}: {cause}"

    def _read_keys(self) -> dict[DataFile, list[str]]:
        """Return the keys of each file that has records. All are searched: a sparse key may be only in the last."""
        records = self._build_records_query()
        keys = "if(starts_with(json, '{'), json_keys(json), NULL)"
        is_long = json_numbers.build_long_number_probe("json")
        shapes = f'SELECT DISTINCT "vowlc file" AS file, {is_long} AS is_long, {keys} AS keys FROM ({records})'
        shapes = f"SELECT * REPLACE (coalesce(keys, [NULL]) || [''] AS keys) FROM ({shapes})"  # So `{}` has a key too.
        rows = self.workspace.ask(
            "SELECT file, key, bool_or(is_long) FROM (SELECT *, unnest(keys) AS key, generate_subscripts(keys, 1) AS n"
            f" FROM ({shapes})) GROUP BY file, key ORDER BY max(n), key"
        )
        files = {str(path.absolute()): file for file, path in self.paths.items()}
        result: dict[DataFile, list[str]] = {}
        self._has_long_numbers = any(is_long for *_, is_long in rows)
        for path, key, _ in rows:
            if key is None:
                help = "each row must be an object, in one list or one after another"
                raise Mistake(f"{files[path].path}: a row is no JSON object", help=help)
            result.setdefault(files[path], []).append(key)
        return result

    def _resolve_keys(self, file: DataFile, keys: Sequence[str]) -> dict[str, str]:
        """Return the key of each column by its name in lower case. Raise `Mistake` if a declared one is ambiguous."""
        variants: dict[str, list[str]] = {}
        for key in filter(str.strip, keys):
            variants.setdefault(key.strip().lower(), []).append(key)
        chosen = {lower: spellings[0] for lower, spellings in variants.items()}
        for lower, spellings in variants.items():
            if spellings[1:]:
                listed = " and ".join(f"`{key}`" for key in sorted(spellings))
                message = f"{file.path}: the keys {listed} differ only in case or spaces; use one spelling"
                declared = {column.physical for column in self.table.stored_as([lower])}
                if not declared:
                    self.column_errors[lower] = message
                elif len(declared) == 1 and self._always_has_key(file, exact := declared.pop(), spellings):
                    chosen[lower] = exact
                else:
                    raise Mistake(message)
        return chosen

    def _always_has_key(self, file: DataFile, key: str, variants: Sequence[str]) -> bool:
        """Whether every record with one of `variants` also has `key`, which makes the others separate columns."""
        records = f"read_json_objects({_build_arguments([self.paths[file]], self.formats[file])})"
        has_variant = f"list_has_any(json_keys(json), [{', '.join(map(literal, variants))}])"
        lacks_key = f"NOT list_contains(json_keys(json), {literal(key)})"
        return not self.workspace.ask(f"SELECT 1 FROM {records} WHERE {has_variant} AND {lacks_key} LIMIT 1")


def _build_arguments(paths: Sequence[Path], format: str) -> str:
    return f"{path_list(paths)}, format = '{format}', compression = 'uncompressed', {FILE_COLUMN}"


def _detect_format(file: DataFile, path: Path) -> str:
    """Return DuckDB's name for the format of `path`, which has the text of `file` as UTF-8."""
    with open_text(path) as text:
        start = next(filter(None, (chunk.lstrip() for chunk in iter(lambda: text.read(4096), ""))), "")
    if not start:
        raise Mistake(f"{file.path}: the file is empty")
    require_utf_8(file, start[:4])
    if start[0] != "[":
        return "auto"
    if not read_tail(path, _TAIL_BYTES).rstrip().endswith(b"]"):  # DuckDB accepts a list that ends after a comma.
        _require_json(file, path)
        raise Mistake(f"{file.path}: the file does not end with the `]` of its list, so it is truncated or corrupt")
    return "array"


def _require_json(file: DataFile, path: Path) -> None:
    """Raise `Mistake` with the position of the first syntax error, if Python can find one."""
    if os.path.getsize(path) >= _LARGEST_PARSED_AGAIN:
        return
    with open_text(path) as opened:
        text, decoder, end = opened.read(), json.JSONDecoder(), 0
    try:
        while (space := _SPACE.match(text, end)) and space.end() < len(text):
            _, end = decoder.raw_decode(text, space.end())
    except json.JSONDecodeError as error:
        raise Mistake(f"{file.path}:{error.lineno}:{error.colno}: no valid JSON: {error.msg.lower()}") from None
    except RecursionError, ValueError:
        return  # Beyond Python's limits, so DuckDB's count must do.
