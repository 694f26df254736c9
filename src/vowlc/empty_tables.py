"""Finds the tables that have no rows, on which most rules pass, without scanning those that have some."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from vowlc.compiler.ir import Status, Table
from vowlc.compiler.plan import Unit
from vowlc.compiler.planner.binding import Binder, Blocked, BoundTable
from vowlc.compiler.planner.recipe import scan
from vowlc.compiler.planner.scope import Scope
from vowlc.dialects import trees as t
from vowlc.dialects.errors import Unsupported
from vowlc.grammar.source import Mistake
from vowlc.runtime.connection import Connection, EngineError
from vowlc.runtime.execution import SOLE_ROW
from vowlc.runtime.results import Result


def list_empty_table_notices(results: Sequence[Result], binder: Binder, connection: Connection) -> Iterator[str]:
    results_by_table: dict[Table, list[Result]] = {}
    for result in results:
        if result.check.reads:
            results_by_table.setdefault(next(iter(result.check.reads)), []).append(result)
    for table, table_results in results_by_table.items():
        # If the table cannot be read, its checks report the cause.
        with suppress(Blocked, EngineError, Unsupported, Mistake):
            if _is_empty(bound := binder.table(table), table_results, connection):
                cause = f"the filter selects no rows of {table.name}" if bound.slices else f"{table.name} has no rows"
                yield f"{cause}, so its rules were checked on an empty table"


def _is_empty(table: BoundTable, results: Sequence[Result], connection: Connection) -> bool:
    stored = table.stored
    if stored.rows is not None and not stored.has_physical_types and not (table.slices and stored.rows):
        return stored.rows == 0  # The count of a file or frame is exact, and that of a database an estimate.
    if any(map(_rules_out_probe, results)):
        return False
    query = table.dialect.first_rows(scan(Scope(table), [t.named(t.number(1), "n")]), 1)
    return not connection.fetch(table.dialect.render(query), SOLE_ROW).rows


def _rules_out_probe(result: Result) -> bool:
    """Whether the result shows that the table has a row, or that a query on it may fail or time out again."""
    if result.status is Status.ERROR:
        return not result.check.settled
    return result.check.unit is Unit.ROWS and len(result.check.reads) == 1 and bool(result.value)
