"""A private DuckDB for rows that come from elsewhere, in Arrow."""

import os
from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa

from vowlc.runtime.connection import Row
from vowlc.runtime.embedded import Embedded
from vowlc.runtime.files.sql import identifier

_MEMORY = "448MB"  # Beyond this, tables and joins spill to disk.
_MOST_THREADS = 4  # Each needs its share of that memory.
_WORTH_A_STATEMENT = 1_000_000  # In bytes.


class Scratch(Embedded):
    def __init__(self, timeout: float | None = None, *, is_bounded: bool = True) -> None:
        super().__init__((), timeout)
        if is_bounded:
            self.ask(f"SET memory_limit = '{_MEMORY}'; SET threads = {min(os.cpu_count() or 1, _MOST_THREADS)}")
        self.has_temporary_tables = True
        self._lock()

    def ask(self, sql: str) -> list[Row]:
        """For our own statements."""
        return self._ask(sql)

    def hold(self, name: str, rows: pa.Table) -> None:
        """Makes the rows a table where they lie, without a copy."""
        with self.duck.running():
            self.duck.db.register(name, rows)

    def load(
        self, name: str, batches: Iterable[pa.RecordBatch], convert: Callable[[pa.Table], pa.Table] | None = None
    ) -> int:
        """Replaces a table with a copy of these rows, and gives how many they are."""
        count, statement = 0, f"CREATE OR REPLACE TABLE {identifier(name)} AS"
        for rows in _gathered(batches):
            self.hold("vowlc_batch", convert(rows) if convert else rows)
            self.ask(f"{statement} FROM vowlc_batch")
            count, statement = count + len(rows), f"INSERT INTO {identifier(name)}"
        self.duck.db.unregister("vowlc_batch")
        return count

    def rename(self, name: str, replaced: str) -> None:
        self.ask(f"DROP TABLE {identifier(replaced)}; ALTER TABLE {identifier(name)} RENAME TO {identifier(replaced)}")


def _gathered(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    """A filter leaves many batches of few rows."""
    waiting, size = [], 0
    for batch in batches:
        waiting.append(batch)
        if (size := size + batch.nbytes) >= _WORTH_A_STATEMENT:
            yield pa.Table.from_batches(waiting)
            waiting, size = [], 0
    if waiting:
        yield pa.Table.from_batches(waiting)
