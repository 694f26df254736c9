"""Great Expectations: `{type, kwargs}`, a list of those, or a suite."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial
from itertools import combinations
from typing import NamedTuple

from vowlc.compiler import ir
from vowlc.compiler.builtins.bounds import within
from vowlc.compiler.builtins.library import sets
from vowlc.compiler.ir import Column, Predicate, Rule
from vowlc.compiler.odcs.keys import reject_misspelling
from vowlc.compiler.odcs.properties import duplicates, names_of
from vowlc.compiler.odcs.vendors import unsupported
from vowlc.compiler.odcs.vendors.arguments import Arguments, Home, Translation, attempt, no_equal, regex
from vowlc.compiler.odcs.vendors.measures import ROW_COUNT, SUMMARIES, any_of, breaks, filled, is_null, nulls, repeats
from vowlc.compiler.threshold import Threshold
from vowlc.grammar import yaml
from vowlc.grammar.pattern import Pattern
from vowlc.grammar.source import Edit, Mistake

_WORD_START = re.compile(r"(?<=[a-zA-Z])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])")
_LABELS = ("meta", "notes", "description", "id", "ge_cloud_id", "rendered_content", "severity")
_OUTPUT_OPTIONS = ("result_format", "catch_exceptions", "include_config", "batch_id", *_LABELS)


def translate(node: yaml.Node, home: Home) -> Iterator[Translation]:
    if isinstance(node, yaml.Mapping) and "expectations" in node.entries:
        node = node.entries["expectations"].value
    for item in yaml.items(node):
        yield from attempt(partial(_expectation, item, home))


def _expectation(node: yaml.Node, home: Home) -> Iterator[Translation]:
    entry = Arguments.of(node, home, node.span, lambda key: key.removeprefix("expectation_"))
    name = _WORD_START.sub("_", entry.text("type")).lower()  # The class's name will do too.
    arguments = entry.child("kwargs") if "kwargs" in entry else entry
    kind = name.removeprefix("expect_")
    if kind in _BY_ROW:
        rule = _mostly(_BY_ROW[kind](arguments), arguments)
    elif kind in _AS_A_WHOLE:
        rule = _AS_A_WHOLE[kind](arguments)
    else:
        # Names share long prefixes, and users define their own, so only a very close one counts as misspelled.
        kinds = (*_BY_ROW, *_AS_A_WHOLE, *unsupported.EXPECTATIONS)
        names = [kind if kind.endswith("_expectation") else f"expect_{kind}" for kind in kinds]
        reject_misspelling(name, names, entry.fields.span("type"), "expectation", cutoff=0.9)
        raise no_equal(f"the expectation `{name}` has no equal here", entry.fields.span("type"))
    arguments.finish(_OUTPUT_OPTIONS)
    entry.finish(_LABELS)
    yield Translation(rule, entry.text("severity", arguments.text("severity", "")))


class _Mapped(NamedTuple):
    """An expectation of each row."""

    rule: Rule
    considered: Predicate | None = None  # The rows that `mostly` is a share of, if not all.


def _mostly(mapped: _Mapped, arguments: Arguments) -> Rule:
    (rule, considered), share = mapped, arguments.number("mostly") if "mostly" in arguments else Decimal(1)
    if not 0 <= share <= 1:
        raise Mistake("`mostly` must be between 0 and 1", arguments.fields.span("mostly"))
    if share == 1:
        return rule
    counted = rule.measure.measure if isinstance(rule.measure, ir.Among) else rule.measure
    if not isinstance(counted, ir.Rows | ir.Duplicates):
        raise no_equal("`mostly` on this expectation has no equal here", arguments.fields.span("mostly"))
    measure = ir.Among(considered, ir.Percent(counted)) if considered else ir.Percent(counted)
    return Rule(measure, rule.says, Threshold.of("<=", f"{(100 * (1 - share)).normalize():f}"))


def _of_values(fault: Callable[[Arguments, Column], Predicate], says: str) -> Callable[[Arguments], _Mapped]:
    def read(arguments: Arguments) -> _Mapped:
        column = arguments.column()
        return _Mapped(
            Rule(ir.Rows(fault(arguments, column)), f"have a value of {column.name} that {says}"), filled(column)
        )

    return read


def _ends(arguments: Arguments) -> list[tuple[str, str]]:
    """The key of each bound that is given, after the operator that a good value meets it with."""
    low = ">" if arguments.flag("strict_min") else ">="
    high = "<" if arguments.flag("strict_max") else "<="
    ends = [(low, "min_value"), (high, "max_value")]
    if given := [(operator, key) for operator, key in ends if key in arguments]:
        return given
    raise Mistake("the expectation needs `min_value` or `max_value`", arguments.span)


def _outside(arguments: Arguments, column: Column) -> Predicate:
    return any_of([breaks(column, operator, arguments.constant(key)) for operator, key in _ends(arguments)])


def _wrong_length(arguments: Arguments, column: Column) -> Predicate:
    return any_of([ir.LengthBreaks(column, operator, arguments.length(key)) for operator, key in _ends(arguments)])


def _patterns(arguments: Arguments, key: str) -> list[Pattern]:
    """In the flavour of Python's `re`, which is Perl's but for `\\Z`."""
    if not (nodes := arguments.scalars(key)):
        raise Mistake(f"`{key}` is empty", arguments.fields.span(key))
    return [regex(re.sub(r"\\.", lambda escape: escape[0].replace("Z", "z"), n.text), n.span, "sqlite") for n in nodes]


def _matches(arguments: Arguments, column: Column, key: str) -> Predicate:
    return any_of([ir.Matches(column, pattern) for pattern in _patterns(arguments, key)])


def _misses_list(arguments: Arguments, column: Column) -> Predicate:
    needs_all = arguments.choice("match_on", {"any": False, "all": True}, "any")
    misses = tuple(ir.Not(ir.Matches(column, pattern)) for pattern in _patterns(arguments, "regex_list"))
    return ir.AnyOf(misses) if needs_all else ir.AllOf(misses)


def _not_null(arguments: Arguments) -> _Mapped:
    return _Mapped(nulls(arguments.column()))


def _null(arguments: Arguments) -> _Mapped:
    column = arguments.column()
    return _Mapped(Rule(ir.Rows(filled(column)), f"have a value for {column.name}"))


def _unique(arguments: Arguments) -> _Mapped:
    column = arguments.column()
    return _Mapped(duplicates((column,)), filled(column))


def _considered(arguments: Arguments, columns: tuple[Column, ...], default: str) -> Predicate | None:
    some, every = ir.Not(ir.AllOf(tuple(map(is_null, columns)))), filled(*columns)
    choices: dict[str, Predicate | None] = {
        **dict.fromkeys(("all_values_are_missing", "both_values_are_missing"), some),
        **dict.fromkeys(("any_value_is_missing", "either_value_is_missing"), every),
        **dict.fromkeys(("never", "neither"), None),
    }
    return arguments.choice("ignore_row_if", choices, default)


def _compound_unique(arguments: Arguments) -> _Mapped:
    key = arguments.columns("column_list")
    considered = _considered(arguments, key, "all_values_are_missing")
    if considered is None:
        return _Mapped(repeats(key, with_nulls=True))
    return _Mapped(repeats(key, with_nulls=False) if considered == filled(*key) else duplicates(key), considered)


def _across(columns: tuple[Column, ...], fault: Predicate, considered: Predicate | None, says: str) -> _Mapped:
    predicate = ir.AllOf((considered, fault)) if considered else fault
    return _Mapped(Rule(ir.Rows(predicate), f"have values of {names_of(columns)} that {says}"), considered)


def _unique_in_row(arguments: Arguments) -> _Mapped:
    """Here two NULLs are equal."""
    columns = arguments.columns("column_list")
    if not 2 <= len(columns) <= 100:
        raise no_equal("a row is compared across 2 to 100 columns", arguments.span)
    pairs = [ir.AnyOf((ir.Equal(*pair), ir.AllOf(tuple(map(is_null, pair))))) for pair in combinations(columns, 2)]
    return _across(columns, any_of(pairs), _considered(arguments, columns, "all_values_are_missing"), "repeat")


def _pair(arguments: Arguments, operator: str) -> _Mapped:
    """A NULL beside a value breaks it."""
    pair = first, second = arguments.column("column_A"), arguments.column("column_B")
    if (considered := _considered(arguments, pair, "both_values_are_missing")) is None:
        raise no_equal("whether two NULLs compare depends on the backend", arguments.fields.span("ignore_row_if"))
    fault = any_of([ir.Breaks(first, operator, second), *map(is_null, pair)])
    return _across(pair, fault, considered, f"break {first.name} {operator} {second.name}")


def _in_range(summary: Callable[[Arguments], Rule]) -> Callable[[Arguments], Rule]:
    def read(arguments: Arguments) -> Rule:
        bounds = [(operator, arguments.constant(key)) for operator, key in _ends(arguments)]
        return summary(arguments)._replace(threshold=within(bounds))

    return read


def _summary(name: str) -> Callable[[Arguments], Rule]:
    return _in_range(lambda arguments: SUMMARIES[name](arguments.column()))


def _unexpected_rows(arguments: Arguments) -> Rule:
    query = arguments.sql("unexpected_rows_query")
    query = query.edited([Edit(*found.span(), "{table}") for found in re.finditer(r"\{batch\}", query.text)])
    return Rule(ir.Query(arguments.home.subject.read(query), lists_rows=True))


_BY_ROW: dict[str, Callable[[Arguments], _Mapped]] = {
    "column_values_to_not_be_null": _not_null,
    "column_values_to_be_null": _null,
    "column_values_to_be_unique": _unique,
    "column_values_to_be_in_set": _of_values(lambda a, c: ir.Unlisted(c, a.values("value_set")), "is not listed"),
    "column_values_to_not_be_in_set": _of_values(lambda a, c: ir.Listed(c, a.values("value_set")), "is forbidden"),
    "column_values_to_be_between": _of_values(_outside, "is out of range"),
    "column_value_lengths_to_be_between": _of_values(_wrong_length, "is too short or too long"),
    "column_value_lengths_to_equal": _of_values(
        lambda a, c: ir.LengthBreaks(c, "=", a.length("value")), "has another length"
    ),
    "column_values_to_match_regex": _of_values(lambda a, c: ir.Not(_matches(a, c, "regex")), "does not match"),
    "column_values_to_not_match_regex": _of_values(lambda a, c: _matches(a, c, "regex"), "matches"),
    "column_values_to_match_regex_list": _of_values(_misses_list, "does not match"),
    "column_values_to_not_match_regex_list": _of_values(lambda a, c: _matches(a, c, "regex_list"), "matches"),
    "column_pair_values_to_be_equal": lambda a: _pair(a, "="),
    "column_pair_values_a_to_be_greater_than_b": lambda a: _pair(a, ">=" if a.flag("or_equal") else ">"),
    "compound_columns_to_be_unique": _compound_unique,
    "select_column_values_to_be_unique_within_record": _unique_in_row,
}
_AS_A_WHOLE: dict[str, Callable[[Arguments], Rule]] = {
    "table_row_count_to_be_between": _in_range(lambda _: ROW_COUNT),
    "table_row_count_to_equal": lambda a: ROW_COUNT._replace(threshold=Threshold.of("=", a.number("value"))),
    "column_to_exist": lambda a: Rule(ir.Absent(a.column())),
    "column_min_to_be_between": _summary("min"),
    "column_max_to_be_between": _summary("max"),
    "column_mean_to_be_between": _summary("avg"),
    "column_sum_to_be_between": _summary("sum"),
    "column_stdev_to_be_between": _summary("stddev"),
    "column_unique_value_count_to_be_between": _summary("count_distinct"),
    "column_proportion_of_unique_values_to_be_between": _in_range(lambda a: sets.distinct_share(a.column())),
    "column_distinct_values_to_be_in_set": lambda a: sets.accepted_values(a.column(), a.values("value_set")),
    "column_distinct_values_to_contain_set": lambda a: sets.contains_values(a.column(), a.values("value_set")),
    "column_distinct_values_to_equal_set": lambda a: sets.distinct_values_equal(a.column(), a.values("value_set")),
    "unexpected_rows_expectation": _unexpected_rows,
}
