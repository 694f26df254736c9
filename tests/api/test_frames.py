import gc
import subprocess
import sys
from datetime import date

import ibis
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import vowlc
from support.api import column, contract, create, faults, marks
from vowlc import ValidationConfig, validate_data
from vowlc.adapters import BaseAdapter, FilterCondition, FrameAdapter, IbisAdapter

PEOPLE = contract("""
    schema:
      - name: people
        properties:
          - {name: id, logicalType: integer, primaryKey: true}
          - {name: age, logicalType: integer, required: true, logicalTypeOptions: {maximum: 120}}
          - {name: code, logicalType: string, logicalTypeOptions: {pattern: '^[A-Z]{2}$'}}
""")
ROWS = {"id": [1, 2, 2, 4], "age": [30, None, 130, 40], "code": ["SG", "sg", None, "DE"], "extra": list("wxyz")}
FAULTS = {
    "people.id.primaryKey": ("FAILED", 2),
    "people.age.required": ("FAILED", 1),
    "people.age.maximum": ("FAILED", 1),
    "people.code.pattern": ("FAILED", 1),
}


def in_ibis(backend, **options):
    connection = getattr(ibis, backend).connect()
    create(connection, "people", pa.table(ROWS), **options)
    return connection


SOURCES = {
    "pandas": lambda: {"df": pd.DataFrame(ROWS)},
    "pandas-nullable": lambda: {"df": pd.DataFrame(ROWS).convert_dtypes()},
    "pandas-categorical": lambda: {"df": pd.DataFrame(ROWS).astype({"code": "category"})},
    "polars": lambda: {"df": pl.DataFrame(ROWS)},
    "polars-lazy": lambda: {"df": pl.LazyFrame(ROWS)},
    "arrow": lambda: {"df": pa.table(ROWS)},
    "arrow-reader": lambda: {"df": pa.table(ROWS).to_reader(max_chunksize=1)},
    "ibis-memtable": lambda: {"df": ibis.memtable(pa.table(ROWS))},
    "ibis-temporary-table": lambda: {"adapter": IbisAdapter(in_ibis("duckdb", kind="TEMP TABLE"))},
    "ibis-sqlite": lambda: {"adapter": IbisAdapter(in_ibis("sqlite"))},
    "ibis-expression": lambda: {"df": in_ibis("duckdb", kind="TEMP TABLE").table("people").filter(ibis._.id > 0)},
    "ibis-sqlite-table": lambda: {"df": in_ibis("sqlite").table("people")},
    "ibis-without-dialect": lambda: {"adapter": IbisAdapter(in_ibis("polars"))},
    "mapper": lambda: {"adapter": vowlc.DataSourceMapper().get_adapter(pl.DataFrame(ROWS), "people")},
}


@pytest.mark.parametrize("source", SOURCES)
def test_every_kind_of_source_gives_the_same_verdicts_and_rows(source):
    result = validate_data(PEOPLE, **SOURCES[source]())
    assert faults(result) == FAULTS
    assert not result.passed
    assert column(result.get_output_dfs()["people::people.age.maximum"], "extra") == ["y"]
    annotated = result.get_annotated_output()["annotated"]["people"]
    assert column(annotated, "extra") == ROWS["extra"]
    assert marks(annotated) == [
        None,
        ["people.id.primaryKey", "people.age.required", "people.code.pattern"],
        ["people.id.primaryKey", "people.age.maximum"],
        None,
    ]


def test_a_backend_without_a_dialect_hands_over_only_the_needed_columns():
    (notice,) = validate_data(PEOPLE, adapter=IbisAdapter(in_ibis("polars"))).notices
    assert (
        notice
        == "vowlc writes no SQL for the polars backend, so 4 rows of people (id, age, code) went to a local DuckDB"
    )


def test_a_lazy_frame_computes_no_column_that_no_check_reads():
    frame = pl.LazyFrame(ROWS).with_columns(broken=pl.col("extra").cast(pl.Int64))
    assert faults(validate_data(PEOPLE, df=frame)) == FAULTS
    result = validate_data(PEOPLE, df=frame.with_columns(age=pl.col("extra").cast(pl.Int64)))
    assert {each.status for each in result.check_results} == {"ERROR"}


def test_a_path_or_a_url_is_a_source(tmp_path):
    pl.DataFrame(ROWS).write_parquet(tmp_path / "people.parquet")
    pl.DataFrame(ROWS).write_csv(tmp_path / "any name.csv")
    for backend in ("duckdb", "sqlite"):
        connection = getattr(ibis, backend).connect(tmp_path / f"db.{backend}")
        create(connection, "people", pa.table(ROWS))
        connection.disconnect()
    places = [tmp_path, tmp_path / "any name.csv", tmp_path / "db.sqlite", f"duckdb://{tmp_path}/db.duckdb"]
    for place in places:
        assert faults(validate_data(PEOPLE, connection_str=place)) == FAULTS
        assert faults(validate_data(PEOPLE, adapters={"people": place})) == FAULTS


