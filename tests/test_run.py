"""The options of `run` and `compile`, their reports, and bad input."""

import json
import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from support.cli import contract_text, vowlc, write_files

EXAMPLE = Path(__file__).parents[1] / "examples/library"
BODY = """
    schema:
      - name: t
        properties:
          - {name: id, logicalType: integer, primaryKey: true}
          - {name: qty, logicalType: integer, logicalTypeOptions: {maximum: 9}}
          - {name: parent, logicalType: integer, relationships: [{to: t.id}]}
        quality: [{id: groups, query: 'SELECT qty FROM t GROUP BY qty HAVING COUNT(*) > 1', mustBe: 0}]
"""
DATA = {"t.csv": "id,qty,parent\n1,10,\n2,10,1\n3,4,1\n"}
FAULTS = {"t.qty.maximum": ("failed", 2), "t.groups": ("failed", 1)}


def test_the_example():
    outcome = vowlc("run", EXAMPLE, "--format", "json")
    failed = ("loans.isbn.relationship", "loans.fine.maximum", "loans.returned_after_lent")
    assert (outcome.faults, outcome.exit) == (dict.fromkeys(failed, ("failed", 1)), 1)


def test_the_text_report(check):
    assert check(BODY, DATA, "--select", "t.qty", format="text").out == (
        "FAILED  t.qty.maximum  contract.yaml:11:64\n"
        "        2 rows have qty above 9\n"
        "          id  qty\n"
        "          1   10\n"
        "          2   10\n"
        "\n"
        "1 failed, 3 passed\n"
    )


def test_text_from_the_data_cannot_drive_the_terminal(check):
    body = "schema: [{name: t, properties: [{name: v, logicalTypeOptions: {maxLength: 1}}]}]"
    assert r"'\x1b]0;x\x07\n'" in check(body, {"t.csv": 'v\n"\x1b]0;x\x07\n"\n'}, format="text").out


def test_where_narrows_every_check_but_no_target(check):
    outcome = check(BODY, DATA, "--where", "t=id >= 2")
    assert outcome.faults == {"t.qty.maximum": ("failed", 1)}
    assert outcome.report["notices"] == ["only a slice of t was checked: id >= 2"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--where", "u=id > 1"], "`u`, which is no declared table"),
        (["--where", "t=id >"], "does not parse"),
        (["--where", "t=1=1) UNION (SELECT 1"], "more than a condition"),
        (["--where", "t=id IN (SELECT 1 FROM read_csv('t.csv'))"], "refused"),
        (["--select", "nothing*"], "matches no check"),
        (["--data", "gone.csv"], "`gone.csv` does not exist"),
        (["--data", "u=t.csv"], "`u`, which is no declared table"),
    ],
)
def test_a_bad_option_is_named(check, arguments, cause):
    outcome = check(BODY, DATA, *arguments)
    assert (outcome.exit, outcome.report["status"]) == (2, "error")
    assert cause in outcome.err


def test_a_query_that_raises_leaves_its_scan_mates_their_verdicts(check):
    body = BODY.replace(
        "[{id: groups", "[{id: cast, query: \"SELECT SUM(CAST(qty || 'x' AS INT)) FROM t\", mustBe: 0}, {id: groups"
    )
    outcome = check(body, DATA)
    assert outcome.faults == FAULTS | {"t.cast": ("error", None)}
    assert "10x" in outcome.checks["t.cast"]["message"]


def test_timeout_stops_one_statement(check):
    endless = "WITH RECURSIVE c AS (SELECT 1 AS n UNION ALL SELECT n FROM c) SELECT COUNT(*) FROM c"
    outcome = check(
        BODY.replace("[{id: groups", f"[{{id: slow, query: '{endless}', mustBe: 0}}, {{id: groups"),
        DATA,
        "--timeout",
        "2",
    )
    assert outcome.faults == FAULTS | {"t.slow": ("error", None)}
    assert outcome.checks["t.slow"]["message"] == "timed out after 2 s"


def test_a_pattern_that_the_engine_lacks_is_matched_locally(check):
    body = r"schema: [{name: t, properties: [{name: v, logicalTypeOptions: {pattern: '^(.)\1(?!x)'}}]}]"
    assert check(body, {"t.csv": "v,n\naa,1\nab,1\nab,1\naax,1\n,1\n"}).faults == {"t.v.pattern": ("failed", 3)}
    assert vowlc("compile", "contract.yaml", "--dialect", "duckdb").exit == 2


