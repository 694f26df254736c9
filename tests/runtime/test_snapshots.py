"""All statements and sessions of a run read the same, complete data."""

import sqlite3
from contextlib import closing

import pytest

from support.cli import contract_text, vowlc, write_files
from support.scripts import execute_script
from vowlc.compiler.ir import Table
from vowlc.runtime.connection import ConnectionOptions, EngineError
from vowlc.runtime.databases import borrowed, url_source

TABLE = {"columns": {"n": "bigint"}, "rows": [[1], [-1]]}
COUNT = "SELECT COUNT(*) FROM t"
STATEMENTS = [f"{COUNT} WHERE n < {bound}" for bound in range(10, 14)]
WITH_SNAPSHOTS = pytest.mark.engines("postgres", "mysql", "mariadb", "sqlite")
POSTGRES = pytest.mark.engines("postgres")


@pytest.fixture
def insert_row(engine):
    engine.load({"t": TABLE, "u": TABLE})
    if engine.url:
        yield lambda: engine.execute("INSERT INTO t VALUES (2)")
        return
    with closing(sqlite3.connect(engine.path, autocommit=True, check_same_thread=False)) as writer:
        writer.execute("PRAGMA journal_mode = WAL")
        yield lambda: writer.execute("INSERT INTO t VALUES (2)")


@pytest.fixture
def reader_url(engine):
    engine.load({"t": TABLE})
    engine.execute("CREATE USER reader IN ROLE pg_read_all_data")
    yield engine.url.replace("//postgres@", "//reader@")
    engine.execute("DROP OWNED BY reader CASCADE; DROP USER reader")


def connect(engine, query=""):
    connection = url_source((engine.url or f"sqlite://{engine.path}") + query).connect(ConnectionOptions())
    connection.catalog({Table("t", "t"): set()})
    return closing(connection)


def count_rows(connection, sql=COUNT):
    return connection.fetch(sql, 2).rows[0][0]


@WITH_SNAPSHOTS
def test_snapshot_survives_errors_until_released(engine, insert_row):
    with connect(engine) as connection:
        assert count_rows(connection) == 2
        insert_row()
        with pytest.raises(EngineError):
            connection.fetch("SELECT absent FROM t", 2)
        assert count_rows(connection) == len(list(connection.stream("SELECT n FROM t"))) == 2
        connection.release_snapshot()
        assert count_rows(connection) == 3


@WITH_SNAPSHOTS
def test_second_session_shares_the_snapshot(engine, insert_row):
    with connect(engine) as connection:
        insert_row()
        connection.anticipate(STATEMENTS, 2)
        insert_row()
        connection._backlog.assistant.join()
        assert not connection._backlog.unclaimed
        assert {count_rows(connection, sql) for sql in STATEMENTS} == {count_rows(connection)} < {2, 3}


@pytest.mark.engines("mysql", "mariadb", "sqlite")
def test_commit_between_snapshots_rules_out_second_session(engine, insert_row, monkeypatch):
    def begin_then_insert():
        begin_snapshot()
        connection.db.cursor().execute(COUNT)
        insert_row()
        return True

    with connect(engine) as connection:
        begin_snapshot = connection._begin_snapshot
        monkeypatch.setattr(connection, "_begin_snapshot", begin_then_insert)
        connection.anticipate(STATEMENTS, 2)
        assert connection._backlog is None
        assert {count_rows(connection, sql) for sql in STATEMENTS} == {count_rows(connection)}


@pytest.mark.engines("mysql", "mariadb")
def test_snapshot_survives_denied_status_query(engine, insert_row, monkeypatch):
    with connect(engine) as connection:
        monkeypatch.setattr(connection, "_fetch_status", lambda *_: connection._run("SHOW NO SUCH STATUS"))
        connection.anticipate(STATEMENTS, 2)
        insert_row()
        assert {count_rows(connection, sql) for sql in STATEMENTS} == {2}


@pytest.mark.engines("postgres", "mysql", "mariadb")
@pytest.mark.filterwarnings("ignore:Unable to set session timezone")
def test_borrowed_connection_has_a_snapshot_and_keeps_its_own_transaction(engine, insert_row):
    import ibis

    backend = ibis.connect(engine.url)
    with closing(borrowed(backend)) as connection:
        connection.catalog({Table("t", "t"): set()})
        insert_row()
        assert count_rows(connection) == 2
    cursor = backend.con.cursor()
    cursor.execute("BEGIN")
    cursor.execute("INSERT INTO t VALUES (3)")
    with closing(borrowed(backend)) as connection:
        connection.catalog({Table("t", "t"): set()})
        assert count_rows(connection) == 4
    cursor.execute("ROLLBACK")
    assert engine.execute(COUNT) == [(3,)]
    backend.disconnect()


