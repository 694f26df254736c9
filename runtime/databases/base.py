"""What the connections to databases share: sending a query, telling failures apart, and finding tables."""

import re
from abc import abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from vowlc.compiler.catalog import Ambiguous, Catalog, Found, Missing, Names, StoredColumn, StoredTable, Unreadable
from vowlc.compiler.ir import Table
from vowlc.dialects import trees as t
from vowlc.dialects.errors import Unsupported
from vowlc.dialects.types import Family, SqlType
from vowlc.redaction import redact
from vowlc.runtime.backlog import Backlog, Fetch
from vowlc.runtime.connection import Connection, EngineError, Failure, Row, Rows
from vowlc.runtime.databases.address import Address
from vowlc.runtime.worker import Worker

if TYPE_CHECKING:
    import pyarrow as pa

BATCH = 10_000
LOGIN_SECONDS = 15
# A silent peer is probed after 30 s, and given up after three probes 10 s apart.
KEEPALIVE_IDLE_SECONDS, KEEPALIVE_INTERVAL_SECONDS, KEEPALIVE_COUNT = 30, 10, 3
_NAMES_A_QUERY = 400


class Answer(NamedTuple):
    columns: Sequence[str]
    take: Callable[[int], Sequence[Sequence[Any]]]  # The next rows; none at the end.
    types: Sequence[SqlType] = ()  # Where the driver tells them.
    # For each column, values such that an Arrow type that holds them holds all of its values.
    fetch_extremes: Callable[[], Sequence[Sequence[Any]]] | None = None


class Listed(NamedTuple):
    """A column in the catalog."""

    table: tuple[str, ...]
    column: str
    type: SqlType
    sql_error: str = ""


