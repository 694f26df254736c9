"""`--select`: the checks that match, and the `present` and `type` checks that they depend on.

A rule ignores a value of the wrong type, which `type` reports. Without that check, the run would pass on such a value.
"""

from collections.abc import Iterable, Iterator, Sequence

from vowlc.compiler import ir
from vowlc.compiler.ir import Check, Column, Program, Table, UserSql
from vowlc.compiler.plan import Plan, PlannedCheck
from vowlc.compiler.programs import selects
from vowlc.compiler.reads import mentioned, parts, reads
from vowlc.compiler.sql.shape import depends_on_unnamed_columns
from vowlc.records import replace

# A `present` or `type` check, by its kind, its table and its column's physical path (empty for the table itself).
Dependency = tuple[type, Table, str]


def select_program_checks(program: Program, globs: Sequence[str]) -> Program:
    if not globs:
        return program
    matches = {check.id: check for check in program.checks if any(selects(glob, check.id) for glob in globs)}
    dependencies = {dependency for check in matches.values() for dependency in _list_dependencies(check)}
    read_tables = {table for _, table, _ in dependencies}
    for table, condition in program.slices:
        if table in read_tables:
            dependencies.update(_list_column_dependencies(table, parts(condition, Column)))
            dependencies.update(_list_query_dependencies(condition))
    checks = (c for c in program.checks if c.id in matches or _get_dependency(_get_fact(c), c.table) in dependencies)
    return replace(program, checks=tuple(checks))


def select_plan_checks(plan: Plan, globs: Sequence[str]) -> Plan:
    if not globs:
        return plan
    matches = {check.id: check for check in plan.checks if any(selects(glob, check.id) for glob in globs)}
    dependencies = {dependency for check in matches.values() for dependency in _list_plan_dependencies(check)}
    # A plan does not say which fields of a nested column a query reads, so a check that names none depends on all.
    whole_columns = {
        (table, column.physical)
        for check in matches.values()
        for table, columns in check.reads.items()
        for column in columns
        if not check.fact and not any(other.inside for other in columns)
    }

    def is_selected(check: PlannedCheck) -> bool:
        table = next(iter(check.reads), None)
        if check.id in matches or (dependency := _get_dependency(check.fact, table)) in dependencies:
            return True
        column = check.fact.column if dependency and check.fact else None
        return bool(column and column.inside and (table, column.lineage[0].physical) in whole_columns)

    return replace(plan, checks=tuple(filter(is_selected, plan.checks)))


def _get_fact(check: Check) -> ir.Measure:
    """Return the check's measure, or the one that a `type` check would have if its `logicalType` were valid."""
    is_broken_type = isinstance(check.measure, ir.NotRun) and check.id.endswith(".type")
    return ir.WrongType(check.column) if is_broken_type and check.column else check.measure


def _get_dependency(fact: ir.Measure | None, table: Table | None) -> Dependency | None:
    if table is None or not isinstance(fact, ir.Absent | ir.WrongType):
        return None
    return type(fact), table, fact.column.physical if fact.column else ""


def _list_dependencies(check: Check) -> Iterator[Dependency]:
    measure = check.measure
    is_null_count = isinstance(measure, ir.Rows) and isinstance(measure.predicate, ir.IsNull)
    reads_values = not is_null_count and not isinstance(measure, ir.Absent | ir.WrongPhysicalType)
    for table, columns in reads(check).items():
        yield from _list_column_dependencies(table, columns, reads_values=reads_values)
    yield from _list_query_dependencies(measure)


def _list_plan_dependencies(check: PlannedCheck) -> Iterator[Dependency]:
    reads_values = not check.id.endswith(".required") and not isinstance(check.fact, ir.Absent | ir.WrongPhysicalType)
    for table, columns in check.reads.items():
        yield from _list_column_dependencies(table, columns, reads_values=reads_values)


def _list_query_dependencies(node: object) -> Iterator[Dependency]:
    for query in parts(node, UserSql):
        names, reads_all = mentioned(query), depends_on_unnamed_columns(query.sql.tree)
        for table in query.reads:
            declared = (*table.columns, *table.nested)
            columns = (column for column in declared if reads_all or column.lineage[0].physical.lower() in names)
            yield from _list_column_dependencies(table, columns)


def _list_column_dependencies(
    table: Table, columns: Iterable[Column], *, reads_values: bool = True
) -> Iterator[Dependency]:
    """Without `reads_values`, only the types of a column's parents matter."""
    yield ir.Absent, table, ""
    for column in columns:
        yield from ((ir.Absent, table, ancestor.physical) for ancestor in column.lineage)
        typed_columns = column.lineage if reads_values else column.lineage[:-1]
        yield from ((ir.WrongType, table, ancestor.physical) for ancestor in typed_columns)
