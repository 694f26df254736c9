"""The tables and columns that a contract declares, each with the YAML that declares it."""

from collections.abc import Iterator
from contextlib import suppress

from vowlc.compiler.ir import Column, Inside, Step, Table
from vowlc.compiler.odcs.fields import Fields
from vowlc.compiler.odcs.labels import read_classification
from vowlc.compiler.zones import is_utc, zone_named
from vowlc.dialects.types import TEMPORAL, Family, by_name
from vowlc.grammar import yaml
from vowlc.grammar.date_format import DateFormat, DateFormatError, parse_date_format
from vowlc.grammar.source import Mistake
from vowlc.grammar.spelling import did_you_mean
from vowlc.records import Record, replace

# The standard's own name comes first. The others are not in it, but leave no doubt.
_LOGICAL_TYPES = by_name(
    {
        Family.TEXT: ("string", "str", "text", "varchar"),
        Family.INTEGER: ("integer", "int", "bigint", "long"),
        Family.NUMBER: ("number", "numeric", "decimal", "float", "double"),
        Family.BOOLEAN: ("boolean", "bool"),
        Family.DATE: ("date",),
        Family.TIME: ("time",),
        Family.TIMESTAMP: ("timestamp", "datetime"),
        Family.ARRAY: ("array", "list", "vector"),
        Family.OBJECT: ("object", "struct", "record"),
        Family.MAP: ("map",),
        Family.BINARY: ("blob", "bytes", "binary"),
    }
)
_ISO_FORMATS = ("date", "time", "date-time", "datetime", "timestamp", "iso8601", "iso-8601", "iso 8601", "rfc3339")
ZONABLE = frozenset({Family.TIMESTAMP, Family.TEMPORAL})
_ARRAY_OPTIONS = ("minItems", "maxItems", "uniqueItems")
_OBJECT_OPTIONS = ("minProperties", "maxProperties", "required")
_SUFFIXES = {Step.ITEM: "[]", Step.KEY: ".key", Step.VALUE: ".value"}


class Property(Record):
    column: Column
    fields: Fields
    children: tuple[Property, ...] = ()  # An object's fields, an array's element, or a map's key and value.
    unreadable: tuple[Mistake, ...] = ()  # Nested entries that declare nothing.

    def walk(self) -> Iterator[Property]:
        """It and all that is nested in it."""
        yield self
        for child in self.children:
            yield from child.walk()


class Object(Record):
    table: Table
    fields: Fields
    properties: tuple[Property, ...]
    unreadable: tuple[Mistake, ...]  # Entries of `properties` that declare no column.

    def walk(self) -> Iterator[Property]:
        return (each for top in self.properties for each in top.walk())


def read_objects(contract: Fields) -> Iterator[Object | Mistake]:
    is_v3_0 = contract.label("apiVersion").lstrip("v").startswith("3.0")
    is_contract_classified = read_classification(contract)
    for node in contract.items("schema"):
        try:
            fields = contract.inner(node, "an entry of `schema`")
            name, physical = _names(fields, "object")
        except Mistake as mistake:
            yield mistake
            continue
        is_classified = read_classification(fields, inherited=is_contract_classified)
        read = [
            _property(fields, each, is_v3_0, is_table_classified=is_classified) for each in fields.items("properties")
        ]
        properties = tuple(each for each in read if isinstance(each, Property))
        nested = tuple(each.column for top in properties for each in top.walk() if each is not top)
        table = Table(
            name,
            physical,
            tuple(each.column for each in properties),
            node.span,
            nested=nested,
            is_classified=is_classified,
        )
        yield Object(table, fields, properties, tuple(each for each in read if isinstance(each, Mistake)))


def _names(fields: Fields, kind: str) -> tuple[str, str]:
    name, physical = fields.text("name"), fields.text("physicalName")
    if not name and not physical:
        raise Mistake(f"this {kind} has no `name`", fields.node.span)
    if "\0" in f"{name}{physical}":
        raise Mistake("a name cannot hold a NUL character", fields.node.span)
    return name or physical or "", physical or name or ""