class Database(Connection):
    tables_query: ClassVar[str] = "SELECT table_name FROM information_schema.tables WHERE table_schema = {schema}"
    home: tuple[str, ...] = ()  # The qualifier of a bare name, where the engine would also look in other schemas.
    enable_row_security = False
    # If `_use_utc` is to switch a borrowed session: how to read its time zone, and how to set one.
    time_zone_query: ClassVar[str] = ""
    time_zone_index: ClassVar[int] = 0  # Of the column that holds it.
    time_zone_statement: ClassVar[str] = "SET TIME ZONE {zone}"

    def __init__(self, db: Any, timeout: float | None, address: Address | None = None) -> None:
        """With no address, `db` is the user's own: it stays open, and as it was."""
        self.db, self.timeout, self.address = db, timeout, address
        self.log_in_again: Callable[[], Self] | None = None  # Where a second session is known to be harmless.
        self._worker = Worker(timeout, self._cancel)  # Every call to the driver after the login goes through it.
        self._cursor: Any = None
        self._holds_snapshot = False
        self._backlog: Backlog | None = None
        self._second_session: Self | None = None

    # What differs between engines

    def _send(self, sql: str, limit: int | None) -> AbstractContextManager[Answer]:
        """No more than `limit` rows will be taken. With None, all are, and they should arrive a batch at a time."""
        return self._through_cursor(sql)

    def _cancel(self) -> None:
        """Stop the running statement on the server. It is called from another thread, repeatedly, and may raise."""
        self._cursor.cancel()

    def _disconnect(self) -> None:
        self.db.close()

    def _begin_snapshot(self) -> bool:
        """Begin a transaction in which all statements read the same data. Return whether one was begun."""
        return False

    def _end_snapshot(self) -> None:
        self.db.commit()

    def _share_snapshot(self, log_in: Callable[[], Self]) -> Callable[[], Self]:
        """Return a function that returns a second session with this one's snapshot, or raises.

        By default both sessions begin their snapshots now, and `_synchronize_snapshots` proves them equal.
        """
        with ExitStack() as stack:
            second = stack.enter_context(closing(log_in()))
            try:
                is_shared = self._call(lambda: second._call(lambda: self._synchronize_snapshots(second)))
            except EngineError:
                self._call(self._begin_snapshot)  # The attempt may have ended this session's snapshot.
                raise
            if not is_shared:
                raise EngineError("another transaction may have committed between the two snapshots")
            stack.pop_all()
        return lambda: second

    def _synchronize_snapshots(self, second: Self) -> bool:
        """Begin a new snapshot in both sessions. Return True only if no transaction committed between the two."""
        return False

    @abstractmethod
    def _failure(self, error: Exception) -> Failure: ...

    def _cause(self, error: Exception) -> str:
        return str(error)

    @abstractmethod
    def _list(self, qualifier: Sequence[str], names: Sequence[str]) -> Iterable[Listed]:
        """The columns, in order, of the tables with these names in any case. `qualifier` is `[[catalog,] schema]`."""

    def _describe(self, parts: tuple[str, ...]) -> Iterable[Listed]:
        """For a table that can be read though `_list` leaves it out, such as a temporary one."""
        return ()

    # Queries

    def anticipate(self, statements: Sequence[str], limit: int) -> None:
        if self.log_in_again and self._holds_snapshot and statements[1:]:
            with suppress(EngineError):  # This session then does all the work.
                open_session = self._share_snapshot(self.log_in_again)
                self._backlog = Backlog(statements, limit, partial(self._use_second_session, open_session))
            self.log_in_again = None  # Once data was read, the snapshot must not begin again.

    @contextmanager
    def _use_second_session(self, open_session: Callable[[], Self]) -> Iterator[Fetch]:
        with closing(open_session()) as session:
            self._second_session = session
            yield session.fetch

    def fetch(self, sql: str, limit: int) -> Rows:
        try:
            return (self._backlog and self._backlog.take(sql, limit, self._fetch)) or self._fetch(sql, limit)
        except BaseException as error:
            if not isinstance(error, Exception):
                self._stop_second_session()
            raise

    def _fetch(self, sql: str, limit: int) -> Rows:
        def fetch_rows() -> Rows:
            with self._send(sql, limit) as answer:
                return Rows(tuple(answer.columns), [tuple(row) for row in answer.take(limit)])

        return self._call(fetch_rows)

    def stream(self, sql: str) -> Iterator[Row]:
        def read_chunks() -> Generator[Sequence[Sequence[Any]]]:
            with self._send(sql, None) as answer:
                while rows := answer.take(BATCH):
                    yield rows

        for rows in self._iterate(read_chunks()):
            yield from map(tuple, rows)

    def batches(self, sql: str) -> Iterator[pa.RecordBatch]:
        return self._iterate(self._read_batches(sql))

    def _read_batches(self, sql: str) -> Generator[pa.RecordBatch]:
        from vowlc.runtime.databases.arrow import record_batches

        with self._send(sql, None) as answer:
            yield from record_batches(answer)

    def release_snapshot(self) -> None:
        self._stop_second_session()
        with suppress(EngineError):  # A lost connection has no transaction.
            self._call(self._release_snapshot)

    def _release_snapshot(self) -> None:
        if self._holds_snapshot:
            self._holds_snapshot = False
            self._end_snapshot()

    def close(self) -> None:
        def end_session() -> None:
            # The end of a session ends its transaction later, so the caller's next DDL could still be blocked.
            with suppress(Exception):
                self._release_snapshot()
            if self.address:
                self._disconnect()

        self._stop_second_session()
        self._worker.close(end_session)

    def _stop_second_session(self) -> None:
        if self._backlog:
            self._backlog.close(lambda: self._second_session._worker.interrupt() if self._second_session else None)
            self._backlog = None

    def _call[T](self, function: Callable[[], T]) -> T:
        """Call the driver under the timeout, and convert its exceptions."""
        with self._failing():
            return self._worker.call(function)

    def _iterate[T](self, stream: Generator[T]) -> Iterator[T]:
        with self._failing():
            yield from self._worker.iterate(stream)

    @contextmanager
    def _through_cursor(self, sql: str) -> Iterator[Answer]:
        with self._use_utc(), closing(self.db.cursor()) as cursor:
            self._cursor = cursor
            cursor.execute(sql)
            described = cursor.description or ()
            yield Answer([each[0] for each in described], cursor.fetchmany, [self._type(each) for each in described])

    @contextmanager
    def _use_utc(self) -> Iterator[None]:
        """Switch the user's session to UTC for one statement. A session that we opened is in UTC already."""
        with ExitStack() as stack:
            if not self.address and self.time_zone_query and self._original_time_zone not in ("UTC", "Etc/UTC"):
                stack.callback(self._set_time_zone, self._original_time_zone)
                self._set_time_zone("UTC")
            yield

    @cached_property
    def _original_time_zone(self) -> str:
        return str(self._execute_directly(self.time_zone_query)[0][self.time_zone_index])

    def _set_time_zone(self, zone: str) -> None:
        self._execute_directly(self.dialect.render(self.dialect.template(self.time_zone_statement, zone=zone)))

    def _execute_directly(self, sql: str) -> Sequence[Row]:
        with closing(self.db.cursor()) as cursor:
            cursor.execute(sql)
            return list(cursor.fetchall())

    def _type(self, described: Sequence[Any]) -> SqlType:
        """Of an entry of a cursor's `description`."""
        return self.dialect.read_type(described[1]) if isinstance(described[1], str) else SqlType(Family.UNKNOWN)

    def _ask(self, sql: str, **values: str | t.Expr) -> list[Row]:
        """For our own fixed queries."""
        return self.fetch(self.dialect.render(self.dialect.template(sql, **values)), 10_000_000).rows

    def _is_named(self, column: str, names: Sequence[str]) -> t.Expr:
        """Also as they are spelt, since an engine's LOWER may know only ASCII."""
        literals = ([self.dialect.text_literal(case(name)) for name in names] for case in (str, str.lower))
        spelt, lowered = (", ".join(map(self.dialect.render, each)) for each in literals)
        return t.verbatim(f"({column} IN ({spelt}) OR LOWER({column}) IN ({lowered}))")

    def _listed(self, rows: Iterable[Row]) -> Iterator[Listed]:
        """Of rows that hold the parts of a table's name, a column and its type."""
        return (Listed(tuple(filter(None, parts)), name, self.dialect.column_type(type)) for *parts, name, type in rows)

    @contextmanager
    def _failing(self) -> Iterator[None]:
        try:
            yield
        except EngineError:
            raise
        except Exception as error:  # Drivers also let the errors of sockets, codecs and HTTP clients through.
            failure = self._failure(error)
            cause = _one_line(self._cause(error) or type(error).__name__)
            prefix = {Failure.LOST: "the connection was lost: ", Failure.TIMED_OUT: "timed out: "}.get(failure, "")
            raise EngineError(prefix + cause, failure) from None

    # The catalog

    def catalog(self, tables: Mapping[Table, Set[str]]) -> Catalog:
        """One query for the tables of each schema, and one more for each table that is not found."""
        self._holds_snapshot = self._holds_snapshot or self._call(self._begin_snapshot)
        found = self._look_up({table: (*self.home, table.physical) for table in tables})
        found |= self._look_up({each: _parts(each) for each in tables if each not in found and "." in each.physical})
        return {table: found.get(table) or self._probe(table) for table in tables}

    def table_names(self) -> list[str]:
        return sorted(name for (name,) in self._ask(self.tables_query, schema=self.namespace.schema))

    def _look_up(self, wanted: Mapping[Table, tuple[str, ...]]) -> dict[Table, Found]:
        by_qualifier: dict[tuple[str, ...], list[Table]] = {}
        for table, parts in wanted.items():
            by_qualifier.setdefault(parts[:-1], []).append(table)
        found: dict[Table, Found] = {}
        for qualifier, group in by_qualifier.items():
            for start in range(0, len(group) if len(qualifier) < 3 else 0, _NAMES_A_QUERY):
                some = group[start : start + _NAMES_A_QUERY]
                try:
                    stored = _tables(self._list(qualifier, [wanted[table][-1] for table in some]))
                except EngineError as error:
                    if error.failure in (Failure.LOST, Failure.TIMED_OUT) or not qualifier:
                        raise
                    continue  # Such as a catalog that does not exist. The probe tells why.
                found |= {table: match for table in some if (match := _match(wanted[table], stored))}
        return found

    def _probe(self, table: Table) -> Found:
        """Most catalogs hide a table that the user may not read, and that is no failure of the data."""
        is_bare = "." not in table.physical
        parts = (*(self.home if is_bare else ()), *map(self.dialect.fold, _parts(table)))
        try:
            query = t.select([t.number(1)], self.dialect.table(parts), where=t.any_of([]))
            self.fetch(self.dialect.render(query), 1)
            unlisted = Unreadable(f"`{table.physical}` exists, but the catalog does not list its columns")
            return next(iter(_tables(self._describe(parts))), unlisted)
        except EngineError as error:
            if error.failure is Failure.LOST:
                raise
            if error.failure is not Failure.INVALID:
                return Unreadable(f"`{table.physical}` cannot be read: {error}")
        except Unsupported as error:
            return Unreadable(str(error))
        place = ".".join(filter(None, self.namespace)) if is_bare else ""
        return Missing(f"there is no table `{table.physical}`{place and f' in {place}'}")


