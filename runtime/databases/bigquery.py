"""BigQuery, through Google's client and the application's default credentials."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from google.cloud import bigquery  # type: ignore[import-not-found, import-untyped, unused-ignore]

from vowlc.compiler.options import Namespace
from vowlc.dialects import dialect_named
from vowlc.runtime.connection import Failure
from vowlc.runtime.databases.address import Address
from vowlc.runtime.databases.base import Answer, Database, Listed, failure_by_text, logging_in

_COLUMNS = """
    SELECT table_catalog, table_schema, table_name, column_name, data_type FROM {dataset}.INFORMATION_SCHEMA.COLUMNS
    WHERE {named} AND is_hidden = 'NO' ORDER BY ordinal_position
"""


class BigQuery(Database):
    dialect = dialect_named("bigquery")
    tables_query = "SELECT table_name FROM INFORMATION_SCHEMA.TABLES"

    def __init__(
        self, client: Any, namespace: Namespace, timeout: float | None, address: Address | None = None
    ) -> None:
        super().__init__(client, timeout, address)
        self.namespace = namespace
        self._job: Any = None

    @contextmanager
    def _send(self, sql: str, limit: int | None) -> Iterator[Answer]:
        config = bigquery.QueryJobConfig(use_legacy_sql=False)
        if self.namespace.schema:
            config.default_dataset = ".".join(self.namespace)
        if self.timeout is not None:
            config.job_timeout_ms = int(self.timeout * 1000) + 1
        self._job = self.db.query(sql, job_config=config, job_retry=None)
        result = self._job.result(max_results=limit, job_retry=None)
        rows = (row.values() for row in result)
        types = [self.dialect.read_type("ARRAY" if f.mode == "REPEATED" else f.field_type) for f in result.schema]
        yield Answer([field.name for field in result.schema], lambda count: list(islice(rows, count)), types)

    def _cancel(self) -> None:
        self._job.cancel()

    def _failure(self, error: Exception) -> Failure:
        return failure_by_text(
            error,
            DENIED="^Forbidden",
            TIMED_OUT="Job timed out|^Timeout",
            LOST="^(Unauthorized|Refresh|Transport|Connection|Retry)",
            INVALID=r"^NotFound| at \[\d+:\d+\]",
        )

    def _cause(self, error: Exception) -> str:
        return str(getattr(error, "message", error)).partition("\n")[0]

    def _list(self, qualifier: Sequence[str], names: Sequence[str]) -> Iterable[Listed]:
        project, dataset = (*self.namespace[: 2 - len(qualifier)], *qualifier)
        if not dataset:
            return ()
        place = self.dialect.table([project, dataset])
        return self._listed(self._ask(_COLUMNS, dataset=place, named=self._is_named("table_name", names)))


def connect(address: Address, timeout: float | None) -> Database:
    """In `bigquery://billing/data.dataset`, one project pays and another holds the data."""
    project, _, dataset = address.database.rpartition(".")
    with logging_in(address):
        client = bigquery.Client(**address.arguments(project=address.host))
        return BigQuery(client, Namespace(project or client.project, dataset), timeout, address)


def borrow(backend: Any, timeout: float | None) -> Database:
    return BigQuery(backend.client, Namespace(backend.data_project, backend.dataset or ""), timeout)
