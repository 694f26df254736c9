"""A DuckDB connection of the user's own. The one that vowlc opens is in `runtime/embedded.py`."""

import math
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from vowlc.compiler.options import Namespace
from vowlc.dialects import trees as t
from vowlc.dialects.duckdb import DIALECT
from vowlc.runtime.connection import Failure
from vowlc.runtime.databases.base import BATCH, Answer, Database, Listed, failure_by_text
from vowlc.runtime.worker import Worker

if TYPE_CHECKING:
    import pyarrow as pa

_COLUMNS = """
    SELECT database_name, schema_name, table_name, column_name, data_type FROM duckdb_columns()
    WHERE {named} AND {placed} ORDER BY database_name <> 'temp', database_name <> current_database(), column_index
"""
_SEARCHED = "in_search_path(database_name, schema_name)"


class DuckDB(Database):
    dialect = DIALECT
    is_local = True

    def __init__(self, db: Any, timeout: float | None) -> None:
        super().__init__(db, timeout)
        self._worker = Worker(timeout, db.interrupt, math.inf)  # The user gets it back only when it is idle.
        self.namespace = Namespace(*self._ask("SELECT current_database(), current_schema()")[0])

    @contextmanager
    def _send(self, sql: str, limit: int | None) -> Iterator[Answer]:
        """On the connection itself: a cursor is another session, which sees no temporary table."""
        with self._in_our_session():
            result = self.db.execute(sql)
            yield Answer([column[0] for column in result.description], result.fetchmany)

    @contextmanager
    def _in_our_session(self) -> Iterator[None]:
        asked = ", ".join(f"current_setting('{name}')::VARCHAR" for name in DIALECT.session)
        theirs = dict(zip(DIALECT.session, self.db.execute(f"SELECT {asked}").fetchall()[0], strict=True))
        changed = [name for name, value in DIALECT.session.items() if theirs[name] != value]
        try:
            for name in changed:
                self._set(name, DIALECT.session[name])
            yield
        finally:
            self.db.abort()  # A result that is left open would block the user's next query.
            for name in changed:
                self._set(name, theirs[name])

    def _set(self, name: str, value: str) -> None:
        self.db.execute(f"SET {name} = {DIALECT.render(DIALECT.text_literal(value))}").fetchall()

    def _read_batches(self, sql: str) -> Generator[pa.RecordBatch]:
        from vowlc.runtime.databases.arrow import at_least_one

        # Until it is closed, a reader keeps the connection from restoring the user's settings.
        with self._in_our_session(), self.db.sql(sql).to_arrow_reader(BATCH * 10) as reader:
            yield from at_least_one(reader, lambda: reader.schema)

    def _failure(self, error: Exception) -> Failure:
        return failure_by_text(error, LOST="^Connection", DENIED="^Permission", INVALID="^(Binder|Catalog|Parser)")

    def _cause(self, error: Exception) -> str:
        return str(error).partition("\n\nLINE ")[0]

    def _list(self, qualifier: Sequence[str], names: Sequence[str]) -> Iterable[Listed]:
        places = zip(("schema_name", "database_name"), reversed(qualifier), strict=False)
        placed = (
            t.all_of(self._is_named(column, [name]) for column, name in places) if qualifier else t.verbatim(_SEARCHED)
        )
        return self._listed(self._ask(_COLUMNS, named=self._is_named("table_name", names), placed=placed))

    def _describe(self, parts: tuple[str, ...]) -> Iterable[Listed]:
        described = self._ask("DESCRIBE FROM {table}", table=self.dialect.table(parts))
        return self._listed((*parts, name, type) for name, type, *_ in described)


def borrow(backend: Any, timeout: float | None) -> Database:
    return DuckDB(backend.con, timeout)
