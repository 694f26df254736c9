"""The entries of a `quality` list."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import partial

from msgspec import field

from vowlc.compiler import ir
from vowlc.compiler.ir import Check, Rule, Table
from vowlc.compiler.odcs import keys
from vowlc.compiler.odcs.fields import Fields
from vowlc.compiler.odcs.metrics import read_metric
from vowlc.compiler.odcs.site import Site, broken, skipped
from vowlc.compiler.options import Namespace
from vowlc.compiler.sql import reading
from vowlc.compiler.sql.references import Declared
from vowlc.compiler.threshold import BETWEEN, NONE, NOT_BETWEEN, Condition, Threshold
from vowlc.dialects.types import Family
from vowlc.grammar import yaml
from vowlc.grammar.source import Excerpt, Mistake
from vowlc.grammar.spelling import did_you_mean, nearest
from vowlc.grammar.sql import Sql
from vowlc.records import Record, replace

_OPERATORS = {
    "mustBe": "=",
    "mustNotBe": "!=",
    "mustBeGreaterThan": ">",
    "mustBeGreaterOrEqualTo": ">=",
    "mustBeLessThan": "<",
    "mustBeLessOrEqualTo": "<=",
    "mustBeBetween": BETWEEN,
    "mustNotBeBetween": NOT_BETWEEN,
}
WARNINGS = frozenset({"info", "warning", "warn", "low", "minor", "trivial"})
_TYPE_BY_KEY = {"query": "sql", "metric": "library", "rule": "library", "engine": "custom", "implementation": "custom"}
_PERCENT = ("percent", "%", "percentage", "pct")
_TYPES = ("library", "sql", "custom", "text")


class SqlContext(Record):
    """What a contract's queries are read against."""

    declared: Declared
    grammars: tuple[str, ...]
    namespace: Namespace
    variables: Mapping[str, str]
    now: datetime | None = None
    parsed: list[Sql] = field(default_factory=list)  # Every query that parsed, admitted or not.

    def read(self, query: Excerpt, table: Table, column: ir.Column | None) -> ir.UserSql:
        # A dotted name comes back together when the query's tables are looked up.
        names: dict[str, tuple[str, ...]] = dict.fromkeys(reading.TABLE_PLACEHOLDERS, (table.physical,))
        if column and not column.is_repeated:
            path = tuple(each.inside.field if each.inside else each.physical for each in column.lineage)
            names |= dict.fromkeys(reading.COLUMN_PLACEHOLDERS, path)
        for placeholders, name in (
            (reading.SCHEMA_PLACEHOLDERS, self.namespace.schema),
            (reading.CATALOG_PLACEHOLDERS, self.namespace.catalog),
        ):
            names |= dict.fromkeys(placeholders, (name,)) if name else {}
        self.parsed.append(sql := reading.read_sql(query, self.grammars, names, self.variables))
        return self.declared.admit(sql)


def quality_checks(site: Site, context: SqlContext) -> Iterator[Check]:
    for node in site.fields.items("quality"):
        try:
            entry = site.fields.inner(node, "an entry of `quality`")
        except Mistake as mistake:
            yield site.stated("quality", node.span, broken(mistake))
            continue
        name = next(filter(None, map(entry.label, ("id", "name", "metric", "rule"))), _type_of(entry))
        for check in _checks(name, entry, site, context):
            yield replace(
                check,
                is_blocking=check.is_blocking and entry.label("severity").lower() not in WARNINGS,
                description=entry.label("description"),
                dimension=entry.label("dimension"),
            )


def _checks(name: str, entry: Fields, site: Site, context: SqlContext) -> Iterator[Check]:
    measured = {type: key for key, type in _TYPE_BY_KEY.items() if key in entry}
    if len(measured) > 1 and entry.label("type").lower() in ("", "library"):
        cause = f"the rule has both `{'` and `'.join(measured.values())}`, and only one can be run"
        yield site.stated(name, entry.node.span, broken(Mistake(cause, entry.node.span, help="split it in two")))
    elif _type_of(entry) == "custom" and site.table and not any(keys.QUALITY.strays(entry)):
        from vowlc.compiler.odcs.custom import custom_checks

        yield from custom_checks(name, entry, site, context)
    else:
        yield from site.check(name, entry.node.span, partial(_rule, entry, site, context))


