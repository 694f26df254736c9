"""Shares a program out among several sources: a check runs where its tables are, or on copies if they are apart."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from vowlc.compiler import ir
from vowlc.compiler.catalog import Catalog, Found, StoredTable, Unreadable
from vowlc.compiler.ir import Check, Program, Table
from vowlc.compiler.planner.binding import Blocked
from vowlc.compiler.planner.extracts import extract, needed_columns
from vowlc.compiler.planner.layout import Layout
from vowlc.compiler.reads import reads
from vowlc.dialects.errors import Unsupported
from vowlc.grammar.source import Mistake
from vowlc.records import replace
from vowlc.runtime.connection import Connection
from vowlc.runtime.federation import Federation, Feed

if TYPE_CHECKING:
    import pyarrow as pa

Planner = Callable[[Program, Connection, Catalog], Layout]


def share_out(
    program: Program, federation: Connection, catalog: Catalog, plan: Planner
) -> Iterator[tuple[Layout, Connection]]:
    """The sources' own shares come first."""
    assert isinstance(federation, Federation)
    shares: dict[Connection, list[Check]] = {}
    apart: dict[Table | None, list[Check]] = {None: []}
    sliced = {table for table, _ in program.slices if isinstance(federation.homes.get(table), Connection)}
    for check in program.checks:
        homes = {federation.homes.get(table) for table in _scanned(check)}
        if len(homes) == 1 and isinstance(home := homes.pop(), Connection):
            shares.setdefault(home, []).append(check)
        else:
            # A slice never narrows a relationship's target, so such a target needs a copy of its own.
            target = check.measure.target if isinstance(check.measure, ir.Orphans) else None
            apart.setdefault(target if target in sliced else None, []).append(check)
    for home, checks in shares.items():
        yield plan(replace(program, checks=tuple(checks)), home, catalog), home
    for whole, checks in apart.items():
        if checks:
            yield _on_copies(program, checks, whole, federation, catalog, plan), federation


def _on_copies(
    program: Program,
    checks: Sequence[Check],
    whole: Table | None,
    federation: Federation,
    catalog: Catalog,
    plan: Planner,
) -> Layout:
    def copy(table: Table) -> Found:
        home, stored = federation.homes.get(table), catalog[table]
        if home is None or not isinstance(stored, StoredTable):
            return stored
        if isinstance(home, Feed):
            names = needed_columns(table, stored, checks, [each for of, each in program.slices if of == table])
            return federation.copy(table, stored, names, partial(home.export, table), home.reason)
        bound = plan(replace(program, checks=()), home, catalog).binder.table(table)

        def export(names: Sequence[str]) -> Iterator[pa.RecordBatch]:
            return home.batches(extract(bound, names, is_sliced=table != whole))

        first, *others = (check.id for check in checks if table in _scanned(check))
        why = f"{first} and {len(others)} more span sources" if others else f"{first} spans sources"
        try:
            return federation.copy(table, stored, needed_columns(table, stored, checks, ()), export, why)
        except (Blocked, Unsupported, Mistake) as error:
            return Unreadable(str(error))

    def is_answerable(check: Check) -> bool:
        return not isinstance(check.measure, ir.NotRun) and all(
            isinstance(catalog[table], StoredTable) for table in _scanned(check)
        )

    read = {id(table): table for check in filter(is_answerable, checks) for table in _scanned(check)}
    copies = {table: copy(table) for table in dict.fromkeys(read.values())}
    # These run at home. Here they only tell the planner that a missing table or column is reported.
    ids = {check.id for check in checks}
    witnesses = [check for check in program.checks if isinstance(check.measure, ir.Absent) and check.id not in ids]
    slices = tuple(each for each in program.slices if isinstance(federation.homes.get(each[0]), Feed))
    layout = plan(replace(program, checks=(*checks, *witnesses), slices=slices), federation, {**catalog, **copies})
    return replace(layout, checks=layout.checks[: len(checks)])


def _scanned(check: Check) -> Sequence[Table]:
    """The stored tables. A query need not read the one that it is written under."""
    return _stored((isinstance(check.measure, ir.Query) and check.measure.query.reads) or tuple(reads(check)))


def _stored(tables: Sequence[Table]) -> list[Table]:
    return [each for table in tables for each in (_stored(table.query.reads) if table.query else [table])]