def test_frames_and_connections_are_left_as_they_were():
    frame = pd.DataFrame(ROWS).set_index("id")
    before = frame.copy(deep=True)
    result = validate_data(PEOPLE, df=frame)
    pd.testing.assert_frame_equal(frame, before)
    frame.loc[4, "age"] = 999
    assert column(result.get_annotated_output()["annotated"]["people"], "age")[3] == 40

    connection = in_ibis("duckdb")
    with validate_data(PEOPLE, df=connection.table("people").limit(3)) as result:
        result.get_annotated_output()
    assert connection.raw_sql("SHOW TABLES").fetchall() == [("people",)]
    assert connection.table("people").count().execute() == 4


def test_annotating_a_frame_copies_none_of_it():
    table = pa.table(ROWS)
    annotated = validate_data(PEOPLE, df=table).get_annotated_output()["annotated"]["people"].to_native()
    assert annotated["id"].chunk(0).buffers()[1].address == table["id"].chunk(0).buffers()[1].address


def test_pandas_columns_mean_what_they_do_in_pandas():
    body = """
        schema:
          - name: t
            properties:
              - {name: mixed, logicalType: integer}
              - {name: day, logicalType: date, logicalTypeOptions: {minimum: '2030-01-02'}}
              - {name: moment, logicalType: date}
              - {name: blank, logicalType: string, required: true}
              - {name: "7", logicalType: number, required: true}
    """
    frame = pd.DataFrame(
        {
            "mixed": [1, "x", None],
            "day": pd.to_datetime([date(2030, 1, 1), date(2030, 1, 2), None]),
            "moment": pd.to_datetime(["2030-01-01 10:00"] * 3),
            "blank": float("nan"),
            7: [1.5, float("nan"), 2],
        }
    )
    assert faults(validate_data(contract(body), df=frame)) == {
        "t.mixed.type": ("FAILED", 1),
        "t.day.minimum": ("FAILED", 1),
        "t.moment.type": ("FAILED", 1),
        "t.blank.required": ("FAILED", 3),
        "t.7.required": ("FAILED", 1),
    }


def test_unusual_columns_do_not_stand_in_the_way(tmp_path):
    odd = {"half": pd.Series([1] * 4, dtype="float16"), "wait": pd.to_timedelta([90] * 4, "s"), "any": [object()] * 4}
    repeated = pd.concat([pd.DataFrame({**ROWS, **odd}), pd.DataFrame({"extra": [1] * 4})], axis=1)
    wide = pl.DataFrame(ROWS).cast({"id": pl.Int128})
    for frame in (wide, wide.lazy(), repeated):
        result = validate_data(PEOPLE, df=frame).save(tmp_path, output_mode="both", file_format="parquet")
        assert faults(result) == FAULTS
    assert pl.read_parquet(tmp_path / "people_failed_rows.parquet")["wait"][0] == "P0M0DT90S"
    assert faults(validate_data(PEOPLE, df=result.get_annotated_output()["annotated"]["people"])) == FAULTS


def test_columns_that_differ_only_by_case_are_never_confused():
    result = validate_data(PEOPLE, df=pa.table({"AGE": [1] * 4, **ROWS}))
    assert faults(result) == FAULTS
    result = validate_data(PEOPLE, df=pa.table(ROWS).rename_columns({"age": "Age"}).append_column("AGE", [[1] * 4]))
    assert {each.status for each in result.check_results} == {"ERROR"}
    assert "2 columns are called `age`" in result.check_results[0].details


def test_an_empty_frame_has_outputs_with_no_rows():
    result = validate_data(PEOPLE, df=pa.table(ROWS).slice(0, 0))
    assert result.passed
    assert result.get_annotated_output()["annotated"]["people"].shape == (0, 5)


@pytest.mark.parametrize("source", ["frame", "duckdb", "sqlite", "polars"])
@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        (("age", ">=", 40), "yz"),
        (("age", "!=", 30), "yz"),
        (("code", "=", "SG"), "w"),
        (("code", "=", "x' OR '1'='1"), ""),
        (("code", "in", ["SG", "DE"]), "wz"),
        (("code", "NOT IN", ["SG"]), "xz"),
        (("code", "LIKE", "S_"), "w"),
        (("code", "NOT LIKE", "%G"), "xz"),
        (("code", "LIKE", ".*"), ""),
        (("code", "IS NULL"), "y"),
        (("extra", "<", "y"), "wx"),
    ],
)
def test_filter_conditions_keep_the_same_rows_everywhere(source, condition, kept):
    filters = {"peo*": FilterCondition(*condition)}
    adapter = (
        FrameAdapter(pa.table(ROWS), None, filters) if source == "frame" else IbisAdapter(in_ibis(source), filters)
    )
    result = validate_data(PEOPLE, adapter=adapter)
    assert "".join(column(result.get_annotated_output()["annotated"]["people"], "extra")) == kept
    assert ("people.age.maximum" in faults(result)) == ("y" in kept)
    assert any(notice.startswith("only a slice of people") for notice in result.notices)


