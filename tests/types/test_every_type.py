"""Each type of Arrow, Parquet, Polars, pandas and DuckDB has one logical type, or its value checks are errors."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

OTHER, UNSUPPORTED = "other", "unsupported"  # No logical type accepts the first. The second cannot be read.
LOGICAL_TYPES = ("integer", "number", "boolean", "date", "time", "timestamp", "array", "object", "map", "string")
ALSO_ACCEPTED = {"integer": {"number"}, "map": {"object"}}
FIRST_DAY, SECOND_DAY = date(2030, 1, 1), date(2030, 1, 2)
NOON, LATER = datetime(2030, 1, 1, 12), datetime(2030, 1, 1, 12, 0, 1)
UUIDS = UUID(int=10 << 124), UUID(int=11 << 124)


def repeat(first, second):
    """Return the rows of every column here: 2 are duplicates and 1 is NULL."""
    return [first, first, second, None]


def build(type, first, second):
    return pa.array(repeat(first, second), type)


def build_extension(type, first, second):
    return pa.ExtensionArray.from_storage(type, build(type.storage_type, first, second))


DECIMALS = Decimal("1.5"), Decimal("2.5")
TYPE_IDS = pa.array([0] * 4, pa.int8())
ARROW = [
    *((build(getattr(pa, f"{u}int{bits}")(), 1, 2), "integer") for u in ("", "u") for bits in (8, 16, 32, 64)),
    *((build(pa.float32(), 1.5, 2.5).cast(type), "number") for type in (pa.float16(), pa.float32(), pa.float64())),
    *((build(getattr(pa, f"decimal{bits}")(9, 1), *DECIMALS), "number") for bits in (32, 64, 128, 256)),
    (build(pa.decimal256(76, 38), Decimal("1.5"), Decimal("1.5" + "0" * 36 + "1")), "number"),
    (build(pa.decimal128(5, 0), 1, 2).view(pa.decimal128(5, -2)), "integer"),
    (build(pa.bool_(), True, False), "boolean"),
    *((build(type, FIRST_DAY, SECOND_DAY), "date") for type in (pa.date32(), pa.date64())),
    *((build(type, 1, 2), "time") for type in (pa.time32("s"), pa.time32("ms"), pa.time64("us"), pa.time64("ns"))),
    *(
        (build(pa.timestamp(unit, zone), 1, 2), "timestamp")
        for unit in ("s", "ms", "us", "ns")
        for zone in (None, "UTC")
    ),
    *((build(type, "a", "b"), "string") for type in (pa.string(), pa.large_string(), pa.string_view())),
    *((build(type, b"a", b"b"), "string") for type in (pa.binary(), pa.large_binary(), pa.binary_view(), pa.binary(1))),
    *(
        (build(kind(pa.int8()), [1], [2]), "array")
        for kind in (pa.list_, pa.large_list, pa.list_view, pa.large_list_view)
    ),
    (build(pa.list_(pa.int8(), 1), [1], [2]), "array"),
    (build(pa.list_(pa.float32()), [1], [2]).cast(pa.list_(pa.float16())), "array"),
    (build(pa.struct({"a": pa.decimal256(50, 1)}), *({"a": value} for value in DECIMALS)), "object"),
    (build(pa.struct({"a": pa.int8(), "A": pa.int8()}), (1, 1), (1, 2)), "object"),
    (build(pa.map_(pa.string(), pa.decimal256(9, 1)), *([("a", value)] for value in DECIMALS)), "map"),
    (build(pa.string(), "a", "b").dictionary_encode(), "string"),
    (build(pa.string(), "a", "b").dictionary_encode("encode"), "string"),
    (build(pa.int8(), 1, 2).dictionary_encode(), "integer"),
    (pa.RunEndEncodedArray.from_arrays([2, 3, 4], [1, 2, None]), "integer"),
    (build_extension(pa.uuid(), *(value.bytes for value in UUIDS)), "string"),
    (build_extension(pa.json_(), '"a"', '"b"'), "string"),
    (build_extension(pa.bool8(), 1, 0), "boolean"),
    (build_extension(pa.fixed_shape_tensor(pa.int8(), [1]), [1], [2]), "array"),
    *((build(pa.duration(unit), 1000, 2000), OTHER) for unit in ("s", "ms", "us", "ns")),
    (build(pa.month_day_nano_interval(), (1, 0, 0), (2, 0, 0)), OTHER),
    (build(pa.duration("ns"), 1, 2), UNSUPPORTED),
    (build(pa.month_day_nano_interval(), (0, 0, 1), (0, 0, 2)), UNSUPPORTED),
    (build(pa.int64(), 1, 2).view(pa.date64()), UNSUPPORTED),
    (build_extension(pa.opaque(pa.int8(), "point", "vendor"), 1, 2), UNSUPPORTED),
    (pa.UnionArray.from_sparse(TYPE_IDS, [build(pa.int8(), 1, 2)]), UNSUPPORTED),
    (pa.UnionArray.from_dense(TYPE_IDS, pa.array(range(4), pa.int32()), [build(pa.int8(), 1, 2)]), UNSUPPORTED),
]
POLARS = [
    *((getattr(pl, f"{u}Int{bits}"), (1, 2), "integer") for u in ("", "U") for bits in (8, 16, 32, 64, 128)),
    (pl.Int128, (-(2**127) + 1, 2**127 - 1), "integer"),
    *((type, (1.5, 2.5), "number") for type in (pl.Float16, pl.Float32, pl.Float64)),
    (pl.Decimal(9, 1), DECIMALS, "number"),
    (pl.Boolean, (True, False), "boolean"),
    (pl.Date, (FIRST_DAY, SECOND_DAY), "date"),
    (pl.Time, (time(1), time(2)), "time"),
    *((pl.Datetime(unit, zone), (NOON, LATER), "timestamp") for unit in ("ms", "us", "ns") for zone in (None, "UTC")),
    *((type, ("a", "b"), "string") for type in (pl.String, pl.Categorical, pl.Enum(["b", "a"]))),
    (pl.Binary, (b"a", b"b"), "string"),
    *((type, ([1], [2]), "array") for type in (pl.List(pl.Int8), pl.List(pl.Int128), pl.Array(pl.Int8, 1))),
    (pl.Struct({"a": pl.Int128}), ({"a": 1}, {"a": 2}), "object"),
    (pl.Map(pl.String, pl.Int8), ({"a": 1}, {"a": 2}), "map"),
    (pl.Duration("ns"), (timedelta(1), timedelta(2)), OTHER),
    (pl.Object, (1, 2), "integer"),
    (pl.Object, (object(), object()), UNSUPPORTED),
]
PANDAS = [
    *((f"{u}Int{bits}", (1, 2), "integer") for u in ("", "U") for bits in (8, 16, 32, 64)),
    *(
        (type, (1.5, 2.5), "number")
        for type in ("float16", "float32", "float64", "Float32", "Float64", "Sparse[float]")
    ),
    ("boolean", (True, False), "boolean"),
    *(
        (f"datetime64[{unit}{zone}]", (NOON, LATER), "timestamp")
        for unit in ("s", "ms", "us", "ns")
        for zone in ("", ", UTC")
    ),
    *((type, ("a", "b"), "string") for type in ("str", "string[python]", "string[pyarrow]", "category", object)),
    ("category", (1, 2), "integer"),
    ("timedelta64[ns]", (timedelta(1), timedelta(2)), OTHER),
    ("period[M]", ("2030-01", "2030-02"), UNSUPPORTED),
    ("interval", (pd.Interval(0, 1), pd.Interval(1, 2)), UNSUPPORTED),
    ("complex128", (1j, 2j), UNSUPPORTED),
    (object, (np.int8(1), 2), "integer"),
    (object, (10**30, 10**30 + 1), "integer"),
    (object, DECIMALS, "number"),
    (object, (1.5, Decimal("Infinity")), "number"),
    (object, (True, False), "boolean"),
    (object, (FIRST_DAY, SECOND_DAY), "date"),
    (object, (time(1), time(2)), "time"),
    (object, (NOON, LATER.replace(tzinfo=UTC)), "timestamp"),
    (object, (pd.Timestamp(NOON), pd.Timestamp(NOON) + pd.Timedelta(1)), "timestamp"),
    (object, UUIDS, "string"),
    (object, (b"a", b"b"), "string"),
    (object, ([1], np.array([2])), "array"),
    (object, ({"a": 1}, {"b": 2}), "object"),
    (object, (object(), object()), UNSUPPORTED),
]
DUCKDB = {
    "integer": "TINYINT SMALLINT INTEGER BIGINT HUGEINT UTINYINT USMALLINT UINTEGER UBIGINT UHUGEINT BIGNUM",
    "number": "FLOAT DOUBLE DECIMAL(38,10)",
    "boolean": "BOOLEAN",
    "date": "DATE",
    "time": "TIME TIME_NS TIMETZ",
    "timestamp": "TIMESTAMP TIMESTAMP_S TIMESTAMP_MS TIMESTAMP_NS TIMESTAMPTZ TIMESTAMPTZ_NS",
    "string": "VARCHAR BLOB",
}
DUCKDB_VALUES = {
    "integer": ("1", "2"),
    "number": ("1.5", "2.5"),
    "boolean": ("true", "false"),
    "date": (FIRST_DAY, SECOND_DAY),
    "time": (time(1), time(2)),
    "timestamp": (NOON, LATER),
    "string": ("a", "b"),
}
DUCKDB_TYPES = [
    *((type, DUCKDB_VALUES[logical], logical) for logical, types in DUCKDB.items() for type in types.split()),
    ("UUID", UUIDS, "string"),
    ("ENUM('b', 'a')", ("a", "b"), "string"),
    ("INTEGER[]", ("[1]", "[2]"), "array"),
    ("INTEGER[1]", ("[1]", "[2]"), "array"),
    ("STRUCT(a INTEGER)", ("{a: 1}", "{a: 2}"), "object"),
    ("MAP(VARCHAR, INTEGER)", ("{a=1}", "{a=2}"), "map"),
    ("INTERVAL", ("1 day", "2 days"), OTHER),
    ("BIT", ("01", "10"), OTHER),
    ("GEOMETRY", ("POINT (0 0)", "POINT (1 1)"), OTHER),
    ("TUPLE(INTEGER, INTEGER)", ("(1, 1)", "(1, 2)"), OTHER),
    ("UNION(a VARCHAR)", ("a", "b"), UNSUPPORTED),
    ("VARIANT", ("a", "b"), UNSUPPORTED),
]


def assert_logical_types(validate, source, logical_types):
    """`source` has the columns `c0`, `c1`, ... of `logical_types`, and `id`."""
    assert validate(source, {"id": {"logicalType": "integer", "required": True}}) == {}
    names = {f"c{index}": logical_type for index, logical_type in enumerate(logical_types)}
    rules = {"required": True, "unique": True}
    properties = {
        name: rules | ({"logicalType": type} if type in LOGICAL_TYPES else {}) for name, type in names.items()
    }
    expected = {f"{name}.required": ("failed", 1) for name in names}
    expected |= {
        f"{name}.unique": ("error", None) if type == UNSUPPORTED else ("failed", 2) for name, type in names.items()
    }
    assert validate(source, properties) == expected
    for declared in LOGICAL_TYPES:
        results = validate(source, {name: {"logicalType": declared} for name in names})
        actual = {name: results.get(f"{name}.type", ("passed",))[0] for name in names}
        assert actual == {name: get_type_status(type, declared) for name, type in names.items()}, declared


def get_type_status(logical_type, declared):
    if logical_type == UNSUPPORTED:
        return "error"
    return "passed" if declared in (logical_type, *ALSO_ACCEPTED.get(logical_type, ())) else "failed"


def build_columns(columns):
    return {"id": [1, 2, 3, 4], **{f"c{index}": column for index, column in enumerate(columns)}}


def test_every_arrow_type(validate):
    covered = {array.type.id for array, _ in ARROW} | {pa.lib.Type_NA}
    # PyArrow cannot create the first two, and the others are not types.
    absent = {"Type_INTERVAL_MONTHS", "Type_INTERVAL_DAY_TIME"}
    assert {name for name, id in vars(pa.lib).items() if name.startswith("Type_") and id not in covered} <= absent
    assert_logical_types(validate, pa.table(build_columns(array for array, _ in ARROW)), [type for _, type in ARROW])


def test_sliced_and_chunked_arrow_columns(validate):
    table = pa.table(build_columns(array for array, _ in ARROW))
    assert_logical_types(validate, pa.concat_tables([table[2:], table[:0], table[:2]]), [type for _, type in ARROW])


def test_every_parquet_type(validate, tmp_path):
    def is_written_as_itself(array):
        try:
            pq.write_table(pa.table({"x": array}), tmp_path / "probe.parquet", store_schema=False)
        except pa.ArrowException, OSError:
            return False
        return True

    # Parquet has no type for a duration or a `bool8`: they are written as integers.
    cases = [(array, type) for array, type in ARROW if type in LOGICAL_TYPES and array.type != pa.bool8()]
    cases = [case for case in cases if is_written_as_itself(case[0])]
    assert len(cases) > 50
    pq.write_table(pa.table(build_columns(array for array, _ in cases)), tmp_path / "t.parquet")
    assert_logical_types(validate, tmp_path / "t.parquet", [type for _, type in cases])


def test_every_polars_type(validate):
    covered = {type.base_type().__name__ for type, _, _ in POLARS}
    concrete = {
        name
        for name in pl.__all__
        if isinstance(type := getattr(pl, name), pl.datatypes.DataTypeClass) and type is not pl.DataType
    }
    assert concrete - covered == {"Null", "Unknown", "Utf8", "BaseExtension", "Extension"}
    frame = pl.DataFrame(build_columns(pl.Series(repeat(*values), dtype=type) for type, values, _ in POLARS))
    assert_logical_types(validate, frame, [type for *_, type in POLARS])


def test_every_pandas_type(validate):
    frame = pd.DataFrame(build_columns(pd.Series(repeat(*values), dtype=type) for type, values, _ in PANDAS))
    assert_logical_types(validate, frame, [type for *_, type in PANDAS])


def test_every_duckdb_type(validate, tmp_path):
    with duckdb.connect(tmp_path / "data.duckdb") as connection:
        items = (
            f"CAST(['{first}', '{first}', '{second}', NULL][id] AS {type}) AS c{index}"
            for index, (type, (first, second), _) in enumerate(DUCKDB_TYPES)
        )
        connection.execute(f"CREATE TABLE t AS SELECT id, {', '.join(items)} FROM range(1, 5) AS ids(id)")
        known = {type for (type,) in connection.execute("SELECT DISTINCT logical_type FROM duckdb_types()").fetchall()}
        stored = connection.execute("SELECT data_type_id FROM duckdb_columns() WHERE table_name = 't'").fetchall()
        uncovered = "SELECT DISTINCT logical_type FROM duckdb_types() WHERE type_oid NOT IN ? AND logical_type IN ?"
        assert {
            type for (type,) in connection.execute(uncovered, [[id for (id,) in stored], list(known)]).fetchall()
        } <= {"NULL", "TYPE"}
    assert_logical_types(validate, tmp_path / "data.duckdb", [type for *_, type in DUCKDB_TYPES])


@pytest.mark.parametrize("logical_type", LOGICAL_TYPES)
def test_null_type_has_every_logical_type(validate, logical_type):
    properties = {"x": {"logicalType": logical_type, "required": True}}
    assert validate(pa.table({"x": pa.nulls(2)}), properties) == {"x.required": ("failed", 2)}
