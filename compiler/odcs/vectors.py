"""`logicalType: vector`: an array of numbers, with a fixed length and an element type."""

from collections.abc import Collection, Iterator

from vowlc.compiler import ir
from vowlc.compiler.ir import Check, Column, Rule, Step
from vowlc.compiler.odcs.declarations import nested_in
from vowlc.compiler.odcs.fields import Fields
from vowlc.compiler.odcs.site import Site, skipped
from vowlc.compiler.threshold import Constant
from vowlc.dialects.types import Family
from vowlc.grammar.source import Mistake
from vowlc.grammar.spelling import did_you_mean
from vowlc.records import replace

_INTEGER_RANGES = {"binary": (0, 1), "int8": (-128, 127), "uint8": (0, 255)}
# The largest finite value of each.
_FLOAT_MAXIMA = {
    "float16": "65504",
    "bfloat16": "3.3895313892515355e38",
    "float32": "3.4028235e38",
    "float64": "1.7976931348623157e308",
}
_DISTANCE_METRICS = ("cosine", "dotProduct", "euclidean", "hamming", "manhattan")


def create_element_checks(site: Site, column: Column) -> Iterator[Check]:
    """Yield the check that a vector's elements are numbers, as `items: {logicalType: number}` would."""
    if column.type is Family.ARRAY and site.fields.label("logicalType").lower() == "vector":
        element = _get_element(column)
        rule = Rule(ir.WrongType(element), f"have an element of {column.name} that is not a number")
        yield replace(site, path=f"{site.path}[]", column=element).stated("type", site.fields.span("logicalType"), rule)


def read_dimensions(options: Fields, column: Column, key: str) -> Rule:
    text = options.text(key) or ""
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text) > 0):
        raise Mistake(f"`{key}` must be an integer, 1 or more", options.span(key))
    return Rule(ir.Rows(ir.LengthBreaks(column, "=", int(text))), f"have {column.name} whose length is not {text}")


def read_element_type(options: Fields, column: Column, key: str) -> Rule:
    """Check values, not storage: a float32 vector may be stored as doubles, or as text in JSON."""
    name, element = _read_choice(options, key, (*_FLOAT_MAXIMA, *_INTEGER_RANGES)), _get_element(column)
    violations: list[ir.Predicate] = [ir.IsNull(element), ir.Mistyped(element)]
    if name in _INTEGER_RANGES:
        minimum, maximum = map(str, _INTEGER_RANGES[name])
        violations.append(ir.NoMultiple(element, Constant("1")))
    else:
        minimum, maximum = f"-{_FLOAT_MAXIMA[name]}", _FLOAT_MAXIMA[name]
    violations += [ir.Breaks(element, ">=", Constant(minimum)), ir.Breaks(element, "<=", Constant(maximum))]
    return Rule(ir.Rows(ir.AnyOf(tuple(violations))), f"have an element of {column.name} that is not a valid {name}")


def read_normalized(options: Fields, column: Column, key: str) -> Rule | None:
    return skipped("the norm of a vector is not checked") if options.flag(key) else None


def read_metadata(options: Fields, column: Column, key: str) -> None:
    """These options describe how the vectors were made, and constrain no value."""
    if key == "distanceMetric":
        _read_choice(options, key, _DISTANCE_METRICS)


def _read_choice(options: Fields, key: str, choices: Collection[str]) -> str:
    if (name := options.text(key) or "") not in choices:
        help = did_you_mean(name, choices) or f"choose from {', '.join(choices)}"
        raise Mistake(f"unknown `{key}` `{name}`", options.span(key), help=help)
    return name


def _get_element(column: Column) -> Column:
    return replace(nested_in(column, Step.ITEM, "", ""), type=Family.NUMBER)
