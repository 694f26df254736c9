"""What a connection really holds, as the runtime tells the compiler."""

from collections.abc import Iterable, Mapping

from vowlc.compiler.ir import Table
from vowlc.dialects.types import Family, SqlType
from vowlc.records import Record


class StoredColumn(Record):
    name: str
    type: SqlType
    looks_like: Family | None = None  # In a text file: a type that every one of its values was found to have.
    non_strings: int = 0  # In a JSON file: the rows whose value is declared a string and is written as something else.
    non_string_rows: StoredTable | None = None  # The rows that `non_strings` counts, so that a filter can apply.
    error: str = ""  # If set, the values cannot be read exactly, and every check that reads them is this error.
    sql_error: str = ""  # The same, for users' SQL only.
    source_name: str = ""  # Its name in the source, if the engine needed another one.
    is_cast_for_sql: bool = False  # Whether users' SQL sees it as its declared type, as in a text file.
    sql_type: SqlType | None = None  # For numbers or times in text: the exact type that users' SQL sees them as.


class StoredTable(Record):
    parts: tuple[str, ...]
    columns: tuple[StoredColumn, ...]
    is_text: bool = False  # CSV or JSON: users' SQL sees it cast to the declared types.
    has_physical_types: bool = True
    rows: int | None = None  # About how many, where that is known without a scan. No verdict depends on it.
    # If its files differ in schema: one relation for each schema. Each relation can select every column of the table,
    # and its `columns` lists only those that its files store.
    fragments: tuple[StoredTable, ...] = ()
    label: str = ""  # Of a fragment: its files, for messages.


class Missing(Record):
    reason: str


class Unreadable(Record):
    reason: str


Found = StoredTable | Missing | Unreadable
Catalog = Mapping[Table, Found]


class Ambiguous(Exception):
    pass


class Names:
    """Finds a name exactly if it can, else ignoring case where that is unambiguous."""

    def __init__(self, names: Iterable[str]) -> None:
        self.by_lower: dict[str, list[str]] = {}
        for name in dict.fromkeys(names):
            self.by_lower.setdefault(name.lower(), []).append(name)

    def like(self, name: str) -> list[str]:
        return self.by_lower.get(name.lower(), [])

    def find(self, name: str) -> str | None:
        alike = self.like(name)
        if name in alike:
            return name
        if len(alike) > 1:
            raise Ambiguous(f"`{name}` could be {' or '.join(f'`{each}`' for each in alike)}")
        return alike[0] if alike else None
