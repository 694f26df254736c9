"""DuckDB files, attached read-only, and the tables in them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from vowlc.compiler.ir import Table
from vowlc.grammar.source import Mistake
from vowlc.records import Record
from vowlc.runtime.connection import EngineError, Row
from vowlc.runtime.files.paths import is_sqlite
from vowlc.runtime.files.sql import identifier, literal

_RESERVED = ("memory", "temp", "system", "main")
_RELATIONS = """
    SELECT schema_name, table_name, estimated_size FROM duckdb_tables() WHERE database_name = {0}
    UNION ALL SELECT schema_name, view_name, NULL FROM duckdb_views() WHERE database_name = {0}
"""


class Relation(Record):
    parts: tuple[str, ...]
    rows: int | None  # An estimate. None for a view.


class Attached:
    def __init__(self, ask: Callable[[str], list[Row]]) -> None:
        self.ask = ask
        self.names: dict[Path, str] = {}
        self.relations: dict[tuple[str, ...], Relation] = {}  # By their parts in lower case.

    def attach(self, path: Path) -> str:
        """Under the file's stem, which is what its own views call it."""
        if path in self.names:
            return self.names[path]
        if is_sqlite(path):
            raise EngineError(f"{path} is a SQLite file: give it as the only `--data`, or with `--connect`")
        is_taken = path.stem.lower() in (*_RESERVED, *map(str.lower, self.names.values()))
        name = f"{path.stem}_{len(self.names)}" if is_taken else path.stem
        attach = f"ATTACH IF NOT EXISTS {literal(str(path.absolute()))} AS {identifier(name)} (TYPE duckdb, READ_ONLY"
        # Mapping spares a copy of every block. Not every file system can, and its errors say less than reading's.
        with suppress(EngineError):
            self.ask(f"{attach}, IO_MODE 'MMAP')")
        self.ask(f"{attach})")
        for schema, table, rows in self.ask(_RELATIONS.format(literal(name))):
            self.relations[name.lower(), schema.lower(), table.lower()] = Relation((name, schema, table), rows)
        self.names[path] = name
        return name

    def find(
        self, table: Table, paths: Sequence[Path], schema: str, assumed: tuple[str, ...] | None
    ) -> Relation | None:
        """`assumed` is the name that a stored plan has for the table."""
        spellings = [assumed] if assumed and assumed[1:] else [(table.physical,), table.physical.split(".")]
        found: dict[Relation, Path] = {}
        databases = {path: self.attach(path) for path in paths}  # All first, since a name may say which it is in.
        for path, database in databases.items():
            for name in spellings:
                default = (database, schema)[: max(0, 3 - len(name))]
                if relation := self.relations.get(tuple(part.lower() for part in (*default, *name))):
                    found[relation] = path
                    break
        if len(found) > 1:
            places = " and ".join(map(str, found.values()))
            raise Mistake(f"it is in {places}", help=f"choose with `--data {table.name}=PATH`")
        return next(iter(found), None)
