"""A table is read only if all of its files are: none is hidden, special, or managed by a table format."""

import io
import os
import socket
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.cli import vowlc, write_files

BODY = "schema: [{name: t, properties: [{name: v}], quality: [{metric: rowCount, mustBeGreaterThan: 0}]}]\n"
ROW = "v\n1\n"


def build_parquet():
    pq.write_table(pa.table({"v": [1]}), buffer := io.BytesIO())
    return buffer.getvalue()


def get_error_text(outcome):
    assert outcome.exit == 2
    return outcome.out + outcome.err


@pytest.mark.parametrize(
    ("names", "data", "reason"),
    [
        (["t/a.csv", "t/b.csv.bz2"], ".", "unknown file extension `.csv.bz2`"),
        (["t/a.csv", "t/b.orc"], "t=t", "unknown file extension `.orc`"),
        (["t/a.csv", "t/b.xlsx"], "t/*", "unknown file extension `.xlsx`"),
        (["t/a.csv", "t/000001_0"], ".", "it has no file extension"),
        (["t/a.csv", "t/a.csv.1"], ".", "unknown file extension `.csv.1`"),
        (["t/a.csv", "t/_b.csv"], ".", "its name starts with `_`"),
        (["t/a.csv", "t/.b.csv"], ".", "its name starts with `.`"),
        (["t/a.csv", "t/_late/b.csv"], ".", "its directory `_late` starts with `_`"),
        (["t/a.csv", "t/_late/b.csv"], "t=t/**/*.csv", "its directory `_late` starts with `_`"),
        (["t.csv", "t (2).csv"], ".", "`t` is t.csv"),
        (["t.csv", "t_part2.parquet"], ".", "`t` is t.csv"),
        (["t.csv", "_t-2.csv"], ".", "`t` is t.csv"),
        (["t.csv", "t.csv.bz2"], ".", "unknown file extension `.csv.bz2`"),
        (["t-1.csv", "t-2.csv.xz"], ".", "unknown file extension `.csv.xz`"),
        (["d/t-1.csv", "d/t-2.csv.xz"], "d/*", "unknown file extension `.csv.xz`"),
        (["d/part-0.csv", "d/part-1.orc"], "d", "unknown file extension `.orc`"),
    ],
)
def test_unread_file_that_may_hold_rows_is_an_error(check, names, data, reason):
    outcome = check(BODY, dict.fromkeys(names, ROW), data=("--data", data))
    assert f"{names[1]} may hold rows of `t`, but is not read: {reason}" in get_error_text(outcome)


@pytest.mark.parametrize(
    ("names", "data"),
    [
        (["t/a.csv", "t/README.txt", "t/notes.md", "t/a.csv.sha256", "t/._a.csv", "t/_stats.json"], "."),
        (["t/a.csv", "t/_SUCCESS", "t/_committed_1", "t/.ipynb_checkpoints/a.csv", "t/.git/HEAD"], "."),
        (["t/a.csv", "t/_temporary/0/b.csv"], "t=t/**/*.csv"),
        (["t.csv", "t.xlsx", "t.csv.bak", "t.odcs.yaml", "other.orc"], "."),
        (["t/_a.csv", "t/b.csv"], "t=t/_*.csv"),
        (["t/a.csv", "t/_b.csv"], "t=t/[!_]*.csv"),
        (["_raw/t/a.csv"], "_raw/*/*.csv"),
        (["t/a.csv", "metadata/notes.metadata.json"], "."),
    ],
)
def test_file_that_holds_no_rows_is_ignored(check, names, data):
    outcome = check(BODY, dict.fromkeys(names, ROW), data=("--data", data))
    assert (outcome.exit, outcome.verdicts["t.rowCount"][1]) == (0, 1)


@pytest.mark.parametrize(
    "names",
    [
        ["part-00000-9c12d441-c000.snappy.csv", "part-00001-9c12d441-c000.snappy.csv", "_SUCCESS"],
        ["data_0.csv", "data_1.csv"],
        ["ab12d44103fe46939a96a0705ddf69c1-0.csv", "1b12d44103fe46939a96a0705ddf69c1-0.csv"],
        ["sales000.csv", "sales001.csv", "README.md"],
        ["year=2029/0.csv", "year=2030/0.csv"],
    ],
)
def test_only_table_reads_a_directory_of_parts(check, names):
    outcome = check(BODY, {f"export/{name}": ROW for name in names}, data=("--data", "export"))
    assert outcome.verdicts["t.rowCount"] == ("passed", 2)