def test_a_broken_file_does_not_hide_the_others(check, tmp_path):
    check(BODY, {**DATA, "broken.odcs.yaml": "schema:\n  - name: a: b\n", "other.yaml": "not: a contract"})
    outcome = vowlc("run", ".", "--data", ".", "--format", "json")
    assert (outcome.faults, outcome.exit) == (FAULTS, 2)
    assert [(each["path"], each["line"]) for each in outcome.report["errors"]] == [("broken.odcs.yaml", 2)]
    assert vowlc("compile", ".", "--dialect", "duckdb", "-o", "out").exit == 2
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("entry", "id"),
    [
        ("requierd: true", "t.v.requierd"),
        ("Unique: true", "t.v.Unique"),
        ("maxLength: 1", "t.v.maxLength"),
        ("logicalTypeOptions: {maxlenght: 1}", "t.v.maxlenght"),
        ("logicalTypeOptions: {maxLength: many}", "t.v.maxLength"),
        ("required: maybe", "t.v.required"),
        ("required: '${UNSET}'", "t.v.required"),
        ("qualty: []", "t.v.qualty"),
        ("quality: [{metric: nullValues, mustBeAtMost: 1}]", "t.v.nullValues"),
        ("relationships: [{to: 'https://example.invalid/c.yaml#/a.b'}]", "t.v.relationship"),
    ],
)
def test_a_rule_that_cannot_be_read_is_an_error(check, entry, id):
    outcome = check(f"schema: [{{name: t, properties: [{{name: v, {entry}}}]}}]", {"t.csv": "v\na\n"})
    assert outcome.faults == {id: ("error", None)}


def test_compile_gives_the_same_bytes_in_every_process(tmp_path):
    for seed in ("1", "2"):
        command = [sys.executable, "-m", "vowlc", "compile", EXAMPLE, "--dialect", "duckdb", "-o", tmp_path / seed]
        subprocess.run(command, check=True, env=os.environ | {"PYTHONHASHSEED": seed})
    for name in ("checks.sql", "plan.json"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()


class TestStoredPlan:
    @pytest.fixture(autouse=True)
    def compiled(self, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        write_files(tmp_path, {"c.yaml": contract_text(BODY)})
        assert vowlc("compile", "c.yaml", "--dialect", "duckdb", "-o", "out").exit == 0

    def run(self, select):
        duckdb.execute(f"COPY (SELECT {select}) TO 't.parquet'")
        return vowlc("run", "out/plan.json", "--data", ".", "--format", "json").faults

    def test_a_missing_column_fails_its_presence(self):
        skipped = dict.fromkeys(["t.qty.type", "t.qty.maximum", "t.groups"], ("skipped", None))
        assert self.run("1 AS id, 1 AS parent") == {"t.qty.present": ("failed", 1), **skipped}

    @pytest.mark.parametrize("qty", ["'5'", "1.5::DOUBLE"])
    def test_a_type_that_it_did_not_assume_never_passes(self, qty):
        errors = dict.fromkeys(["t.qty.type", "t.qty.maximum", "t.groups"], ("error", None))
        assert self.run(f"1 AS id, {qty} AS qty, 1 AS parent") == errors

    def test_its_name_may_be_in_capitals(self):
        faults = self.run("1 AS id, 1 AS parent")
        Path("out/plan.json").rename("PLAN.JSON")
        assert vowlc("run", "PLAN.JSON", "--data", "t.parquet", "--format", "json").faults == faults

    @pytest.mark.parametrize(("change", "cause"), [({"format": 99}, "format 99"), ({"checks": [{}]}, "damaged")])
    def test_a_plan_that_cannot_be_read_says_why(self, change, cause):
        path = Path("out/plan.json")
        path.write_text(json.dumps(json.loads(path.read_text()) | change))
        outcome = vowlc("run", path, "--data", ".")
        assert outcome.exit == 2
        assert cause in outcome.err


@pytest.mark.skipif(sys.platform != "linux", reason="only there is a name any bytes")
def test_bytes_that_are_no_utf8_in_arguments(tmp_path):
    latin = os.fsdecode(b"caf\xe9")
    write_files(tmp_path, {f"{latin}.yaml": contract_text(BODY)})
    command = ["compile", tmp_path / f"{latin}.yaml", "--dialect", "duckdb", "-o", tmp_path]
    assert vowlc(*command).exit == 0
    assert json.loads((tmp_path / "plan.json").read_text())["checks"][0]["path"].endswith("caf\\udce9.yaml")
    refused = vowlc(*command, "--var", f"V={latin}")
    assert (refused.exit, "is not UTF-8" in refused.err) == (2, True)


def test_a_url_in_place_of_a_path_keeps_its_password():
    outcome = vowlc("run", "postgres://reader:hunter2@127.0.0.1/db")
    assert outcome.exit == 2
    assert "reader:***@" in outcome.err
    assert "hunter2" not in outcome.err
