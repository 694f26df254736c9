"""Timeouts, signals and `close()` end a statement on the client and on the server, whatever the driver does."""

import select
import signal
import socket
import socketserver
import sqlite3
import threading
import time
from contextlib import closing, contextmanager, suppress
from types import SimpleNamespace
from urllib.parse import urlsplit

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from vowlc.compiler.ir import Table
from vowlc.runtime.connection import ConnectionOptions, EngineError, Failure
from vowlc.runtime.databases import borrowed, url_source
from vowlc.runtime.worker import Worker

TABLES = {"t": {"columns": {"n": "bigint"}, "rows": [[n] for n in range(200)]}}
ENDLESS = "SELECT COUNT(*) FROM t a, t b, t c, t d, t e, t f WHERE a.n + b.n + c.n + d.n + e.n + f.n = 7"
ACTIVE_QUERIES = {
    "postgres": "SELECT query FROM pg_stat_activity WHERE state = 'active' AND backend_type = 'client backend'",
    "mysql": "SELECT info FROM information_schema.processlist",
    "mariadb": "SELECT info FROM information_schema.processlist",
    "trino": "SELECT query FROM system.runtime.queries WHERE state NOT IN ('FINISHED', 'FAILED')",
}


class Terminated(BaseException):
    pass


def wait_until(predicate, timeout=20):
    deadline = time.monotonic() + timeout
    while not predicate() and time.monotonic() < deadline:
        time.sleep(0.02)
    return predicate()


@contextmanager
def expect_signal(is_ready=lambda: time.sleep(0.3) or True):
    """Send the main thread a signal once `is_ready()`, and require its exception to leave the block."""

    def raise_terminated(*_):
        raise Terminated

    def send_signal():
        readiness.append(wait_until(is_ready))
        signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)

    readiness, previous_handler = [], signal.signal(signal.SIGUSR1, raise_terminated)
    sender = threading.Thread(target=send_signal)
    sender.start()
    try:
        with pytest.raises(Terminated):
            yield
    finally:
        sender.join()
        signal.signal(signal.SIGUSR1, previous_handler)
    assert readiness == [True]


@contextmanager
def serve(handle_client):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), lambda client, *_: handle_client(client)) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


def connect(engine, url=None, **options):
    source = url_source(url or engine.url or f"{engine.name}://{engine.path}")
    connection = source.connect(ConnectionOptions(**options))
    connection.catalog({Table("t", "t"): set()})
    return closing(connection)


def count_endless_queries(engine):
    if engine.name == "spark":
        return len(engine.session.sparkContext.statusTracker().getActiveJobsIds())
    return sum("= 7" in (sql or "") for (sql,) in engine.execute(ACTIVE_QUERIES[engine.name]))


def test_worker_reraises_any_exception():
    def raise_terminated():
        raise Terminated

    with pytest.raises(Terminated):
        Worker(None).call(raise_terminated)


def test_result_after_timeout_is_discarded():
    is_cancelled = threading.Event()
    worker = Worker(0.05, is_cancelled.set)
    with pytest.raises(EngineError, match=r"timed out after 0\.05 s") as raised:
        worker.call(is_cancelled.wait)
    assert raised.value.failure is Failure.TIMED_OUT
    assert not worker.is_lost


def test_call_that_ignores_cancellation_loses_the_session():
    is_released, is_disconnected = threading.Event(), threading.Event()
    worker = Worker(0.05, is_released.wait, grace_seconds=0.05)
    for function in (is_released.wait, lambda: 1):
        with pytest.raises(EngineError, match="does not respond") as raised:
            worker.call(function)
        assert raised.value.failure is Failure.LOST
    worker.close(is_disconnected.set)
    assert not is_disconnected.is_set()
    is_released.set()
    assert is_disconnected.wait(20)


def test_stream_items_share_one_timeout():
    with pytest.raises(EngineError, match="timed out"):
        list(Worker(0.2).iterate(time.sleep(0.02) or index for index in range(100)))


def test_conversion_exception_is_one_checks_error(check, tmp_path):
    pq.write_table(pa.table({"n": [1, 2_000_000_000]}), tmp_path / "t.parquet")
    rule = "{query: 'SELECT MAX(to_days(CAST(n AS INTEGER))) FROM t', mustBe: 0}"
    body = f"schema: [{{name: t, quality: [{rule}], properties: [{{name: n, required: true, unique: true}}]}}]"
    assert check(body, None, "--source-dialect", "duckdb").faults == {"t.sql": ("error", None)}


@pytest.mark.engines("duckdb", "sqlite")
def test_signal_interrupts_embedded_engine(engine):
    engine.load(TABLES)
    with connect(engine) as connection:
        with expect_signal():
            connection.fetch(ENDLESS, 2)
        assert connection.fetch("SELECT COUNT(*) FROM t", 2).rows == [(200,)]