@pytest.mark.parametrize("names", [["customers.csv"], ["customers-2030.csv"], ["part-0.csv", "customers.csv"]])
def test_only_table_does_not_read_a_directory_of_other_tables(check, names):
    outcome = check(BODY, {f"export/{name}": ROW for name in names}, data=("--data", "export"))
    assert outcome.exit != 0
    assert "there is no table `t`" in outcome.out


METADATA_FILES = {
    "Delta": "_delta_log/00000000000000000000.json",
    "Hudi": ".hoodie/hoodie.properties",
    "Iceberg": "metadata/00001-9c12d441-03fe-4693-9a96-a0705ddf69c1.metadata.json",
}
ROUTES = ["lake", "lake/t", "t=lake/t", "t=lake/t/data", "lake/t/data/y=1", "lake/**/*.parquet", "link.parquet"]


@pytest.mark.parametrize("data", [*ROUTES, "lake/t/data/y=1/0.parquet", None])
@pytest.mark.parametrize("kind", METADATA_FILES)
def test_table_format_is_rejected_by_every_route(check, tmp_path, kind, data):
    (tmp_path / "link.parquet").symlink_to("lake/t/data/y=1/0.parquet")
    files = {"lake/t/data/y=1/0.parquet": build_parquet(), f"lake/t/{METADATA_FILES[kind]}": "{}"}
    body = BODY + "servers: [{server: s, type: local, format: parquet, path: 'lake/{model}/data/*/*.parquet'}]"
    assert f"{kind} table, whose files" in get_error_text(check(body, files, data=("--data", data) if data else ()))


def create_socket(path):
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(path))


SPECIAL_FILES = {
    "a named pipe": os.mkfifo,
    "a socket": create_socket,
    "a device": lambda path: path.symlink_to(os.devnull),
    "the symbolic link has no target": lambda path: path.symlink_to("deleted"),
}


@pytest.mark.parametrize(("name", "data"), [("t/b.csv", "."), ("t.parquet", "t.parquet"), ("x.duckdb", "x.duckdb")])
@pytest.mark.parametrize("cause", SPECIAL_FILES)
def test_special_file_is_an_error(check, tmp_path, cause, name, data):
    write_files(tmp_path, {"t/a.csv": ROW})
    SPECIAL_FILES[cause](Path(name))
    assert cause in get_error_text(check(BODY, data=("--data", data)))
    assert cause in get_error_text(vowlc("init", name))


def test_glob_reports_a_directory_link_without_a_target(check, tmp_path):
    write_files(tmp_path, {"t/a/0.csv": ROW})
    (tmp_path / "t/b").symlink_to("unmounted")
    assert "t/b: the symbolic link has no target" in get_error_text(check(BODY, data=("--data", "t=t/*/*.csv")))


@pytest.mark.parametrize(("denied", "data"), [("t/b", "t=t/*/*.csv"), ("t/b", "t/**/*.csv"), ("t/b/0.csv", ".")])
def test_unreadable_path_is_an_error(check, monkeypatch, denied, data):
    monkeypatch.setattr(os, "access", lambda path, _: str(path) != denied)  # Permissions do not apply to root.
    outcome = check(BODY, {"t/a/0.csv": ROW, "t/b/0.csv": ROW}, data=("--data", data))
    assert f"{denied}: Permission denied" in get_error_text(outcome)


@pytest.mark.parametrize(
    "content", [("csv", ROW), ("jsonl", '{"v": 1}'), ("parquet", build_parquet())], ids=list("cjp")
)
def test_only_the_default_partition_is_null(check, content):
    body = """
        schema:
          - name: t
            properties: [{name: v}, {name: zip code, logicalType: string, required: true}]
            quality:
              - query: SELECT COUNT(*) FROM t WHERE "zip code" IN ('NULL', '', 'a/é', 'a\\b')
                mustBe: 4
    """
    values = ["NULL", "", "a%2F%C3%A9", "a\\b", "__HIVE_DEFAULT_PARTITION__"]
    files = {f"t/zip%20code={value}/0.{content[0]}": content[1] for value in values}
    assert check(body, files).faults == {"t.zip code.required": ("failed", 1)}
