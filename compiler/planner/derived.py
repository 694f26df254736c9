"""Tables that are queries: a model before it is published, or the rows that a condition with a subquery picks."""

from collections.abc import Sequence

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect as Grammar

from vowlc.compiler.catalog import StoredColumn, StoredTable
from vowlc.compiler.ir import Table, UserSql
from vowlc.compiler.planner.binding import BoundTable
from vowlc.compiler.planner.embedding import Whole
from vowlc.compiler.planner.queries import as_sql_sees
from vowlc.compiler.sql.inference import annotated, family_of_node
from vowlc.dialects.base import Dialect
from vowlc.dialects.types import NUMERIC, TEMPORAL, Family, SqlType


def derive(table: Table, query: UserSql, sources: Sequence[BoundTable], dialect: Dialect) -> BoundTable:
    """`sources` has a table for each of the query's references. Its columns' types are inferred from theirs."""
    whole = Whole(query, sources, dialect)
    whole.query(as_sql_sees)  # So that what cannot be translated fails only the checks that read it.
    types = [
        {name: SqlType(each.read_as) if each.read_as else each.stored for name, each in source.as_sql_sees_it.items()}
        for source in sources
    ]
    by_name: dict[str, set[SqlType]] = {}
    for name, type in (pair for columns in types for pair in columns.items()):
        by_name.setdefault(name.lower(), set()).add(type)
    grammar = Grammar.get_or_raise(query.sql.grammar)
    aliases = {each.alias.lower(): each.args["alias"] for each in query.sql.tree.find_all(exp.Alias, bfs=False)}

    def spelling(name: str) -> str:
        alias = aliases.get(name) or exp.Identifier(this=name, quoted=False)
        normal = grammar.normalize_identifier(exp.Identifier(this=alias.name, quoted=alias.args.get("quoted"))).name
        return whole.stored_name(alias) or (normal if whole.is_native else dialect.fold(normal))

    def type_of(output: exp.Expr) -> SqlType:
        family, value = family_of_node(output), output.unalias()
        alike = by_name.get(value.name, set()) if isinstance(value, exp.Column) else set()
        if len(alike) == 1 and _coarse((stored := next(iter(alike))).family) is family:
            return stored
        return SqlType(Family.DATE if output.is_type("date") else family)

    tree = annotated(query.sql, types)
    outputs = tree.selects if isinstance(tree, exp.Query) else []
    named = [each for each in outputs if not each.is_star and not each.alias_or_name.startswith("_col_")]
    columns = tuple(StoredColumn(spelling(each.alias_or_name), type_of(each)) for each in named)
    # The query names none of these, or `Whole` would have raised, but its `*` passes them on.
    unreadable = {column.name: column for source in sources for column in source.unreadable_by_sql}
    if query.sql.tree.is_star:
        columns = (*(column for column in columns if column.name not in unreadable), *unreadable.values())
    is_complete = bool(outputs) and len(named) == len(outputs) and not any(each.is_assumed for each in sources)
    stored = StoredTable((table.physical,), columns, has_physical_types=False)
    bound = BoundTable(table, stored, dialect, None if is_complete else dialect.fold)
    bound.query = lambda: whole.query(as_sql_sees)
    return bound


def _coarse(family: Family) -> Family:
    """As far as inference tells families apart."""
    if family in NUMERIC - {Family.INTEGER}:
        return Family.NUMBER
    if family in TEMPORAL:
        return Family.TEMPORAL
    return family if family in (Family.TEXT, Family.INTEGER, Family.BOOLEAN, Family.UNKNOWN) else Family.OTHER
