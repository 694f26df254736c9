"""One session of the DuckDB that runs in this process: what it may be sent, and what its errors may say."""

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import duckdb

from vowlc.dialects.duckdb import DIALECT
from vowlc.records import Record
from vowlc.runtime.connection import EngineError, Failure, Row, Rows
from vowlc.runtime.files.sql import literal
from vowlc.runtime.files.workspace import DuckError
from vowlc.runtime.worker import Worker
lazy from vowlc.runtime.files import csv

if TYPE_CHECKING:
    import pyarrow as pa


class Duck(Record):
    db: duckdb.DuckDBPyConnection
    worker: Worker
    shown: Callable[[str], str]  # Names the files in a message as the user knows them.

    def ask(self, sql: str) -> list[Row]:
        """For our own statements."""
        with self.running():
            return self.worker.call(lambda: self.db.execute(sql).fetchall())

    def fetch(self, sql: str, limit: int) -> Rows:
        def fetch_rows() -> Rows:
            cursor = self.db.execute(self._sole_select(sql))
            try:
                return Rows(tuple(column[0] for column in cursor.description), cursor.fetchmany(limit))
            finally:
                self.db.abort()  # An unfinished result blocks `register` and Arrow readers.

        with self.running():
            return self.worker.call(fetch_rows)

    def stream(self, sql: str) -> Iterator[Row]:
        def read_chunks() -> Generator[list[Row]]:
            cursor = self.db.execute(self._sole_select(sql))
            while rows := cursor.fetchmany(10_000):
                yield rows

        with self.running():
            for rows in self.worker.iterate(read_chunks()):
                yield from rows

    def batches(self, sql: str) -> Iterator[pa.RecordBatch]:
        import pyarrow as pa

        def read_batches() -> Generator[pa.RecordBatch]:
            self.db.abort()  # What an abandoned stream left unread would block the reader.
            reader = self.db.sql(self._sole_select(sql)).to_arrow_reader(100_000)
            yield next(reader, None) or pa.RecordBatch.from_pylist([], reader.schema)
            yield from reader

        with self.running():
            yield from self.worker.iterate(read_batches())

    @contextmanager
    def running(self) -> Iterator[None]:
        """Convert every exception to an `EngineError`. Converting a value raises Python's and Arrow's own classes."""
        try:
            yield
        except EngineError:
            raise
        except Exception as error:
            is_invalid = isinstance(error, duckdb.BinderException | duckdb.CatalogException | duckdb.ParserException)
            failure = Failure.INVALID if is_invalid else Failure.RAISED
            raise DuckError(self.shown(_cause(str(error) or type(error).__name__)), failure, str(error)) from None

    def _sole_select(self, sql: str) -> duckdb.Statement:
        """A second fence behind the guard, by DuckDB's own parser."""
        statements = self.db.extract_statements(sql)
        if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
            raise EngineError("refused: only a single SELECT is sent", Failure.INVALID)
        return statements[0]


def open_sessions(spill: str, timeout: float | None, shown: Callable[[str], str]) -> tuple[Duck, Duck]:
    """Two of one new database."""
    db = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": spill,
            "async_threads": 0,  # Reading ahead of a local disk only costs memory.
        }
    )
    # A session in this process is never abandoned: closing it would wait for its statement anyway.
    first, second = (
        Duck(session, Worker(timeout, session.interrupt, math.inf), shown) for session in (db, db.cursor())
    )
    settings = {**DIALECT.session, "enable_progress_bar": "false", "parquet_metadata_cache": "true"}
    statements = "; ".join(f"SET {name} = {literal(value)}" for name, value in settings.items())
    for session in (first, second):
        with session.running():  # Not on the worker, which would wait for the GIL while the main thread imports.
            session.db.execute(statements).fetchall()
    return first, second


def _cause(message: str) -> str:
    """Without the advice on DuckDB's own options, the echo of our SQL, or the content of a file."""
    if "JSON transform error in file" in message:
        return "a JSON file holds something other than objects"
    lines = message.partition("\n\nLINE ")[0].splitlines()
    brief = " ".join(line.strip() for line in lines[:2] if not line.startswith(("Possible", "Try ")))
    return csv.place_and_cause(message) or brief
