"""One suite for every engine: each case through `run`, and by executing a script in the engine's own client."""

import re

import pytest
import yaml

from support.cases import assert_verdicts, load_cases, write_case
from support.cli import vowlc
from support.scripts import execute_script
from support.zetasql import connected

# A query takes them a tenth of a second or more, so they leave out the modes that only repeat a case's SQL.
SLOW = ("spark", "trino", "bigquery")


def trusts_its_types(case):
    """Whether each declared column exists, by that very name and with that type, as `compile` takes for granted."""
    if "contract" not in case or "tables" not in case or "files" in case or case["exit"] == 2:
        return False
    families = {"text": "string", "bigint": "integer", "double": "number", "decimal": "number"}
    for table in yaml.safe_load(case["contract"]).get("schema", []):
        stored = case["tables"].get(table.get("physicalName", table["name"]), {}).get("columns")
        for column in table.get("properties", []):
            type = re.sub(r"\(.*", "", (stored or {}).get(column.get("physicalName", column["name"]), ""))
            if column.get("logicalType") != families.get(type, type):
                return False
        if stored is None or (" / " in case["contract"] and len(table.get("properties", [])) < len(stored)):
            return False
    return "--strict" not in case.get("args", []) and "{schema}" not in case["contract"]


CASES = load_cases("odcs*.yaml", "audits*.yaml")
ON_TABLES = [
    case for case in CASES if "tables" in case.values[0] and "--fail-fast" not in case.values[0].get("args", [])
]


@pytest.fixture
def command(engine, case, tmp_path, monkeypatch):
    write_case(case, tmp_path)
    monkeypatch.chdir(tmp_path)
    if "tables" in case:
        engine.load(case["tables"])
    source = connected(engine, monkeypatch) if "tables" in case else ["--data", "."]
    return [*(["run", "contract.yaml"] if "contract" in case else ["audit", "-p", "."]), *source, *case.get("args", [])]


def assert_run(case, *arguments):
    outcome = vowlc(*arguments, "--format", "json", env=case.get("env"))
    assert_verdicts({id: (*verdict, outcome.checks[id]["message"]) for id, verdict in outcome.verdicts.items()}, case)
    assert outcome.exit == case["exit"], outcome.err
    return outcome


def assert_script(engine, case, script):
    verdicts, raised = execute_script(engine, script)
    # A statement that raises returns no row, and only `run` has `--strict` and can match a pattern locally.
    errors = {id for id, (status, *_) in case["expect"].items() if status == "error"}
    absent = {id for id in errors if id not in verdicts or "--strict" in case.get("args", [])}
    assert len(raised) <= len(absent), raised
    for id in re.findall(r"^-- (\S+): .*`vowlc run` matches it locally", script, re.MULTILINE):
        assert verdicts[id] == ("error", None)
        verdicts[id] = (*case["expect"].get(id, ["passed"]), None)
    assert_verdicts(verdicts | dict.fromkeys(absent, ("error", None)), case)


def counts_failing_rows(check):
    """Whether the message says that the value is a number of rows, under a threshold that no rows would meet."""
    is_row_count = re.match(r"(the query lists )?[\d,]+ rows?\b", check["message"])
    return check["status"] in ("failed", "warned") and is_row_count and re.match(r"= 0$|<", check["expected"])


@pytest.mark.parametrize("case", CASES)
def test_run(case, command):
    outcome = assert_run(case, *command, "--show-rows", "100")
    notices = [notice for notice in outcome.report["notices"] if "could not be fetched" in notice]
    assert all("the pattern is matched outside the engine" in notice for notice in notices), notices
    for check in filter(counts_failing_rows, outcome.checks.values()):
        has_notice = check["id"] in "".join(notices).replace(",", " ").split()
        assert len(check.get("rows", ())) == (0 if has_notice else min(check["value"], 100)), check


@pytest.mark.not_engines(*SLOW)
@pytest.mark.parametrize("case", CASES)
def test_plain_plan(case, command):
    assert_run(case, *command, "--no-optimize")


@pytest.mark.parametrize("case", ON_TABLES)
def test_script(engine, case, command):
    """The one that a DBA gets, where the case allows. Else the one that was compiled against the catalog."""
    if trusts_its_types(case):
        compiled = vowlc("compile", "contract.yaml", "--dialect", engine.name, *case.get("args", []))
        assert_script(engine, case, compiled.out)
    if not trusts_its_types(case) or engine.name not in SLOW:
        assert_script(engine, case, vowlc(*command, "--dry-run", env=case.get("env")).out)


@pytest.mark.not_engines("spark", "trino")
@pytest.mark.parametrize("case", [case for case in ON_TABLES if trusts_its_types(case.values[0])])
def test_stored_plan(engine, case, command, monkeypatch):
    vowlc("compile", "contract.yaml", "--dialect", engine.name, "-o", "out", *case.get("args", []))
    assert_run(case, "run", "out/plan.json", *connected(engine, monkeypatch))
