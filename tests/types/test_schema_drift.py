"""A table of several Parquet files has the result of checking each file under its own schema."""

import io
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

NOON = datetime(2030, 1, 1, 12)


def encode(**columns):
    pq.write_table(pa.table(columns), buffer := io.BytesIO())
    return buffer.getvalue()


def build_body(property, *rules):
    quality = ", ".join(f'{{id: rule, query: "{rule}", mustBe: 0}}' for rule in rules)
    return f"schema: [{{name: t, properties: [{{name: x, {property}}}], quality: [{quality}]}}]"


def build_bound(logical_type, options):
    return f"logicalType: {logical_type}, logicalTypeOptions: {{{options}}}"


@pytest.mark.parametrize(
    ("property", "valid", "invalid", "rule"),
    [
        ("logicalType: integer", [1], [True], "type"),
        ("logicalType: integer", [1], [1.5], "type"),
        ("logicalType: integer", [1.0], ["1.0"], "type"),
        ("logicalType: boolean", [True], [1], "type"),
        ("logicalType: string", ["1"], [1], "type"),
        ("logicalType: timestamp", [NOON], [date(2030, 1, 1)], "type"),
        ("logicalType: number", [1.5], ["nan"], "type"),
        (build_bound("timestamp", "timezone: true"), pa.array([NOON], pa.timestamp("us", "UTC")), [NOON], "timezone"),
        (build_bound("number", f"maximum: {2**53}"), [1.0], [2**53 + 1], "maximum"),
        (build_bound("number", f"maximum: {2**53}"), [-1e300, float("-inf")], [2**53 + 1], "maximum"),
        (build_bound("number", "minimum: 0"), [2**63 - 1], [float("nan")], "minimum"),
        (build_bound("number", "maximum: 0.1"), pa.array([0.1], pa.float32()), [0.10000000001], "maximum"),
        (
            build_bound("number", "minimum: 0"),
            pa.array([Decimal(10**35)], pa.decimal128(38, 2)),
            pa.array([Decimal("-0.004")], pa.decimal128(38, 9)),
            "minimum",
        ),
        ("logicalType: number", pa.array([Decimal(0)], pa.decimal128(38, 38)), ["zero"], "type"),
        ("properties: [{name: a, logicalType: integer}]", [{"a": 1}], [{"a": True, "b": 1}], "a.type"),
        (f"properties: [{{name: a, {build_bound('integer', 'maximum: 1')}}}]", [{"a": 1}], [{"A": 5.0}], "maximum"),
        (f"items: {{{build_bound('number', 'maximum: 1')}}}", [[1], None], [[float("nan"), None]], "maximum"),
        (f"items: {{{build_bound('number', f'maximum: {2**53}')}}}", [[-1e300]], [[2**53 + 1]], "maximum"),
        (build_bound("array", "uniqueItems: true"), [[1, 2]], [[0.0, -0.0]], "uniqueItems"),
        (
            f"map: {{value: {{{build_bound('number', 'exclusiveMinimum: 0.1')}}}}}",
            pa.array([[("a", 0.2)], None], pa.map_(pa.string(), pa.float64())),
            pa.array([[("a", 0.1)]], pa.map_(pa.string(), pa.float32())),
            "exclusiveMinimum",
        ),
        (
            build_bound("timestamp", "format: yyyy-MM-dd HH:mm, minimum: 2030-01-01 12:00"),
            pa.array([NOON], pa.timestamp("us", "UTC")),
            [NOON.replace(hour=11)],
            "minimum",
        ),
        ("properties: [{name: a, required: true}]", [{"a": 1}], [{"b": 1}], "a.required"),
        (f"items: {{{build_bound('number', f'maximum: {2**53}')}}}", [[0.5]], [[2**53 + 1]], "maximum"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_file_fails_beside_a_valid_file_of_another_type(check, property, valid, invalid, rule, order):
    files = dict(zip(["t/a.parquet", "t/b.parquet"], [encode(x=valid), encode(x=invalid)][::order], strict=True))
    [(check_id, result)] = check(build_body(property), files).faults.items()
    assert (check_id.endswith(rule), result) == (True, ("failed", 1))


def test_type_failure_names_the_file(check):
    outcome = check(build_body("logicalType: integer"), {"t/a.parquet": encode(x=[1]), "t/b.parquet": encode(x=[True])})
    assert "BOOLEAN" in outcome.checks["t.x.type"]["message"]
    assert "t/b.parquet" in outcome.checks["t.x.type"]["message"]


def test_undeclared_column_may_have_any_types(check):
    others = [[1], [[1]], ["a"], [{"a": 1}], [NOON], [b"\xff"]]
    files = {f"t/{index}.parquet": encode(x=[index], other=values) for index, values in enumerate(others)}
    outcome = check(build_body("unique: true, logicalTypeOptions: {maximum: 0}"), files, "--show-rows", 9)
    assert outcome.faults == {"t.x.maximum": ("failed", 5)}
    assert len(outcome.checks["t.x.maximum"]["rows"]) == 5


def test_keys_compare_by_value(check):
    arrays = [[1, 2**53 + 1], [1.0, 2.0**53, 1e300], [Decimal("1.00")]]
    files = {f"t/{index}.parquet": encode(x=values) for index, values in enumerate(arrays)}
    for property in ("logicalType: number, unique: true", "unique: true"):
        assert check(build_body(property), files).faults == {"t.x.unique": ("failed", 3)}


@pytest.mark.parametrize(
    ("first", "second", "condition", "expected"),
    [
        ([1.5], [2**53 + 1], f"x > {2**53}", ("failed", 1)),
        ([1e300], [2**53 + 1], f"x > {2**53}", ("error", None)),
        ([100], ["20"], "x > '3'", ("error", None)),
        ([{"a": 1}], [{"a": 2, "b": 3}], "x.a > 1", ("failed", 1)),
        ([{"a": 10, "b": 1}], [{"a": 10.5, "b": "text"}], "x.a > 9", ("failed", 2)),
        ([{"a": 10}], [{"a": "9"}], "x.a > '5'", ("error", None)),
    ],
)
def test_sql_rule_is_exact_or_an_error(check, first, second, condition, expected):
    body = build_body("required: true", f"SELECT COUNT(*) FROM t WHERE {condition}")
    outcome = check(
        body, {"t/a.parquet": encode(x=first), "t/b.parquet": encode(x=second)}, "--source-dialect", "duckdb"
    )
    assert outcome.faults == {"t.rule": expected}


@pytest.mark.parametrize(
    ("condition", "expected"),
    [("day = 1", {}), ("day = 2", {"t.x.type"}), ("day = 3", {"t.x.present"}), ("day <> 2", set())],
)
def test_filter_excludes_the_schemas_of_other_partitions(check, condition, expected):
    files = {
        "t/day=1/0.parquet": encode(x=[1]),
        "t/day=2/0.parquet": encode(x=[True]),
        "t/day=3/0.parquet": encode(y=[1]),
    }
    outcome = check(build_body("logicalType: integer"), files, "--where", f"t={condition}")
    assert {id for id, (status, _) in outcome.faults.items() if status != "skipped"} == set(expected)


def test_partition_value_is_converted_to_its_declared_type(check):
    body = build_body(build_bound("timestamp", "maximum: '2030-01-01T12:00:00'"))
    files = {f"t/x=2030-01-0{day}/0.parquet": encode(y=[1]) for day in (1, 2)}
    assert check(body, files).faults == {"t.x.maximum": ("failed", 1)}


def test_nested_keys_compare_by_value(check):
    files = {"t/a.parquet": encode(x=[[{"a": 1}], None]), "t/b.parquet": encode(x=[[{"a": 1.0}], [None]])}
    assert check(build_body("unique: true"), files).faults == {"t.x.unique": ("failed", 2)}
