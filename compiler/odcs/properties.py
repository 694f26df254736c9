"""The checks that a property's own keys make: its type, `required`, `unique`, `enum` and `logicalTypeOptions`."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import partial

from vowlc.compiler import ir
from vowlc.compiler.formats import LONGEST_HOSTNAME, STRING_FORMATS
from vowlc.compiler.ir import Check, Column, Rule
from vowlc.compiler.odcs import keys, vectors
from vowlc.compiler.odcs.declarations import ZONABLE, date_format, default_zone, is_primary_key, logical_type
from vowlc.compiler.odcs.fields import Fields
from vowlc.compiler.odcs.site import Site, broken, skipped
from vowlc.compiler.threshold import Constant
from vowlc.dialects.types import NUMERIC, TEMPORAL, Family
from vowlc.grammar import yaml
from vowlc.grammar.pattern import Pattern, PatternError, parse_pattern
from vowlc.grammar.source import Mistake, Span

# Each bound: the relation that a good value stands in, and the words for a bad one.
_BOUNDS = {
    "minimum": (">=", "below"),
    "maximum": ("<=", "above"),
    "exclusiveMinimum": (">", "not above"),
    "exclusiveMaximum": ("<", "not below"),
}
_EXCLUSIVE = {"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"}
_INTEGER_FORMAT = re.compile(r"([iu])(8|16|32|64|128)")


def property_checks(site: Site, column: Column, *, is_sole_key: bool) -> Iterator[Check]:
    fields = site.fields
    if not column.is_an_element:
        says = f"the absence of {column.name} from every row" if column.inside else ""
        yield site.stated("present", fields.span("name"), Rule(ir.Absent(column), says))
    for name, spellings, read in _KEYWORDS:
        if not fields.node.entries.keys().isdisjoint(spellings):
            yield from site.check(name, fields.span(spellings[0]), partial(read, fields, column))
    yield from vectors.create_element_checks(site, column)
    if is_sole_key and column.is_key:
        yield site.stated("primaryKey", fields.span("primaryKey"), primary_key((column,)))
    if "enum" in fields:
        yield from site.check("enum", fields.span("enum"), partial(_enum, fields, column, "enum"))
    yield from site.strays(keys.PROPERTY, fields)
    try:
        options = fields.child("logicalTypeOptions")
    except Mistake as mistake:
        yield site.stated("logicalTypeOptions", fields.span("logicalTypeOptions"), broken(mistake))
        return
    strays = {entry.key.text: broken(mistake) for entry, mistake in keys.OPTIONS.strays(options)}
    for key in options.node.entries:
        if key in strays:
            yield site.stated(key, options.span(key), strays[key])
        elif key in options and not (key == "required" and column.type is Family.OBJECT):  # That is its fields'.
            yield from site.check(key, options.span(key), partial(_option, options, column, key))


def _type(fields: Fields, column: Column) -> Rule | None:
    declared = logical_type(fields)
    if declared is Family.UNKNOWN:
        return None
    date_format(fields, declared)
    spelt = f" as {column.format.text}" if column.format else ""
    return Rule(ir.WrongType(column), f"have a value of {column.name} that is no {declared}{spelt}")


def _physical_type(fields: Fields, column: Column) -> Rule | None:
    spelling = fields.text("physicalType")
    return Rule(ir.WrongPhysicalType(column, spelling)) if spelling else None


def _required(fields: Fields, column: Column) -> Rule | None:
    return nulls(column) if fields.flag("required") or fields.flag("isNullable") is False else None


def nulls(column: Column) -> Rule:
    return Rule(ir.Rows(ir.IsNull(column)), f"have no {column.name}")


def _unique(fields: Fields, column: Column) -> Rule | None:
    return duplicates((column,)) if fields.flag("unique") or fields.flag("isUnique") else None


def duplicates(key: tuple[Column, ...]) -> Rule:
    return Rule(ir.Duplicates(key), f"share their {names_of(key)} with another row")


def _misplaced_key(fields: Fields, column: Column) -> Rule | None:
    is_key = is_primary_key(fields)  # On any property, this raises for a flag that is no boolean.
    return skipped("only a table's own columns make its primary key") if is_key and column.inside else None


def primary_key(key: tuple[Column, ...]) -> Rule:
    return Rule(ir.Duplicates(key, is_primary=True), f"have a missing or repeated {names_of(key)}")


def names_of(columns: Sequence[Column]) -> str:
    return columns[0].name if len(columns) == 1 else f"({abridged([column.name for column in columns])})"


def abridged(items: Sequence[object]) -> str:
    return ", ".join(map(str, items[:6])) + (f" and {len(items) - 6:,} more" if items[6:] else "")


def _enum(fields: Fields, column: Column, key: str) -> Rule:
    values = [fields.constant(_enum_value(item, fields.span(key)), "a value") for item in fields.items(key)]
    listed = tuple(filter(None, values))
    return Rule(ir.Rows(ir.Unlisted(column, listed)), f"have {column.name} outside [{abridged(listed)}]")


def _enum_value(item: yaml.Node, place: Span) -> yaml.Node:
    if not isinstance(item, yaml.Mapping):
        return item
    if "value" not in item.entries:
        raise Mistake("an entry of `enum` has no `value`", place)
    return item.entries["value"].value


def _option(options: Fields, column: Column, key: str) -> Rule | None:
    if key not in _OPTIONS:
        return skipped(f"`{key}` is not checked")
    read, families = _OPTIONS[key]
    if column.type not in families and (column.type is not Family.UNKNOWN or key in _VECTOR_OPTIONS):
        return skipped(f"`{key}` does not apply to the logical type {column.type}", "ignored-option")
    return read(options, column, key)


def _bound(options: Fields, column: Column, key: str) -> Rule | None:
    def is_flag(key: str) -> bool:
        return (scalar := options.scalar(key)) is not None and scalar.text.lower() in ("true", "false")

    if key not in _EXCLUSIVE and is_flag(key):  # As in v3.0, where it only qualifies its inclusive twin.
        twin = key.removeprefix("exclusive").lower()
        if options.flag(key) and twin not in options:
            raise Mistake(f"`{key}: true` needs a `{twin}` to make exclusive", options.span(key))
        return None
    exclusive = _EXCLUSIVE.get(key, key)
    operator, side = _BOUNDS[exclusive if is_flag(exclusive) and options.flag(exclusive) else key]
    node = options.node.entries[key].value
    bound = options.constant(node, f"`{key}`")
    if bound is None or bound.read(column.type, column.format) is None:
        raise Mistake(
            f"`{node.span.text}` is no {column.type}, so it cannot bound `{column.name}`", node.span, "type-mismatch"
        )
    return Rule(ir.Rows(ir.Breaks(column, operator, bound)), f"have {column.name} {side} {bound.text}")


def _number(options: Fields, key: str, is_valid: Callable[[Decimal], bool], what: str) -> Decimal:
    number = Constant(options.text(key) or "").read(Family.NUMBER)
    if not isinstance(number, Decimal) or not number.is_finite() or not is_valid(number):
        raise Mistake(f"`{key}` must be {what}", options.node.entries[key].value.span)
    return number


def _multiple(options: Fields, column: Column, key: str) -> Rule:
    step = _number(options, key, lambda step: step > 0, "a number above 0")
    return Rule(
        ir.Rows(ir.NoMultiple(column, Constant(str(step)))), f"have {column.name} that is no multiple of {step}"
    )


def _length(options: Fields, column: Column, key: str) -> Rule:
    length = int(_number(options, key, lambda n: n >= 0 and n == int(n), "a whole number, 0 or more"))
    is_least, counted = key.startswith("min"), key[3:].lower()
    if counted == "length":
        says = f"{'shorter' if is_least else 'longer'} than {length} characters"
    else:
        says = f"with {'fewer' if is_least else 'more'} {counted} than {length}"
    return Rule(ir.Rows(ir.LengthBreaks(column, ">=" if is_least else "<=", length)), f"have {column.name} {says}")


def _unique_items(options: Fields, column: Column, key: str) -> Rule | None:
    return Rule(ir.Rows(ir.Repeats(column)), f"have an item twice in {column.name}") if options.flag(key) else None


def _timezone(options: Fields, column: Column, key: str) -> Rule:
    return Rule(ir.WrongZone(column), f"have {column.name} {'without' if options.flag(key) else 'with'} a time zone")


def _default_zone(options: Fields, column: Column, key: str) -> None:
    """It governs the bounds and the age."""
    default_zone(options)


def _required_list(options: Fields, column: Column, key: str) -> Rule:
    raise Mistake(
        "`required` lists an object's properties", options.span(key), help="put the flag on the property itself"
    )


def read_pattern(fields: Fields, key: str) -> Pattern:
    scalar = fields.expanded(fields.node.entries[key].value, f"`{key}`")
    try:
        return parse_pattern(scalar.text)
    except PatternError as error:
        span = scalar.excerpt.locate(error.offset, error.offset + 1)
        raise Mistake(f"invalid pattern: {error}", span, "invalid-pattern") from None


def _pattern(options: Fields, column: Column, key: str) -> Rule:
    pattern = read_pattern(options, key)
    return Rule(ir.Rows(ir.Not(ir.Matches(column, pattern))), f"have {column.name} that does not match {pattern.text}")


def _format(options: Fields, column: Column, key: str) -> Rule | None:
    """A date's format governs its type, and formats that we do not know restrict nothing."""
    name = (options.text(key) or "").lower()
    if name in STRING_FORMATS and column.type in (Family.TEXT, Family.UNKNOWN):
        fault: ir.Predicate = ir.Not(ir.Matches(column, parse_pattern(STRING_FORMATS[name])))
        if name == "hostname":
            fault = ir.AnyOf((fault, ir.LengthBreaks(column, "<=", LONGEST_HOSTNAME)))
        return Rule(ir.Rows(fault), f"have {column.name} that is no valid {name}")
    if (width := _INTEGER_FORMAT.fullmatch(name)) and column.type in (*NUMERIC, Family.UNKNOWN):
        low = -(2 ** (int(width[2]) - 1)) if width[1] == "i" else 0
        bounds = ((">=", low), ("<=", low + 2 ** int(width[2]) - 1))
        outside = ir.AnyOf(tuple(ir.Breaks(column, operator, Constant(str(limit))) for operator, limit in bounds))
        return Rule(ir.Rows(outside), f"have {column.name} outside the range of {name}")
    if column.type is Family.TEXT and not re.fullmatch(r"uuid.?v?\d", name):
        keys.reject_misspelling(name, STRING_FORMATS, options.span(key), "format")
    return None