@pytest.mark.engines("sqlite")
def test_thread_bound_sqlite_connection_is_interrupted(engine):
    engine.load(TABLES)
    with closing(sqlite3.connect(engine.path)) as db:
        backend = SimpleNamespace(name="sqlite", con=db)
        with closing(borrowed(backend)) as connection, expect_signal():
            connection.fetch(ENDLESS, 2)
        with closing(borrowed(backend, ConnectionOptions(0.1))) as connection, pytest.raises(EngineError) as raised:
            connection.fetch(ENDLESS, 2)
        assert raised.value.failure is Failure.TIMED_OUT


@pytest.mark.engines(*ACTIVE_QUERIES, "spark")
def test_signal_cancels_every_session(engine):
    engine.load(TABLES)
    sql = "SELECT COUNT(*) FROM range(999999999999) WHERE id % 5 = 7" if engine.name == "spark" else ENDLESS
    statements, session_count = [sql, f"{sql} + 0"], 1 if engine.name in ("trino", "spark") else 2
    with connect(engine) as connection:
        connection.anticipate(statements, 2)
        with expect_signal(lambda: count_endless_queries(engine) == session_count):
            [connection.fetch(statement, 2) for statement in statements]
        assert wait_until(lambda: count_endless_queries(engine) == 0)


@pytest.mark.engines("postgres", "mysql", "mariadb")
def test_close_cancels_second_session(engine):
    engine.load(TABLES)
    with connect(engine) as connection:
        connection.anticipate([ENDLESS, "SELECT 1"], 2)
        assert wait_until(lambda: count_endless_queries(engine) == 1)
    assert wait_until(lambda: count_endless_queries(engine) == 0)


@pytest.mark.engines("postgres", "mysql", "mariadb")
@pytest.mark.filterwarnings("ignore:Unable to set session timezone")
def test_signal_cancels_query_of_borrowed_connection(engine):
    import ibis

    engine.load(TABLES)
    backend = ibis.connect(engine.url)
    with closing(borrowed(backend)) as connection, expect_signal(lambda: count_endless_queries(engine) == 1):
        connection.fetch(ENDLESS, 2)
    assert count_endless_queries(engine) == 0
    assert list(backend.raw_sql("SELECT 1").fetchall()) == [(1,)]
    backend.disconnect()


@pytest.mark.engines("clickhouse")
def test_clickhouse_is_sent_a_kill_for_the_running_query(engine, monkeypatch):
    """The test server runs one query at a time, so this shows only that the ids match."""
    engine.load(TABLES)
    with connect(engine) as connection:
        query_ids, commands, query_rows_stream = [], [], connection.db.query_rows_stream

        def record_query(sql, settings):
            query_ids.append(settings["query_id"])
            return query_rows_stream(sql, settings=settings)

        monkeypatch.setattr(connection.db, "query_rows_stream", record_query)
        monkeypatch.setattr(connection.db, "command", lambda sql, settings: commands.append(sql))
        with expect_signal(lambda: bool(query_ids)):
            connection.fetch("SELECT sleep(1)", 2)
    assert commands[0] == f"KILL QUERY WHERE query_id = '{query_ids[0]}'"


@pytest.mark.engines("postgres", "mysql", "clickhouse", "trino")
def test_timeout_applies_to_login(engine):
    is_finished = threading.Event()
    with serve(lambda _: is_finished.wait(60)) as port:
        with pytest.raises(EngineError, match=f"cannot connect to {engine.name}: timed out after 0.2 s"):
            url_source(f"{engine.name}://me@127.0.0.1:{port}/db").connect(ConnectionOptions(0.2))
        is_finished.set()


@pytest.mark.engines("postgres", "mysql", "clickhouse")
def test_timeout_applies_when_server_stops_responding(engine):
    engine.load(TABLES)
    url, is_dropping, is_finished = urlsplit(engine.url), threading.Event(), threading.Event()

    def forward_traffic(client):
        with suppress(OSError), socket.create_connection((url.hostname, url.port)) as server:
            while (chunk := (source := select.select([client, server], [], [])[0][0]).recv(65536)) and (
                not is_dropping.is_set()
            ):
                (server if source is client else client).sendall(chunk)
        if is_dropping.is_set():
            is_finished.wait(60)

    with serve(forward_traffic) as port:
        with connect(engine, engine.url.replace(f":{url.port}", f":{port}"), timeout=2) as connection:
            is_dropping.set()
            with pytest.raises(EngineError, match="timed out after 2 s: the server does not respond"):
                list(connection.stream("SELECT n FROM t"))
        is_finished.set()
