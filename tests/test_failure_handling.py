"""Signals, broken streams, early exits and users' code that raises."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest
from pyarrow import parquet

from support.api import contract, faults
from support.cli import vowlc
from vowlc import BaseAdapter, BaseExecutor, CheckResult, validate_data
from vowlc.runtime.connection import EngineError
from vowlc.runtime.embedded import Embedded

BODY = "schema: [{name: t, properties: [{name: n, logicalType: integer, logicalTypeOptions: {maximum: 5}}]}]"
GOOD, BAD = {"t.csv": "n\n1\n"}, {"t.csv": "n\n9\n"}
RUN = ("run", "contract.yaml", "--data", "t.csv")

# Signals itself while rows are being saved, and again during the cleanup.
SIGNALING_PROGRAM = """
import signal, sys
from vowlc.cli import main
from vowlc.runtime.embedded import Embedded
from vowlc.runtime.rows.writers import WRITERS

number, close = int(sys.argv.pop()), Embedded.close
signal.signal(number, signal.SIG_DFL)
WRITERS["csv"] = lambda batches, path: (path.touch(), signal.raise_signal(number))
Embedded.close = lambda self: (signal.raise_signal(number), close(self), print("closed"))
main()
"""


def run_process(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], stderr=subprocess.PIPE, text=True, timeout=60, **options)


def assert_only_error_summary():
    """The earlier run's files remain, but only as stale ones."""
    summary = json.loads(Path("out/summary.json").read_text())
    assert (summary["status"], summary["files"]) == ("error", [])
    assert {path.name for path in Path("out").iterdir()} == {"summary.json", *summary["stale_files"]}
    assert "check_results.csv" in summary["stale_files"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signal_unwinds_and_removes_temporary_files(check, tmp_path, number):
    check(BODY, BAD, "-o", "out")
    (temporary_directory := tmp_path / "temporary").mkdir()
    options = {"env": os.environ | {"TMPDIR": str(temporary_directory)}, "stdout": subprocess.PIPE}
    process = run_process("-c", SIGNALING_PROGRAM, *RUN, "-o", "out", str(number.value), **options)
    assert (process.returncode, process.stderr) == (2, "error: interrupted\n")
    assert "closed" in process.stdout
    assert list(temporary_directory.iterdir()) == []
    assert_only_error_summary()


@pytest.mark.parametrize(
    "arguments",
    [
        ["--unknown"],
        ["--timeout", "x"],
        ["--start", "2030-01-01"],
        ["--select", "nothing"],
        ["--data", "u=missing.csv"],
    ],
    ids=" ".join,
)
def test_early_exit_replaces_earlier_output(check, arguments):
    check(BODY, BAD, "-o", "out", "--output-mode", "both")
    assert vowlc(*RUN, *arguments, "-o", "out").exit == 2
    assert_only_error_summary()


def test_later_run_removes_earlier_failing_rows(check):
    check(BODY, BAD, "-o", "out")
    assert check(BODY, GOOD, "-o", "out").exit == 0
    assert {path.name for path in Path("out").iterdir()} == {"summary.json", "check_results.csv"}


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("arguments", [RUN, ("--help",), ("compile", "contract.yaml", "--dialect", "duckdb")])
def test_full_stdout_is_an_error(check, arguments):
    check(BODY, GOOD)
    with open("/dev/full", "w") as full_device:
        process = run_process("-m", "vowlc", *arguments, stdout=full_device)
    assert process.returncode == 2
    assert process.stderr.startswith("error: ")
    assert process.stderr.count("\n") == 1


@pytest.mark.parametrize(("files", "expected_exit_code"), [(GOOD, 0), (BAD, 1)])
def test_closed_pipe_keeps_the_exit_code(check, files, expected_exit_code):
    check(BODY, files)
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    with open(write_descriptor, "w") as closed_pipe:
        process = run_process("-m", "vowlc", *RUN, stdout=closed_pipe)
    assert (process.returncode, process.stderr) == (expected_exit_code, "")


def test_unusable_temporary_directory_is_an_error(check, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
    outcome = check(BODY, GOOD)
    assert outcome.exit == 2
    assert "No such file or directory" in outcome.report["errors"][0]["message"]


@pytest.mark.parametrize("arguments", [(), ("--show-rows", "3")])
def test_failed_sample_query_is_reported(check, monkeypatch, tmp_path, arguments):
    def refuse_rows(self, tables):
        raise EngineError("permission denied")

    monkeypatch.setattr(Embedded, "complete", refuse_rows)
    parquet.write_table(pa.table({"n": [9]}), tmp_path / "t.parquet")
    outcome = check(BODY, {}, *arguments, format="text")
    assert outcome.exit == 1
    assert "the failing rows of t.n.maximum could not be fetched: permission denied" in outcome.out


@pytest.mark.parametrize("file_format", ["csv", "parquet"])
def test_infinite_values_are_shown_and_saved(check, tmp_path, file_format):
    values = "'infinity'::DATE AS d, '-infinity'::TIMESTAMP AS ts, 'inf'::DOUBLE AS x, ['infinity'::DATE] AS ds"
    with duckdb.connect(tmp_path / "shop.duckdb") as connection:
        connection.execute(f"CREATE TABLE t AS SELECT 9 AS n, {values}")
    arguments = ("--show-rows", "1", "-o", "out", "--output-format", file_format)
    outcome = check(BODY, {}, *arguments, data=("--data", "shop.duckdb"))
    expected_row = {"n": 9, "d": "infinity", "ts": "-infinity", "x": "inf", "ds": ["infinity"]}
    assert (outcome.exit, outcome.checks["t.n.maximum"]["rows"]) == (1, [expected_row])
    saved = duckdb.sql(f"SELECT d::DATE::TEXT, ts::TIMESTAMP::TEXT, ds::TEXT FROM 'out/t_failed_rows.{file_format}'")
    [(date, timestamp, dates)] = saved.fetchall()
    assert (date, timestamp) == ("infinity", "-infinity")
    assert "infinity" in dates


class Numbers(BaseAdapter):
    def export_table_as_arrow(self, schema_name):
        return pa.table({"n": [9]})


def raise_error(*arguments):
    raise RuntimeError("broken")


@pytest.mark.parametrize(
    ("methods", "expected_status", "expected_text"),
    [
        ({"cleanup": raise_error}, "PASSED", "Custom.cleanup raised RuntimeError: broken"),
        ({"__init__": raise_error}, "ERROR", "RuntimeError: broken"),
        ({"run_batch_checks": lambda *_: None}, "PASSED", "passed"),
        ({"run_single_check": lambda *_: 42}, "ERROR", "returned int"),
        ({"run_single_check": lambda *_: CheckResult("rule", "FINE")}, "ERROR", "fine"),
        ({"run_single_check": lambda *_: CheckResult("rule", "FAILED", failed_rows=42)}, "ERROR", "TypeError"),
        ({"run_single_check": lambda *_: CheckResult("rule", "FAILED", 42, object())}, "FAILED", "42"),
    ],
)
def test_broken_executor_keeps_the_other_results(methods, expected_status, expected_text):
    executor = type("Custom", (BaseExecutor,), {"run_single_check": lambda *_: CheckResult("rule", "PASSED")} | methods)
    body = BODY.replace("name: t,", "name: t, quality: [{id: rule, type: custom, engine: custom, implementation: x}],")
    result = validate_data(contract(body), adapter=Numbers(executors={"custom": executor}))
    assert faults(result)["t.n.maximum"] == ("FAILED", 1)
    assert faults(result).get("t.rule", ["PASSED"])[0] == expected_status
    assert expected_text in result.render("json")


@pytest.mark.parametrize("label", ["public", "pii"])
def test_adapter_that_raises_makes_its_checks_errors(label):
    adapter = type("Broken", (BaseAdapter,), {"export_table_as_arrow": raise_error})()
    result = validate_data(contract(f"classification: {label}\n{BODY}"), adapter=adapter)
    assert {status for status, _ in faults(result).values()} == {"ERROR"}
    assert f"RuntimeError: {'broken' if label == 'public' else 'the message is withheld'}" in result.render()


def test_failed_run_keeps_a_summary_that_it_did_not_write(check):
    check(BODY, GOOD | {"out/summary.json": '{"mine": 1}'})
    assert vowlc("run", "missing.yaml", "-o", "out").exit == 2
    assert Path("out/summary.json").read_text() == '{"mine": 1}'


def test_annotating_under_a_broken_filter_is_an_error(check):
    outcome = check(BODY, GOOD, "--where", "t=missing = 1", "-o", "out", "--output-mode", "annotated")
    assert outcome.exit == 2
    assert "has no column `missing`" in outcome.out
    assert not Path("out/t_annotated.csv").exists()
