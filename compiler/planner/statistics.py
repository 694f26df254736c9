"""Recipes for statistics. Each writes its own SQL, over the rows and columns that this gives it."""

from collections.abc import Iterable, Sequence

from sqlglot import exp

from vowlc.compiler import ir
from vowlc.compiler.ir import Column, Predicate
from vowlc.compiler.plan import Unit
from vowlc.compiler.planner.binding import Blocked, BoundTable
from vowlc.compiler.planner.comparison import build_exact_key
from vowlc.compiler.planner.counts import count_aggregate
from vowlc.compiler.planner.predicates import Conditions
from vowlc.compiler.planner.recipe import Recipe, scan
from vowlc.compiler.planner.scope import ALIAS, Scope
from vowlc.compiler.statistic import Statistic
from vowlc.compiler.threshold import Constant
from vowlc.dialects import trees as t
from vowlc.dialects.base import Dialect
from vowlc.dialects.trees import Expr
from vowlc.dialects.types import NUMERIC, TEMPORAL, Family, SqlType
from vowlc.records import Record


def take_statistic(statistic: Statistic, table: BoundTable, conditions: tuple[Predicate, ...]) -> Recipe:
    def rows(*, takes_shortcuts: bool = False) -> _Rows:
        return _Rows(Scope(table.narrowed(conditions)), takes_shortcuts=takes_shortcuts)

    def shared(scope: Scope) -> Expr:
        aggregate = statistic.aggregate(_Rows(scope, conditions))
        assert aggregate is not None
        return aggregate

    return Recipe(
        lambda: statistic.query(rows()),
        Unit.ROWS if statistic.counts_rows else Unit.VALUE,
        shared=None if statistic.aggregate(rows()) is None else (table, shared),
        quick=lambda: statistic.query(rows(takes_shortcuts=True)),
        rows=(lambda: statistic.failing(rows(takes_shortcuts=True))) if statistic.counts_rows else None,
        family=lambda: statistic.family(rows()),
    )


class _Rows(Record):
    scope: Scope
    conditions: tuple[Predicate, ...] = ()  # In a shared scan. Where a row fails one, its values are NULL.
    takes_shortcuts: bool = True

    @property
    def dialect(self) -> Dialect:
        return self.scope.dialect

    def value(self, column: Column) -> tuple[Expr, SqlType]:
        value, type = self.scope.typed(column)
        if type.family not in (*NUMERIC, *TEMPORAL, Family.TEXT, Family.UNKNOWN):
            raise Blocked(f"`{column.name}` is {type}, which has no order")
        return self._kept(self.dialect.exact(value, type) if type.family is Family.TEXT else value), type

    def double(self, column: Column) -> Expr:
        value, type = self.scope.typed(column)
        if type.family not in (*NUMERIC, Family.UNKNOWN):
            raise Blocked(f"`{column.name}` is {type}, not a number")
        return self._kept(self.dialect.as_double(value))

    def length(self, column: Column) -> Expr:
        return self._kept(self.dialect.length(self.scope.text(column)))

    def key(self, column: Column) -> tuple[Expr, SqlType]:
        key, type = build_exact_key(self.scope, column)
        return self._kept(key), type

    def keys(self, column: Column, other: Column) -> tuple[Expr, Expr]:
        first, second = Conditions(self.scope).alike(column, other)
        return self._kept(first), self._kept(second)

    def listed(self, column: Column, values: tuple[Constant, ...]) -> tuple[Expr, Expr, int]:
        key, type, literals = Conditions(self.scope).listed(column, values)
        different = {each.text if (read := each.read(type.family, column.format)) is None else read for each in values}
        return self._kept(key), self.dialect.among(key, literals), len(different)

    def count(self, predicate: Predicate | None = None) -> Expr:
        predicates = (*self.conditions, *([predicate] if predicate else []))
        return count_aggregate(ir.AllOf(predicates) if predicates[1:] else next(iter(predicates), None), self.scope)

    def columns(self, alias: str | None = None) -> list[Expr]:
        table = self.scope.table
        if alias is None or table.is_assumed:
            return [t.star(alias or ALIAS)]
        return [t.ref(alias, self.dialect.identifier(name)) for name in table.by_name]

    def select(
        self,
        items: Iterable[Expr],
        where: Expr | None = None,
        *,
        joins: Iterable[exp.Join] = (),
        group_by: Sequence[Expr] = (),
    ) -> exp.Select:
        return scan(self.scope, items, where, joins=joins, group_by=group_by)

    def _kept(self, value: Expr) -> Expr:
        return t.case((Conditions(self.scope).lower(ir.AllOf(self.conditions)), value)) if self.conditions else value
