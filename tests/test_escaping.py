"""Text from data, file names and contracts is inert for terminals and CI runners."""

import json
import re
from xml.etree import ElementTree

import pytest

from support.cli import vowlc
from vowlc.runtime.reports import FORMATS

COMMANDS = ["::warning::x", "##[error]x", "##vso[task.complete]x", "\x1b]0;x\x07", "\x9b2J"]


def assert_inert(outcome, *, allows_own_commands=False):
    output = outcome.out + outcome.err
    assert not re.search(r"##\w*\[|[\x00-\x08\x0b-\x1f\x80-\x9f]", output), output
    commands = re.findall(r"(?m)^\s*::.*", output)
    assert not [line for line in commands if not (allows_own_commands and "title=" in line)]


@pytest.mark.parametrize("text", COMMANDS)
def test_command_is_inert_in_every_output(check, text):
    column = {"name": "v", "logicalType": "string", "logicalTypeOptions": {"maxLength": 0}}
    rule = {"description": text, "query": "SELECT DISTINCT * FROM t", "mustBe": 0}
    body = f"schema: {json.dumps([{'name': 't', 'properties': [column, {'name': f'{text}2'}], 'quality': [rule]}])}"
    files = {"t.csv": f'"{text}",v\n1,"{text}"\n'}
    for report_format in FORMATS:
        outcome = check(body, files, *(() if report_format == "github" else ("--show-rows", "3")), format=report_format)
        assert outcome.exit == 1
        assert_inert(outcome, allows_own_commands=report_format == "github")
        if report_format == "json":
            assert outcome.checks["t.v.maxLength"]["rows"] == [{text: "1", "v": text}]
        if report_format == "junit":
            ElementTree.fromstring(outcome.out)
    assert_inert(vowlc("run", "contract.yaml", "--data", ".", "--dry-run"))
    assert_inert(vowlc("compile", "contract.yaml", "--dialect", "duckdb"))
    assert_inert(vowlc("run", text))
    assert_inert(vowlc("run", "--timeout", text))
    assert_inert(vowlc("lint", "contract.yaml"))
    assert_inert(vowlc("init", "t.csv"))


def test_compile_never_prints_altered_sql(check, tmp_path):
    check("schema: [{name: t, properties: [{name: '##[x]', required: true}]}]")
    outcome = vowlc("compile", "contract.yaml", "--dialect", "duckdb")
    assert (outcome.exit, outcome.out) == (2, "")
    assert vowlc("compile", "contract.yaml", "--dialect", "duckdb", "-o", "out").exit == 0
    assert '"##[x]"' in (tmp_path / "out" / "checks.sql").read_text()
