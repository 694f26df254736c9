"""Walks the official schema: a keyword that constrains data changes the checks, and none is ignored in silence."""

import json

import pytest

from vowlc.compiler.odcs.contract import Contract
from vowlc.compiler.options import Options
from vowlc.grammar.source import Source
from vowlc.linter.schema.versions import VERSIONS, schema_of

# These say nothing that rows could break. `from` and `to` are tested with `relationships`.
ONLY_DESCRIBE = set(
    """apiVersion kind id name version status tenant tags servers dataProduct description domain support price team
    roles authoritativeDefinitions customProperties contractCreatedTs context businessName synonyms deprecated
    dataGranularityDescription primaryKeyPosition partitioned partitionKeyPosition encryptedName examples semanticType
    transformSourceObjects transformLogic transformDescription criticalDataElement dimension method schedule scheduler
    businessImpact driver valueExt embeddingModel embeddingModelVersion""".split()  # noqa: SIM905
)
# Where a keyword stands in the contract below, and the definitions that list the keywords of that place.
PLACES = {
    "contract": [],
    "object": ["SchemaObject", "SchemaElement"],
    "property": ["SchemaBaseProperty", "SchemaElement"],
    "rule": ["DataQuality", "DataQualityOperators", "DataQualityLibrary", "DataQualitySql", "DataQualityCustom"],
    "level": ["ServiceLevelAgreementProperty"],
}
VALUES = {
    **dict.fromkeys(("required", "unique", "primaryKey", "uniqueItems", "timezone"), True),
    **dict.fromkeys(("mustBeBetween", "mustNotBeBetween"), (1, 2)),
    **dict.fromkeys(("schema", "properties"), ({"name": "other"},)),
    "items": {"logicalType": "string"},
    "map": {"key": {"logicalType": "string"}, "value": {"logicalType": "string"}},
    "quality": [{"metric": "rowCount", "mustBe": 1}],
    "relationships": [{"from": "t.at", "to": "t.at"}],
    "slaProperties": [{"property": "availability", "value": 1}],
    "logicalTypeOptions": {"pattern": "a"},
    "arguments": {"properties": ["p"]},
    "defaultTimezone": "Asia/Tokyo",
    "unit": "percent",
    "severity": "warning",
}
FORMATS = {
    "string": "uuid",
    "integer": "u8",
    "number": "u8",
    "date": "dd/MM/yyyy",
    "timestamp": "dd/MM/yyyy",
    "time": "HHmm",
}


def keywords(schema, type=None):
    """Each with the logical type that it depends on. It follows conditions, but no reference."""
    yield from ((key, type, inner) for key, inner in schema.get("properties", {}).items())
    for part in (*schema.get("allOf", ()), *schema.get("anyOf", ()), *schema.get("oneOf", ())):
        yield from keywords(part, type)
    if "then" in schema:
        conditions = schema["if"].get("anyOf", [schema["if"]])
        for condition in conditions:
            kind = condition.get("properties", {}).get("logicalType", {})
            for each in kind.get("enum", [kind.get("const")]):
                yield from keywords(schema["then"], each)


def cases():
    found = set()
    for schema in map(schema_of, VERSIONS):
        for place, names in PLACES.items():
            for definition in [schema["$defs"].get(name, {}) for name in names] or [schema]:
                for key, type, inner in keywords(definition):
                    found.add((place, key, type or ""))
                    if key == "logicalTypeOptions":
                        found.update(("options", option, type) for option, _, _ in keywords(inner))
    labels = {("object", "logicalType"), ("object", "physicalType")}  # Such as `table` or `topic`.
    return sorted(each for each in found if each[1] not in ONLY_DESCRIBE and each[:2] not in labels)


def checks(type, place="contract", written=()):
    at = {
        "options": {},
        "rule": {"metric": "duplicateValues"},
        "level": {"property": "latency", "value": 1, "unit": "d"},
    }
    at["property"] = {"name": "p", "logicalTypeOptions": at["options"], **({"logicalType": type} if type else {})}
    at["object"] = {"name": "t", "properties": [at["property"], {"name": "at"}], "quality": [at["rule"]]}
    at["contract"] = {"schema": [at["object"]], "slaDefaultElement": "t.at", "slaProperties": [at["level"]]}
    if "rule" in written:  # The name that v3.0 has for it.
        del at["rule"]["metric"]
    at[place].update(written)
    program = Contract.parse(Source("c.json", json.dumps(at["contract"]))).lower(Options())
    return [(check, check.column and check.column.is_classified) for check in program.checks]


def test_the_walk_reaches_the_keywords():
    assert {("options", "maxItems", "array"), ("rule", "mustNotBeBetween", ""), ("level", "element", "")} <= set(
        cases()
    )


@pytest.mark.parametrize(("place", "key", "type"), cases())
def test_a_keyword_is_checked_or_reported(place, key, type):
    value = FORMATS.get(type) if key == "format" else VALUES.get(key, "7")
    assert checks(type, place, {key: value}) != checks(type)
