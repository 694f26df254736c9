import sqlite3
from contextlib import closing


def test_truncated_sqlite_file_is_rejected(check, tmp_path):
    with closing(sqlite3.connect(tmp_path / "whole.sqlite")) as connection, connection:
        connection.execute("CREATE TABLE t (n INTEGER)")
        connection.executemany("INSERT INTO t VALUES (?)", [(n,) for n in range(3000)])
    content = (tmp_path / "whole.sqlite").read_bytes()
    body = "schema: [{name: t, properties: [{name: n, logicalType: integer, logicalTypeOptions: {maximum: 2998}}]}]"
    assert check(body, data=("--data", "whole.sqlite")).exit == 1
    for size in (20, 100, 4096, *range(len(content) - 4096, len(content), 1000)):
        outcome = check(body, {"cut.sqlite": content[:size]}, data=("--data", "cut.sqlite"))
        assert outcome.exit == 2
        assert "cut.sqlite: the SQLite file is truncated" in outcome.err
