"""Finds the columns whose comparison has another result on text than on numbers or dates."""

from collections.abc import Iterator
from enum import IntEnum

from sqlglot import exp

from vowlc.compiler import ir
from vowlc.compiler.ir import Column, Program, Table, UserSql
from vowlc.compiler.reads import parts
from vowlc.compiler.statistic import Statistic


class Comparison(IntEnum):
    EQUALITY = 1  # Also any use that is not known to be one of text.
    ORDER = 2


_ORDERING = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between, exp.Min, exp.Max, exp.Greatest, exp.Least)
_EQUALITY = (exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ, exp.In)
# These pass their operand on as it is, so the enclosing expression decides.
_TRANSPARENT = (exp.Paren, exp.Coalesce, exp.Nullif, exp.Case, exp.If, exp.Tuple, exp.Distinct, exp.Lag, exp.Lead)
_TEXTUAL = (
    *(exp.Cast, exp.StrToDate, exp.StrToTime, exp.ToNumber, exp.Is, exp.Count, exp.Group),
    *(exp.Like, exp.ILike, exp.SimilarTo, exp.Glob, exp.RegexpLike, exp.RegexpILike, exp.RegexpFullMatch),
    *(exp.RegexpExtract, exp.RegexpReplace, exp.Replace, exp.Translate, exp.StartsWith, exp.EndsWith, exp.Contains),
    *(exp.Length, exp.Substring, exp.Left, exp.Right, exp.StrPosition, exp.Split, exp.SplitPart),
    *(exp.Trim, exp.Lower, exp.Upper, exp.Pad, exp.Concat, exp.DPipe),
)


def collect_comparisons(program: Program) -> dict[Table, dict[str, Comparison]]:
    """For each table, return how each name, in lower case, is compared. A query's names count for all its tables."""
    comparisons: dict[Table, dict[str, Comparison]] = {table: {} for table in program.tables}

    def record(table: Table, name: str, comparison: Comparison) -> None:
        names = comparisons.setdefault(table, {})
        names[name.lower()] = max(comparison, names.get(name.lower(), comparison))

    derived = [(table, table.query) for table in program.tables if table.query]
    for table, node in [*((check.table, check.measure) for check in program.checks), *program.slices, *derived]:
        for query in parts(node, UserSql):
            for name, comparison in _find_in_query(query.sql.tree):
                for source in query.reads:
                    record(source, name, comparison)
        for part in parts(node, (ir.Breaks, ir.Equal, ir.Age, Statistic)):
            for column in parts(part, Column):
                comparison = Comparison.ORDER if isinstance(part, ir.Breaks) else Comparison.EQUALITY
                if table is not None:
                    record(table, column.physical, comparison)
    for table in reversed(program.tables):  # A table that is a query comes after those that it reads.
        for source in table.query.reads if table.query else ():
            for name, comparison in list(comparisons[table].items()):
                record(source, name, comparison)
    return comparisons


def _find_in_query(tree: exp.Expr) -> Iterator[tuple[str, Comparison]]:
    for column in tree.find_all(exp.Column):
        if comparison := _classify_use(column):
            yield column.name, comparison
    # An alias that is ordered passes that on to the columns that it renames.
    sources: dict[str, list[exp.Column]] = {}
    for alias in tree.find_all(exp.Alias):
        sources.setdefault(alias.alias.lower(), []).extend(filter(_classify_use, alias.find_all(exp.Column)))
    pending = [column for column in tree.find_all(exp.Column) if _classify_use(column) is Comparison.ORDER]
    while pending:
        renamed = sources.pop(pending.pop().name.lower(), [])
        pending += renamed
        yield from ((column.name, Comparison.ORDER) for column in renamed)


def _classify_use(node: exp.Expr) -> Comparison | None:
    """Return None if `node` is only shown, counted, or explicitly treated as text."""
    parent = node.parent
    if isinstance(parent, _TRANSPARENT):
        return _classify_use(parent)
    if parent is None or isinstance(parent, _TEXTUAL):
        return None
    if isinstance(parent, _ORDERING):
        return Comparison.ORDER
    if isinstance(parent, exp.Ordered):
        owner = parent.find_ancestor(exp.Query, exp.Window, exp.AggFunc)
        is_presentation = isinstance(owner, exp.Query) and not owner.args.get("limit")
        return None if is_presentation else Comparison.ORDER
    if isinstance(parent, _EQUALITY):
        words = (operand for operand in parent.iter_expressions() if operand.is_string)
        return None if any(not any(map(str.isdigit, word.name)) for word in words) else Comparison.EQUALITY
    if isinstance(parent, exp.Select | exp.Alias):
        query = node.parent_select
        is_output = query is None or query.parent is None
        return None if is_output and (parent is query or not _is_referenced(parent)) else Comparison.EQUALITY
    return Comparison.EQUALITY


def _is_referenced(alias: exp.Expr) -> bool:
    return any(column.name.lower() == alias.alias.lower() for column in alias.root().find_all(exp.Column))
