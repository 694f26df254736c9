"""Which of a check's results may hold the values of a masked column."""

from weakref import WeakKeyDictionary

from sqlglot import exp

from vowlc.compiler import ir
from vowlc.compiler.classification import build_mask, has_masked_columns, is_masked_column
from vowlc.compiler.ir import Check, Column, Step, Table, UserSql
from vowlc.compiler.plan import Unit
from vowlc.compiler.planner.binding import Binder, BoundTable
from vowlc.compiler.reads import Reads, mentioned, parts, reads
from vowlc.compiler.sql.counted import counted_rows
from vowlc.compiler.sql.shape import sole_output
from vowlc.compiler.statistic import Statistic
from vowlc.dialects.types import NESTED, Family, SqlType

_RENAMING = (exp.SetOperation, exp.Pivot, exp.Columns, exp.Struct, exp.Dot, exp.Unnest, exp.Explode)
_COUNTS = (exp.Count, exp.CountIf, exp.Predicate)  # A sum or mean over one row is that row's value.
_visible_names: WeakKeyDictionary[BoundTable, tuple[str, ...]] = WeakKeyDictionary()


def visible_columns(check: Check, tables: Reads, binder: Binder) -> tuple[str, ...] | None:
    """The names that are safe to print from the check's rows. None if all are."""
    if not any(map(has_masked_columns, tables)):
        return None
    bound_tables = list(map(binder.table, tables))
    if not isinstance(check.measure, ir.Query):  # Its rows are those of its own table.
        return list_visible_columns(bound_tables[0])
    query = counted_rows(check.measure.query) or check.measure.query
    tree = query.sql.tree
    masked_names = {name for table in bound_tables for name in _list_masked_names(table, query)}
    # The engine's message may quote a value that a filter reads.
    if not _may_read(query, masked_names) and not any(table.slices for table in bound_tables):
        return None
    # A safe name is no longer safe once the query can give it to something else.
    sources = {"", *(each.alias_or_name.lower() for each in tree.find_all(exp.Table, exp.Subquery))}
    has_fields = any(column.db or column.table.lower() not in sources for column in tree.find_all(exp.Column))
    if has_fields or tree.find(*_RENAMING) or any(each.columns for each in tree.find_all(exp.TableAlias)):
        return ()
    unsafe_names = masked_names | {alias.alias.lower() for alias in tree.find_all(exp.Alias)}
    names = [name for table in bound_tables for name in list_visible_columns(table)]
    # Without a catalog, a table may have an undeclared column with the name of another table's visible one.
    unseen_tables = [bound.table for bound in bound_tables if bound.is_assumed]
    return tuple(
        name
        for name in names
        if name.lower() not in unsafe_names and not any(is_masked_column(table, name) for table in unseen_tables)
    )


def list_visible_columns(table: BoundTable) -> tuple[str, ...]:
    """Return the stored columns that are not masked. All checks of a table share the tuple."""
    if table not in _visible_names:
        _visible_names[table] = tuple(name for name in table.by_name if _is_visible(name, table))
    return _visible_names[table]


def hides_value(check: Check, unit: Unit, visible: tuple[str, ...] | None) -> bool:
    """Whether the value may reveal a masked one, as anything but a count may."""
    if visible is None or unit is not Unit.VALUE:
        return False
    if not isinstance(check.measure, ir.Query):
        is_computed_from_values = any(parts(check.measure, (ir.Age, Statistic)))
        return is_computed_from_values and any(
            is_masked_column(table, column.lineage[0].physical)
            for table, columns in reads(check).items()
            for column in columns
        )
    output, is_masked = sole_output(check.measure.query.sql.tree), build_mask(visible)
    return output is None or any(
        node.is_star or is_masked(node.name)
        for node in output.walk(prune=lambda node: isinstance(node, _COUNTS))
        if isinstance(node, exp.Column | exp.Star | exp.Columns | exp.PositionalColumn)
    )


def _is_visible(name: str, bound: BoundTable) -> bool:
    table = bound.table
    if not has_masked_columns(table):
        return True
    # Of two stored names that differ only in case, one is undeclared, and masks compare names without case.
    if is_masked_column(table, name) or bound.names.like(name)[1:]:
        return False
    stored_type = bound.by_name[name].type
    return all(_has_only_declared_fields(column, stored_type, table) for column in table.stored_as([name.lower()]))


def _has_only_declared_fields(column: Column, stored_type: SqlType, table: Table) -> bool:
    family = stored_type.family if stored_type.family in NESTED else column.type
    if family not in NESTED:
        return stored_type.name not in ("JSON", "JSONB", "VARIANT", "SUPER")
    children = {
        child.inside.field.lower() or child.inside.step: child
        for child in table.nested
        if child.inside and child.inside.parent == column
    }
    if family is Family.OBJECT:  # JSON text has no members, and may hold any key.
        members = [(name.lower(), member_type) for name, member_type in stored_type.members]
        return bool(members) and all(
            name in children and _has_only_declared_fields(children[name], member_type, table)
            for name, member_type in members
        )
    element_type = stored_type.members[-1][1] if stored_type.members else SqlType(Family.UNKNOWN)
    element = children.get(Step.ITEM if family is Family.ARRAY else Step.VALUE)
    if element is None:
        return family is Family.ARRAY and element_type.family not in (*NESTED, Family.UNKNOWN)
    return _has_only_declared_fields(element, element_type, table)


def _list_masked_names(bound: BoundTable, query: UserSql) -> set[str]:
    """Return the masked columns of the table that `query` may name, in lower case."""
    names = {name.lower() for name in bound.by_name}
    if bound.is_assumed and has_masked_columns(bound.table):
        names |= {column.name.lower() for column in query.sql.tree.find_all(exp.Column)}
    return names.difference(map(str.lower, list_visible_columns(bound)))


def _may_read(query: UserSql, masked_names: set[str]) -> bool:
    tree = query.sql.tree
    rows = {table.alias_or_name.lower() for table in tree.find_all(exp.Table, exp.Subquery)}
    return bool(
        masked_names & mentioned(query)
        or any(not isinstance(star.parent, exp.Count) for star in tree.find_all(exp.Star))
        or any(column.name.lower() in rows for column in tree.find_all(exp.Column))  # A whole row as one value.
        or any(alias.columns for alias in tree.find_all(exp.TableAlias))
        or tree.find(exp.Columns, exp.PositionalColumn, exp.Pivot)
    )
