"""Trino, through its own client."""

from collections.abc import Iterable, Sequence
from typing import Any

from vowlc.compiler.options import Namespace
from vowlc.dialects import dialect_named
from vowlc.dialects import trees as t
from vowlc.runtime.connection import Failure
from vowlc.runtime.databases.address import Address
from vowlc.runtime.databases.base import Database, Listed, failure_by_text, logging_in

_COLUMNS = """
    SELECT table_catalog, table_schema, table_name, column_name, data_type FROM {columns}
    WHERE table_schema = {schema} AND {named} ORDER BY ordinal_position
"""


class Trino(Database):
    dialect = dialect_named("trino")
    time_zone_query = "SELECT current_timezone()"

    def _failure(self, error: Exception) -> Failure:
        if (name := getattr(error, "error_name", None)) is None:
            return failure_by_text(error, DENIED="error 40[13]", LOST="Connection|Http|error 5|Timeout")
        return failure_by_text(
            Exception(name),
            DENIED="PERMISSION_DENIED|READ_ONLY",
            TIMED_OUT="EXCEEDED_TIME_LIMIT",
            LOST="SERVER_S|NO_NODES",
            INVALID="_NOT_FOUND|SYNTAX_ERROR|TYPE_MISMATCH|AMBIGUOUS_|NOT_AGGREGATE",
        )

    def _cause(self, error: Exception) -> str:
        return str(getattr(error, "message", error))

    def _list(self, qualifier: Sequence[str], names: Sequence[str]) -> Iterable[Listed]:
        """Every name is in lower case, and given them as they are, Trino asks its connector about no other table."""
        catalog, schema = (*self.namespace[: 2 - len(qualifier)], *qualifier)
        if not catalog or not schema:
            return ()
        named = self.dialect.among(t.verbatim("table_name"), [self.dialect.text_literal(n.lower()) for n in names])
        columns = self.dialect.table([catalog, "information_schema", "columns"])
        return self._listed(self._ask(_COLUMNS, columns=columns, schema=schema.lower(), named=t.operand(named)))


def connect(address: Address, timeout: float | None) -> Database:
    import trino

    user = address.user or "vowlc"
    given = address.arguments(
        host=address.host or "localhost",
        port=address.port,
        catalog=address.database,
        schema=address.schema,
        user=user,
        source="vowlc",
        max_attempts=1,
        timezone="UTC",
        # A password is never sent in the clear.
        http_scheme="https" if address.password else None,
        auth=trino.auth.BasicAuthentication(user, address.password) if address.password else None,
    )
    with logging_in(address):
        connection = Trino(trino.dbapi.Connection(**given), timeout, address)
        connection.namespace = Namespace(address.database, address.schema)
        connection.fetch("SELECT 1", 2)  # The client connects only when it has a query.
        return connection


def borrow(backend: Any, timeout: float | None) -> Database:
    connection = Trino(backend.con, timeout)
    connection.namespace = Namespace(backend.con.catalog or "", backend.con.schema or "")
    return connection
