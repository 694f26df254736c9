"""Which columns are masked: a label on one declaration of a column applies to every other, and across foreign keys."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from msgspec.structs import astuple

from vowlc.compiler import ir
from vowlc.compiler.ir import Check, Column, Program, Table, UserSql
from vowlc.compiler.reads import parts
from vowlc.records import Record, replace

ClassifiedColumns = dict[str, set[str]]  # By `_get_table_key`: physical names, in lower case.


def has_masked_columns(table: Table) -> bool:
    return table.is_classified or bool(table.classified)


def is_masked_column(table: Table, name: str) -> bool:
    """Whether the column with the physical name `name` is classified, or undeclared in a table with masked columns."""
    return has_masked_columns(table) and (name.lower() in table.classified or not table.stored_as([name.lower()]))


def build_mask(visible: Collection[str]) -> Callable[[str], bool]:
    """Return a predicate that is true for each column name that is not in `visible`, ignoring case."""
    visible_names = {name.lower() for name in visible}
    return lambda name: name.lower() not in visible_names


def propagate_classification(program: Program) -> Program:
    """Classify each column that holds the values of a classified one."""
    if not any(map(has_masked_columns, program.tables)):
        return program
    classified = _collect_classified_columns(program)
    tables: dict[int, Table] = {}  # By the identity of the table that each replaces.
    for table in program.tables:  # A table that is a query comes after those that it reads.
        if (classified_table := _classify_table(table, classified, tables)) is not table:
            tables[id(table)] = classified_table
    if not tables:
        return program

    def classify_check(check: Check) -> Check:
        names = classified.get(_get_table_key(check.table), set()) if check.table else set()
        classified_check: Check = _substitute(check, tables, names)
        return classified_check

    return Program(
        tuple(map(classify_check, program.checks)),
        _substitute(program.tables, tables, ()),
        _substitute(program.slices, tables, ()),
    )


def _get_table_key(table: Table) -> str:
    """Return the unqualified physical name: `shop.orders` in one contract may be `orders` in another."""
    return table.physical.lower().rpartition(".")[2]


def _collect_classified_columns(program: Program) -> ClassifiedColumns:
    classified: ClassifiedColumns = {}
    for table in filter(has_masked_columns, program.tables):
        classified.setdefault(_get_table_key(table), set()).update(table.classified)
    neighbors: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for check in program.checks:
        for foreign_key in parts(check.measure, ir.Orphans) if check.table else ():
            for column, target_column in zip(foreign_key.key, foreign_key.target_key, strict=True):
                assert check.table is not None
                child = (_get_table_key(check.table), _get_root_name(column))
                parent = (_get_table_key(foreign_key.target), _get_root_name(target_column))
                neighbors.setdefault(child, []).append(parent)
                neighbors.setdefault(parent, []).append(child)
    pending = [(table_key, name) for table_key, names in classified.items() for name in names]
    while pending:
        for table_key, name in neighbors.pop(pending.pop(), ()):
            classified.setdefault(table_key, set()).add(name)
            pending.append((table_key, name))
    return classified


def _get_root_name(column: Column) -> str:
    return column.lineage[0].physical.lower()


def _classify_table(table: Table, classified: ClassifiedColumns, tables: dict[int, Table]) -> Table:
    query = _substitute(table.query, tables, ())
    names = classified.get(_get_table_key(table))
    if query and any(map(has_masked_columns, query.reads)):  # Any of its columns may be a classified one, renamed.
        names = {_get_root_name(column) for column in table.columns}
    if names is None or (has_masked_columns(table) and names == table.classified and not query):
        return table
    columns, nested = (_substitute(declared, {}, names) for declared in (table.columns, table.nested))
    return replace(table, columns=columns, nested=nested, query=query, is_classified=True)


def _substitute(node: Any, tables: dict[int, Table], classified_names: Collection[str]) -> Any:
    """Return a copy of the IR `node` in which `tables` are replaced and the named columns are classified."""

    def substitute_all(children: Iterable[Any]) -> list[Any]:
        return [_substitute(child, tables, classified_names) for child in children]

    match node:
        case Table():
            return tables.get(id(node), node)
        case Column():
            return replace(node, is_classified=True) if _get_root_name(node) in classified_names else node
        case UserSql():
            return replace(node, reads=tuple(substitute_all(node.reads)))
        case Record() if next(parts(node, (Table, Column, UserSql)), None) is not None:
            return type(node)(*substitute_all(astuple(node)))
        case tuple() if type(node) is tuple:
            return tuple(substitute_all(node))
    return node
