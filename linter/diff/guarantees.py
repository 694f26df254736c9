"""A contract's checks as simple guarantees, and when one of them implies another.

So `required: true`, a `nullValues` rule and half of a primary key are the same guarantee.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Set
from datetime import date, datetime, time
from operator import eq, le
from typing import Any

from sqlglot import exp

from vowlc.compiler import ir
from vowlc.compiler.ir import Check, Column, Table
from vowlc.compiler.threshold import Constant, as_datetime
from vowlc.dialects.types import Family
from vowlc.grammar.pattern import Pattern
from vowlc.linter.outcomes import kind_of, telling_values
from vowlc.records import Record, compared

_SIDES = {">": 1, "<": -1}
Identify = Callable[[Table | Column], str]  # Gives the same for one table or column in both versions.


class Guarantee(Record):
    check: Check
    topic: Hashable  # Only guarantees on one topic can imply each other.
    limit: Any = None  # What the topic's measure is taken against, where that can be stricter or laxer.
    is_within: Callable[[Any, Any], bool] = eq

    def implies(self, other: Guarantee) -> bool:
        own, others = self.check.threshold, other.check.threshold
        if other.check.is_blocking and not self.check.is_blocking:
            return False
        if isinstance(self.check.measure, ir.Percent) != isinstance(other.check.measure, ir.Percent):
            return own.is_zero and others.is_met_by(0) and self.is_within(self.limit, other.limit)
        if self.limit != other.limit:
            # Fewer rows break the laxer limit, which helps only a threshold that wants few.
            wants_few = own.is_zero or (own == others and all("<" in each.operator for each in own.conditions))
            return wants_few and others.is_met_by(0) and self.is_within(self.limit, other.limit)
        values = telling_values(kind_of(self.check.measure), own, others)
        return own == others or (bool(values) and all(others.is_met_by(each) for each in values if own.is_met_by(each)))


def never_null(checks: Iterable[Check]) -> Iterator[Column]:
    for check in checks:
        match check.measure if check.is_blocking and check.threshold.is_zero else None:
            case ir.Rows(ir.IsNull(column)):
                yield column
            case ir.Duplicates(key, is_primary=True):
                yield from key


def guarantees(check: Check, identify: Identify, required: Set[str]) -> Iterator[Guarantee]:
    table = identify(check.table) if check.table else ""
    measure, is_zero = check.measure, check.threshold.is_zero
    match measure.of if isinstance(measure, ir.Percent) else measure:
        case ir.Rows(predicate) if predicate is not None:
            for each in predicate.predicates if is_zero and isinstance(predicate, ir.AnyOf) else [predicate]:
                topic, *limit = _on_rows(each, identify)
                yield Guarantee(check, (table, topic), *limit)
        case ir.Duplicates(key, is_primary):
            # A unique key stays so with more columns, but for the rows that it passed over as wholly NULL.
            names = frozenset(map(identify, key))
            yield Guarantee(check, (table, "unique"), names, le if is_primary or names & required else eq)
            for column in key if is_primary else ():
                yield Guarantee(check, (table, _canonical(ir.IsNull(column), identify)))
        case other:
            yield Guarantee(check, (table, _canonical(other, identify)))


def _on_rows(predicate: ir.Predicate, identify: Identify) -> tuple[Any, ...]:
    """The topic and, if it has one, the limit and how two limits compare."""
    match predicate:
        case ir.Breaks(column, operator, Constant() as bound) if operator in _IS_WITHIN:
            return (identify(column), operator[0]), _bound(column, operator, bound), _IS_WITHIN[operator]
        case ir.LengthBreaks(column, operator, length) if operator in _IS_WITHIN:
            limit = length + _SIDES.get(operator, 0), 0
            return (identify(column), "length", operator[0]), limit, _IS_WITHIN[operator]
        case ir.Unlisted(column, values):
            return (identify(column), "among"), _values(column, values), frozenset.issubset
        case ir.Listed(column, values):
            return (identify(column), "outside"), _values(column, values), frozenset.issuperset
        case ir.NoMultiple(column, step):
            return (identify(column), "step"), step.read(Family.NUMBER), _is_multiple
    return (_canonical(predicate, identify),)


def _bound(column: Column, operator: str, bound: Constant) -> tuple[Any, int]:
    """The value, and the side of it on which an exclusive bound lies."""
    value: Any = bound.read(column.type, column.format)
    side = _SIDES.get(operator, 0)
    if column.type is Family.INTEGER and value.is_finite() and value == int(value):
        return value + side, 0
    if type(value) is date:
        value = datetime.combine(value, time.max) if operator == "<=" else as_datetime(value)
    return value, side


def _at_least(own: tuple[Any, int], other: tuple[Any, int]) -> bool:
    return type(own[0]) is type(other[0]) and own >= other


def _at_most(own: tuple[Any, int], other: tuple[Any, int]) -> bool:
    return _at_least(other, own)


_IS_WITHIN = {">": _at_least, ">=": _at_least, "<": _at_most, "<=": _at_most}


def _is_multiple(own: Any, other: Any) -> bool:
    return bool((ratio := own / other) == ratio.to_integral_value())


def _values(column: Column, values: tuple[Constant, ...]) -> frozenset[object]:
    read = ((each.read(column.type, column.format), each.text) for each in values)
    return frozenset(text if value is None else value for value, text in read)


def _canonical(node: object, identify: Identify) -> Hashable:
    """Equal for measures that differ only in spelling."""
    if isinstance(node, Table | Column):
        return identify(node)
    if isinstance(node, Pattern):
        return node.tree
    if isinstance(node, ir.UserSql):
        tree = node.sql.tree.copy()
        for name in tree.find_all(exp.Identifier):
            name.args.update(this=name.name.lower(), quoted=False)
        return tree.sql(node.sql.grammar, comments=False)
    if isinstance(node, tuple):
        return tuple(_canonical(each, identify) for each in node)
    if isinstance(node, Record):
        values = tuple(getattr(node, name) for name in compared(type(node)))
        return type(node).__name__, _canonical(values, identify)
    return node
