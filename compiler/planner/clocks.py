"""Whether a timestamp says its zone."""

from collections.abc import Callable

from sqlglot import exp

from vowlc.compiler.ir import Column
from vowlc.compiler.planner.scope import Scope
from vowlc.compiler.zones import offsets
from vowlc.dialects import trees as t
from vowlc.dialects.trees import Expr
from vowlc.dialects.types import Family
from vowlc.grammar.pattern import parse_pattern
from vowlc.records import replace

_OFFSETS = ("Z", "[+-][0-9]{2}", "[+-][0-9]{4}", "[+-][0-9]{2}:[0-9]{2}")


def has_zone(scope: Scope, column: Column) -> Expr | bool:
    """Whether a value says which instant it is. A condition where only its text can tell."""
    bound, dialect = scope.table.column(column), scope.dialect
    if not bound.read_as:
        return bound.stored.has_time_zone if bound.stored.name else bool(column.is_zoned)
    if bound.format:
        return any(field.letter in "XxZ" for field in bound.format.fields)
    text = dialect.as_text(scope.raw(bound), replace(bound.stored, family=Family.TEXT))
    ends_in_offset = t.any_of(dialect.matches(text, parse_pattern(f"{each}$")) for each in _OFFSETS)
    return t.all_of([t.compare(dialect.length(text), ">", t.number(len("2030-01-31"))), ends_in_offset])


def build_offset(local_seconds: Expr, zone: str) -> Expr:
    """Return the UTC offset of `zone`, in seconds, at the local time that is `local_seconds` after 1970."""
    *changes, (_, last) = offsets(zone)
    branches = [(t.compare(local_seconds, "<", t.number(end)), t.number(offset)) for end, offset in changes]
    return exp.Paren(this=t.case(*branches, otherwise=t.number(last)) if branches else t.number(last))


def by_zone(scope: Scope, column: Column, build: Callable[[bool], Expr]) -> Expr:
    """A condition that depends on whether the value has a zone."""
    is_zoned = has_zone(scope, column)
    if isinstance(is_zoned, bool):
        return build(is_zoned)
    return t.any_of([t.all_of([is_zoned, build(True)]), t.all_of([t.not_(is_zoned), build(False)])])
