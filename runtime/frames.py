"""Data frames as the tables of a private DuckDB, which reads their Arrow buffers in place."""

from collections.abc import Callable, Mapping, Sequence, Set
from typing import Any

import pyarrow as pa

from vowlc.compiler.catalog import Catalog, Found, Missing, StoredTable, Unreadable
from vowlc.compiler.ir import Table
from vowlc.compiler.programs import is_called
from vowlc.grammar.source import Mistake
from vowlc.records import Record, replace
from vowlc.runtime.arrow_types import normalize_table
from vowlc.runtime.connection import Connection, ConnectionOptions, EngineError
from vowlc.runtime.frame_conversion import convert_frame
from vowlc.runtime.scratch import Scratch
from vowlc.runtime.source_columns import SourceColumn, describe_table

_BATCH_ROWS = 122_880  # DuckDB gives each batch to one thread.


class Frames(Record, eq=False):
    frames: Mapping[str, Callable[[], Any]]  # By table name.
    tables: Sequence[str] = ()

    def connect(self, options: ConnectionOptions) -> Connection:
        return _FrameConnection(self.frames, options.timeout)


class _FrameConnection(Scratch):
    def __init__(self, frames: Mapping[str, Callable[[], Any]], timeout: float | None) -> None:
        super().__init__(timeout, is_bounded=False)
        self.frames = frames
        self.held: dict[Table, pa.Table] = {}

    def catalog(self, tables: Mapping[Table, Set[str]]) -> Catalog:
        catalog: dict[Table, Found] = {}
        for table in tables:
            frame = next((frame for name, frame in self.frames.items() if is_called(table, name)), None)
            if frame is None:
                catalog[table] = Missing(f"there is no frame for `{table.name}`")
                continue
            try:
                catalog[table] = self._register(f"{table.physical}_{len(catalog)}", frame(), table)
            except (EngineError, Mistake, pa.ArrowException, UnicodeError) as error:
                catalog[table] = Unreadable(f"the frame for `{table.name}` cannot be read: {error}")
        return catalog

    def in_memory(self, table: Table) -> pa.Table | None:
        return self.held.get(table)

    def _register(self, name: str, frame: Any, table: Table) -> StoredTable:
        rows, object_columns = convert_frame(frame, table)
        sources: dict[str, SourceColumn] = {}
        rows = normalize_table(rows, table, sources)
        sources |= {rows.column_names[index]: source for index, source in object_columns.items()}
        self.held[table] = pa.Table.from_batches(rows.to_batches(_BATCH_ROWS), rows.schema)
        self.hold(name, self.held[table])
        stored = describe_table(name, self.describe_types([name]), sources, table)
        return self.add_sql_types(replace(stored, rows=len(rows)), table)
