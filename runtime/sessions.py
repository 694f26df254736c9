"""A user's own Ibis connection or Spark session, with tables that are expressions or frames in it."""

from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import ExitStack, contextmanager
from typing import Any
from uuid import uuid4

import pyarrow as pa
from msgspec import field

from vowlc.compiler.catalog import Catalog, Names, StoredColumn, StoredTable
from vowlc.compiler.ir import Table
from vowlc.compiler.programs import is_called
from vowlc.records import Record, replace
from vowlc.runtime import foreign
from vowlc.runtime.connection import Connection, ConnectionOptions, EngineError, Row, Rows
from vowlc.runtime.databases import borrowed
from vowlc.runtime.federation import Feed
from vowlc.runtime.frame_conversion import without_int128

_BATCH_ROWS = 122_880


class Borrowed(Record, eq=False):
    handle: Any
    relations: dict[str, Any] = field(default_factory=dict)  # Ibis tables or Spark frames, by the table that each is.
    tables: Sequence[str] = ()

    def connect(self, options: ConnectionOptions) -> Connection:
        connection = borrowed(self.handle, options)
        assert connection is not None
        return _WithRelations(connection, self.relations) if self.relations else connection


def has_dialect(handle: Any) -> bool:
    if (connection := borrowed(handle)) is not None:
        connection.close()
    return connection is not None


def session_of(relation: Any) -> Any | None:
    """Where an Ibis table or a Spark frame lives. None if its SQL alone would not run there."""
    if foreign.is_spark_frame(relation):
        return relation.sparkSession
    from ibis.expr import operations

    node = relation.op()
    backends = {
        id(each.source): each.source for each in node.find((operations.DatabaseTable, operations.SQLQueryResult))
    }
    needs_set_up = node.find((operations.InMemoryTable, operations.UnboundTable, operations.ScalarUDF))
    return backends.popitem()[1] if len(backends) == 1 and not needs_set_up else None


def unwrapped(frame: Any) -> Any:
    """The rows of an Ibis table that is made of memtables alone. Any other frame as it is."""
    if not foreign.is_ibis_table(frame):
        return frame
    from ibis.expr import operations

    sources = frame.op().find((operations.PhysicalTable, operations.SQLQueryResult))
    with _user_code():
        return frame.to_pyarrow() if all(isinstance(each, operations.InMemoryTable) for each in sources) else frame


def backend_feed(backend: Any) -> Feed:
    def find(table: Table) -> Any | None:
        name = Names(backend.list_tables()).like(table.physical)
        return backend.table(table.physical if table.physical in name else name[0]) if name else None

    return Feed(
        lambda table: None if (found := find(table)) is None else found.columns,
        lambda table, names: _exported(find(table), names),
        f"vowlc writes no SQL for the {backend.name} backend",
    )


def frame_feed(frame: Any) -> Feed:
    """For a lazy frame, which then computes only the columns that the checks read."""
    if foreign.is_ibis_table(frame):
        return Feed(lambda _: frame.columns, lambda _, names: _exported(frame, names), "the table is in no database")

    def columns(_: Table) -> list[str]:
        with _user_code():
            return list(frame.collect_schema().names())

    return Feed(columns, lambda _, names: _exported(frame, names), "the frame is lazy")


def _exported(frame: Any, names: Sequence[str]) -> Iterator[pa.RecordBatch]:
    with _user_code():
        if foreign.is_ibis_table(frame):
            reader = frame.select(list(names)).to_pyarrow_batches(chunk_size=_BATCH_ROWS)
            yield pa.RecordBatch.from_pylist([], reader.schema)
            yield from reader
            return
        import polars

        chosen = without_int128(frame.select(polars.selectors.by_name(names)))
        yield pa.RecordBatch.from_pylist([], polars.DataFrame(schema=chosen.collect_schema()).to_arrow().schema)
        for chunk in chosen.collect_batches(chunk_size=_BATCH_ROWS):
            yield from chunk.to_arrow().to_batches()


@contextmanager
def _user_code() -> Iterator[None]:
    """A lazy frame may run anything, so it may raise anything."""
    try:
        yield
    except Exception as error:
        raise EngineError(str(error).partition("\n")[0] or type(error).__name__) from error


class _WithRelations(Connection):
    """An Ibis table is its SQL. A Spark frame is a temporary view, which lasts no longer than one statement."""

    def __init__(self, inner: Connection, relations: Mapping[str, Any]) -> None:
        self.inner, self.relations = inner, relations
        self.dialect, self.namespace, self.is_local = inner.dialect, inner.namespace, inner.is_local
        self.queries: dict[Table, str] = {}
        self.views: dict[str, Any] = {}

    def catalog(self, tables: Mapping[Table, Set[str]]) -> Catalog:
        stored, derived = {}, {}
        for table in tables:
            relation = next((each for name, each in self.relations.items() if is_called(table, name)), None)
            if relation is None:
                stored[table] = table
            elif foreign.is_spark_frame(relation):
                stored[table] = replace(table, physical=f"vowlc_{uuid4().hex}")
                self.views[stored[table].physical] = relation
            else:
                derived[table] = self._derived(table, relation)
        with self._viewing():
            found = self.inner.catalog({name: tables[table] for table, name in stored.items()})
        for name in found:
            if name.physical in self.views and isinstance(view := found[name], StoredTable):
                found = {**found, name: replace(view, has_physical_types=False)}
        return {**derived, **{table: found[name] for table, name in stored.items()}}

    def definition(self, table: Table) -> str | None:
        return self.queries.get(table)

    def fetch(self, sql: str, limit: int) -> Rows:
        with self._viewing():
            return self.inner.fetch(sql, limit)

    def stream(self, sql: str) -> Iterator[Row]:
        with self._viewing():
            yield from self.inner.stream(sql)

    def batches(self, sql: str) -> Iterator[pa.RecordBatch]:
        with self._viewing():
            yield from self.inner.batches(sql)

    def release_snapshot(self) -> None:
        self.inner.release_snapshot()

    def close(self) -> None:
        self.inner.close()

    def _derived(self, table: Table, relation: Any) -> StoredTable:
        backend = session_of(relation)
        assert backend is not None
        with _user_code():
            self.queries[table] = str(backend.compile(relation))
            types = {name: backend.compiler.type_mapper.to_string(type) for name, type in relation.schema().items()}
        columns = tuple(StoredColumn(name, self.dialect.column_type(type)) for name, type in types.items())
        return StoredTable((table.physical,), columns, has_physical_types=False)

    @contextmanager
    def _viewing(self) -> Iterator[None]:
        with ExitStack() as dropping:
            for name, frame in self.views.items():
                # Dropping a view uncaches its plan, so the view is of a plan that differs from the user's.
                frame.where("true").createOrReplaceTempView(name)
                dropping.callback(frame.sparkSession.catalog.dropTempView, name)
            yield
