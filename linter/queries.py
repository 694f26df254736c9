"""A user's query, with each name in it traced to what the contract declares."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from sqlglot import exp

from vowlc.compiler import ir
from vowlc.compiler.ir import Check, Column, Table
from vowlc.compiler.sql.inference import infer
from vowlc.compiler.sql.references import cte_named, table_references
from vowlc.compiler.sql.shape import Shape, shape_of
from vowlc.dialects.types import Family, SqlType
from vowlc.grammar.source import Mistake, Span
from vowlc.grammar.sql import Sql, extent, sources
from vowlc.records import Record

_MAX_HOPS = 4  # Through CTEs and derived tables, each of which can multiply the work.


class Origin(NamedTuple):
    """The declared column that a name stands for."""

    table: Table
    column: Column


# What a name is looked up to: its origin; the tables that were searched in vain; or None if it cannot be known.
Lookup = Origin | list[Table] | None


class Query(Record, dict=True):
    sql: Sql
    reads: Sequence[Table | None]  # For each of its table references; None if that is not declared.
    check: Check | None = None  # None unless the whole query is a check's measure.

    @cached_property
    def _nodes(self) -> list[exp.Expr]:
        return list(self.sql.tree.walk(bfs=False))

    def all[E: exp.Expr](self, *kinds: type[E]) -> Iterator[E]:
        return (node for node in self._nodes if isinstance(node, kinds))

    @cached_property
    def tables(self) -> dict[int, Table | None]:
        """For the identity of each reference to a stored table, its declaration."""
        return dict(zip(map(id, table_references(self.sql.tree, self.sql.grammar)), self.reads, strict=True))

    @cached_property
    def shape(self) -> Shape | Mistake | None:
        if self.check is None or not isinstance(self.check.measure, ir.Query):
            return None
        try:
            lists_rows = self.check.measure.lists_rows
            return Shape.LISTING if lists_rows else shape_of(self.sql, self.check.threshold, self.family_of)
        except Mistake as mistake:
            return mistake

    @property
    def wants_no_rows(self) -> bool:
        return self.check is not None and self.check.threshold.is_zero

    def family_of(self, node: exp.Expr) -> Family:
        return origin.column.type if (origin := self.origin(node)) else self._inferred(node)

    @cached_property
    def _inferred(self) -> Callable[[exp.Expr], Family]:
        tables = [table.columns if table else () for table in self.tables.values()]
        return infer(self.sql, lambda: [{c.physical: SqlType(c.type) for c in columns} for columns in tables])

    def span_of(self, node: exp.Expr) -> Span:
        return self.sql.span_of(node)

    def span_of_word(self, node: exp.Expr, *words: str) -> Span:
        """sqlglot records no place for a keyword, so this is the one nearest to the names and literals around it."""
        around: exp.Expr | None = node
        while around and not extent(around):
            around = around.parent
        start, end = (around and extent(around)) or (0, 0)
        tokens = (each for each in self.sql.tokens if each.text.upper() in words)
        token = min(tokens, key=lambda each: max(start - each.end, each.start - end, 0), default=None)
        return self.sql.span_of_token(token) if token else self.span_of(node)

    def span_of_name(self, table: exp.Table) -> Span:
        return self.sql.excerpt.locate(*extent(*table.parts) or (0, len(self.sql.excerpt.text)))

    def origin(self, node: exp.Expr) -> Origin | None:
        node = node.unnest()
        found = self.look_up(node) if isinstance(node, exp.Column) else None
        return found if isinstance(found, Origin) else None

    def look_up(self, column: exp.Column, depth: int = 0) -> Lookup:
        if column.args.get("db") or not isinstance(column.this, exp.Identifier):
            return None
        name, qualifier = column.name.lower(), column.table.lower()
        searched: list[Table] = []
        scope = column.find_ancestor(exp.Select, exp.SetOperation, exp.Lambda, exp.Comprehension, exp.Pivot)
        while isinstance(scope, exp.Select):
            visible = [each for each in sources(scope) if qualifier in ("", each.alias_or_name.lower())]
            found = self._in_sources(name, visible, depth)
            if not isinstance(found, list) or (qualifier and visible):
                return found
            aliases = (
                *(each.alias for each in (*scope.expressions, *scope.ctes)),
                *(each.alias_or_name for each in visible),
            )
            if not qualifier and name in map(str.lower, aliases):
                return None
            searched += found
            scope = scope.parent_select
        return searched if scope is None and not qualifier else None

    def _in_sources(self, name: str, visible: list[exp.Expr], depth: int) -> Lookup:
        sole = self.tables.get(id(visible[0])) if len(visible) == 1 else None
        if sole and sole.span and not sole.columns:
            return Origin(sole, Column(name, name))
        found = [self._in_source(name, each, depth) for each in visible]
        if origin := next((each for each in found if isinstance(each, Origin)), None):
            return origin
        return None if None in found else [table for each in found if isinstance(each, list) for table in each]

    def _in_source(self, name: str, source: exp.Expr, depth: int) -> Lookup:
        if source.alias_column_names or source.args.get("pivots") or source.args.get("joins") or depth > _MAX_HOPS:
            return None
        if table := self.tables.get(id(source)):
            for column in table.stored_as([name]):
                return Origin(table, column)
            return [table] if table.columns else None
        cte = cte_named(source, self.sql.grammar) if isinstance(source, exp.Table) else None
        inner = (cte.this if cte and not cte.alias_column_names else source).unnest()
        if not isinstance(inner, exp.Select):
            return None
        for output in inner.expressions:
            if output.alias_or_name.lower() == name:
                passed = output.unalias()
                found = self.look_up(passed, depth + 1) if isinstance(passed, exp.Column) else None
                return found if isinstance(found, Origin) else None
        is_everything = any(isinstance(each, exp.Star) and not any(each.args.values()) for each in inner.expressions)
        return self._in_sources(name, sources(inner), depth + 1) if is_everything else None


def is_never_null(column: exp.Column) -> bool:
    """Its own SELECT has a condition on it, which leaves NULL out or shows that the author thought of it."""
    select = column.parent_select
    kept = column.find_ancestor(exp.Filter)
    clauses = [
        kept and kept.expression,
        select and select.args.get("where"),
        *(select.args.get("joins", ()) if select else ()),
    ]
    names = (each.name.lower() for clause in clauses if clause for each in clause.find_all(exp.Column))
    return column.name.lower() in names
