"""The few failing rows that a report shows unasked. Those of a text file's rare faults share one reading of it."""

from collections.abc import Sequence
from contextlib import suppress

from vowlc.compiler import ir
from vowlc.compiler.marking import Flagged
from vowlc.compiler.plan import PlannedCheck
from vowlc.compiler.planner.annotation import flagged_rows
from vowlc.compiler.planner.binding import Binder, BoundTable
from vowlc.dialects.errors import Unsupported
from vowlc.runtime import samples
from vowlc.runtime.connection import Connection, EngineError, Rows
from vowlc.runtime.results import Result

Checks = list[tuple[ir.Check, PlannedCheck]]


def with_examples(results: Sequence[Result], connection: Connection, binder: Binder | None) -> list[Result]:
    found: dict[str, Rows] = {}
    if binder:
        for bound, checks in _rare_in_text(results, binder).items():
            with suppress(EngineError, Unsupported):  # Then each check looks for its own.
                found |= _in_one_pass(bound.table, checks, binder, connection)
    return samples.with_examples(results, connection, found)


def _rare_in_text(results: Sequence[Result], binder: Binder) -> dict[BoundTable, Checks]:
    rare = {each.check.id: each.check for each in samples.worth_examples(results) if samples.is_rare(each)}
    by_table: dict[BoundTable, Checks] = {}
    for check in binder.program.checks:
        planned = rare.get(check.id)
        if planned and planned.shown and check.table and (bound := binder.table(check.table)).stored.is_text:
            by_table.setdefault(bound, []).append((check, planned))
    return by_table


def _in_one_pass(table: ir.Table, checks: Checks, binder: Binder, connection: Connection) -> dict[str, Rows]:
    names = list(dict.fromkeys(name for _, check in checks for name in check.shown))
    marking = flagged_rows(table, checks, binder, names)
    rows = connection.fetch(marking.sql, samples.RARE * len(checks)).rows if marking.marks else []
    found = {}
    for _, check in checks:
        if isinstance(mark := marking.marks.get(check.id), Flagged):
            places = list(map(names.index, check.shown))
            failing = (row for row in rows if row[len(names) + mark.flag])
            found[check.id] = Rows(check.shown, [tuple(row[place] for place in places) for row in failing])
    return found
