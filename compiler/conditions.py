"""Masks the conditions that filter a table by a masked column, since their literals are values of that column."""

from collections.abc import Mapping, Sequence
from itertools import chain

from sqlglot import exp

from vowlc.compiler.classification import has_masked_columns, is_masked_column
from vowlc.compiler.ir import Column, Predicate, Program, Table, UserSql
from vowlc.compiler.options import Options
from vowlc.compiler.programs import is_called, sliced
from vowlc.compiler.reads import parts
from vowlc.grammar.sql import Sql
from vowlc.redaction import REDACTED, register_secret

_LITERALS = (exp.Literal, exp.RawString, exp.ByteString, exp.National, exp.HexString, exp.UnicodeString, exp.Heredoc)


def is_masked_condition(table: Table, condition: Predicate) -> bool:
    if not has_masked_columns(table):
        return False
    names = [column.lineage[0].physical for column in parts(condition, Column)]
    for query in parts(condition, UserSql):
        names += [column.name for column in query.sql.tree.find_all(exp.Column)]
    return not names or any(is_masked_column(table, name) for name in names)


def mask_conditions(program: Program, where: Mapping[str, Sequence[str]], options: Options) -> dict[str, list[str]]:
    """Return the conditions of `--where` as they may be printed."""

    def mask_text(table_name: str, text: str) -> str:
        tables = [table for table in program.tables if is_called(table, table_name) and has_masked_columns(table)]
        slices = sliced(Program((), tuple(tables)), {table_name: [text]}, options).slices
        queries = (parts(condition, UserSql) for table, condition in slices if is_masked_condition(table, condition))
        return next((_mask_literals(query.sql) for query in chain.from_iterable(queries)), text)

    return {name: [mask_text(name, text) for text in texts] for name, texts in where.items()}


def _mask_literals(sql: Sql) -> str:
    """Return the WHERE clause of `sql` without its literals, which are registered so that no message repeats them."""

    def mask_literal(node: exp.Expr) -> exp.Expr:
        if not isinstance(node, _LITERALS) or node.find_ancestor(exp.DataType):
            return node
        register_secret(node.name, is_credential=True)
        return exp.Literal.string(REDACTED)

    condition: exp.Expr = sql.tree.args["where"].this.unnest()
    return condition.transform(mask_literal).sql(sql.grammar, comments=False)
