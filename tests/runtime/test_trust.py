"""Credentials and values from the environment go only to trusted hosts. Every connection is to a mock on loopback."""

import os
import random
import socket
import struct
import threading
from contextlib import suppress
from urllib.parse import urlsplit

import duckdb
import pytest

from support.cli import contract_text, vowlc, write_files
from vowlc.runtime.connection import EngineError
from vowlc.runtime.databases import DatabaseSource
from vowlc.runtime.trust import parse_authority

SECRET = "Dummy7secret7value"
TABLE = "schema: [{name: t, properties: [{name: n, required: true}]}]"


@pytest.fixture(autouse=True)
def isolate_credentials(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in list(os.environ):
        if name.startswith(("PG", "VOWLC_", "AWS_", "AZURE_", "SPARK_", "NETRC")):
            monkeypatch.delenv(name)


@pytest.fixture
def run_server(check, monkeypatch):
    def run_server(server, *arguments, files=None, **environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        body = f"servers: [{{server: s, {server}}}]\n{TABLE}"
        return check(body, files, *arguments, data=("--server", "s"), format="text")

    return run_server


@pytest.fixture
def connections(monkeypatch):
    """Replace every driver and object store client, and record each attempt to connect."""
    attempts = []

    def record_attempt(*arguments, **options):
        attempts.append(arguments)
        raise EngineError("mock driver")

    monkeypatch.setattr(DatabaseSource, "connect", record_attempt)
    monkeypatch.setattr("pyarrow.fs.S3FileSystem", record_attempt)
    monkeypatch.setattr("pyarrow.fs.AzureFileSystem", record_attempt)
    return attempts


@pytest.fixture
def mock_postgres():
    """Request a cleartext password from each client. Yield the port and the bytes received."""
    received = bytearray()

    def serve(listener):
        with suppress(OSError):
            while True:
                with listener.accept()[0] as client:
                    while len(message := client.recv(4096)) == 8:  # SSLRequest or GSSENCRequest.
                        client.sendall(b"N")
                    received.extend(message)
                    client.sendall(b"R" + struct.pack("!ii", 8, 3))
                    received.extend(client.recv(4096))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=(listener,), daemon=True).start()
        yield listener.getsockname()[1], received
        listener.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize("source", ["VOWLC_POSTGRES_PASSWORD", "VOWLC_POSTGRES_USER", "PGPASSWORD", "PGUSER", "pgpass"])
def test_postgres_credentials_reach_only_trusted_host(source, mock_postgres, run_server, tmp_path, monkeypatch):
    port, received = mock_postgres
    if source == "pgpass":
        (tmp_path / ".pgpass").write_text(f"*:*:*:*:{SECRET}\n")
        (tmp_path / ".pgpass").chmod(0o600)
    else:
        monkeypatch.setenv(source, SECRET)
    server = f"type: postgres, host: 127.0.0.1, port: {port}"
    outcome = run_server(server)
    assert (outcome.exit, received) == (2, b"")
    assert "--trust-host 127.0.0.1" in outcome.err
    outcome = run_server(server, "--trust-host", "127.0.0.1")
    assert SECRET.encode() in received
    assert SECRET not in outcome.out + outcome.err


def test_untrusted_postgres_gets_anonymous_login(mock_postgres, run_server):
    port, received = mock_postgres
    outcome = run_server(f"type: postgres, host: 127.0.0.1, port: {port}, database: shop")
    assert b"shop" in received
    assert 'requirement "none" failed' in outcome.err
    assert "--trust-host 127.0.0.1" in outcome.err


AWS = {"AWS_ACCESS_KEY_ID": "dummy-key", "AWS_SECRET_ACCESS_KEY": SECRET}
AZURE = {"AZURE_STORAGE_KEY": SECRET}
PASSWORD = {"PGPASSWORD": SECRET}
POSTGRES = "type: postgres, host: "


@pytest.mark.parametrize(
    ("server", "environment", "insufficient", "sufficient"),
    [
        *(
            (f"type: {engine}, host: db.invalid", {}, "other.invalid", "db.invalid")
            for engine in ("mysql", "mariadb", "oracle", "sqlserver", "databricks")
        ),
        *(
            (POSTGRES + "db.invalid", {name: SECRET}, "invalid", "db.invalid")
            for name in ("PGSERVICE", "PGOPTIONS", "PGSSLCERT", "PGPASSFILE", "VOWLC_POSTGRES_OPTIONS")
        ),
        ("type: redshift, host: db.invalid", PASSWORD, "db", "db.invalid:5439"),
        ("type: clickhouse, host: db.invalid, database: '${A}'", {"A": SECRET}, "db", "db.invalid"),
        ("type: trino, host: db.invalid", {"NETRC": "contract.yaml"}, "db", "db.invalid"),
        ("type: spark, host: db.invalid", {"SPARK_CONNECT_AUTHENTICATE_TOKEN": SECRET}, "db", "db.invalid"),
        (POSTGRES + "/run/sockets", {}, "localhost", "/run/sockets"),
        (POSTGRES + "localhost", PASSWORD, "127.0.0.1", "localhost"),
        (POSTGRES + "'a.invalid,b.invalid'", PASSWORD, "a.invalid", "a.invalid,b.invalid"),
        (POSTGRES + "DB.invalid.", PASSWORD, "b.invalid", "db.INVALID"),
        (POSTGRES + "'[0::1]:6000'", PASSWORD, "[::1]:5432", "::1"),
        (POSTGRES + "db.invalid, port: 6000", PASSWORD, "db.invalid:5432", "db.invalid:6000"),
        (POSTGRES + "'${A:-db.invalid}'", PASSWORD, "A", "db.invalid"),
        (POSTGRES + "'${A}.invalid'", {"A": SECRET}, SECRET, f"{SECRET}.invalid"),
        (POSTGRES + "'${A},b.invalid'", {"A": "a.invalid"}, "a.invalid", "b.invalid"),
        (POSTGRES + "'${GITHUB_HEAD_REF}'", {"GITHUB_HEAD_REF": "db.invalid"}, "db", "db.invalid"),
        (r"type: sqlserver, host: 'db.invalid\a'", {}, r"db.invalid\b", "db.invalid"),
        ("type: snowflake, account: a-b", {}, "snowflakecomputing.com", "a-b.snowflakecomputing.com"),
        ("type: snowflake, account: db.invalid", {}, "db.invalid", "db.invalid.snowflakecomputing.com"),
        ("type: bigquery, project: shop, dataset: other.sales", {}, "shop", "shop,other"),
        ("type: bigquery, project: shop", {}, "googleapis.com", "bigquery.googleapis.com"),
        ("type: athena, regionName: eu-west-1", {}, "amazonaws.com", "athena.eu-west-1.amazonaws.com"),
        ("type: athena, stagingDir: 's3://b/x'", {}, "b", "b.s3.amazonaws.com"),
        ("type: s3, location: 's3://b/x'", AWS, "b", "b.s3.amazonaws.com"),
        ("type: s3, location: 's3://b/${A}'", {"A": SECRET}, "a.s3.amazonaws.com", "s3.amazonaws.com"),
        ("type: s3, location: 's3://b/x', endpointUrl: 'http://[::1]:9'", AWS, "s3.amazonaws.com", "[::1]:9"),
        ("type: s3, location: 's3://${A}/x', endpointUrl: db.invalid", {"A": SECRET}, "db", "https://db.invalid"),
        ("type: azure, location: 'abfss://c@a.dfs.core.windows.net'", AZURE, "a", "a.blob.core.windows.net"),
        ("type: azure, location: 'http://localhost:9/a/c'", AZURE, "a.blob.core.windows.net", "localhost"),
    ],
)
def test_connection_requires_trust(server, environment, insufficient, sufficient, connections, run_server):
    outcome = run_server(server, "--trust-host", insufficient, **environment)
    assert (outcome.exit, connections) == (2, [])
    assert "--trust-host" in outcome.err
    assert SECRET.lower() not in (outcome.out + outcome.err).lower()
    run_server(server, "--trust-host", sufficient)
    assert len(connections) == 1


@pytest.mark.parametrize(
    ("server", "environment"),
    [
        (POSTGRES + "'${A}'", {"A": "a.invalid,b.invalid", **PASSWORD}),
        (POSTGRES + "'${A:-b.invalid}:${B}'", {"A": "a.invalid", "B": "6000", **PASSWORD}),
        (POSTGRES + "db.invalid", {"VOWLC_TRUSTED_HOSTS": "a.invalid, db.invalid", **PASSWORD}),
        (POSTGRES + "db.invalid", {"PGDATA": "/data"}),
        ("type: clickhouse, host: db.invalid", PASSWORD),
        ("type: trino, host: db.invalid", {}),
        ("type: databricks", {"DATABRICKS_TOKEN": SECRET}),
        ("type: s3, location: 's3://public/x'", {}),
        ("type: s3, location: 's3://${A}/x'", {"A": "bucket", **AWS}),
        ("type: s3, location: 's3://b/x', endpointUrl: '${A}'", {"A": "http://db.invalid:9", **AWS}),
        ("type: s3, location: 's3://b/x'", {"AWS_ENDPOINT_URL": "http://db.invalid:9", **AWS}),
        ("type: azure, location: 'az://c/x'", {"AZURE_STORAGE_ACCOUNT": "account", **AZURE}),
    ],
)
def test_connection_needs_no_trust_option(server, environment, connections, run_server):
    run_server(server, **environment)
    assert len(connections) == 1


def test_setting_trusts_host(connections, run_server):
    run_server(POSTGRES + "db.invalid", files={"vowlc.toml": 'trusted-hosts = ["db.invalid"]'}, **PASSWORD)
    assert len(connections) == 1


@pytest.mark.parametrize(
    "server",
    [
        *(
            f"type: clickhouse, host: 'a.invalid{suffix}'"
            for suffix in ("@b.invalid", ",b.invalid", ":1@b.invalid", "/x", "#", "%2eb", " b", "\\@b", "\u3002b")
        ),
        "type: snowflake, account: 'a.invalid/#'",
        "type: athena, regionName: 'a.invalid/'",
        "type: s3, location: 's3://b/x', endpointUrl: 'http://a.invalid:1@b.invalid'",
        "type: s3, location: 's3://b/x', endpointUrl: 'http://${A}:${B:-1@b.invalid}'",
        "type: s3, location: 's3://a.invalid@b/x'",
    ],
)
def test_ambiguous_host_is_rejected(server, connections, run_server):
    outcome = run_server(server, "--trust-host", "a.invalid", A="a.invalid", **AWS)
    assert (outcome.exit, connections) == (2, [])


def test_accepted_host_is_what_url_parser_reads():
    generator, accepted_count = random.Random(1), 0
    for _ in range(5000):
        text = "".join(generator.choices(["a", "B", "1", ".", ":", "@", "/", "#", "?", "%", "-", ",", "\n"], k=4))
        if (authority := parse_authority(f"a{text}")) and ":" not in authority.host:
            url = urlsplit(f"//a{text}")
            assert (authority.canonical_host, authority.port) == (url.hostname.removesuffix("."), url.port)
            accepted_count += 1
    assert accepted_count > 100


def test_gateway_default_is_not_trusted(connections, tmp_path, monkeypatch):
    connection = """{type: postgres, host: "{{ env_var('DB_HOST', 'db.invalid') }}"}"""
    model = "MODEL (name s.t, audits (not_null(columns := n))); SELECT 1 AS n"
    write_files(tmp_path, {"config.yaml": f"gateways:\n  g:\n    connection: {connection}", "models/t.sql": model})
    outcome = vowlc("audit", tmp_path, "--server", "g", env=PASSWORD)
    assert (outcome.exit, connections) == (2, [])
    assert "--trust-host db.invalid" in outcome.err
    vowlc("audit", tmp_path, "--server", "g", env=PASSWORD | {"DB_HOST": "a.invalid"})
    assert len(connections) == 1


SCHEMA_CONTRACT = """
    servers: [{server: s, type: postgres, host: db.invalid, database: '${A}', schema: '${A:-public}'}]
    schema: [{name: t, quality: [{query: "SELECT REVERSE('{schema}')", mustBe: x}]}]
"""


def test_query_cannot_read_environment_through_named_server(check, monkeypatch):
    monkeypatch.setenv("A", SECRET)
    assert check(SCHEMA_CONTRACT, {"t.csv": "n\n1\n"}, "--server", "s").faults == {"t.sql": ("failed", "niam")}


def test_compile_takes_schema_from_arguments_only(tmp_path):
    write_files(tmp_path, {"c.yaml": contract_text(SCHEMA_CONTRACT)})
    command = ("compile", tmp_path / "c.yaml", "--dialect", "postgres", "--server", "s")
    outcome = vowlc(*command, env={"A": SECRET})
    assert (outcome.exit, outcome.out) == (2, "")
    assert '--var A="$A"' in outcome.err
    for arguments in (("--var", "A=sales"), ("--schema", "sales")):
        script = vowlc(*command, *arguments, env={"A": SECRET}).out
        assert "REVERSE('sales')" in script
        assert SECRET.lower() not in script.lower()


@pytest.mark.engines("postgres")
def test_schema_from_environment_must_exist(engine, check, monkeypatch):
    url = urlsplit(engine.url)
    engine.load({"t": {"columns": {"n": "bigint"}, "rows": [[1]]}})
    body = f"""
        servers: [{{server: s, type: postgres, host: '${{H}}', database: {url.path[1:]}, schema: '${{A}}'}}]
        schema: [{{name: public.t, quality: [{{id: q, query: "SELECT REVERSE('{{schema}}')", mustBe: x}}]}}]
    """
    monkeypatch.setenv("H", f"{url.hostname}:{url.port}")
    monkeypatch.setenv("PGUSER", url.username)
    monkeypatch.setenv("A", "public")
    assert check(body, data=("--server", "s")).exit == 1
    monkeypatch.setenv("A", SECRET)
    outcome = check(body, data=("--server", "s"))
    assert outcome.exit == 2
    assert SECRET[::-1] not in outcome.out


@pytest.mark.parametrize("schema", [SECRET, f'{SECRET}"x'])
def test_environment_schema_is_in_no_output(check, monkeypatch, schema):
    with duckdb.connect("shop.duckdb") as database:
        quoted = schema.upper().replace('"', '""')
        database.execute(f'CREATE SCHEMA "{quoted}"; CREATE TABLE "{quoted}".t AS SELECT 1 AS n')
    monkeypatch.setenv("A", schema)
    body = f"servers: [{{server: s, type: duckdb, database: shop.duckdb, schema: '${{A}}'}}]\n{TABLE}"
    outcomes = [check(body, data=()), vowlc("run", "contract.yaml", "--dry-run")]
    assert [outcome.exit for outcome in outcomes] == [0, 0]
    assert "SELECT" in outcomes[1].out
    outcomes.append(vowlc("lint", "contract.yaml", "--server", "s"))
    assert not [outcome for outcome in outcomes if SECRET.lower() in (outcome.out + outcome.err).lower()]
