"""`logicalType: vector`."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.cli import vowlc


def build_contract(options):
    return f"schema: [{{name: t, properties: [{{name: v, logicalType: vector, logicalTypeOptions: {{{options}}}}}]}}]"


@pytest.mark.parametrize(
    ("element_type", "storage_type", "valid", "invalid"),
    [
        ("float32", pa.float32(), [3.4028234e38, -0.5], [float("nan"), float("inf"), None]),
        ("float32", pa.float64(), [3.4e38, 0.1], [3.5e38, -1e300]),
        ("float32", pa.int8(), [-128, 127], [None]),
        ("float32", pa.string(), ["1.5", "2"], ["a"]),
        ("float64", pa.float64(), [1e308, 0], [float("-inf")]),
        ("float64", pa.float32(), [1e38, 0], [float("inf")]),
        ("float16", pa.float32(), [65504, -65504], [65536]),
        ("bfloat16", pa.float64(), [3.3e38, 0], [3.4e38]),
        ("int8", pa.float32(), [-128, 127], [128, -129, 0.5]),
        ("uint8", pa.int16(), [0, 255], [-1, 256]),
        ("binary", pa.uint8(), [0, 1], [2]),
    ],
)
def test_element_type_counts_invalid_rows(check, element_type, storage_type, valid, invalid):
    rows = [valid, None, *([valid[0], element] for element in invalid)]
    pq.write_table(pa.table({"v": pa.array(rows, pa.list_(storage_type))}), "t.parquet")
    verdicts = check(build_contract(f"dimensions: 2, elementType: {element_type}")).verdicts
    assert (verdicts["t.v.dimensions"], verdicts["t.v.elementType"]) == (("passed", 0), ("failed", len(invalid)))


def test_json_vectors_are_checked_by_contract_and_plan(check):
    rows = [[1, 2], [1], [], ["a", 2], None]
    files = {"t.json": json.dumps([{"v": row} for row in rows])}
    assert check(build_contract("dimensions: 2, elementType: int8, embeddingModel: m"), files).faults == {
        "t.v[].type": ("failed", 1),
        "t.v.dimensions": ("failed", 2),
        "t.v.elementType": ("failed", 1),
    }
    pq.write_table(pa.table({"v": rows[:3]}), "t.parquet")
    assert vowlc("compile", "contract.yaml", "--dialect", "duckdb", "-o", "out").exit == 0
    outcome = vowlc("run", "out/plan.json", "--data", "t.parquet", "--format", "json")
    assert outcome.faults == {"t.v.dimensions": ("failed", 2)}


@pytest.mark.parametrize("options", ["dimensions: 0", "dimension: 2", "elementType: flaot32", "distanceMetric: cos"])
def test_invalid_option_is_an_error(check, options):
    assert check(build_contract(options), {"t.json": '{"v": [1, 2]}'}).exit == 2
