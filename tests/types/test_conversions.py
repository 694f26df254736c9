"""Values that an engine or a library would round, rename or coerce."""

from datetime import date, datetime
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.cli import vowlc

REQUIRED_INTEGER = {"logicalType": "integer", "required": True}


def declare(logical_type, **options):
    return {"logicalType": logical_type, "logicalTypeOptions": options}


@pytest.fixture(params=["arrow", "parquet"])
def store(request, tmp_path):
    """Return a function from columns to a source of the container under test."""

    def store(columns):
        pq.write_table(pa.table(columns), tmp_path / "t.parquet")
        return pa.table(columns) if request.param == "arrow" else tmp_path / "t.parquet"

    return store


def test_column_with_the_exact_name_is_checked(validate, store):
    source = store({"Id": [1, 2], "id": [1, None]})
    assert validate(source, {"id": REQUIRED_INTEGER}) == {"id.required": ("failed", 1)}
    assert validate(source, {"Id": REQUIRED_INTEGER}) == {}
    for names in (["Id", "id"], ["id", "Id"]):
        assert validate(source, dict.fromkeys(names, REQUIRED_INTEGER)) == {"id.required": ("failed", 1)}
    assert validate(source, {"ID": REQUIRED_INTEGER})["ID.required"] == ("error", None)


def test_field_with_the_exact_name_is_checked(validate, store):
    item = {"logicalType": "object", "properties": [{"name": "id", **REQUIRED_INTEGER}]}
    source = store({"items": [[{"Id": 1, "id": 1}], [{"Id": 2, "id": None}]]})
    assert validate(source, {"items": {"items": item}}) == {"items[].id.required": ("failed", 1)}


def test_half_float_equals_its_shortest_decimal_form(validate, store):
    source = store({"x": pa.array([0.1, 0.2], pa.float32()).cast(pa.float16())})
    assert validate(source, {"x": declare("number", minimum=0.1, exclusiveMaximum=0.2)}) == {
        "x.exclusiveMaximum": ("failed", 1)
    }


def test_largest_pandas_timestamp_is_finite(validate, store):
    source = store({"x": pa.array([pd.Timestamp.min.value, pd.Timestamp.max.value], pa.timestamp("ns"))})
    assert validate(source, {"x": declare("timestamp", minimum="0001-01-01", maximum="9999-12-31")}) == {}


def test_infinite_duckdb_timestamp_violates_every_maximum(validate, tmp_path):
    with duckdb.connect(tmp_path / "data.duckdb") as connection:
        connection.execute("CREATE TABLE t AS SELECT 'infinity'::TIMESTAMP_NS AS x")
    assert validate(tmp_path / "data.duckdb", {"x": declare("timestamp", maximum="9999-12-31")}) == {
        "x.maximum": ("failed", 1)
    }


def test_int96_keeps_both_its_range_and_its_unit(validate, tmp_path):
    for index, array in enumerate([pa.array([1, 101], pa.timestamp("ns")), pa.array([datetime(9999, 1, 1)])]):
        pq.write_table(pa.table({"x": array}), tmp_path / f"{index}.parquet", use_deprecated_int96_timestamps=True)
    properties = {"x": declare("timestamp", maximum="9998-01-01") | {"unique": True}}
    assert validate(tmp_path / "*.parquet", properties) == {"x.maximum": ("failed", 1)}


def test_sql_rule_sees_strings_as_their_declared_type(validate, store):
    rule = "SELECT COUNT(*) FROM t WHERE x > 50"
    assert validate(store({"x": ["100", "9"]}), {"x": {"logicalType": "integer"}}, rule) == {"rule0": ("failed", 1)}
    assert validate(pl.LazyFrame({"x": ["100", "9"]}), {"x": {"logicalType": "integer"}}, rule) == {
        "rule0": ("failed", 1)
    }


@pytest.mark.parametrize(("gross", "expected"), [("0.30", {}), ("3e-1", {}), ("0.301", {"rule0": ("failed", 1)})])
def test_sql_rule_uses_decimal_arithmetic_on_a_declared_decimal(validate, tmp_path, gross, expected):
    (tmp_path / "t.csv").write_text(f"net,tax,gross\n0.10,0.20,{gross}\n")
    properties = {name: {"logicalType": "number", "physicalType": "decimal(10,2)"} for name in ("net", "tax", "gross")}
    for source in (tmp_path / "t.csv", pd.read_csv(tmp_path / "t.csv", dtype=str)):
        results = validate(source, properties, "SELECT COUNT(*) FROM t WHERE net + tax <> gross")
        assert {id: result for id, result in results.items() if not id.endswith("physicalType")} == expected


@pytest.mark.parametrize(
    ("value", "expected"), [("1.00000000000000000001", ("failed", 1)), ("1" * 40, ("error", None))]
)
def test_sql_rule_on_a_wide_decimal_is_exact_or_an_error(validate, store, value, expected):
    source = store({"x": pa.array([Decimal(value)], pa.decimal256(76, 30))})
    assert validate(source, {"x": {"logicalType": "number"}}, "SELECT COUNT(*) FROM t WHERE x > 1") == {
        "rule0": expected
    }


