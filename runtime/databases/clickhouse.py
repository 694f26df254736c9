"""ClickHouse, through clickhouse-connect."""

import logging
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any
from uuid import uuid4

import clickhouse_connect

from vowlc.compiler.options import Namespace
from vowlc.dialects import dialect_named
from vowlc.dialects.types import Family, SqlType
from vowlc.runtime.connection import Failure
from vowlc.runtime.databases.address import Address
from vowlc.runtime.databases.base import LOGIN_SECONDS, Answer, Database, Listed, failure_by_text, logging_in

# A temporary table has no database, and comes first.
_COLUMNS = "SELECT database, table, name, type FROM system.columns WHERE {placed} AND {named} ORDER BY 1, 2, position"
# Such a table keeps the format settings that it was created with, so ours do not reach it.
_TABLES_THAT_SKIP_NAN = """
    SELECT database, name FROM system.tables
    WHERE {placed} AND {named} AND engine IN ('File', 'URL', 'S3', 'HDFS', 'AzureBlobStorage')
        AND engine_full ILIKE '%parquet%' AND NOT match(engine_full, 'parquet_filter_push_down = (0|false)')
"""

# The driver also logs each failure that it raises.
logging.getLogger("clickhouse_connect").addHandler(logging.NullHandler())


class ClickHouse(Database):
    dialect = dialect_named("clickhouse")
    tables_query = "SELECT name FROM system.tables WHERE database = {schema}"

    def __init__(self, db: Any, timeout: float | None, address: Address | None = None) -> None:
        super().__init__(db, timeout, address)
        wanted: dict[str, object] = {"session_timezone": "UTC", "readonly": 2}  # 1 would forbid `join_use_nulls`.
        # Most writers leave NaN out of a Parquet file's statistics, and the cache remembers what those ruled out.
        wanted |= {"input_format_parquet_filter_push_down": 0, "use_query_condition_cache": 0}
        if timeout is not None:
            wanted["max_execution_time"] = math.ceil(timeout)
        wanted["cancel_http_readonly_queries_on_client_close"] = 1
        self._query_id = ""
        known = db.server_settings
        # In any other mode, a query that reaches one of the server's limits returns a partial result.
        wanted |= {name: "throw" for name in known if "overflow_mode" in name and known[name].value in ("break", "any")}
        self.settings = {name: value for name, value in wanted.items() if name in known and not known[name].readonly}
        self.namespace = Namespace(schema=self._ask("SELECT currentDatabase()")[0][0])

    @contextmanager
    def _send(self, sql: str, limit: int | None) -> Iterator[Answer]:
        self._query_id = str(uuid4())
        with self.db.query_rows_stream(sql, settings=self.settings | {"query_id": self._query_id}) as rows:
            names, types = rows.source.column_names, [each.name for each in rows.source.column_types]
            if not names and limit is None:  # An answer of no rows has no header either.
                described = self.db.query(f"DESCRIBE ({sql})", settings=self.settings).result_rows
                names, types = [row[0] for row in described], [row[1] for row in described]
            yield Answer(names, lambda count: list(islice(rows, count)), list(map(self._exported, types)))

    def _cancel(self) -> None:
        """In a session of its own, since a session takes one query at a time."""
        self.db.command(f"KILL QUERY WHERE query_id = '{self._query_id}'", settings={"session_id": str(uuid4())})

    def _exported(self, spelling: str) -> SqlType:
        type = self.dialect.read_type(spelling)
        return SqlType(Family.DECIMAL, sizes=(38, 0)) if re.search("UINT64|INT128|INT256", type.name) else type

    def _failure(self, error: Exception) -> Failure:
        return failure_by_text(
            error,
            DENIED=r"\((ACCESS_DENIED|READONLY|AUTHENTICATION_FAILED)\)",
            TIMED_OUT="TIMEOUT_EXCEEDED|Read timed out",
            INVALID=r"\((UNKNOWN_\w+|SYNTAX_ERROR|ILLEGAL_TYPE_OF_ARGUMENT|NO_COMMON_TYPE|NOT_AN_AGGREGATE)\)",
            LOST="^OperationalError|Connection (broken|refused|reset|aborted)",
        )

    def _cause(self, error: Exception) -> str:
        return re.split(r"\.? In scope |: while executing| \(version ", str(error).rpartition("DB::Exception: ")[2])[0]

    def _list(self, qualifier: Sequence[str], names: Sequence[str]) -> Iterable[Listed]:
        placed = self._is_named("database", [".".join(qualifier)] if qualifier else ["", self.namespace.schema])
        columns = list(self._listed(self._ask(_COLUMNS, placed=placed.copy(), named=self._is_named("table", names))))
        if not any(column.type.may_be_float for column in columns):
            return columns
        tables = self._ask(_TABLES_THAT_SKIP_NAN, placed=placed, named=self._is_named("name", names))
        return [
            _reject_in_sql(column) if column.table in tables and column.type.may_be_float else column
            for column in columns
        ]


def _reject_in_sql(column: Listed) -> Listed:
    remedy = "create the table with `SETTINGS input_format_parquet_filter_push_down = 0`"
    return column._replace(sql_error=f"a filter on `{column.column}` may skip NaN in Parquet files; {remedy}")


def connect(address: Address, timeout: float | None) -> Database:
    given = address.arguments(
        host=address.host,
        port=address.port,
        database=address.database,
        username=address.user or "default",
        password=address.password,
        client_name="vowlc",
        connect_timeout=LOGIN_SECONDS,
        send_receive_timeout=24 * 3600 if timeout is None else math.ceil(timeout) + LOGIN_SECONDS,
        query_retries=0,
        autogenerate_session_id=False,  # A session is locked until the server has noticed that a query was abandoned.
    )
    with logging_in(address):
        return ClickHouse(clickhouse_connect.get_client(**given), timeout, address)


def borrow(backend: Any, timeout: float | None) -> Database:
    return ClickHouse(backend.con, timeout)
