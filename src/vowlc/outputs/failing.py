"""The failing rows of checks. Those that a row decides alone share one scan of their table."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import pyarrow as pa

from vowlc.compiler import ir
from vowlc.compiler.marking import AmongRows, Marking
from vowlc.compiler.plan import Unit
from vowlc.compiler.planner.annotation import Order, flagged_rows, marking
from vowlc.dialects.errors import Unsupported
from vowlc.grammar.source import Mistake
from vowlc.outputs.outcomes import Outcome
from vowlc.running import Share
from vowlc.runtime.connection import EngineError
from vowlc.runtime.results import Report
from vowlc.runtime.rows import batches as rows
from vowlc.runtime.rows.annotation import Marked, beside
from vowlc.runtime.rows.batches import Batches, Spool
from vowlc.runtime.samples import describe_row_error
from vowlc.runtime.scratch import Scratch

_A_SCAN = 50  # Checks. Each adds a column and a condition, and engines limit both.


@contextmanager
def convert_row_errors(report: Report) -> Iterator[None]:
    """Raise `Mistake` for an error in reading or converting the rows of `report`."""
    try:
        yield
    except (EngineError, Unsupported, pa.ArrowException) as error:
        tables = [table for result in report.results for table in result.check.reads]
        raise Mistake(f"the rows could not be exported: {describe_row_error(error, tables)}") from None


class FailingRows(ExitStack):
    """Read one check's rows before asking for the next's."""

    def __init__(self, outcomes: Sequence[Outcome], cap: int | None) -> None:
        """Under a cap, each check's own query ends early, which a shared scan could not."""
        super().__init__()
        self.cap = cap
        self.markings = {} if cap is not None else _shared_scans(outcomes)  # By check id.
        self.spools: dict[int, Spool] = {}  # By the identity of a marking: two sources may get the same SQL.

    def of(self, outcome: Outcome) -> Batches:
        if (shared := self.markings.get(outcome.id)) is None:
            return failing_rows(outcome, self.cap)
        if id(shared) not in self.spools:
            connection = outcome.share.connection
            connection.complete(outcome.result.check.reads)
            self.spools[id(shared)] = Spool(connection.batches(shared.sql), self)
        return _flagged(outcome, Marked(shared, iter(self.spools[id(shared)]), lambda _: iter(())))


def _shared_scans(outcomes: Sequence[Outcome]) -> dict[str, Marking]:
    by_table: dict[tuple[int, int], list[Outcome]] = {}
    for each in outcomes:
        planned = each.result.check
        lists_own_rows = planned.rows_sql and planned.unit is Unit.ROWS and len(planned.reads) == 1
        # Otherwise one check's mistyped values would turn that column into text in every check's rows.
        has_fixed_types = each.share.connection.dialect.enforces_types
        if each.check and lists_own_rows and has_fixed_types and each.id not in each.share.given_rows:
            by_table.setdefault((id(each.share), id(each.check.table)), []).append(each)
    markings: dict[str, Marking] = {}
    hands = (each[start : start + _A_SCAN] for each in by_table.values() for start in range(0, len(each), _A_SCAN))
    for first, *others in hands:
        assert first.check and first.check.table and first.share.binder
        checks = [(each.check, each.result.check) for each in (first, *others) if each.check]
        if others and len((shared := flagged_rows(first.check.table, checks, first.share.binder)).marks) > 1:
            markings |= dict.fromkeys(shared.marks, shared)
    return markings


def _flagged(outcome: Outcome, marked: Marked) -> Batches:
    return (batch.filter(flags[outcome.id]) for batch, flags in marked)


def failing_rows(outcome: Outcome, cap: int | None = None) -> Batches:
    return rows.first(_all_failing_rows(outcome), cap)


def _all_failing_rows(outcome: Outcome) -> Batches:
    share, planned, check = outcome.share, outcome.result.check, outcome.check
    if outcome.id in share.given_rows:
        return rows.of_table(share.given_rows[outcome.id])
    if planned.rows_sql is not None:
        is_relationship = check is not None and isinstance(check.measure, ir.Orphans)
        share.connection.complete(list(planned.reads)[:1] if is_relationship else planned.reads)
        return share.connection.batches(planned.rows_sql())
    assert check is not None and check.table is not None
    marked = marked_table(check.table, share, {outcome.id: outcome})
    if isinstance(marked.marking.marks[outcome.id], AmongRows):
        raise Mistake(f"the rows of {outcome.id} cannot be listed on this engine")
    return _flagged(outcome, marked)


def marked_table(table: ir.Table, share: Share, outcomes: dict[str, Outcome]) -> Marked:
    connection, binder = share.connection, share.binder
    assert binder is not None
    connection.complete([table])
    held = None if binder.table(table).slices else connection.in_memory(table)
    checks = [(each.check, each.result.check) for each in outcomes.values() if each.check]
    order = Order.STORED_WITHOUT_ROWS if held is not None else Order.STORED if connection.is_local else Order.ANY
    query = marking(table, checks, binder, order)
    batches = connection.batches(query.sql)
    if held is not None:
        batches = beside(held.rename_columns(list(binder.table(table).by_name)), batches)
    home = connection if held is not None and isinstance(connection, Scratch) else None
    return Marked(query, batches, lambda id: _all_failing_rows(outcomes[id]), home)