def test_a_filter_on_a_missing_column_is_an_error():
    adapter = IbisAdapter(in_ibis("duckdb"), {"people": {"field": "nope", "operator": "IS NULL"}})
    assert faults(validate_data(PEOPLE, adapter=adapter))["people.age.required"] == ("ERROR", None)


class Broken(BaseAdapter):
    def export_table_as_arrow(self, schema_name):
        raise KeyError(schema_name)


def test_an_adapter_that_raises_gives_errors():
    result = validate_data(PEOPLE, adapter=Broken())
    assert {(each.status, "KeyError" in each.details) for each in result.check_results} == {("ERROR", True)}


class Moody(vowlc.BaseExecutor):
    def run_single_check(self, check_ref):
        answers = {
            "fails": vowlc.CheckResult("x", "FAILED", "too old", 1, failed_rows=pa.table(ROWS).slice(2, 1)),
            "unsure": vowlc.CheckResult("x", "MAYBE"),
            "silent": None,
        }
        return answers[check_ref.get_check()["implementation"]]


def test_an_executor_runs_its_engines_rules_and_one_broken_rule_spares_the_rest():
    body = """
        schema:
          - name: people
            quality:
              - {id: a, type: custom, engine: moody, implementation: fails}
              - {id: b, type: custom, engine: moody, implementation: fails, severity: warning}
              - {id: c, type: custom, engine: moody, implementation: raises}
              - {id: d, type: custom, engine: moody, implementation: unsure}
              - {id: e, type: custom, engine: moody, implementation: silent}
              - {id: f, type: custom, engine: other, implementation: fails}
    """
    result = validate_data(contract(body), adapter=FrameAdapter(pa.table(ROWS), executors={"Moody": Moody}))
    assert [status for status, _ in faults(result).values()] == ["FAILED", "WARNED", *["ERROR"] * 3, "SKIPPED"]
    assert marks(result.get_annotated_output()["annotated"]["people"]) == [None, None, ["a", "b"], None]


TWO = contract("schema: [{name: a}, {name: b}]")


@pytest.mark.parametrize(
    ("call", "error", "says"),
    [
        (lambda: validate_data(PEOPLE, df=[1]), TypeError, "pandas, Polars, PyArrow"),
        (lambda: validate_data(PEOPLE, df=pd.Series([1])), TypeError, "not pandas.Series"),
        (lambda: validate_data(PEOPLE, df=ROWS), TypeError, "not dict"),
        (lambda: validate_data(PEOPLE, adapters=[1]), TypeError, "a dict from table names"),
        (lambda: validate_data(PEOPLE, adapters={"people": 3}), TypeError, "the source of people"),
        (lambda: validate_data(PEOPLE, spark_session="local"), TypeError, "a SparkSession"),
        (lambda: validate_data(PEOPLE, df=pa.table(ROWS), config={}), TypeError, "a ValidationConfig"),
        (lambda: validate_data(3, df=pa.table(ROWS)), TypeError, "a path, a Contract or a dict"),
        (lambda: validate_data(PEOPLE), ValueError, "pass one of df, adapter"),
        (lambda: validate_data(PEOPLE, df=pa.table(ROWS), connection_str="x"), ValueError, "only one of"),
        (lambda: validate_data(TWO, df=pa.table(ROWS)), ValueError, "adapters={'a': ..., 'b': ...}"),
        (lambda: validate_data("nowhere.yaml", df=pa.table(ROWS)), vowlc.ContractError, "nowhere.yaml"),
        (lambda: validate_data(PEOPLE, connection_str="nowhere.csv"), vowlc.DataError, "does not exist"),
        (lambda: contract("a: 1\na: 2"), vowlc.ContractError, "<contract>:7"),
        (lambda: IbisAdapter("duckdb://"), TypeError, "an Ibis connection"),
        (lambda: FilterCondition("a", "~", 1), ValueError, "'NOT IN'"),
        (lambda: FilterCondition("a", "=", None), ValueError, "IS NULL"),
        (lambda: ValidationConfig(max_failed_rows=-2), ValueError, "-1 for all"),
        (lambda: ValidationConfig(output_mode="all"), ValueError, "'annotated'"),
        (lambda: vowlc.compile(PEOPLE, "postgress"), ValueError, "did you mean"),
    ],
)
def test_a_wrong_argument_raises_a_typed_error_that_says_what_is_accepted(call, error, says):
    with pytest.raises(error) as raised:
        call()
    assert isinstance(raised.value, vowlc.VowlcError)
    assert says in str(raised.value)


def test_rows_outlive_the_result_but_not_its_closing():
    failed = [each for each in validate_data(PEOPLE, df=pa.table(ROWS)).check_results if each.status == "FAILED"]
    gc.collect()
    assert len(failed[0].failed_rows) == failed[0].failed_rows_count == 2
    with validate_data(PEOPLE, df=pa.table(ROWS)) as result:
        pass
    assert "4 failed" in result.render()
    with pytest.raises(vowlc.DataError, match="closed"):
        result.get_output_dfs()


def test_the_command_line_does_not_load_the_api():
    code = (
        "import sys, vowlc.cli.commands.run; print({'vowlc.api', 'pyarrow', 'narwhals', 'jinja2'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
