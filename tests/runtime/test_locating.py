"""Which files make a table: folders, globs, partitions, database files and servers."""

import io
import os
import sqlite3
from contextlib import closing

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.cli import contract_text, vowlc, write_files

BODY = "schema: [{name: t, properties: [{name: v, required: true}], quality: [{metric: rowCount, mustBe: 0}]}]\n"
TWO = BODY.replace("schema: [", "schema: [{name: u, properties: [{name: v}]}, ")
ROW = "v,w\n1,2\n"


def parquet(**columns):
    pq.write_table(pa.table(columns), buffer := io.BytesIO())
    return buffer.getvalue()


def rows(outcome):
    return outcome.verdicts["t.rowCount"][1]


def said(outcome):
    return " ".join([outcome.err, *(each["message"] for each in outcome.checks.values())])


@pytest.mark.parametrize(
    ("names", "data", "count"),
    [
        (["t.csv", "u.csv"], ".", 1),
        (["T.CSV"], ".", 1),
        (["t/a.csv", "t/deep/b.csv", "t/_SUCCESS", "t/.a.csv.crc", "t/_temporary/c.csv"], ".", 2),
        (["t-2030-01.csv", "t-2030-02.csv", "u.csv"], ".", 2),
        (["t/y=1/0.csv", "t/y=2/0.csv", "t/_SUCCESS"], "t/*", 2),
        (["t/y=1/0.csv", "t/y=2/0.csv", "u/0.csv"], "**/*.csv", 2),
        (["it's [1]*?/t.csv", "it's 1xx/t.csv"], "it's [1]*?", 1),
        (["[a].csv", "a.csv"], "t=[a].csv", 1),
        (["x/t.csv", "x/u.csv"], "x/{model}.csv", 1),
    ],
)
def test_the_files_of_a_table(check, names, data, count):
    assert rows(check(TWO, dict.fromkeys(names, ROW), data=("--data", data))) == count


@pytest.mark.parametrize("name", ["shop.t.csv", "shop/t.csv", "t.csv"])
@pytest.mark.parametrize("data", [".", "**/*.csv"])
def test_a_qualified_name(check, name, data):
    body = TWO.replace("name: t,", "name: x, physicalName: shop.t,")
    assert check(body, {name: ROW}, data=("--data", data)).verdicts["x.rowCount"][1] == 1


def test_a_file_that_is_given_twice_is_read_once(check, tmp_path):
    assert rows(check(BODY, {"t.csv": ROW}, "--data", tmp_path / "t.csv")) == 1


def test_links_are_followed_but_not_in_circles(check, tmp_path):
    write_files(tmp_path, {"t/a.csv": ROW, "elsewhere/b.csv": ROW})
    (tmp_path / "t/more").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "t/loop").symlink_to(tmp_path / "t")
    assert rows(check(BODY)) == 2


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"t.xlsx": "x"}, "t.xlsx is not read"),
        ({"t.csv": ROW, "t.json": "[]"}, "could be t.csv or t.json"),
        ({"t/a.csv": ROW, "t/b.csv": "1,2\n3,4\n"}, "t/b.csv: its first line names no column"),
        ({"t/0.parquet": parquet(v=[1]), "t/_delta_log/0.json": "{}"}, "t is a Delta table"),
        ({"t/y=1/a.csv": ROW, "t/b.csv": ROW}, "t/b.csv and t/y=1/a.csv are not partitioned alike"),
        ({"t.parquet": parquet(v=[1])[:-20]}, "t.parquet: the Parquet file is truncated"),
        ({"t.parquet": b""}, "t.parquet: the file is empty"),
    ],
)
def test_what_cannot_be_a_table_is_named(check, files, cause):
    outcome = check(BODY, files)
    assert outcome.exit != 0
    assert cause in said(outcome)


@pytest.mark.parametrize("name", ["b.csv", "b.json", "b.parquet"])
def test_a_file_that_cannot_be_opened_takes_no_other_table_with_it(check, tmp_path, name):
    (tmp_path / "t").mkdir()
    (tmp_path / "t" / name).symlink_to("gone")
    outcome = check(TWO, {"u.csv": ROW})
    assert (outcome.exit, outcome.verdicts["u.v.present"]) == (2, ("passed", 0))
    assert f"t/{name}" in outcome.checks["t.rowCount"]["message"]


