"""What a query's value is, going by its shape, and whether it can share a scan."""

from collections.abc import Callable
from enum import Enum, auto

from sqlglot import exp

from vowlc.compiler.threshold import Threshold
from vowlc.dialects.types import NUMERIC, Family
from vowlc.grammar.source import Mistake
from vowlc.grammar.sql import Sql, clauses, sources

# sqlglot has no class for these aggregates.
_OTHER_AGGREGATES = frozenset(
    {"count_big", "count_star", "mean", "mad", "product", "total", "entropy", "every", "uniq"}
)


class Shape(Enum):
    ONE_ROW = auto()  # By construction.
    LISTING = auto()  # The value is how many rows it gives.
    SOLE_ROW = auto()  # It has to give exactly one row.


def shape_of(sql: Sql, threshold: Threshold, family_of: Callable[[exp.Expr], Family]) -> Shape:
    if (outputs := _single_row(sql.tree)) is not None:
        if len(outputs) != 1:
            help = "write a rule for each"
            raise Mistake(f"the query gives {len(outputs)} values, not one", sql.excerpt.span, "not-scalar", help)
        return Shape.ONE_ROW
    output = sole_output(sql.tree)
    if output is None or (
        threshold.is_zero and sql.tree.find(exp.Where, exp.Having, exp.Qualify, exp.Join, exp.Except)
    ):
        return Shape.LISTING
    return Shape.SOLE_ROW if family_of(output) in (*NUMERIC, Family.UNKNOWN) else Shape.LISTING


def sole_output(query: exp.Expr) -> exp.Expr | None:
    """None if the query selects `*` or several columns."""
    outputs = _single_row(query) or getattr(query.unnest(), "selects", [])
    return outputs[0].unalias() if len(outputs) == 1 and not outputs[0].is_star else None


def _single_row(query: exp.Expr) -> list[exp.Expr] | None:
    """The outputs of a query that gives one row whatever the data."""
    query = query.unnest()
    if not isinstance(query, exp.Select) or clauses(query) & {"group", "having", "qualify"}:
        return None
    if any(has_aggregate(output) for output in query.expressions):
        return query.expressions
    if clauses(query) & {"where", "laterals"}:
        return None
    inner = [_single_row_source(source) for source in sources(query)]
    if None in inner or any(join.args.get("on") for join in query.args.get("joins", ())):
        return None
    everything = [output for outputs in inner for output in outputs or ()]
    return [each for output in query.expressions for each in (everything if output.is_star else [output])]


def _single_row_source(source: exp.Expr) -> list[exp.Expr] | None:
    if not isinstance(source, exp.Table):
        return _single_row(source)
    for scope in _ancestors(source):
        for cte in getattr(scope, "ctes", ()):
            if cte.alias.lower() == source.name.lower() and all(cte is not each for each in _ancestors(source)):
                return _single_row(cte.this)
    return [] if source.name.lower() == "dual" else None


def _ancestors(node: exp.Expr) -> list[exp.Expr]:
    return [node.parent, *_ancestors(node.parent)] if node.parent else []


def has_aggregate(output: exp.Expr) -> bool:
    """One that folds this query's rows: not a subquery's, nor a window's."""
    for node in output.walk(prune=lambda node: isinstance(node, exp.Query | exp.Window)):
        if isinstance(node, exp.AggFunc | exp.WithinGroup | exp.Filter):
            return True
        if isinstance(node, exp.Anonymous) and node.name.lower() in _OTHER_AGGREGATES:
            return True
    return False


def is_plain_scan(query: exp.Expr) -> bool:
    """`SELECT ... FROM table [WHERE ...]`, in which no row is compared with another."""
    if not isinstance(query, exp.Select) or clauses(query) - {"where"} != {"expressions", "from_"}:
        return False
    table = query.args["from_"].this
    if not isinstance(table, exp.Table) or table.alias_column_names:
        return False
    if clauses(table) - {"this", "db", "catalog", "alias"}:
        return False
    apart = (exp.Query, exp.Window, exp.Columns, exp.PositionalColumn, exp.Explode, exp.Unnest, exp.Lambda)
    return not any(isinstance(node, apart) for node in query.walk() if node is not query)


def counts_rows(output: exp.Expr) -> bool:
    """`COUNT(*)` or `COUNT(1)`."""
    if not isinstance(output, exp.Count) or output.expressions:
        return False
    return output.this is None or isinstance(output.this, exp.Star | exp.Literal)


def depends_on_unnamed_columns(tree: exp.Expr) -> bool:
    """Whether the values of a column that `tree` does not name can change its result."""

    def only_stands_for_rows(star: exp.Star) -> bool:
        select = star.parent_select
        if isinstance(star.parent, exp.Count):
            return True
        is_listed = star.parent is select or (star.parent is not None and star.parent.parent is select)
        if select is None or not is_listed or any(select.args.get(clause) for clause in ("distinct", "group", "order")):
            return False
        return not any(star.args.values()) and (select is tree or isinstance(select.parent, exp.Exists))

    rows = {table.alias_or_name.lower() for table in tree.find_all(exp.Table)}
    return bool(
        not all(map(only_stands_for_rows, tree.find_all(exp.Star)))
        or any(column.name.lower() in rows for column in tree.find_all(exp.Column))  # A whole row as one value.
        or any(alias.columns for alias in tree.find_all(exp.TableAlias))
        or any(join.method == "NATURAL" for join in tree.find_all(exp.Join))
        or tree.find(exp.Columns, exp.PositionalColumn, exp.Pivot)
    )
