"""Values of classified columns appear in no report, message or saved file."""

import json
from pathlib import Path

import pyarrow as pa
import pytest
from pyarrow import parquet

from support.api import contract
from support.cli import contract_text, vowlc
from vowlc import BaseAdapter, BaseExecutor, CheckResult, validate_data

SSN = "078051120"
ID = "{name: id, logicalType: integer, logicalTypeOptions: {maximum: 10}}"
PII = "{name: ssn, logicalType: string, classification: pii}"
DATA = {"t.csv": f"id,ssn\n4711,{SSN}\n"}


def build_body(column=PII, table_fields=""):
    return f"schema: [{{name: t, properties: [{ID}, {column}], {table_fields}}}]"


def collect_output(check, body, files, *arguments, **options):
    """Return the reports and saved files of runs that fail."""
    saving = ("-o", ".out", "--output-mode", "both")
    outcomes = [
        check(body, files, *arguments, format="html", **options),
        check(body, files, *arguments, "--show-rows", "3", *saving, **options),
    ]
    assert all(outcome.exit for outcome in outcomes)
    return "".join([*(o.out + o.err for o in outcomes), *(path.read_text() for path in Path(".out").iterdir())])


@pytest.mark.parametrize(
    ("fields", "is_masked"),
    [
        ("classification: [pii]", True),
        ("classification: [public, pii]", True),
        ("classification: {level: high}", True),
        ("classification: '${UNSET}'", True),
        ("clasification: pii", True),
        ("data_classification: gold", True),
        ("Sensitivity: high", True),
        ("pii: true", True),
        ("tags: [finance, PII.Email]", True),
        ("tags: ['classification:gold']", True),
        ("customProperties: [{property: classification, value: secret}]", True),
        ("customProperties: [{property: containsPII, value: true}]", True),
        ("classification: [Public]", False),
        ("classification: null", False),
        ("pii: false", False),
        ("tags: [non-pii, 'pii:false', philosophy]", False),
    ],
)
def test_column_label(check, fields, is_masked):
    outcome = check(build_body(f"{{name: ssn, {fields}}}"), DATA, "--show-rows", "1")
    assert outcome.checks["t.id.maximum"]["rows"] == [{"id": "4711", "ssn": "***" if is_masked else SSN}]


@pytest.mark.parametrize(
    "body",
    [
        pytest.param(build_body("{name: ssn}", "classification: pii"), id="table"),
        pytest.param(f"classification: pii\n{build_body('{name: ssn}')}", id="contract"),
        pytest.param(build_body(PII.replace("ssn", "renamed")), id="undeclared"),
        pytest.param(
            "schema: [{name: t, classification: pii, quality: [{query: SELECT * FROM t, mustBe: 0}]}]",
            id="no-columns",
        ),
        *(
            pytest.param(
                build_body(table_fields=f"quality: [{{query: '{query}', mustBe: 0}}]").replace("string", "integer"),
                id=query,
            )
            for query in ("SELECT SUM(ssn) FROM t", "SELECT AVG(ssn) FROM t", "SELECT CAST(ssn || id AS DATE) FROM t")
        ),
    ],
)
def test_value_is_in_no_output(check, body):
    output = collect_output(check, body, DATA)
    assert "***" in output
    assert SSN.lstrip("0") not in output.replace(",", "")


def test_undeclared_column_is_masked_in_a_query_and_under_a_plan(check):
    body = build_body(PII.replace("ssn", "renamed"), "quality: [{query: SELECT MAX(ssn) FROM t, mustBe: x}]")
    assert SSN not in collect_output(check, body, DATA)
    vowlc("compile", "contract.yaml", "--dialect", "duckdb", "-o", "plan")
    outcome = vowlc("run", "plan", "--data", "t.csv", "--show-rows", "3")
    assert "4711" in outcome.out
    assert SSN not in outcome.out


