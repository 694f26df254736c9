"""A misspelled, truncated or empty contract, settings file or plan never passes."""

import json
from pathlib import Path

import pytest

from support.cli import contract_text, vowlc, write_files

DATA = {"t.csv": "a\n1\n"}
CONTRACT = "schema: [{name: t, properties: [{name: a, logicalType: integer, required: true}]}]"


def build_custom_rule(engine, implementation):
    return {"type": "custom", "engine": engine, "implementation": json.dumps(implementation)}


def build_expectation(name, **arguments):
    return build_custom_rule("greatExpectations", {"type": name, "kwargs": {"column": "a", **arguments}})


def build_dqx_rule(function, **arguments):
    return build_custom_rule("dqx", {"check": {"function": function, "arguments": {"column": "a", **arguments}}})


def build_contract(rule):
    return f"schema: [{{name: t, properties: [{{name: a, logicalType: integer}}], quality: [{json.dumps(rule)}]}}]"


@pytest.mark.parametrize(
    ("rule", "suggestion"),
    [
        (build_custom_rule("soda", {"checks for t": ["mising_count(a) = 0"]}), "`missing_count`"),
        (build_custom_rule("soda", ["Row_Count > 0"]), "`row_count`"),
        (build_custom_rule("soda", ["nulls(a) = 0"]), "nulls expression"),
        (build_custom_rule("soda", ["row_count betwen 1 and 2"]), "between 1 and 5"),
        (build_custom_rule("soda", ["values in (a) must exsit in t (a)"]), "must exist in"),
        (build_custom_rule("soda", {"checks fro t": ["row_count > 0"]}), "`checks for`"),
        (build_custom_rule("soda", [{"invalid_count(a) = 0": {"valid value": [1]}}]), "`valid_values`"),
        (build_custom_rule("soda", [{"row_count > 0": {"fliter": "a > 0"}}]), "`filter`"),
        (build_custom_rule("soda", {"type": "no_mising_values", "column": "a"}), "`no_missing_values`"),
        (build_custom_rule("soda", {"misssing": {"column": "a"}}), "`missing`"),
        (build_custom_rule("soda", {"missing": {"column": "a", "threshold": {"metric": "percnt"}}}), "`percent`"),
        (build_custom_rule("sodaa", ["row_count > 0"]), "`soda`"),
        (build_custom_rule("great_expectation", []), "`greatExpectations`"),
        (build_expectation("expect_column_values_to_be_not_null"), "`expect_column_values_to_"),
        (build_expectation("ExpectColumnValuesToBeUniqe"), "`expect_column_values_to_be_unique`"),
        (build_expectation("expect_column_values_to_not_be_null", mostyl=0.5), "`mostly`"),
        (build_dqx_rule("is_not_nul"), "`is_not_null`"),
        (build_dqx_rule("is_not_empty", trim_string=True), "`trim_strings`"),
        (build_dqx_rule("is_aggr_equal", aggr_type="summ", limit=1), "`sum`"),
        ({"type": "custom", "engine": "vowlc", "implementation": "not_nul(columns := a)"}, "`not_null`"),
        ({"description": "No NULLs.", "metirc": "nullValues"}, "`metric`"),
    ],
)
def test_misspelled_rule_is_an_error(check, rule, suggestion):
    outcome = check(build_contract(rule), DATA)
    assert outcome.exit == 2
    assert suggestion in outcome.out
    assert vowlc("lint", "--strict", "contract.yaml").exit == 1


@pytest.mark.parametrize(
    "rule",
    [
        build_custom_rule("soda", ["stddev_pop(a) < 1"]),
        build_custom_rule("soda", ["change for row_count < 1"]),
        build_custom_rule("soda", ["row_count same as u"]),
        build_custom_rule("soda", [{"invalid_count(a) = 0": {"valid format": "email"}}]),
        build_custom_rule("montecarlo", ["x"]),
        build_expectation("expect_column_median_to_be_between", min_value=1),
        build_expectation("expect_column_values_to_be_valid_postcode"),
        build_dqx_rule("is_less_than", limit=1),
        build_dqx_rule("my_own_function"),
    ],
)
def test_unsupported_rule_is_skipped(check, rule):
    assert list(check(build_contract(rule), DATA).faults.values()) == [("skipped", None)]


@pytest.mark.parametrize(
    "body",
    [
        CONTRACT + "\nslaProperties: [{property: ltncy, value: 1, unit: d, element: t.a}]",
        CONTRACT + "\nslaProperties: [{propery: latency, value: 1, unit: d, element: t.a}]",
        "schema: [{name: t, properties: [{name: a, logicalType: string, logicalTypeOptions: {format: emial}}]}]",
    ],
)
def test_misspelled_keyword_is_an_error(check, body):
    assert check(body, DATA).exit == 2


