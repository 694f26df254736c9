"""Spelling for the statements that load data. They are DuckDB's own, so they are written as text."""

import glob
from collections.abc import Iterable, Mapping
from pathlib import Path


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def qualified(parts: Iterable[str]) -> str:
    return ".".join(map(identifier, parts))


def aliased(columns: Mapping[str, str]) -> str:
    return ", ".join(f"{value} AS {identifier(name)}" for name, value in columns.items())


def path_list(paths: Iterable[Path]) -> str:
    """DuckDB takes every path for a glob."""
    return "[" + ", ".join(literal(glob.escape(str(path.absolute()))) for path in paths) + "]"


def type_map(types: Mapping[str, str]) -> str:
    return "{" + ", ".join(f"{literal(name)}: {literal(type)}" for name, type in types.items()) + "}"


def full_match(value: str, pattern: str) -> str:
    """`value` is SQL, and `pattern` is an RE2 pattern."""
    return f"regexp_full_match({value}, {literal(pattern)})"
