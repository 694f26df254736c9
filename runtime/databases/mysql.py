"""MySQL and MariaDB, through mysqlclient."""

import getpass
import re
import socket
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import Any, Self

import MySQLdb.cursors  # type: ignore[import-untyped, unused-ignore]

from vowlc.compiler.options import Namespace
from vowlc.dialects import dialect_named
from vowlc.dialects import trees as t
from vowlc.dialects.types import Family, SqlType
from vowlc.runtime.connection import EngineError, Failure
from vowlc.runtime.databases.address import Address
from vowlc.runtime.databases.base import (
    KEEPALIVE_COUNT,
    KEEPALIVE_IDLE_SECONDS,
    KEEPALIVE_INTERVAL_SECONDS,
    LOGIN_SECONDS,
    Answer,
    Database,
    Listed,
    logging_in,
)

_COLUMNS = """
    SELECT table_schema, table_name, column_name, CAST(column_type AS CHAR) FROM information_schema.columns
    WHERE {placed} AND {named} ORDER BY ordinal_position
"""
# The others change how SQL is read, so that the server would not see what the guard saw.
_HARMLESS_MODES = ("ONLY_FULL_GROUP_BY", "PIPES_AS_CONCAT", "REAL_AS_FLOAT", "NO_UNSIGNED_SUBTRACTION")
_QUOTED = re.compile(r"""'(?:\\.|[^'\\])*'|`[^`]*`""", re.DOTALL)
_LOCK_TIMEOUT = 1205
_DEADLOCK = 1213  # It rolls the transaction back, and the snapshot with it.
_IN_TRANSACTION = 1568
_SNAPSHOT_ATTEMPTS = 3
_FAILURES = {
    **dict.fromkeys((1044, 1045, 1142, 1143, 1227, 1356, 1370, 1792), Failure.DENIED),
    **dict.fromkeys((_LOCK_TIMEOUT, 1969, 3024), Failure.TIMED_OUT),
    **dict.fromkeys((0, 1053, _DEADLOCK, 1927, 2002, 2003, 2006, 2013, 4031), Failure.LOST),
    **dict.fromkeys((1046, 1049, 1052, 1054, 1055, 1059, 1060, 1064, 1103, 1140, 1146, 1305), Failure.INVALID),
}
_FIELD_TYPES = {
    code: family
    for family, codes in {
        Family.INTEGER: (1, 2, 3, 8, 9, 13),
        Family.FLOAT: (4, 5),
        Family.DATE: (10,),
        Family.TIME: (11,),
        Family.TIMESTAMP: (7, 12),
    }.items()
    for code in codes
}