def _type_of(entry: Fields) -> str:
    implied = next((type for key, type in _TYPE_BY_KEY.items() if key in entry), None)
    stated = entry.label("type").lower()
    # `library` is the standard's default, so generators write it beside a query too.
    if stated and not (stated == "library" and implied):
        return stated
    return implied or ("library" if any(key in entry for key in _OPERATORS) or "description" not in entry else "text")


def _rule(entry: Fields, site: Site, context: SqlContext) -> Rule:
    type = _type_of(entry)
    if type != "text" or "type" not in entry:  # A misspelled `metric` or `query` also makes a rule look like text.
        for _, mistake in keys.QUALITY.strays(entry):
            raise mistake
    if type == "text":
        return skipped("a rule in words cannot be run")
    if site.table is None:
        return skipped("the rule is outside every object, so it has no table")
    if type == "library":
        return _library(entry, site, site.table)
    if type == "sql":
        return _sql(entry, site, site.table, context)
    raise Mistake(f"`{type}` is no type of rule", entry.span("type"), help=did_you_mean(type, _TYPES))


def _library(entry: Fields, site: Site, table: Table) -> Rule:
    name = entry.scalar("metric") or entry.scalar("rule")
    if name is None:
        raise Mistake("the rule has no `metric` or `query`, so there is nothing to measure", entry.node.span)
    for _, mistake in keys.ARGUMENTS.strays(nested := entry.child("arguments")):
        raise mistake
    # v3.0 writes a metric's arguments beside it.
    arguments = entry.inner(yaml.Mapping(entry.node.entries | nested.node.entries, entry.node.span), "`arguments`")
    rule = read_metric(name, arguments, site, table)
    threshold = read_threshold(entry)
    if threshold is None and rule.measure == ir.Rows():
        if name.text == "countCheck":
            return skipped("`countCheck` has no operator to compare the count with")
        raise _no_operator(entry)
    for operand in threshold.operands if threshold else ():
        if operand.read(Family.NUMBER) is None:
            raise Mistake(f"a count cannot be compared with {operand}", entry.node.span, "type-mismatch")
    if _is_percent(entry) and isinstance(rule.measure, ir.Rows | ir.Duplicates):
        rule = rule._replace(measure=ir.Percent(rule.measure))
    return rule._replace(threshold=threshold or NONE)


def _is_percent(entry: Fields) -> bool:
    """Any other unit is a label on a count of rows, so a slip in this one would change the limit in silence."""
    unit = entry.label("unit").lower()
    if unit not in ("", "rows", *_PERCENT) and nearest(unit, ("percent", "percentage"), cutoff=0.8):
        raise Mistake(f"`{unit}` is no unit", entry.span("unit"), help="did you mean `percent`?")
    return unit in _PERCENT


def _sql(entry: Fields, site: Site, table: Table, context: SqlContext) -> Rule:
    node = entry.node.get("query")
    if not isinstance(node, yaml.Scalar):
        raise Mistake("a SQL rule needs a `query`, as text", entry.span("query"))
    query = context.read(node.excerpt, table, site.column)
    if (threshold := read_threshold(entry)) is None:
        raise _no_operator(entry)
    return Rule(ir.Query(query), threshold=threshold)


def _no_operator(entry: Fields) -> Mistake:
    return Mistake(
        "the rule has nothing to compare with", entry.node.span, "missing-operator", "add `mustBe` or its like"
    )


def read_threshold(entry: Fields) -> Threshold | None:
    conditions = []
    for key, (_, node) in entry.node.entries.items():
        if operator := _OPERATORS.get(key):
            is_pair = operator in (BETWEEN, NOT_BETWEEN)
            nodes = entry.items(key) if is_pair else (node,)
            operands = tuple(filter(None, (entry.constant(each, f"`{key}`") for each in nodes)))
            if not len(nodes) == len(operands) == 1 + is_pair:
                raise Mistake(f"`{key}` takes {'a list of two bounds' if is_pair else 'a value'}", entry.span(key))
            # No value lies between reversed bounds, so this one could never fail.
            if operator == NOT_BETWEEN and Condition(operator, operands).is_reversed:
                raise Mistake(f"the bounds of `{key}` are reversed", entry.span(key), "impossible-check", "swap them")
            conditions.append(Condition(operator, operands))
    return Threshold(tuple(conditions)) if conditions else None
