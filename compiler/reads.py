"""Which tables and columns a check reads."""

from collections.abc import Iterator

from msgspec.structs import astuple
from sqlglot import exp
from sqlglot.dialects.dialect import Dialect as Grammar

from vowlc.compiler import ir
from vowlc.compiler.ir import Check, Column, Program, Table, UserSql
from vowlc.compiler.sql.shape import is_plain_scan
from vowlc.compiler.statistic import Statistic
from vowlc.compiler.threshold import Constant
from vowlc.dialects.types import Family
from vowlc.grammar.pattern import Pattern
from vowlc.records import Record

_LEAVES = {Column, Constant, Table, UserSql, Pattern, ir.NotRun}
_NEED_A_TYPE = (ir.Breaks, ir.Equal, ir.NoMultiple, ir.Age, Statistic, ir.Listed, ir.Unlisted)
Reads = dict[Table, tuple[Column, ...]]


def parts[T](node: object, kind: type[T] | tuple[type[T], ...]) -> Iterator[T]:
    """Every `kind` inside a measure or predicate, but for those inside another."""
    pending = [node]
    while pending:
        if isinstance(node := pending.pop(), kind):
            yield node
        elif isinstance(node, tuple):
            pending += node[::-1]
        elif type(node) not in _LEAVES and isinstance(node, Record):
            pending += astuple(node)[::-1]


def reads(check: Check) -> Reads:
    """The check's own table comes first. Columns that only a user's SQL knows are not included."""
    if check.table is None:
        return {}
    measure = check.measure
    if isinstance(measure, ir.Orphans):
        found = [(check.table, measure.key), (measure.target, measure.target_key)]
    else:
        found = [(check.table, (*parts(check.column, Column), *parts(measure, Column)))]
    computed = {name for among in _amongs(measure) if isinstance(among.rows, UserSql) for name in _aliases(among.rows)}
    found = [(table, tuple(c for c in columns if c.physical not in computed)) for table, columns in found]
    for query in parts(measure, UserSql):
        names = mentioned(query)
        found += [(table, table.stored_as(names)) for table in query.reads]
    found += [(source, ()) for table, _ in found for source in _sources(table)]
    merged: Reads = {}
    for table, columns in found:
        around = (each for column in columns for each in reversed(column.lineage))
        merged[table] = tuple(dict.fromkeys((*merged.get(table, ()), *around)))
    return merged


def _sources(table: Table) -> Iterator[Table]:
    """For a table that is a query: all that it is made of."""
    for read in table.query.reads if table.query else ():
        yield read
        yield from _sources(read)


def _amongs(measure: ir.Measure) -> list[ir.Among]:
    return [measure, *_amongs(measure.measure)] if isinstance(measure, ir.Among) else []


def _aliases(query: UserSql) -> list[str]:
    return [each.alias for each in query.sql.tree.expressions]


def implied_columns(program: Program) -> dict[Table, tuple[Column, ...]]:
    """For tables that declare no column: those that audits' conditions must mean, which lets them share a scan."""
    names: dict[Table, dict[str, Column]] = {}
    for check in program.checks:
        for query in parts(check.measure, UserSql) if check.assertion else ():
            tree = query.sql.tree
            if is_plain_scan(tree) and query.reads and not tree.find(exp.Alias):
                grammar = Grammar.get_or_raise(query.sql.grammar)
                for column in tree.find_all(exp.Column):
                    if isinstance(column.this, exp.Identifier) and not column.table:
                        name = grammar.normalize_identifier(column.this.copy()).name
                        names.setdefault(query.reads[0], {}).setdefault(name.lower(), Column(name, name))
    return {table: tuple(columns.values()) for table, columns in names.items()}


def mentioned(query: UserSql) -> set[str]:
    """Every name in the query, in lower case."""
    return {name.name.lower() for name in query.sql.tree.find_all(exp.Identifier)}


def typed_by_use(program: Program) -> dict[Table, set[str]]:
    """For each table, the names in lower case that a check needs a type for, whether or not one is declared."""
    names: dict[Table, set[str]] = {table: set() for table in program.tables}
    for table, node in [*((check.table, check.measure) for check in program.checks), *program.slices]:
        for query in parts(node, UserSql):
            for read in query.reads:
                names[read] |= mentioned(query)
        for part in parts(node, _NEED_A_TYPE):
            if table is not None and (not isinstance(part, ir.Listed | ir.Unlisted) or has_no_text(part.values)):
                names[table] |= {column.physical.lower() for column in parts(part, Column)}
    for table in reversed(program.tables):  # A table that is a query comes after those that it reads.
        if table.query:
            for read in table.query.reads:
                names[read] |= names[table] | mentioned(table.query)
    return names


def has_no_text(values: tuple[Constant, ...]) -> bool:
    return all(value.written_as is not Family.TEXT for value in values)