def test_column_named_like_an_added_one_is_masked(check):
    output = collect_output(check, build_body(), {"t.csv": f"id,ssn,check_id,check_info\n4711,x,{SSN},{SSN}\n"})
    assert "4711" in output
    assert SSN not in output


@pytest.mark.parametrize("file_name", ["t.parquet", "t.jsonl"])
def test_undeclared_nested_field_is_masked(check, tmp_path, file_name):
    row = {"id": 4711, "ssn": "x", "home": {"town": "Bedok", "tax_id": SSN}}
    if file_name == "t.jsonl":
        (tmp_path / file_name).write_text(json.dumps(row))
    else:
        parquet.write_table(pa.Table.from_pylist([row]), tmp_path / file_name)
    output = collect_output(check, build_body(f"{PII}, {{name: home, properties: [{{name: town}}]}}"), {})
    assert "4711" in output
    assert SSN not in output


def test_partition_value_is_masked_in_paths(check):
    output = collect_output(check, build_body(), {f"t/ssn={SSN}/a.csv": "id\nwrong\n"})
    assert "ssn=***" in output
    assert SSN not in output


@pytest.mark.parametrize("condition", [f"ssn = '{SSN}'", f"CAST(ssn AS BIGINT) = {int(SSN)} AND id > 0"])
def test_where_literal_is_masked(check, condition):
    output = collect_output(check, build_body(), DATA, "--where", f"t={condition}")
    output += vowlc("run", "contract.yaml", "--data", ".", "--where", f"t={condition}", "--dry-run").out
    assert "only a slice of t was checked" in output
    assert SSN.lstrip("0") not in output


def test_foreign_key_of_a_classified_key_is_masked(check):
    child = "{name: u, properties: [{name: owner, logicalType: integer, relationships: [{to: t.ssn}]}]}"
    body = f"schema: [{{name: t, properties: [{PII}]}}, {child}]"
    files = {"t.csv": "ssn\n1\n", "u.csv": f"owner\n1{SSN}\nx{SSN}\n"}
    for selection in ("*", "u.owner.type"):
        assert SSN not in collect_output(check, body, files, "--select", selection)


def test_label_applies_to_another_contract_of_the_same_table(check):
    other = {"other.yaml": contract_text(f"schema: [{{name: people, physicalName: t, properties: [{PII}]}}]")}
    for column in ("{name: ssn, logicalType: date}", "{name: absent}"):
        output = collect_output(check, build_body(column), DATA | other, "other.yaml", data=("--data", "t=t.csv"))
        assert "4711" in output
        assert SSN not in output


def test_executor_output_is_masked(tmp_path):
    class People(BaseAdapter):
        def export_table_as_arrow(self, schema_name):
            return pa.table({"id": [4711], "ssn": [SSN], "copy": [SSN]})

    class Quoting(BaseExecutor):
        def run_single_check(self, check_ref):
            return CheckResult(
                "rule", "FAILED", f"found {SSN}", SSN, failed_rows=self.adapter.export_table_as_arrow("")
            )

    body = build_body(table_fields="quality: [{id: rule, type: custom, engine: quoting, implementation: x}]")
    result = validate_data(contract(body), adapter=People(executors={"quoting": Quoting}))
    result.save(tmp_path, output_mode="both")
    output = result.render("json") + "".join(path.read_text() for path in tmp_path.iterdir())
    assert "4711" in output
    assert SSN not in output


def test_first_row_of_a_file_without_a_header_is_not_shown(check, tmp_path):
    body = "schema: [{name: t, properties: [{name: id}, {name: ssn, classification: pii}]}]"
    arguments = ["--no-extra-columns", "-o", "out", "--output-mode", "annotated"]
    outcome = check(body, {"t.csv": "1,SECRETA\n2,SECRETB\n"}, *arguments)
    assert outcome.exit == 2
    assert "SECRET" not in outcome.out + "".join(path.read_text() for path in (tmp_path / "out").iterdir())
