"""Secrets appear in no output, and values that only resemble them stay intact."""

import json
import random
import string
from pathlib import Path
from urllib.parse import quote, quote_plus

import duckdb
import pytest

import vowlc as api
from support.cli import contract_text, vowlc
from vowlc.redaction import RedactionScope, redact, redact_sql, register_secret
from vowlc.runtime.reports import FORMATS

SECRET = "Dummy7Secret7Value"
CONTRACT = """
    servers: [{server: local, type: duckdb, database: shop.duckdb, schema: '${SCHEMA}'}]
    schema: [{name: t, properties: [{name: v, logicalType: string, logicalTypeOptions: {maxLength: 0}}]}]
"""


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("contract.yaml").write_text(contract_text(CONTRACT))


def create_table(schema, value="x"):
    with duckdb.connect("shop.duckdb") as connection:
        connection.execute(
            f"""CREATE SCHEMA IF NOT EXISTS "{schema}"; CREATE TABLE "{schema}".t AS SELECT '{value}' v"""
        )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("postgres://me:pw@host/db", "postgres://me:***@host/db"),
        ("postgres:/me:p@ss/w:d@host/db: not found", "postgres:/me:***@host/db: not found"),
        ("redis://:pw@host", "redis://:***@host"),
        ("postgres://me@example.com:pw@host", "postgres://me@example.com:***@host"),
        ("no server `me:pw@host/db`", "no server `me:***@host/db`"),
        ("https://token@host/c.yaml", "https://***@host/c.yaml"),
        ("x://host/db?user=me&Password=pw&role=r", "x://host/db?user=me&Password=***&role=r"),
        ("https://host/t.csv?sv=1&sig=a%2Fb", "https://host/t.csv?sv=1&sig=***"),
        ("host=db password='p w' port=1", "host=db password=*** port=1"),
        ("postgres://reader@localhost:5432/library", "postgres://reader@localhost:5432/library"),
    ],
)
def test_url_secrets_are_redacted(text, expected):
    assert redact(text) == expected


def test_every_form_of_a_secret_is_redacted():
    generator = random.Random(1)
    for _ in range(100):
        secret = "q" + "".join(generator.choices(string.ascii_letters + "@/ '\"%é\\", k=generator.randrange(8, 80)))
        forms = [secret.upper(), secret.lower(), quote(secret, safe=""), quote_plus(secret), repr(secret)[1:-1]]
        with RedactionScope().activate():
            register_secret(secret)
            assert {redact(f"`{form}`") for form in [*forms, secret.replace('"', '""')]} == {"`***`"}, secret
            assert secret[:8] not in redact(secret[:63])  # PostgreSQL truncates an identifier.


def test_short_values_leave_counts_and_locations_intact():
    with RedactionScope().activate():
        register_secret("1")
        register_secret("main")
        assert redact("c.yaml:1:1: 1 row of domain at 127.0.0.1") == "c.yaml:1:1: 1 row of domain at 127.0.0.1"
        assert redact("no schema `MAIN` at db:1, port 1") == "no schema `***` at db:***, port ***"
        assert (
            redact_sql("""SELECT 1, 'main', "main" FROM "main"."t" """)
            == """SELECT 1, 'main', "main" FROM "***"."t" """
        )


@pytest.mark.parametrize(
    "url", [f"postgres://me:{SECRET}@db/x", f"mysql://me:a, {SECRET}@db", f"x://db?token={SECRET}"]
)
def test_misplaced_url_is_redacted_by_every_command(url):
    commands = [[url], ["run", "contract.yaml", "--timeout", url], ["run", "contract.yaml", "-o", url]]
    commands += [["lint", url, "--format", "json"], ["diff", url, url], ["compile", url, "--dialect", "duckdb"]]
    for report_format in FORMATS:
        commands += [["run", *source, "--format", report_format] for source in ([url], ["--server", url])]
    for command in commands:
        outcome = vowlc(*command)
        assert outcome.exit == 2
        assert SECRET not in outcome.out + outcome.err, command
    with pytest.raises(api.VowlcError) as raised:
        api.lint(url.replace(", ", ""))
    assert SECRET not in str(raised.value)


@pytest.mark.parametrize("stored_schema", [SECRET.lower(), "other"])
def test_environment_value_is_in_no_output(stored_schema, monkeypatch):
    create_table(stored_schema)
    monkeypatch.setenv("SCHEMA", SECRET)
    outcomes = [vowlc("run", "--format", report_format, "-o", "out") for report_format in FORMATS]
    outcomes.append(vowlc("run", "--dry-run"))
    outputs = [outcome.out + outcome.err for outcome in outcomes] + [path.read_text() for path in Path().glob("out/*")]
    try:
        with api.validate_data("contract.yaml") as result:
            outputs += [*map(result.render, FORMATS), repr(result.check_results), json.dumps(result.summary)]
    except api.VowlcError as error:
        outputs.append(str(error))
    assert "***" in "".join(outputs)
    assert SECRET.lower() not in "".join(outputs).lower()


@pytest.mark.parametrize("schema", ["1", "main", "t"])
def test_common_value_leaves_ids_counts_rows_and_later_runs_intact(schema, monkeypatch):
    create_table(schema, value=schema)
    monkeypatch.setenv("SCHEMA", schema)
    check = vowlc("run", "--format", "json", "--show-rows", "1").checks["t.v.maxLength"]
    assert (check["value"], check["rows"]) == (1, [{"v": schema}])
    assert check["message"].startswith("1 row ")
    with api.validate_data("contract.yaml"), pytest.raises(api.ContractError, match=f"^/{schema}/c.yaml"):
        api.validate_data(f"/{schema}/c.yaml")