@pytest.mark.parametrize(
    "files",
    [
        {"t/a.csv": "w,V\n1,2\n", "t/b.csv": "x;w\n1;2\n"},
        {"t/a.parquet": parquet(w=[1], V=[2]), "t/b.parquet": parquet(x=[{"v": 1}], w=[2])},
    ],
    ids=["csv", "parquet"],
)
def test_files_with_other_columns_are_joined_by_name(check, files):
    body = BODY.replace("properties: [", "properties: [{name: w}, ")
    outcome = check(body, files)
    assert outcome.faults == {"t.v.required": ("failed", 1), "t.rowCount": ("failed", 2)}
    assert outcome.report["notices"] == [f"`v` counts as NULL in {list(files)[1]}, which has no such column"]


@pytest.mark.parametrize(
    "last",
    [{"v": [9, None, 1], "w": [0.5, float("nan"), 0.5]}, {"w": [0.5, float("nan"), 0.5], "v": [9, None, 1]}],
    ids=["the same schema", "another order"],
)
def test_the_first_parquet_file_does_not_speak_for_the_rest(check, last):
    body = """
        schema:
          - name: t
            properties:
              - {name: v, logicalType: integer, required: true, unique: true, logicalTypeOptions: {maximum: 5}}
              - {name: w, logicalType: number, logicalTypeOptions: {maximum: 5}}
    """
    files = {f"t/{n}.parquet": parquet(v=[n], w=[0.5]) for n in range(3)} | {"t/9.parquet": parquet(**last)}
    faults = dict.fromkeys(["t.v.required", "t.v.maximum", "t.w.maximum"], ("failed", 1))
    assert check(body, files).faults == {**faults, "t.v.unique": ("failed", 2)}


@pytest.mark.parametrize(
    ("suffix", "content"),
    [("csv", 'Title\n"\nv\n1\n'), ("json", '{"v": 1}'), ("parquet", parquet(v=[1]))],
    ids=list("cjp"),
)
def test_partitions_are_columns_and_the_folders_above_them_are_not(check, suffix, content):
    body = """
        schema:
          - name: t
            properties:
              - {name: v, logicalType: integer, logicalTypeOptions: {maximum: 1}}
              - {name: year, logicalType: integer, logicalTypeOptions: {minimum: 2030}}
              - {name: zip, logicalType: string, logicalTypeOptions: {minLength: 4}}
              - {name: env}
            quality: [{query: 'SELECT SUM(year) FROM t', mustBe: 4059}]
    """
    above = "env=prod/v=7"
    files = {f"{above}/t/{folders}/0.{suffix}": content for folders in ("year=2029/zip=0123", "year=2030/zip=1234")}
    outcome = check(body, files, data=("--data", f"./{above}"))
    assert outcome.faults == {"t.year.minimum": ("failed", 1), "t.env.present": ("failed", 1)}


def test_a_table_that_no_selected_check_reads_is_not_opened(check):
    outcome = check(TWO, {"t.csv": ROW, "u.csv": f"Title\n{ROW}"}, "--select", "t")
    assert (rows(outcome), outcome.report.get("notices", [])) == (1, [])


def database(name, script):
    with closing(duckdb.connect(name)) as db:
        db.execute(script)


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("data", ["x.sqlite", "x.db", "t=x.db"])
def test_a_sqlite_file_is_known_by_its_content(check, here, data):
    with closing(sqlite3.connect(data.removeprefix("t="))) as db:
        db.executescript("CREATE TABLE t (v); INSERT INTO t VALUES (1), (2)")
    assert rows(check(BODY, data=("--data", data))) == 2


def test_a_table_in_two_databases_is_refused(check, here):
    for name in ("a.duckdb", "b.duckdb"):
        database(name, "CREATE TABLE t AS SELECT 1 AS v")
    assert "it is in a.duckdb and b.duckdb" in said(check(BODY, data=("--data", "*.duckdb")))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda whole: b"", "not a valid DuckDB database"),
        (lambda whole: whole[:-5000], "Could not read enough bytes"),
        (lambda whole: whole[:600_000] + bytes(8) + whole[600_008:], "Corrupt database file"),
    ],
    ids=["empty", "cut short", "overwritten"],
)
def test_a_damaged_database_is_an_error(check, here, tmp_path, damage, cause):
    database("x.duckdb", "CREATE TABLE t AS SELECT hash(n) AS v FROM range(200000) r(n)")
    body = "schema: [{name: t, quality: [{query: SELECT SUM(v) FROM t, mustBeGreaterThan: 0}]}]"
    outcome = check(body, {"x.duckdb": damage((tmp_path / "x.duckdb").read_bytes())}, data=("--data", "x.duckdb"))
    assert outcome.exit == 2
    assert cause in outcome.out + outcome.err