def test_unsupported_column_affects_only_the_rules_that_read_it(validate):
    frame = pd.DataFrame({"id": [1, 1], "month": pd.period_range("2030-01", periods=2, freq="M")})
    queries = ["SELECT * FROM t WHERE id > 1", "SELECT * FROM t WHERE month < '2000'", "SELECT DISTINCT * FROM t"]
    assert validate(frame, {"id": REQUIRED_INTEGER}, *queries) == {"rule1": ("error", None), "rule2": ("error", None)}


@pytest.mark.parametrize(
    ("values", "declaration", "expected"),
    [
        ([date(2030, 1, 1), datetime(2030, 1, 2, 10)], {"logicalType": "date"}, "x.type"),
        ([1, True], {"logicalType": "integer"}, "x.type"),
        (["a", 1], {"logicalType": "string"}, "x.type"),
        ([Decimal(1), Decimal("Infinity")], declare("number", maximum=10), "x.maximum"),
        ([0.5, 2**53 + 1], declare("number", maximum=2**53), "x.maximum"),
        ([datetime(2030, 1, 1), pd.Timestamp("2030-01-01T00:00Z")], declare("timestamp", timezone=True), "x.timezone"),
        (
            [{"a": 1}, {"a": "wide"}],
            {"logicalType": "object", "properties": [{"name": "a", **REQUIRED_INTEGER}]},
            "x.a.type",
        ),
        ([[date(2030, 1, 1), datetime(2030, 1, 2, 10)]], {"items": {"logicalType": "date"}}, "x[].type"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_mixed_python_objects_are_checked_one_by_one(validate, values, declaration, expected, order):
    frame = pd.DataFrame({"x": pd.Series(values[::order], dtype=object)})
    assert validate(frame, {"x": declaration}) == {expected: ("failed", 1)}


@pytest.mark.parametrize(
    ("logical_type", "maximum", "exact", "inexact"),
    [
        ("number", "0.1", "0.10000000000000002", "0.10000000000000000001"),
        ("timestamp", "2030-01-01T00:00:00", "2030-01-01T00:00:00.000001000", "2030-01-01T00:00:00.000000001"),
    ],
)
def test_stored_plan_does_not_round_text(check, tmp_path, logical_type, maximum, exact, inexact):
    options = f"logicalType: {logical_type}, logicalTypeOptions: {{maximum: '{maximum}'}}"
    check(f"schema: [{{name: t, properties: [{{name: x, {options}}}]}}]")
    vowlc("compile", "contract.yaml", "--dialect", "duckdb", "-o", "compiled")
    for value, expected in ((exact, ("failed", 1)), (inexact, ("error", None))):
        (tmp_path / "t.csv").write_text(f"x\n{value}\n")
        assert (
            vowlc("run", "compiled/plan.json", "--data", "t.csv", "--format", "json").verdicts["t.x.maximum"]
            == expected
        )


@pytest.mark.parametrize(
    ("later", "expected"),
    [("2030-01-01T00:00:00.0000002", ("failed", 1)), ("2030-01-01T00:00:00.0000001001", ("error", None))],
)
def test_sql_rule_keeps_the_nanoseconds_of_text(validate, store, later, expected):
    source = store({"a": [later], "b": ["2030-01-01T01:00:00.0000001+01:00"]})
    properties = {name: {"logicalType": "timestamp"} for name in "ab"}
    assert validate(source, properties, "SELECT COUNT(*) FROM t WHERE a > b") == {"rule0": expected}


def test_sql_rule_multiplies_printed_doubles_in_a_declared_decimal(validate):
    properties = {"x": {"logicalType": "number", "physicalType": "decimal(10,2)"}}
    frame = pa.table({"x": ["0.30000000000000004", "2"]})
    assert validate(frame, properties, "SELECT COUNT(*) FROM t WHERE x * x * x > 5")["rule0"] == ("failed", 1)


def test_keys_are_converted_from_their_default_time_zone(validate):
    local = declare("timestamp", defaultTimezone="Europe/Paris")
    frame = pa.table({"x": ["2030-07-01T02:00:00", "2030-07-01T00:00:00Z", "2030-07-01T02:00:00Z"]})
    assert validate(frame, {"x": local | {"unique": True}}) == {"x.unique": ("failed", 2)}
    hours = [datetime(2030, 1, 1, hour) for hour in (1, 5, 5)]
    parents = pa.array([datetime(2030, 1, 1, hour) for hour in (0, 5, 7)], pa.timestamp("ns", "UTC"))
    properties = {"x": local | {"relationships": [{"to": "t.parent"}]}, "parent": {"logicalType": "timestamp"}}
    assert validate(pa.table({"x": hours, "parent": parents}), properties) == {"x.relationship": ("failed", 2)}


@pytest.mark.parametrize(("parent", "expected"), [([2.0**53], ("error", None)), ([2**53], ("failed", 1))])
def test_foreign_key_on_arrays_is_not_rounded(validate, parent, expected):
    properties = {"x": {"relationships": [{"to": "t.parent"}]}, "parent": {}}
    assert validate(pa.table({"x": [[2**53 + 1]], "parent": [parent]}), properties) == {"x.relationship": expected}
