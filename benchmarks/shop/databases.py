"""The shop's tables in a database that lives as long as the scenario. Tables get no index."""

import re
import sqlite3
import sys
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import duckdb
from harness.scenario import Side
from harness.tools import ROOT, vowlc
from peers.sides import expected_in, vowlc_side
from shop.workload import CONTRACT

TABLES = ("customers", "orders")


def open_engine(name: str):
    """Started as the tests start it. Each driver is imported only by the scenario that needs it."""
    sys.path.append(str(ROOT / "tests"))
    from support import engines

    return engines.open_engine(name)


def rows_of(folder: Path, table: str) -> duckdb.DuckDBPyRelation:
    return duckdb.read_parquet(str(folder / f"{table}.parquet"))


def create_table(folder: Path, table: str, spellings: Mapping[str, str]) -> str:
    rows = rows_of(folder, table)
    types = (spellings.get(str(name), name) for name in rows.types)
    return f"CREATE TABLE {table} ({', '.join(map('{} {}'.format, rows.columns, types, strict=True))})"


@contextmanager
def postgres(folder: Path) -> Iterator[str]:
    """Load the folder's CSV files, point its contract at the server, and give the URL."""
    import psycopg

    with open_engine("postgres") as engine:
        engine.execute("CREATE DATABASE shop")
        # Otherwise the query of a tool that timed out would run on, and slow the others.
        engine.execute("ALTER DATABASE shop SET client_connection_check_interval = '200ms'")
        url = urlsplit(engine.url)._replace(path="/shop")
        with psycopg.connect(url.geturl(), autocommit=True) as db:
            for table in TABLES:
                db.execute(create_table(folder, table, {"DOUBLE": "DOUBLE PRECISION"}))
                with db.cursor().copy(f"COPY {table} FROM STDIN (FORMAT csv, HEADER)") as copy:
                    copy.write((folder / f"{table}.csv").read_bytes())
            db.execute("VACUUM ANALYZE")
            db.execute("CHECKPOINT")
        contract = folder / CONTRACT
        contract.write_text(re.sub(r"\bport: \d+", f"port: {url.port}", contract.read_text()))
        yield url.geturl()


@contextmanager
def mysql(folder: Path) -> Iterator[str]:
    with open_engine("mysql") as engine, engine.db.cursor() as cursor:
        for table in TABLES:
            rows = rows_of(folder, table)
            cursor.execute(create_table(folder, table, {"VARCHAR": "VARCHAR(255)", "TIMESTAMP": "DATETIME"}))
            cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(rows.columns))})", rows.fetchall())
            engine.execute(f"ANALYZE TABLE {table}")
        yield engine.url


@contextmanager
def clickhouse(folder: Path) -> Iterator[str]:
    with open_engine("clickhouse") as engine:
        engine.db.command("CREATE DATABASE shop")
        for table in TABLES:
            rows = f"SELECT * FROM file('{folder / table}.parquet')"
            engine.db.command(f"CREATE TABLE shop.{table} ENGINE = MergeTree ORDER BY tuple() AS {rows}")
            engine.db.command(f"OPTIMIZE TABLE shop.{table} FINAL")  # Or merges would run beside the tools.
        yield urlsplit(engine.url)._replace(path="/shop").geturl()


def sqlite(folder: Path) -> str:
    with closing(sqlite3.connect(folder / "shop.db")) as db, db:
        for table in TABLES:
            rows = rows_of(folder, table)
            db.execute(create_table(folder, table, {"VARCHAR": "TEXT"}))
            dated = [name for name, type in zip(rows.columns, rows.types, strict=True) if type in ("DATE", "TIMESTAMP")]
            rows = rows.select(f"* REPLACE ({', '.join(f'{name}::TEXT AS {name}' for name in dated)})")
            db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows.columns))})", rows.fetchall())
        db.execute("ANALYZE")
    return f"sqlite:///{folder / 'shop.db'}"


def database_sides(folder: Path, engine: str, url: str) -> list[Side]:
    """vowlc, and its plan of one query a check."""
    expected = expected_in(folder)
    ours = vowlc_side(vowlc() if engine == "sqlite" else vowlc(engine), CONTRACT, ["--connect", url], expected)
    plain = replace(ours, command=[*ours.command, "--no-optimize"], stands_in_as="plain plan")
    return [ours, plain]