@pytest.mark.parametrize("schema", ["sales", "main"])
@pytest.mark.parametrize("data", [["t.csv"], ["t.parquet"], ["x.duckdb"], ["other.duckdb", "t.csv"]], ids=str)
def test_a_plan_that_was_compiled_for_a_schema(here, tmp_path, schema, data):
    write_files(tmp_path, {"c.yaml": contract_text(BODY), "t.csv": "v\n1\n2\n", "t.parquet": parquet(v=[1, 2])})
    other = "main" if schema == "sales" else "sales"
    database(
        "x.duckdb",
        f"CREATE SCHEMA sales; CREATE TABLE {schema}.t AS FROM range(2) r(v); CREATE TABLE {other}.t (v INT)",
    )
    database("other.duckdb", "CREATE TABLE u (v INT)")
    assert vowlc("compile", "c.yaml", "--dialect", "duckdb", "--schema", schema, "-o", "out").exit == 0
    outcome = vowlc("run", "out/plan.json", *(f"--data={each}" for each in data), "--format", "json")
    assert outcome.faults == {"t.rowCount": ("failed", 2)}


class TestServers:
    @pytest.fixture
    def run(self, here, tmp_path):
        def run(server, files, *arguments):
            contract = contract_text(f"{BODY}servers: [{{server: s, {server}}}]")
            write_files(tmp_path / "team [a]", {"c.yaml": contract, **files})
            return vowlc("run", "team [a]/c.yaml", "--format", "json", *arguments)

        return run

    @pytest.mark.parametrize(
        ("settings", "files", "count"),
        [
            ("format: csv, path: './{model}.csv'", {"t.csv": ROW}, 1),
            ("format: csv, path: 'd/{model}/*'", {"d/t/1.csv": ROW, "d/t/2": ROW, "d/t/_SUCCESS": "x"}, 2),
            ("format: csv, path: 'd/*.dat'", {"d/1.dat": ROW, "d/2.dat": ROW}, 2),
            ("format: csv, path: d", {"d/t.csv": ROW, "d/t.json": "[]"}, 1),
            ("format: parquet, path: d", {"d/0": parquet(v=[1]), "d/README.txt": "x"}, 1),
            ("format: csv, path: t.csv, delimiter: '~'", {"t.csv": "v~w\n1,2~3\n"}, 1),
            ("format: csv, path: t.csv, encoding: ISO-8859-1", {"t.csv": b"v\n\xe9\n"}, 1),
            ("format: json, path: t.json, delimiter: array", {"t.json": '[{"v": 1}]'}, 1),
        ],
    )
    def test_local(self, run, settings, files, count):
        assert run(f"type: local, {settings}", files).faults == {"t.rowCount": ("failed", count)}

    def test_duckdb(self, run):
        os.mkdir("team [a]")
        database("team [a]/t.duckdb", "CREATE SCHEMA s; CREATE TABLE s.t AS FROM range(3) r(v)")
        assert rows(run("type: duckdb, database: t.duckdb, schema: s", {})) == 3
        assert rows(run("type: duckdb, database: '*.duckdb', schema: s", {})) == 3
        assert rows(run("type: duckdb, database: '{model}.duckdb', schema: s", {})) == 3

    def test_a_path_elsewhere_is_read_only_if_the_server_is_named(self, run, tmp_path_factory):
        write_files(outside := tmp_path_factory.mktemp("outside"), {"t.csv": ROW})
        server = f"type: local, format: csv, path: '{outside}/*.csv'"
        assert "outside the contract's folder" in run(server, {}).err
        assert rows(run(server, {}, "--server", "s")) == 1

    @pytest.mark.parametrize(
        ("server", "arguments", "cause"),
        [
            ("type: local, format: delta, path: t", [], "the format `delta` is not supported"),
            ("type: local, format: csv, path: t, encoding: zip", [], "the encoding is unknown"),
            ("type: s3, location: 's3://b/t', endpointUrl: 'http://127.0.0.1:1'", [], "`--server` with one of s"),
            ("type: s3, location: 'b/t'", ["--server", "s"], "is no S3 location"),
            ("type: azure, location: 'ftp://b/t'", ["--server", "s"], "is no Azure location"),
        ],
    )
    def test_what_is_refused(self, run, server, arguments, cause):
        outcome = run(server, {}, *arguments)
        assert outcome.exit == 2
        assert cause in outcome.err