@contextmanager
def logging_in(address: Address) -> Iterator[None]:
    """One attempt, whose failure is reported with the engine's reason."""
    try:
        yield
    except ImportError:
        raise
    except Exception as error:
        # Not every refusal names the user: MySQL may blame a plugin that it picked at random for an unknown one.
        attempt = f"cannot connect to {address.engine}{address.user and f' as {address.user}'}"
        raise EngineError(_one_line(f"{attempt}: {str(error) or type(error).__name__}"), Failure.LOST) from None


def failure_by_text(error: Exception, **marks: str) -> Failure:
    """The first `Failure` that is named and whose regex is in the error's class name or message."""
    text = f"{type(error).__name__} {error}"
    return next((Failure[name] for name, mark in marks.items() if re.search(mark, text)), Failure.RAISED)


def sized(row: Row) -> Row:
    """A catalog's row that ends in a type's name, length, precision and scale, with those four as one spelling."""
    *names, type, length, precision, scale = row
    is_exact = type.upper() in ("NUMBER", "NUMERIC", "DECIMAL")
    sizes = [int(size) for size in ((precision, scale) if is_exact else (length,)) if size is not None]
    if is_exact and precision is None and scale is not None:  # Oracle's `NUMBER(*, 0)`.
        sizes.insert(0, 38)
    is_sized = sizes and sizes[0] > 0 and "(" not in type
    return (*names, f"{type}({', '.join(map(str, sizes))})" if is_sized else type)


def _one_line(message: str) -> str:
    return " ".join(redact(message).split())[:600]


def _parts(table: Table) -> tuple[str, ...]:
    return tuple(table.physical.split("."))


def _tables(listed: Iterable[Listed]) -> list[StoredTable]:
    columns: dict[tuple[str, ...], list[StoredColumn]] = {}
    for table, name, type, sql_error in listed:
        columns.setdefault(table, []).append(StoredColumn(name, type, sql_error=sql_error))
    return [StoredTable(parts, tuple(each)) for parts, each in columns.items()]


def _match(wanted: tuple[str, ...], stored: Sequence[StoredTable]) -> Found | None:
    """Of tables with the very same name, the first: they come in the order of the search path."""
    size = min([len(wanted), *(len(table.parts) for table in stored)])
    by_name = {".".join(table.parts[-size:]): table for table in reversed(stored)}
    try:
        name = Names(by_name).find(".".join(wanted[-size:]))
    except Ambiguous as error:
        return Unreadable(str(error))
    return None if name is None else by_name[name]
