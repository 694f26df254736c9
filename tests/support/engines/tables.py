"""The `tables:` mapping of a case, read into typed values."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

# YAML gives dates, times and NaN as text, and writes the double 1.0 as 1.
READERS = {
    "text": lambda value: value,
    "bigint": lambda value: value,
    "boolean": lambda value: value,
    "double": float,
    "decimal": lambda value: Decimal(str(value)),
    "date": lambda value: date.fromisoformat(str(value)),
    "timestamp": lambda value: datetime.fromisoformat(str(value)),
}


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    given: tuple[Any, ...]

    @property
    def kind(self) -> str | None:
        """The portable type without its precision, or None for a type that is the engine's own."""
        if self.type.startswith("decimal(") and self.type.endswith(")"):
            return "decimal"
        return self.type if self.type in READERS else None

    @property
    def values(self) -> list[Any]:
        return [self.read(value) for value in self.given]

    def read(self, value: Any) -> Any:
        if value is None or self.kind is None:
            return value
        try:
            return READERS[self.kind](value)
        except ValueError, ArithmeticError:
            return value  # SQLite stores a value of any type in any column; the others refuse it themselves.


@dataclass(frozen=True)
class Table:
    schema: str | None
    name: str
    columns: tuple[Column, ...]

    @property
    def rows(self) -> list[tuple[Any, ...]]:
        return list(zip(*(column.values for column in self.columns), strict=True))

    @property
    def path(self) -> tuple[str, ...]:
        return (self.schema, self.name) if self.schema else (self.name,)


def read_tables(tables: Mapping[str, Mapping[str, Any]]) -> list[Table]:
    return [read_table(name, table) for name, table in tables.items()]


def read_table(path: str, table: Mapping[str, Any]) -> Table:
    schema, _, name = path.rpartition(".")
    types = table["columns"]
    columns = tuple(
        Column(column, types[column], tuple(given))
        for column, *given in zip(types, *table.get("rows", []), strict=True)
    )
    return Table(schema or None, name, columns)
