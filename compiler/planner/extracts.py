"""What to take out of a table, for checks that have to run somewhere else."""

from collections.abc import Iterable, Sequence

from vowlc.compiler import ir
from vowlc.compiler.catalog import StoredTable
from vowlc.compiler.planner.binding import BoundTable
from vowlc.compiler.planner.recipe import scan
from vowlc.compiler.planner.scope import ALIAS, Scope
from vowlc.compiler.reads import mentioned, parts, reads
from vowlc.compiler.sql.shape import depends_on_unnamed_columns
from vowlc.dialects import trees as t


def needed_columns(
    table: ir.Table, stored: StoredTable, checks: Iterable[ir.Check], slices: Sequence[ir.Predicate]
) -> list[str]:
    """The stored columns that decide these checks' values. At least one, so that the rows can be counted."""
    readers = [check for check in checks if not isinstance(check.measure, ir.Absent | ir.NotRun)]
    columns = [*(c for check in readers for c in reads(check).get(table, ())), *parts(tuple(slices), ir.Column)]
    queries = [
        query for query in parts((*(check.measure for check in readers), *slices), ir.UserSql) if table in query.reads
    ]
    everything = [column.name for column in stored.columns]
    if any(read.query for check in readers for read in reads(check)):
        return everything
    # A query sees a text file through a view that names every column.
    if any(stored.is_text or depends_on_unnamed_columns(query.sql.tree) for query in queries):
        return everything
    names = {column.physical.lower() for column in columns}.union(*map(mentioned, queries))
    return [name for name in everything if name.lower() in names] or everything[:1]


def extract(table: BoundTable, names: Sequence[str], *, is_sliced: bool) -> str:
    scope = Scope(table)
    items = [t.ref(ALIAS, table.dialect.identifier(name)) for name in names]
    return table.dialect.render(scan(scope, items) if is_sliced else scope.select(items))