# Each check: its name, the keys that ask for it, and how it is read.
_KEYWORDS: tuple[tuple[str, tuple[str, ...], Callable[[Fields, Column], Rule | None]], ...] = (
    ("type", ("logicalType",), _type),
    ("physicalType", ("physicalType",), _physical_type),
    ("required", ("required", "isNullable"), _required),
    ("unique", ("unique", "isUnique"), _unique),
    ("primaryKey", ("primaryKey", "isPrimaryKey"), _misplaced_key),
)

_VECTOR_OPTIONS: dict[str, Callable[[Fields, Column, str], Rule | None]] = {
    "dimensions": vectors.read_dimensions,
    "elementType": vectors.read_element_type,
    "normalized": vectors.read_normalized,
    **dict.fromkeys(("distanceMetric", "embeddingModel", "embeddingModelVersion"), vectors.read_metadata),
}
# Each option: how it is read, and the logical types that it applies to.
_OPTIONS: dict[str, tuple[Callable[[Fields, Column, str], Rule | None], frozenset[Family]]] = {
    **dict.fromkeys(_BOUNDS, (_bound, NUMERIC | TEMPORAL)),
    "multipleOf": (_multiple, NUMERIC),
    "minLength": (_length, frozenset({Family.TEXT})),
    "maxLength": (_length, frozenset({Family.TEXT})),
    **dict.fromkeys(("minItems", "maxItems"), (_length, frozenset({Family.ARRAY}))),
    **dict.fromkeys(("minProperties", "maxProperties"), (_length, frozenset({Family.OBJECT, Family.MAP}))),
    "uniqueItems": (_unique_items, frozenset({Family.ARRAY})),
    **{key: (read, frozenset({Family.ARRAY})) for key, read in _VECTOR_OPTIONS.items()},
    "required": (_required_list, frozenset(Family) - {Family.MAP}),
    "timezone": (_timezone, ZONABLE),
    "defaultTimezone": (_default_zone, ZONABLE | {Family.DATE}),
    "pattern": (_pattern, frozenset({Family.TEXT})),
    "format": (_format, frozenset(Family)),
    "enum": (_enum, frozenset(Family)),
}
