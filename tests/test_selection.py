"""Options that choose checks and rows never hide what a result depends on."""

import sqlite3
from contextlib import closing

import duckdb
import pyarrow as pa
import pytest
from pyarrow import parquet

from support.api import contract
from support.cli import vowlc
from vowlc import validate_data

BODY = """
    schema:
      - name: t
        properties:
          - {name: n, logicalType: integer, required: true, logicalTypeOptions: {minimum: 0}}
          - {name: ref, logicalType: integer, relationships: [{to: u.id}]}
          - name: box
            logicalType: object
            properties: [{name: width, logicalType: integer, logicalTypeOptions: {maximum: 9}}]
        quality:
          - {id: rule, query: SELECT COUNT(*) FROM t WHERE n < 0, mustBe: 0}
          - {id: nested_rule, query: SELECT COUNT(*) FROM t WHERE box IS NULL, mustBe: 0}
      - name: u
        properties: [{name: id, logicalType: integer}]
"""
NUMBERS = "schema: [{name: t, properties: [{name: n, logicalType: integer, logicalTypeOptions: {minimum: 0}}]}]"
EMPTY_NOTICE = "t has no rows, so its rules were checked on an empty table"


@pytest.mark.parametrize(
    ("glob", "columns"),
    [
        ("t.n.minimum", ["t.n"]),
        ("t.rule", ["t.n"]),
        ("t.box.width.maximum", ["t.box", "t.box.width"]),
        ("t.nested_rule", ["t.box", "t.box.width"]),
        ("t.ref.relationship", ["t.ref", "u.id"]),
    ],
)
def test_selection_includes_dependencies(check, tmp_path, glob, columns):
    parquet.write_table(pa.table({"n": [1], "ref": [1], "box": [{"width": 1}]}), tmp_path / "t.parquet")
    parquet.write_table(pa.table({"id": [1]}), tmp_path / "u.parquet")
    expected = {glob, *(f"{column}.{kind}" for column in columns for kind in ("present", "type"))}
    expected |= {f"{column[0]}.present" for column in columns}
    assert set(check(BODY, {}, "--select", glob).checks) == expected
    vowlc("compile", "contract.yaml", "--dialect", "duckdb", "-o", ".plan")
    assert set(vowlc("run", ".plan", "--data", ".", "--select", glob, "--format", "json").checks) == expected


@pytest.mark.parametrize(("content", "expected_failure"), [("n\n-5x\n", "t.n.type"), ("m\n1\n", "t.n.present")])
def test_selected_bound_fails_on_unusable_column(check, content, expected_failure):
    outcome = check(NUMBERS, {"t.csv": content}, "--select", "*.minimum")
    assert (outcome.exit, outcome.verdicts[expected_failure]) == (1, ("failed", 1))


def test_required_does_not_depend_on_type(check):
    outcome = check(BODY, {"t.csv": "n\nx\n"}, "--select", "*.required")
    assert (set(outcome.checks), outcome.exit) == ({"t.present", "t.n.present", "t.n.required"}, 0)


@pytest.mark.parametrize(
    "command",
    [
        "run contract.yaml --data . --start 2030-01-01",
        "run contract.yaml --data . --end 2030-01-01",
        "compile contract.yaml --dialect duckdb --start 2030-01-01",
        "run .plan --data . --var a=1",
        "lint contract.yaml --diff --format json",
    ],
)
def test_option_without_effect_is_a_usage_error(check, command):
    check(NUMBERS, {"t.csv": "n\n1\n"})
    vowlc("compile", "contract.yaml", "--dialect", "duckdb", "-o", ".plan")
    outcome = vowlc(*command.split())
    assert outcome.exit == 2
    assert f"{command.split()[-2]} has no effect" in outcome.err


@pytest.mark.parametrize("file_name", ["t.csv", "t.parquet", "t.duckdb", "t.sqlite"])
@pytest.mark.parametrize("values", [[], [1]])
def test_empty_table_gets_a_notice(check, tmp_path, file_name, values):
    path = tmp_path / file_name
    if path.suffix == ".csv":
        path.write_text("".join(f"{cell}\n" for cell in ["n", *values]))
    elif path.suffix == ".parquet":
        parquet.write_table(pa.table({"n": pa.array(values, pa.int64())}), path)
    else:
        with closing((duckdb if path.suffix == ".duckdb" else sqlite3).connect(path)) as connection:
            connection.execute("CREATE TABLE t AS SELECT CAST(1 AS INTEGER) AS n")
            connection.execute(f"DELETE FROM t WHERE {len(values)} = 0")
            connection.commit()
    data, expected_notices = ("--data", file_name), [] if values else [EMPTY_NOTICE]
    outcome = check(NUMBERS, data=data)
    assert (outcome.exit, outcome.report["notices"]) == (0, expected_notices)
    assert "the filter selects no rows of t" in check(NUMBERS, {}, "--where", "t=n > 1", data=data).out
    assert ("selects no rows" in check(NUMBERS, {}, "--where", "t=n = 1", data=data).out) == (not values)
    vowlc("compile", "contract.yaml", "--dialect", "sqlite" if path.suffix == ".sqlite" else "duckdb", "-o", "plan")
    assert vowlc("run", "plan", *data, "--format", "json").report["notices"] == expected_notices


def test_empty_frame_gets_a_notice():
    assert validate_data(contract(NUMBERS), df=pa.table({"n": pa.array([], pa.int64())})).notices == (EMPTY_NOTICE,)