@pytest.mark.parametrize(
    "text",
    [
        "[tool.vowlc]\nvars.N = 1",
        "[tool]\nvowlc.vars.N = 1",
        "tool = {vowlc = {vars = {N = 1}}}",
        '[ tool . "vowlc" . vars ]\nN = 1',
        '[tool."\\u0076owlc".vars]\nN = 1',
        '\ufeff[tool.vowlc.vars]\r\nN = "1"\r\n',
    ],
)
def test_every_toml_spelling_is_applied(check, text):
    body = "schema: [{name: t, quality: [{metric: rowCount, mustBe: '${N}'}]}]"
    assert check(body, DATA | {"pyproject.toml": text}).verdicts["t.rowCount"] == ("passed", 1)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"vowlc.toml": "tool = 1"}, "must be a table"),
        ({"pyproject.toml": "tool.vowlc = []"}, "must be a table"),
        ({"vowlc.toml": "trusted_hosts = [1]"}, "trusted_hosts[0]"),
        ({"vowlc.toml": "trusted_hosts = 'a'"}, "trusted_hosts"),
        ({"vowlc.toml": "trusted_hosts = []\ntrusted-hosts = []"}, "set twice"),
        ({"vowlc.toml": "vars.N = [1]"}, "`vars.N`"),
        ({"vowlc.toml": "vars.N = 1\n[tool.vowlc]"}, "some are not"),
        ({"vowlc.toml": "vars = " + "[" * 5000}, "invalid TOML"),
        ({"vowlc.toml": "vars.N = 1".encode("utf-32")}, ""),
        ({"vowlc.toml/file": ""}, "not a regular file"),
    ],
)
def test_invalid_settings_name_file_and_cause(check, files, cause):
    outcome = check(CONTRACT, DATA | files)
    assert outcome.exit == 2
    assert ".toml" in outcome.err
    assert cause in outcome.err


@pytest.fixture
def plan_path(check):
    check(CONTRACT.replace("name: a", "name: apiVersion"), {"t.csv": "apiVersion\n1\n"})
    vowlc("compile", "contract.yaml", "--dialect", "duckdb", "-o", "out")
    return Path("out/plan.json")


def test_plan_with_api_version_column_runs(plan_path):
    assert vowlc("run", plan_path, "--data", "t.csv").exit == 0


def test_truncated_plan_is_an_error(plan_path):
    text = plan_path.read_text().rstrip()
    for length in range(0, len(text), len(text) // 15):
        plan_path.write_text(text[:length])
        outcome = vowlc("run", plan_path, "--data", "t.csv")
        assert outcome.exit == 2
        assert "plan.json" in outcome.err


@pytest.mark.parametrize("edit", [{"blocking": None}, {"blocking": "false"}, {"line": "1"}, {"id": 1}, {"says": []}])
def test_mistyped_plan_field_is_an_error(plan_path, edit):
    plan = json.loads(plan_path.read_text())
    plan["checks"][-1] |= edit
    plan_path.write_text(json.dumps(plan))
    assert "the plan is damaged" in vowlc("run", plan_path, "--data", "t.csv").err


def test_plan_without_checks_is_an_error(plan_path):
    plan_path.write_text(json.dumps(json.loads(plan_path.read_text()) | {"checks": [], "statements": []}))
    assert vowlc("run", plan_path, "--data", "t.csv").exit == 2


def test_json_contract_is_not_a_plan(check):
    contract = {"format": 1, "kind": "DataContract", "schema": [{"name": "t", "description": "dialect"}]}
    check(CONTRACT, DATA | {"plan.json": json.dumps(contract)})
    assert vowlc("run", "plan.json", "--data", "t.csv").exit == 0


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Comment.\n",
        contract_text(""),
        contract_text("schema:"),
        contract_text("schema: []"),
        contract_text("schema:\n- name: t\n  properties:"),
        contract_text("schema:\n- name: t\n  properties:\n  - name: a\n    required:"),
        contract_text("schema:\n- name: t\n  quality:\n  -"),
    ],
)
def test_truncated_contract_does_not_pass(tmp_path, text):
    write_files(tmp_path, DATA | {"c.yaml": text})
    assert vowlc("run", tmp_path / "c.yaml", "--data", tmp_path).exit == 2


AUDIT = "AUDIT (name positive);\nSELECT * FROM @this_model WHERE (a < 0);"
MODEL = "MODEL (name t, audits (positive));\nSELECT 1 AS a;"


@pytest.mark.parametrize(
    "files",
    [
        {"audits/other.sql": ""},
        {"audits/other.sql": "AUD"},
        {"models/other.sql": " \n"},
        {"models/other.sql": "MOD"},
        {"config.yaml": ""},
        *({"audits/positive.sql": AUDIT[:length]} for length in (3, 12, 22, 29, 37, 54, 60)),
        *({"models/t.sql": MODEL[:length]} for length in (3, 13, 24, 31)),
    ],
)
def test_truncated_audit_project_does_not_pass(tmp_path, files):
    write_files(tmp_path, DATA | {"audits/positive.sql": AUDIT, "models/t.sql": MODEL})
    assert vowlc("audit", tmp_path, "--data", tmp_path).exit == 0
    write_files(tmp_path, files)
    assert vowlc("audit", tmp_path, "--data", tmp_path).exit == 2
