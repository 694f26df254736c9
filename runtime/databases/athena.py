"""Athena, through PyAthena. It reads Trino's SQL."""

from typing import Any

from vowlc.compiler.options import Namespace
from vowlc.runtime.connection import Failure
from vowlc.runtime.databases.address import Address
from vowlc.runtime.databases.base import Database, failure_by_text, logging_in
from vowlc.runtime.databases.trino import Trino


class Athena(Trino):
    time_zone_query = ""  # Its sessions are always in UTC.

    def __init__(self, db: Any, timeout: float | None, address: Address | None = None) -> None:
        super().__init__(db, timeout, address)
        self.namespace = Namespace(db.catalog_name or "awsdatacatalog", db.schema_name or "default")

    def _failure(self, error: Exception) -> Failure:
        return failure_by_text(
            error,
            DENIED="AccessDenied|PERMISSION_DENIED|not authorized|Insufficient",
            LOST="Could not connect|security token|Unable to locate credentials",
            TIMED_OUT="Query timeout",
            INVALID="_NOT_FOUND|SYNTAX_ERROR|TYPE_MISMATCH|mismatched input",
        )


def connect(address: Address, timeout: float | None) -> Database:
    import pyathena  # type: ignore[import-not-found, unused-ignore]

    with logging_in(address):
        given = address.arguments(catalog_name=address.database, schema_name=address.schema)
        return Athena(pyathena.connect(**given), timeout, address)


def borrow(backend: Any, timeout: float | None) -> Database:
    return Athena(backend.con, timeout)
