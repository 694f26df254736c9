"""Databricks Labs DQX: `{criticality, filter, check: {function, arguments}}`, or a list of those."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from vowlc.compiler import ir
from vowlc.compiler.ir import Column, Predicate, Rule
from vowlc.compiler.odcs.properties import names_of
from vowlc.compiler.odcs.vendors import unsupported
from vowlc.compiler.odcs.vendors.arguments import Arguments, Home, Translation, attempt, no_equal, regex
from vowlc.compiler.odcs.vendors.measures import ROW_COUNT, SUMMARIES, any_of, breaks, filled, is_null, nulls, repeats
from vowlc.compiler.threshold import Condition, Constant, Threshold
from vowlc.dialects.types import TEMPORAL, Family
from vowlc.grammar import yaml
from vowlc.grammar.date_format import DateFormatError, parse_date_format
from vowlc.grammar.source import Mistake
from vowlc.records import replace

_GRAMMAR = "spark"
_QUOTED = re.compile(r"'([^'\\]*)'")
_AGGREGATES = {name: SUMMARIES[name] for name in ("count", "count_distinct", "sum", "avg", "min", "max", "stddev")}
_EMPTY = (Constant("", Family.TEXT),)

_Fault = Callable[[Arguments, Column], Predicate]


def translate(node: yaml.Node, home: Home) -> Iterator[Translation]:
    for item in yaml.items(node):
        yield from attempt(partial(_entry, item, home.speaking(_GRAMMAR)))


def _entry(node: yaml.Node, home: Home) -> Iterator[Translation]:
    entry = Arguments.of(node, home, node.span)
    check = Arguments.of(entry.node("check"), home, node.span)
    if "for_each_column" not in check:
        yield from _check(entry, check, None)
    for columns in check.fields.items("for_each_column"):
        yield from attempt(partial(_check, entry, check, columns))


def _check(entry: Arguments, check: Arguments, columns: yaml.Node | None) -> Iterator[Translation]:
    function = check.choice("function", _FUNCTIONS, unsupported=unsupported.DQX_FUNCTIONS)
    arguments = check.child("arguments")
    if columns is not None:
        key = "columns" if isinstance(columns, yaml.Sequence) else "column"
        entries = arguments.fields.node.entries | {key: yaml.Entry(yaml.Scalar(key, columns.span), columns)}
        arguments = Arguments.of(yaml.Mapping(entries, arguments.span), entry.home, arguments.span)
    if "filter" in entry and "row_filter" in arguments:
        raise no_equal("`filter` beside `row_filter` has no equal here", entry.fields.span("filter"))
    rule = entry.filtered(arguments.filtered(function(arguments), "row_filter"), "filter")
    level = entry.text("criticality", "")
    arguments.finish()
    check.finish()
    entry.finish(("name", "user_metadata", "message_expr"))
    yield Translation(rule, level)


def _by_row(fault: _Fault, says: str) -> Callable[[Arguments], Rule]:
    def read(arguments: Arguments) -> Rule:
        column = arguments.column()
        return Rule(ir.Rows(fault(arguments, column)), f"have a value of {column.name} that {says}")

    return read


def _or_null(fault: _Fault) -> _Fault:
    return lambda arguments, column: ir.AnyOf((is_null(column), fault(arguments, column)))


def _compared(fault: _Fault, says: str) -> Callable[[Arguments], Rule]:
    return _by_row(lambda a, c: (fault if a.flag("allow_nulls", default=True) else _or_null(fault))(a, c), says)


def _limit(arguments: Arguments, key: str) -> Constant | Column:
    """Text is a date, a number or else a Spark expression."""
    limit = arguments.constant(key)
    if quoted := _QUOTED.fullmatch(limit.text):
        return Constant(quoted[1], Family.TEXT)
    if limit.written_as is not Family.TEXT or limit.read(Family.NUMBER) is not None:
        return limit if limit.written_as is Family.BOOLEAN else Constant(limit.text)
    if limit.read(Family.TIMESTAMP) is not None:
        return limit
    if not re.fullmatch(r"(?i)(?!current_)\w+|`[^`]+`", limit.text):
        raise no_equal(f"an expression as `{key}` has no equal here", arguments.fields.span(key))
    return arguments.column(key)


def _beyond(**operators: str) -> _Fault:
    return lambda a, column: any_of([breaks(column, operator, _limit(a, key)) for key, operator in operators.items()])


def _values(arguments: Arguments, key: str) -> tuple[Constant, ...]:
    """Releases differ on whether a bare word is text or a column, so it is text unless a column has that name."""
    arguments.only("case_sensitive", default=True)
    values = arguments.values(key)
    for value in values:
        if value.written_as is Family.TEXT and arguments.home.subject.declared(value.text):
            reason = f"`{value.text}` could be text or the column of that name; as text, write \"'{value.text}'\""
            raise no_equal(reason, arguments.fields.span(key))
    return tuple(Constant(text[1], Family.TEXT) if (text := _QUOTED.fullmatch(each.text)) else each for each in values)


def _unlisted(arguments: Arguments, column: Column) -> Predicate:
    return ir.Unlisted(column, _values(arguments, "allowed"))


def _empty(arguments: Arguments, column: Column) -> Predicate:
    if arguments.flag("trim_strings"):
        return ir.Matches(column, regex(r"^ *\z", arguments.span, _GRAMMAR))
    return ir.Listed(column, _EMPTY)


def _not_empty(arguments: Arguments, column: Column) -> Predicate:
    return ir.AllOf((filled(column), ir.Not(_empty(arguments, column))))


def _no_items(arguments: Arguments, column: Column) -> Predicate:
    return ir.LengthBreaks(column if column.type is Family.MAP else replace(column, type=Family.ARRAY), ">", 0)


def _mismatch(arguments: Arguments, column: Column) -> Predicate:
    matches = ir.Matches(column, regex(arguments.text("regex"), arguments.fields.span("regex"), _GRAMMAR))
    return matches if arguments.flag("negate") else ir.Not(matches)


def _misspelt(key: str, arguments: Arguments, column: Column) -> Predicate:
    if key not in arguments or column.type not in (Family.TEXT, *TEMPORAL):
        arguments.reject_misspelled_keys()
        raise no_equal(f"this has an equal only with `{key}`, on a property that is a string or a time", arguments.span)
    try:
        format = parse_date_format(arguments.text(key))
    except DateFormatError as error:
        raise no_equal(f"the format has no equal here: {error}", arguments.fields.span(key)) from None
    spelt = Family.DATE if not format.has_time else Family.TIMESTAMP if format.has_date else Family.TIME
    return ir.Mistyped(replace(column, type=spelt, format=format))


def _expression(arguments: Arguments) -> Rule:
    subject, condition = arguments.home.subject, arguments.sql("expression")
    arguments.asked |= {"msg", "name", "columns"}
    holds = subject.rows_where(condition, is_negated=not arguments.flag("negate"))
    return Rule(ir.Rows(ir.Holds(holds)), "break the expression")


def _unique(arguments: Arguments) -> Rule:
    arguments.only("trim_strings", default=False)
    return repeats(arguments.columns(), with_nulls=not arguments.flag("nulls_distinct", default=True))


def _foreign_key(arguments: Arguments) -> Rule:
    for flag in ("negate", "null_safe"):
        arguments.only(flag, default=False)
    if "ref_df_name" in arguments:
        raise no_equal("`ref_df_name` names a data frame, which only DQX's caller has", arguments.span)
    arguments.asked.add("broadcast_ref")
    key, target = arguments.columns(), arguments.home.table_named(arguments.text("ref_table"), arguments.span)
    there = replace(arguments.home, table=target, column=None)
    target_key = tuple(there.column_named(name.text, name.span) for name in arguments.scalars("ref_columns"))
    if len(key) != len(target_key):
        raise Mistake("`columns` and `ref_columns` differ in length", arguments.span)
    return Rule(ir.Orphans(key, target, target_key), f"have {names_of(key)} with no match in {target.name}")


def _aggregate(operator: str, arguments: Arguments) -> Rule:
    summary = arguments.choice("aggr_type", _AGGREGATES, "count", unsupported=unsupported.AGGREGATES)
    limit = _limit(arguments, "limit")
    if isinstance(limit, Column):
        raise no_equal("a column as `limit` has no equal here", arguments.fields.span("limit"))
    counts_rows = arguments.text("column", "") == "*" and summary is SUMMARIES["count"]
    rule = ROW_COUNT if counts_rows else summary(arguments.column())
    return rule._replace(threshold=Threshold((Condition(operator, (limit,)),)))


_IN_RANGE = _beyond(min_limit=">=", max_limit="<=")
_FUNCTIONS: dict[str, Callable[[Arguments], Rule]] = {
    "is_not_null": lambda a: nulls(a.column()),
    "is_null": _by_row(lambda _, c: filled(c), "is not NULL"),
    "is_not_empty": _by_row(_empty, "is empty"),
    "is_empty": _by_row(_not_empty, "is not empty"),
    "is_null_or_empty": _by_row(_not_empty, "is not empty"),
    "is_not_null_and_not_empty": _by_row(_or_null(_empty), "is NULL or empty"),
    "is_not_null_and_not_empty_array": _by_row(_or_null(_no_items), "is NULL or has no item"),
    "is_in_list": _by_row(_unlisted, "is not listed"),
    "is_not_null_and_is_in_list": _by_row(_or_null(_unlisted), "is NULL or not listed"),
    "is_not_in_list": _by_row(lambda a, c: ir.Listed(c, _values(a, "forbidden")), "is forbidden"),
    "is_in_range": _compared(_IN_RANGE, "is out of range"),
    "is_not_in_range": _compared(lambda a, c: ir.Not(_IN_RANGE(a, c)), "is in the range"),
    "is_not_less_than": _compared(_beyond(limit=">="), "is below the limit"),
    "is_not_greater_than": _compared(_beyond(limit="<="), "is above the limit"),
    "is_equal_to": _compared(_beyond(value="="), "is another"),
    "is_not_equal_to": _compared(lambda a, c: ir.Not(_beyond(value="=")(a, c)), "is forbidden"),
    "regex_match": _by_row(_mismatch, "breaks the pattern"),
    "is_valid_date": _by_row(partial(_misspelt, "date_format"), "is no date"),
    "is_valid_timestamp": _by_row(partial(_misspelt, "timestamp_format"), "is no timestamp"),
    "sql_expression": _expression,
    "is_unique": _unique,
    "foreign_key": _foreign_key,
    "is_aggr_not_greater_than": partial(_aggregate, "<="),
    "is_aggr_not_less_than": partial(_aggregate, ">="),
    "is_aggr_equal": partial(_aggregate, "="),
    "is_aggr_not_equal": partial(_aggregate, "!="),
}
