"""`[tool.vowlc]` of `pyproject.toml`, or `vowlc.toml`."""

import os
from collections.abc import Mapping
from datetime import date, time
from pathlib import Path
from typing import Any

from msgspec import ValidationError, convert, field

from vowlc.grammar.source import Mistake, read_source
from vowlc.grammar.spelling import did_you_mean
from vowlc.records import Record, replace


class Settings(Record):
    allow_tables: list[str] = field(default_factory=list)
    trusted_hosts: list[str] = field(default_factory=list)
    source_dialect: str = ""
    vars: dict[str, Any] = field(default_factory=dict)
    lint: dict[str, Any] = field(default_factory=dict)
    file: Path | None = None  # Where they were read.


def find_settings(directory: Path) -> Settings:
    """Return the settings of the nearest file in or above `directory` that has any."""
    for parent in (directory.absolute(), *directory.absolute().parents):
        for name in ("vowlc.toml", "pyproject.toml"):
            if os.path.lexists(path := parent / name) and (table := _read_table(path)) is not None:
                return _convert_table(table, path)
    return Settings()


def _read_table(path: Path) -> Mapping[str, Any] | None:
    is_shared = path.name == "pyproject.toml"
    if not path.is_file():
        raise Mistake(f"{path}: not a regular file")
    text = read_source(path).text
    if is_shared and "vowlc" not in text and "\\" not in text:  # A quoted key may use escapes.
        return None
    import tomllib

    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Mistake(f"{path}: invalid TOML: {error}") from None
    if not isinstance(tool := document.get("tool", {}), dict) or not isinstance(tool.get("vowlc", {}), dict):
        raise Mistake(f"{path}: `tool.vowlc` must be a table")
    if not is_shared and "vowlc" in tool and len(document) > 1:
        raise Mistake(f"{path}: some settings are under `tool.vowlc` and some are not", help="remove that prefix")
    table: Mapping[str, Any] | None = tool.get("vowlc", None if is_shared else document)
    return table


def _convert_table(table: Mapping[str, Any], path: Path) -> Settings:
    names = [name for name in Settings.__struct_fields__ if name != "file"]
    values: dict[str, Any] = {}
    for key, value in table.items():
        if (name := key.replace("-", "_")) not in names:
            raise Mistake(f"{path}: unknown setting `{key}`", help=did_you_mean(name, names))
        if name in values:
            raise Mistake(f"{path}: `{name}` is set twice, with `-` and with `_`")
        values[name] = value
    try:
        settings = convert(values, Settings)
    except ValidationError as error:
        raise Mistake(f"{path}: invalid setting: {str(error).replace('$.', '')}") from None
    for name, value in settings.vars.items():
        if not isinstance(value, str | int | float | date | time):
            raise Mistake(f"{path}: `vars.{name}` must be a single value")
    return replace(settings, file=path)