def _property(
    holder: Fields,
    node: yaml.Node,
    is_v3_0: bool,
    parent: Column | None = None,
    step: Step = Step.FIELD,
    *,
    is_table_classified: bool = False,
) -> Property | Mistake:
    try:
        fields = holder.inner(node, "an entry of `properties`" if step is Step.FIELD else f"a nested {step}")
        name, physical = _names(fields, "property") if step is Step.FIELD else ("", "")
    except Mistake as mistake:
        return mistake
    column = _described(
        nested_in(parent, step, name, physical) if parent else Column(name, physical),
        fields,
        is_v3_0,
        is_table_classified,
    )
    nested = [_property(fields, child, is_v3_0, column, step) for step, child in _nested(fields, column.type)]
    children = tuple(each for each in nested if isinstance(each, Property))
    # Rows show a table's own columns whole, so one classified field hides all of its column.
    if any(child.column.is_classified for child in children):
        column = replace(column, is_classified=True)
    return Property(column, fields, children, tuple(each for each in nested if isinstance(each, Mistake)))


def nested_in(parent: Column, step: Step, name: str, physical: str) -> Column:
    return Column(
        parent.name + _SUFFIXES.get(step, f".{name}"),
        parent.physical + _SUFFIXES.get(step, f".{physical}"),
        is_classified=parent.is_classified,
        inside=Inside(parent, step, physical),
    )


def _described(column: Column, fields: Fields, is_v3_0: bool, is_table_classified: bool) -> Column:
    """A mistake in any of these is reported by the check that it belongs to."""
    type, format, is_key, is_zoned, zone = Family.UNKNOWN, None, False, None, ""
    with suppress(Mistake):
        declared = logical_type(fields) if "logicalType" in fields else _implied_type(fields)
        format = date_format(fields, declared)
        type = Family.TEMPORAL if declared is Family.DATE and is_v3_0 else declared
    with suppress(Mistake):
        is_key = not column.inside and is_primary_key(fields)
    if type in (*ZONABLE, Family.DATE, Family.UNKNOWN) and "logicalTypeOptions" in fields:
        with suppress(Mistake):
            is_zoned = fields.child("logicalTypeOptions").flag("timezone")
        with suppress(Mistake):
            zone = default_zone(fields.child("logicalTypeOptions"))
    return replace(
        column,
        type=type,
        format=format,
        is_key=is_key,
        is_classified=column.is_classified or read_classification(fields, inherited=is_table_classified),
        span=fields.node.span,
        is_zoned=is_zoned,
        zone=zone,
        physical_type=fields.label("physicalType"),
    )


def _implied_type(fields: Fields) -> Family:
    options = fields.child("logicalTypeOptions")
    if "items" in fields or any(key in options for key in _ARRAY_OPTIONS):
        return Family.ARRAY
    if "map" in fields:
        return Family.MAP
    is_object = fields.items("properties") or any(key in options for key in _OBJECT_OPTIONS)
    return Family.OBJECT if is_object else Family.UNKNOWN


def _nested(fields: Fields, type: Family) -> Iterator[tuple[Step, yaml.Node]]:
    items, properties = fields.items("items"), fields.items("properties")
    if type is Family.ARRAY and properties and not items:  # They can only be those of its items.
        entry = fields.node.entries["properties"]
        items, properties = (yaml.Mapping({"properties": entry}, entry.span),), ()
    yield from ((Step.FIELD, node) for node in properties)
    yield from ((Step.ITEM, node) for node in items)
    if isinstance(pair := fields.node.get("map"), yaml.Mapping):
        yield from ((step, node) for step in (Step.KEY, Step.VALUE) if (node := pair.get(step)))


def default_zone(options: Fields) -> str:
    name = (options.text("defaultTimezone") or "").strip()
    if zone_named(name) is None:
        help = "write its IANA name, such as `Europe/Paris`, or an offset"
        raise Mistake(f"`{name}` is no time zone", options.node.entries["defaultTimezone"].value.span, help=help)
    return "" if is_utc(name) else name


def logical_type(fields: Fields) -> Family:
    if (scalar := fields.scalar("logicalType")) is None:
        return Family.UNKNOWN
    if (family := _LOGICAL_TYPES.get(scalar.text.lower())) is None:
        help = did_you_mean(scalar.text, _LOGICAL_TYPES) or "an engine's own type goes in `physicalType`"
        raise Mistake(f"`{scalar.text}` is no logical type", scalar.span, help=help)
    return family


def date_format(fields: Fields, type: Family) -> DateFormat | None:
    format = fields.child("logicalTypeOptions").scalar("format") if type in TEMPORAL else None
    if format is None or format.text.lower() in _ISO_FORMATS:
        return None
    try:
        return parse_date_format(format.text)
    except DateFormatError as error:
        raise Mistake(f"the format `{format.text}` cannot be read: {error}", format.span) from None


def is_primary_key(fields: Fields) -> bool:
    return bool(fields.flag("primaryKey") or fields.flag("isPrimaryKey"))