class MySQL(Database):
    is_second_session = False

    def __init__(
        self, db: Any, open_session: Callable[[], Any], timeout: float | None, address: Address | None = None
    ) -> None:
        """`open_session` opens another driver connection with the same login, which cancelling a statement needs."""
        super().__init__(db, timeout, address)
        self._open_session, self._thread_id = open_session, db.thread_id()
        is_mariadb = "mariadb" in db.get_server_info().lower()
        self.dialect = dialect_named("mariadb" if is_mariadb else "mysql")
        with self._failing():
            (schema, modes), *_ = self._run("SELECT DATABASE(), @@sql_mode")
        self.namespace = Namespace(schema=schema or "")
        self.quotes_names = "ANSI_QUOTES" in modes
        self.settings: dict[str, object] = {
            "time_zone": "+00:00",
            "sql_mode": ",".join(mode for mode in modes.split(",") if mode in _HARMLESS_MODES),
            "div_precision_increment": 16,
            "sql_select_limit": 2**64 - 1,  # A lower default would cut streams short.
            # Without hash joins, MariaDB compares each row with each other where a key has no index.
            **({"join_cache_level": 8, "join_buffer_size": 2**26} if is_mariadb else {}),
            **({"join_buffer_space_limit": 2**28} if is_mariadb else {}),
        }
        if timeout is not None:
            limit = {"max_statement_time": timeout} if is_mariadb else {"max_execution_time": int(timeout * 1000) + 1}
            self.settings |= limit
        if address:
            self._set(self.settings)
            self._run("SET SESSION TRANSACTION READ ONLY")

    def _run(self, sql: str, values: Sequence[object] | None = None) -> list[Any]:
        with closing(self.db.cursor(MySQLdb.cursors.Cursor)) as cursor:
            cursor.execute(sql, values)
            return list(cursor.fetchall())

    def _set(self, settings: dict[str, object]) -> None:
        self._run(f"SET {', '.join(f'{name} = %s' for name in settings)}", list(settings.values()))

    @contextmanager
    def _send(self, sql: str, limit: int | None) -> Iterator[Answer]:
        """A session that is the user's gets our settings for one statement."""
        if self.quotes_names and '"' in _QUOTED.sub("", sql):
            raise EngineError('"..." is a name on this server and a string to vowlc; use backticks', Failure.INVALID)
        names = () if self.address else tuple(self.settings)
        before = names and self._run(f"SELECT {', '.join(f'@@{name}' for name in names)}")[0]
        try:
            if names:
                self._set(self.settings)
            with closing(self.db.cursor(MySQLdb.cursors.SSCursor)) as cursor:
                cursor.execute(sql)
                described = cursor.description or ()
                yield Answer([each[0] for each in described], cursor.fetchmany, list(map(self._type, described)))
        finally:
            with suppress(MySQLdb.OperationalError):  # The connection is gone, and its settings with it.
                if names:
                    self._set(dict(zip(names, before, strict=True)))

    def _cancel(self) -> None:
        with closing(self._open_session()) as session:
            session.query(f"KILL QUERY {self._thread_id}")

    def _begin_snapshot(self) -> bool:
        try:
            self._run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        except MySQLdb.Error as error:
            if error.args[0] == _IN_TRANSACTION:  # The user's, which `START TRANSACTION` would commit.
                return False
            raise
        self._run("START TRANSACTION WITH CONSISTENT SNAPSHOT")
        return True

    def _synchronize_snapshots(self, second: Self) -> bool:
        """A concurrent commit is either counted by the end, or its thread is running at the start or the end.

        The counters miss what a replica receives through shared storage, so a read-only server proves nothing.
        """
        identity = "SELECT @@hostname, @@port, @@server_id, @@read_only OR @@innodb_read_only, @@event_scheduler"
        [server] = self._run(identity)
        if second._run(identity) != [server] or server[3]:
            return False
        # The first session keeps its metadata locks, so this one must not wait behind DDL that waits for those.
        second._set({"lock_wait_timeout": 1})
        second.is_second_session = True
        idle_thread_count = 1 + (server[4] == "ON" and self.dialect.name == "mysql")  # Ours, and the scheduler's.
        return any(self._restart_snapshots(second, idle_thread_count) for _ in range(_SNAPSHOT_ATTEMPTS))

    def _restart_snapshots(self, second: Self, idle_thread_count: int) -> bool:
        """Return whether the server counted no commit but ours, and was idle before and after."""
        sessions = (self, second)
        for session in sessions:
            session._end_snapshot()

        def count_other_commits() -> int:
            """Beginning a transaction counts as a commit, so our own are subtracted."""
            own_count = sum(session._fetch_status("SESSION", "Handler_commit") for session in sessions)
            return self._fetch_status("GLOBAL", "Handler_commit") - own_count

        def is_idle() -> bool:
            return self._fetch_status("GLOBAL", "Threads_running") == idle_thread_count

        commit_count, was_idle = count_other_commits(), is_idle()
        for session in sessions:
            session._holds_snapshot = session._begin_snapshot()
        return was_idle and is_idle() and count_other_commits() == commit_count

    def _fetch_status(self, scope: str, name: str) -> int:
        """Return a status variable, or -1 if the server has none of that name."""
        return next((int(value) for _, value in self._run(f"SHOW {scope} STATUS LIKE '{name}'")), -1)

    def _type(self, described: Sequence[Any]) -> SqlType:
        if described[1] == 246:
            return SqlType(Family.DECIMAL, sizes=(max(described[4] - 2, 1), described[5]))
        return SqlType(_FIELD_TYPES.get(described[1], Family.UNKNOWN))

    def _failure(self, error: Exception) -> Failure:
        code = error.args[0] if isinstance(error, MySQLdb.Error) and error.args else -1
        if self.is_second_session and code == _LOCK_TIMEOUT:
            return Failure.LOST  # The first session then runs the statement.
        return _FAILURES.get(code, Failure.RAISED)

    def _cause(self, error: Exception) -> str:
        return str(error.args[-1] if error.args else "")

    def _list(self, qualifier: Sequence[str], names: Sequence[str]) -> Iterable[Listed]:
        if qualifier[1:]:
            return ()
        # Given the one schema, MariaDB does not open every table of the server.
        schema = self.dialect.text_literal(qualifier[0] if qualifier else self.namespace.schema)
        placed = t.compare(t.verbatim("table_schema"), "=", schema)
        return self._listed(self._ask(_COLUMNS, placed=placed, named=self._is_named("table_name", names)))

    def _describe(self, parts: tuple[str, ...]) -> Iterable[Listed]:
        rows = self._ask("SHOW COLUMNS FROM {table}", table=self.dialect.table(parts))
        return self._listed((*parts, name, type if isinstance(type, str) else type.decode()) for name, type, *_ in rows)


def connect(address: Address, timeout: float | None) -> Database:
    given = address.arguments(
        host="127.0.0.1" if address.host == "localhost" else address.host,  # Else the port would be ignored.
        port=address.port,
        database=address.database,
        user=address.user or getpass.getuser(),
        password=address.password,
        connect_timeout=LOGIN_SECONDS,
    )
    with logging_in(address):
        fixed = {"charset": "utf8mb4", "autocommit": True, "multi_statements": False, "local_infile": False}
        open_session = partial(MySQLdb.connect, **given | fixed)
        db = open_session()
        _enable_keepalives(db.fileno())
        return MySQL(db, open_session, timeout, address)


def _enable_keepalives(descriptor: int) -> None:
    """The client library leaves the system's default, which is usually two hours."""
    # A Unix socket has none of these options, and some systems lack one.
    with suppress(OSError, AttributeError), socket.fromfd(descriptor, socket.AF_INET, socket.SOCK_STREAM) as duplicate:
        duplicate.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        duplicate.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPCNT, KEEPALIVE_COUNT)
        duplicate.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL, KEEPALIVE_INTERVAL_SECONDS)
        duplicate.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, KEEPALIVE_IDLE_SECONDS)


def borrow(backend: Any, timeout: float | None) -> Database:
    def open_session() -> Any:
        if not backend._can_reconnect:
            raise EngineError("the backend wraps a driver connection, so its login is unknown")
        return backend.connect(*backend._con_args, **backend._con_kwargs).con

    return MySQL(backend.con, open_session, timeout)
