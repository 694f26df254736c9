"""`slaProperties`: the two that data can show, as the age of a column's newest or oldest value."""

import re
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from functools import partial

from vowlc.compiler import ir
from vowlc.compiler.ir import Check, Column, Rule
from vowlc.compiler.odcs import keys
from vowlc.compiler.odcs.fields import Fields
from vowlc.compiler.odcs.relationships import References
from vowlc.compiler.odcs.site import Site, broken, skipped
from vowlc.compiler.threshold import Constant, Threshold
from vowlc.dialects.types import Family, by_name
from vowlc.grammar import yaml
from vowlc.grammar.source import Mistake
from vowlc.grammar.spelling import did_you_mean, nearest

_RULES = by_name({"latency": ("latency", "freshness", "ly"), "retention": ("retention", "re")})
_MILLISECONDS = {
    "years": 31_557_600_000,  # 365.25 days.
    "months": 2_629_800_000,
    "weeks": 604_800_000,
    "days": 86_400_000,
    "hours": 3_600_000,
    "minutes": 60_000,
    "seconds": 1000,
    "milliseconds": 1,
}
_UNITS = by_name(
    {
        "years": ("y", "yr", "yrs", "year", "years", "a"),
        "months": ("mo", "mon", "mos", "month", "months"),
        "weeks": ("w", "wk", "wks", "week", "weeks"),
        "days": ("d", "day", "days"),
        "hours": ("h", "hr", "hrs", "hour", "hours"),
        "minutes": ("m", "min", "mins", "minute", "minutes"),
        "seconds": ("s", "sec", "secs", "second", "seconds"),
        "milliseconds": ("ms", "millisecond", "milliseconds"),
    }
)
_DURATION = re.compile(
    "P(?:(?P<years>#)Y)?(?:(?P<months>#)M)?(?:(?P<weeks>#)W)?(?:(?P<days>#)D)?"
    "(?:T(?=.)(?:(?P<hours>#)H)?(?:(?P<minutes>#)M)?(?:(?P<seconds>#)S)?)?".replace("#", "[0-9]+(?:[.,][0-9]+)?")
)
_WITH_UNIT = re.compile(r"([0-9.]+) ?([a-z]+)", re.IGNORECASE)


def service_level_checks(contract: Fields, references: References, now: datetime | None) -> Iterator[Check]:
    top = Site("sla", contract)
    for node in contract.items("slaProperties"):
        entry = Fields(node, contract.variables) if isinstance(node, yaml.Mapping) else None
        name = (entry and entry.label("property")) or "entry"
        try:
            if entry and name.lower() in _RULES:
                yield from _entry_checks(entry, _RULES[name.lower()], top, references, now)
            elif entry and (meant := nearest(name, ("latency", "freshness", "retention"), cutoff=0.8)):
                raise Mistake(
                    f"`{name}` is no service level", entry.span("property"), "unknown-key", f"did you mean `{meant}`?"
                )
            elif entry and "property" not in entry:
                raise Mistake("the service level has no `property`", node.span.head)
            else:
                yield top.stated(name, node.span, skipped("data cannot show this service level"))
        except Mistake as mistake:
            yield top.stated(name, node.span, broken(mistake))


def _entry_checks(entry: Fields, rule: str, top: Site, references: References, now: datetime | None) -> Iterator[Check]:
    for _, mistake in keys.SERVICE_LEVEL.strays(entry):
        raise mistake
    listed = entry.scalar("element") or top.fields.scalar("slaDefaultElement")
    if listed is None or not elements(listed) or not references.objects:
        raise Mistake("no `element` names the column whose age to take", entry.node.span.head, "not-executed")
    for element in elements(listed):
        if references.is_an_object(element.text.removeprefix("/").removeprefix("schema/")):
            raise Mistake(f"`{element.text}` is a table, and only a column has an age", listed.span, "not-executed")
        table, column = references.resolve_alone(element)
        site = Site(f"{table.name}.{column.name}", entry, table, column)
        yield from site.check(rule, entry.node.span, partial(_age, entry, rule, column, now))


def elements(listed: yaml.Scalar) -> list[yaml.Scalar]:
    """The names between its commas."""
    names = re.finditer(r"[^,\s]([^,]*[^,\s])?", listed.text)
    return [yaml.Scalar(name[0], listed.excerpt.locate(*name.span())) for name in names]


def _age(entry: Fields, rule: str, column: Column, now: datetime | None) -> Rule:
    if column.type not in (Family.DATE, Family.TIMESTAMP, Family.TEMPORAL, Family.UNKNOWN):
        cause = f"`{column.name}` is of type {column.type}, which has no age"
        if column.type is Family.TEXT:  # It may well hold times, and then its author expects a check.
            raise Mistake(cause, entry.span("element"), "type-mismatch", "declare it a date or a timestamp")
        return skipped(cause)
    limit, unit = _limit(entry, rule)
    is_newest = rule == "latency"
    says = f"the age in {unit} of the {'newest' if is_newest else 'oldest'} {column.name}"
    return Rule(ir.Age(column, is_newest, ir.Clock(_MILLISECONDS[unit] / 1000, now)), says, Threshold.of("<=", limit))


def _limit(entry: Fields, rule: str) -> tuple[str, str]:
    """The number and its unit. A duration is taken in `unit` if there is one, else in its own smallest."""
    text, spelling = (entry.text("value") or "").strip(), entry.label("unit")
    if (duration := _DURATION.fullmatch(text.upper())) and duration.lastgroup:
        amounts = {unit: Decimal(amount.replace(",", ".")) for unit, amount in duration.groupdict().items() if amount}
        unit = _UNITS.get(spelling.lower(), duration.lastgroup)
        total = sum((amount * _MILLISECONDS[each] for each, amount in amounts.items()), Decimal())
        return f"{total / _MILLISECONDS[unit]:f}", unit
    if not spelling and (joined := _WITH_UNIT.fullmatch(text)):
        text, spelling = joined.groups()
    number = Constant(text).read(Family.NUMBER)
    if not isinstance(number, Decimal) or not number.is_finite() or number < 0 or text.isalpha():
        raise Mistake(
            f"`{text}` is no length of time", entry.span("value"), help="give a number and a `unit`, or such as `PT6H`"
        )
    if spelling == "M" or (spelling == "m" and rule == "retention"):
        raise Mistake(f"`{spelling}` could be minutes or months", entry.span("unit"), help="spell it out")
    if spelling.lower() not in _UNITS:
        cause = f"`{spelling}` is no unit of time" if spelling else "the value has no `unit`"
        raise Mistake(
            cause, entry.span("unit"), help=did_you_mean(spelling, _MILLISECONDS) or f"use {', '.join(_MILLISECONDS)}"
        )
    return f"{number:f}", _UNITS[spelling.lower()]
