"""Rows as SQL text, for the engines whose clients bind parameters slowly or not at all."""

import json
from collections.abc import Callable

from support.engines.base import Engine
from support.engines.tables import Table


class Expression(str):
    """A cell that is already SQL, of the column's type."""


def standard_string(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def escaped_string(text: str) -> str:
    """For engines that read backslash escapes. `$` is among them, as Spark expands `${name}` inside literals."""
    return "'" + "".join(f"\\u{ord(char):04x}" if char in "'\\$" or char < " " else char for char in text) + "'"


def cast_rows(engine: Engine, table: Table, string: Callable[[str], str]) -> list[str]:
    """Each row as `CAST('…' AS type), …`. A table without rows gets one of NULLs, to carry its types."""

    def literal(value):
        if value is None:
            return "NULL"
        return string(json.dumps(value) if isinstance(value, float) else str(value))  # JSON spells NaN as SQL does.

    def cell(value, column):
        return value if isinstance(value, Expression) else f"CAST({literal(value)} AS {engine.type_of(column)})"

    return [
        ", ".join(map(cell, row, table.columns, strict=True)) for row in table.rows or [[None] * len(table.columns)]
    ]


def select_values(engine: Engine, table: Table, string: Callable[[str], str], row: str = "") -> str:
    """A query that gives the table. `row` is the keyword, if any, that the engine wants before each row."""
    values = ", ".join(f"{row}({cells})" for cells in cast_rows(engine, table, string))
    names = ", ".join(engine.quote(column.name) for column in table.columns)
    return f"SELECT * FROM (VALUES {values}) AS given ({names})" + ("" if table.rows else " WHERE 1 = 0")