@POSTGRES
@pytest.mark.parametrize(
    ("table", "change"),
    [
        ("t", "TRUNCATE t; INSERT INTO t VALUES (-1)"),
        ("v", "TRUNCATE t; INSERT INTO t VALUES (-1)"),
        ("t", "ALTER TABLE t RENAME TO old; CREATE TABLE t AS SELECT * FROM old"),
        ("t", "ALTER TABLE t RENAME TO old; ALTER TABLE u RENAME TO t"),
        ("m", "REFRESH MATERIALIZED VIEW m"),
        ("p", "TRUNCATE p1"),
        ("p", "DROP TABLE p1"),
        ("p", "ALTER TABLE p DETACH PARTITION p1"),
    ],
)
def test_table_replaced_after_snapshot_is_an_error(engine, table, change):
    engine.load({"t": TABLE, "u": TABLE, "other": TABLE})
    engine.execute("CREATE VIEW v AS TABLE t; CREATE MATERIALIZED VIEW m AS TABLE t")
    engine.execute("CREATE TABLE p (n bigint) PARTITION BY LIST (n); CREATE TABLE p1 PARTITION OF p DEFAULT")
    with connect(engine) as connection:
        connection.fetch(f"TABLE {table}", 2)
        engine.execute(f"{change}; CREATE INDEX ON other (n); GRANT SELECT ON other TO PUBLIC")
        with pytest.raises(EngineError, match="during the run"):
            connection.fetch(f"TABLE {table}", 2)
        with pytest.raises(EngineError, match="during the run"):
            next(connection.batches(f"TABLE {table}"))
        assert count_rows(connection, "SELECT COUNT(*) FROM other") == 2


@POSTGRES
def test_snapshot_outlasts_idle_timeout(engine, insert_row):
    with connect(engine, "?options=-cidle_in_transaction_session_timeout%3D500") as connection:
        engine.execute("SELECT pg_sleep(0.7)")
        assert count_rows(connection) == 2


@POSTGRES
@pytest.mark.parametrize("table", ["t", "v", "p"])
def test_row_security_requires_the_option(engine, reader_url, check, table):
    engine.execute("CREATE VIEW v AS TABLE t; ALTER VIEW v OWNER TO reader")
    engine.execute("CREATE TABLE p (n bigint) PARTITION BY LIST (n); CREATE TABLE p1 PARTITION OF p DEFAULT")
    engine.execute("INSERT INTO p TABLE t")
    for name in "tp":
        engine.execute(f"ALTER TABLE {name} ENABLE ROW LEVEL SECURITY; CREATE POLICY positive ON {name} USING (n > 0)")
    rule = f"{{query: 'SELECT COUNT(*) FROM {table} WHERE n < 0', mustBe: 0}}"
    body = f"schema: [{{name: {table}, quality: [{rule}], properties: [{{name: n, unique: true}}]}}]"
    outcome = check(body, data=("--connect", reader_url))
    assert outcome.faults == {f"{table}.sql": ("error", None), f"{table}.n.unique": ("error", None)}
    assert "--enable-row-security" in outcome.checks[f"{table}.sql"]["message"]
    assert check(body, None, "--enable-row-security", data=("--connect", reader_url)).exit == 0


@POSTGRES
def test_row_security_on_borrowed_connection(engine, reader_url):
    import ibis

    engine.execute("ALTER TABLE t ENABLE ROW LEVEL SECURITY")
    backend = ibis.connect(reader_url)
    with closing(borrowed(backend)) as connection, pytest.raises(EngineError, match="row-level security"):
        count_rows(connection)
    with closing(borrowed(backend, ConnectionOptions(enable_row_security=True))) as connection:
        assert count_rows(connection) == 0
    backend.disconnect()


@POSTGRES
@pytest.mark.parametrize(("setting", "expected_status"), [("off", "error"), ("on", "passed")])
def test_row_security_in_script(engine, reader_url, tmp_path, setting, expected_status):
    write_files(tmp_path, {"c.yaml": contract_text("schema: [{name: t, properties: [{name: n}]}]")})
    script = vowlc("compile", tmp_path / "c.yaml", "--dialect", "postgres").out
    engine.execute(f"ALTER TABLE t ENABLE ROW LEVEL SECURITY; SET vowlc.enable_row_security = {setting}")
    engine.execute("SET ROLE reader")
    verdicts, _ = execute_script(engine, script)
    engine.execute("RESET ROLE; RESET vowlc.enable_row_security")
    assert verdicts["t.n.present"][0] == expected_status
