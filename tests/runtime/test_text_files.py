"""CSV and JSON as people save them give the result of the clean file, or a message that names the cause."""

import csv
import gzip
import io
import json
import random
from contextlib import closing

import pyarrow as pa
import pytest

from vowlc.compiler.ir import Column, Table
from vowlc.runtime.embedded import Embedded
from vowlc.runtime.files import DataPath, loading

BODY = """
    schema:
      - name: t
        properties:
          - {name: id, logicalType: integer, primaryKey: true}
          - {name: name, logicalType: string, required: true, logicalTypeOptions: {maxLength: 4}}
          - {name: qty, logicalType: number, logicalTypeOptions: {maximum: 9}}
        quality: [{metric: rowCount, mustBe: 4}]
"""
CLEAN = 'id,name,qty\n1,café,10\n2,"a, €b",\n3,,1.5\n4,d,2\n'
FAULTS = dict.fromkeys(["t.name.required", "t.name.maxLength", "t.qty.maximum"], ("failed", 1))
RECORDS = [
    {"id": 1, "name": "café", "qty": 10},
    {"id": 2, "name": "a, €b", "qty": None},
    {"id": 3, "qty": 1.5},
    {"qty": 2, "id": 4, "name": "d"},
]
LIST = json.dumps(RECORDS, indent=1, ensure_ascii=False)
LINES = "".join(json.dumps(each) + "\n" for each in RECORDS)
SECRET = BODY.replace("required: true", "required: true, classification: pii")


@pytest.fixture(params=["loaded", "streamed"])
def either_way(request, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(loading, "LARGEST_LOADED", 0)


def one_column(rules):
    return f"schema: [{{name: t, properties: [{{name: v, {rules}}}]}}]"


def errors(outcome):
    assert outcome.exit == 2
    return " ".join({each["message"] for each in outcome.checks.values() if each["status"] == "error"})


SAME = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "blank lines": "\n" + CLEAN.replace("\n3", "\n\n3") + "\n\n",
    "a line of spaces": CLEAN.replace("\n3", "\n  \n3"),
    "semicolons": "id;name;qty\n1;café;10\n2;a, €b;\n3;;1.5\n4;d;2",
    "tabs": "id\tname\tqty\n1\tcafé\t10\n2\ta, €b\t\n3\t\t1.5\n4\td\t2\n",
    "header case and spaces": CLEAN.replace("id,name,qty", " ID , Name ,QTY "),
    "space after separator": 'id, name, qty\n1, café, 10\n2, "a, €b", \n3, , 1.5\n4, d, 2\n',
    "all quoted": '"id","name","qty"\n"1","café","10"\n"2","a, €b",""\n"3","","1.5"\n"4","d","2"\n',
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "undeclared twins": CLEAN.replace("\n", ",x,X\n"),
    "title": "Stock by name,,\n\n" + CLEAN,
    "title with commas": "Stock, north, 2030\nid;name;qty\n1;café;10\n2;a, €b;\n3;;1.5\n4;d;2",
    "title with a lone quote": 'Stock of 5" disks,"open\n' + CLEAN,
    "title with another line end": "Stock\n" + CLEAN.replace("\n", "\r\n"),
    "excel's hint": "sep=,\n" + CLEAN,
    "empty rows at the end": CLEAN + ",,\n,,\n",
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_an_untidy_csv_gives_the_clean_result(check, either_way, text):
    assert check(BODY, {"t.csv": text}).faults == FAULTS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.CSV.GZ", gzip.compress(SAME["mixed line ends"].encode())),
        ("t.csv.gz", gzip.compress(CLEAN.encode())),
        ("t.csv.zst", pa.compress(CLEAN.encode(), "zstd", asbytes=True)),
        ("t.json", LIST),
        ("t.json", "\ufeff\n" + LIST),
        ("t.json", "\n".join(json.dumps(each, indent=1) for each in RECORDS)),
        ("t.jsonl", "\ufeff" + LINES.replace("\n", "\r\n \n")),
        ("t.ndjson.gz", gzip.compress(LINES.encode())),
    ],
    ids=lambda value: value if value[:2] == "t." else "",
)
def test_other_containers_give_the_clean_result(check, name, content):
    assert check(BODY, {name: content}).faults == FAULTS


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
@pytest.mark.parametrize(("name", "text"), [("t.csv", CLEAN), ("t.json", LIST)], ids=["csv", "json"])
def test_another_encoding_is_read_once_it_is_named(check, either_way, encoding, name, text):
    files = {name: text.encode(encoding)}
    assert "not UTF-8; name its encoding with `--encoding`" in errors(check(BODY, files))
    assert check(BODY, files, "--encoding", encoding).faults == FAULTS


def test_what_was_passed_over_is_reported(check):
    assert check(BODY, {"t.csv": f"Stock\n\n{CLEAN},,\n,,\n"}).report["notices"] == [
        "t.csv: the header is on line 3; what is above it was not read",
        "t.csv: it ends in 2 empty rows, which were not read",
    ]


def test_a_row_of_nulls_among_others_is_a_row(check):
    assert check(one_column("required: true"), {"t.csv": "v,w\na,b\n,\nc,d\n"}).faults == {
        "t.v.required": ("failed", 1)
    }


@pytest.mark.parametrize(
    ("text", "nulls"), [("v\na;b\nc;d\n", 0), ('v\na\n\n""\n', 1), ("v\r\na\r\n\r\n\r\n", 0), ("v", 0)]
)
def test_one_column(check, text, nulls):
    assert check(one_column("required: true"), {"t.csv": text}).verdicts["t.v.required"][1] == nulls


def test_a_comma_in_a_name_does_not_make_it_the_separator(check):
    body = "schema: [{name: t, properties: [{name: 'a, net', required: true}, {name: 'b, net'}, {name: c}]}]"
    assert check(body, {"t.csv": "a, net;b, net;c\n1;2;3\n4;5;6\n"}).exit == 0


@pytest.mark.parametrize(("name", "text"), [("t.csv", "id,name,qty\n"), ("t.json", "[ ]")])
def test_no_rows(check, name, text):
    assert check(BODY, {name: text}).faults == {"t.rowCount": ("failed", 0)}


REFUSED = [
    ("t.csv", "", "t.csv: the file is empty"),
    ("t.json", " \n", "t.json: the file is empty"),
    ("t.csv", CLEAN + "5,hush\n", "t.csv:6: the row has fewer cells than the 3 of the header"),
    ("t.csv", CLEAN + "5,hush,1,2\n", "t.csv:6: the row has more cells"),
    ("t.csv", "Stock\n" + SAME["mixed line ends"] + " \n5,hush\n", "t.csv:8: the row has fewer cells"),
    ("t.csv", CLEAN + '5,"hush,1\n6,x,1\n', "t.csv:6: a quoted cell does not end"),
    ("t.csv", CLEAN + '5,"x\n  file = hush\n"\n', "t.csv:6: the row has fewer cells"),
    ("t.csv", CLEAN + f"5,{'hush' * 1_100_000},1\n", "longer than the limit of 4 MB"),
    ("t.csv", "id,name,name\n1,hush,b\n", "t.csv:1: 2 columns are called `name`"),
    ("t.csv.gz", CLEAN, "t.csv.gz: the file is not valid gzip data"),
    ("t.csv.gz", gzip.compress((CLEAN * 9000).encode())[:-40], "t.csv.gz: the gzip data is truncated"),
    ("t.jsonl", LINES + '{"name": hush}\n', "t.jsonl:5:10: no valid JSON"),
    ("t.json", LIST[:-9], "no valid JSON"),
    ("t.jsonl", LINES + '{"name": "hush", "name": "b"}\n', "has a key twice"),
    ("t.jsonl", LINES + '"hush"\n', "t.jsonl: a row is no JSON object"),
    ("t.json", '[{"id": 1}, null]', "t.json: a row is no JSON object"),
]


@pytest.mark.parametrize(("name", "content", "cause"), REFUSED, ids=[cause for *_, cause in REFUSED])
def test_a_broken_file_is_refused_without_quoting_it(check, either_way, name, content, cause):
    outcome = check(SECRET, {name: content})
    assert cause in errors(outcome)
    assert {status for status, _ in outcome.verdicts.values()} == {"error"}
    assert "hush" not in outcome.out + outcome.err


def test_the_exact_spelling_chooses_between_twins(check):
    assert check(one_column("required: true"), {"t.csv": "V,v\n1,\n1,\n1,2\n"}).faults == {
        "t.v.required": ("failed", 2)
    }


@pytest.mark.parametrize(
    ("type", "good", "bad", "cause"),
    [
        ("number", "1", "12,5", "it has a decimal comma"),
        ("number", "1", "1.234,5", "its digits are grouped"),
        ("number", "1", "N/A", "if it means NULL, say so with `--null`"),
        ("integer", "1", " 2", "it has spaces around it"),
        ("integer", "1", "2.0", "an integer has no decimal point"),
        ("date", "2030-01-31", "31/01/2030", "declare the spelling with `format`"),
        ("date", "2030-01-31", "2030-02-31", "there is no such day"),
    ],
)
def test_a_bad_cell_gets_its_place_and_cause(check, either_way, type, good, bad, cause):
    files = {"t/a.csv": f"v,w\n{good},1\n", "t/b.csv": f'v,w\n{good},1\n"{bad}",1\n'}
    outcome = check(one_column(f"logicalType: {type}"), files)
    assert outcome.faults == {"t.v.type": ("failed", 1)}
    assert f"{bad!r} is in data row 2 of t/b.csv: {cause}" in outcome.checks["t.v.type"]["message"]


@pytest.mark.parametrize("text", ["31/01/2030", "1.2.2030 09:30:00", "2030/1/31", "2 Mar 2030"])
def test_the_format_that_is_advised_reads_the_cell(check, text):
    type = "timestamp" if ":" in text else "date"
    message = check(one_column(f"logicalType: {type}"), {"t.csv": f"v\n{text}\n"}).checks["t.v.type"]["message"]
    format = message.partition("such as ")[2].partition(" or ")[0]
    assert check(one_column(f"logicalType: {type}, logicalTypeOptions: {{format: '{format}'}}")).exit == 0


def test_a_classified_bad_cell_is_not_shown(check):
    outcome = check(one_column("logicalType: number, classification: pii"), {"t.csv": 'v,w\n"777,5",1'}, format="text")
    assert "one is in data row 1 of t.csv: it has a decimal comma" in outcome.out
    assert "777" not in outcome.out


def test_a_json_value_that_is_no_string_fails_that_type(check):
    files = {"t.json": '[{"v": "12"}, {"v": 12}, {"v": {"a": [1]}}, {"v": true}, {"v": null}, {}]'}
    assert check(one_column("logicalType: string"), files).faults == {"t.v.type": ("failed", 3)}


def test_a_json_key_may_first_appear_in_the_last_record(check):
    files = {"t.jsonl": '{"w": 1}\n' * 30_000 + '{"v": 10}\n'}
    assert check(one_column("logicalTypeOptions: {maximum: 9}"), files).faults == {"t.v.maximum": ("failed", 1)}


@pytest.mark.parametrize("seed", range(3))
def test_streaming_changes_no_result(check, monkeypatch, seed):
    body = """
        schema:
          - name: t
            properties:
              - {name: a, logicalType: integer, primaryKey: true}
              - {name: b, logicalType: number, unique: true, relationships: [{to: t.a}]}
              - {name: c, logicalType: string, required: true}
              - {name: d, logicalTypeOptions: {maximum: 2}}
            quality:
              - {query: 'SELECT COUNT(*) FROM (SELECT DISTINCT * FROM t) AS s', mustBe: 0}
              - {query: 'SELECT COUNT(DISTINCT s) FROM t AS s', mustBe: 0}
              - {query: 'SELECT COUNT(*) FROM t NATURAL JOIN t AS u', mustBe: 0}
              - {query: 'SELECT a FROM t GROUP BY a HAVING COUNT(*) > 9', mustBe: 0}
    """
    choose = random.Random(seed).choice
    cells = ["", "1", "2", "02", "3", "9007199254740992", "9007199254740993", "x"][: 6 + seed]
    rows = "".join(",".join(choose(cells) for _ in "abc") + f",{choose(['', 1, 3])}\n" for _ in range(200))
    files = {"t.csv": f"a,b,c,d\n{rows}1,1,1,1\n"}
    options = ["--where", "t=c IS DISTINCT FROM '3'"] * (seed % 2)
    loaded = check(body, files, *options).checks
    monkeypatch.setattr(loading, "LARGEST_LOADED", 0)
    assert check(body, files, *options).checks == loaded
    assert sum(each["status"] == "failed" for each in loaded.values()) >= 7


LATE = {
    "a long integer": "99999999999999999999,7,7",
    "long whole numbers that one double stands for": "7,9007199254740992,7\n8,9007199254740993,7",
    "a long fraction": "7,0.30000000000000004,7",
    "a fraction among integers": "7,7,9.5",
    "a word among integers": "7,7,x",
    "another line end": "7,7,7\r\n8,8,8",
    "a ragged row": "7,7",
}


@pytest.mark.parametrize("late", LATE)
def test_streaming_sees_what_the_first_rows_do_not_show(check, monkeypatch, late):
    body = """
        schema:
          - name: t
            properties:
              - {name: a, logicalType: integer, primaryKey: true, logicalTypeOptions: {maximum: 8}}
              - {name: b, logicalType: number, unique: true}
              - {name: c, logicalTypeOptions: {maximum: 9}}
    """
    first_rows = "".join(f"-{n},-{n},-{n}\n" for n in range(10_000))
    files = {"t.csv": f"a,b,c\n{first_rows}2,2,2\n2,3,3\n{LATE[late]}\n"}
    loaded = check(body, files).checks
    monkeypatch.setattr(loading, "LARGEST_LOADED", 0)
    assert check(body, files).checks == loaded


def random_csv(rng):
    """Rows, and a text that holds them under a header."""
    separator, ends = rng.choice(",;|\t"), rng.sample(["\n", "\r\n", "\r"], rng.choice([1, 1, 2]))
    pieces = ["a", "é", "1", "#", "'", "\\", "x y", *rng.sample([",", ";", "|", "\t", '"', "\n", "\r\n"], 2)]

    def line(cells):
        csv.writer(text := io.StringIO(), delimiter=separator).writerow(cells)
        return text.getvalue().removesuffix("\r\n") + rng.choice(ends)

    def cell():
        return "".join(rng.choices(pieces, k=rng.randint(1, 3)))

    rows = [(f"r{n}", cell(), rng.choice([None, cell()])) for n in range(rng.choice([1, 2, 5, 40]))]
    titles = rng.sample(["", "Stock", '5" disks', '"Stock', f"a{separator}b"], k=rng.choice([0, 0, 1, 2]))
    header = line(["id", "name", rng.choice(["qty", "note " + cell()])])
    body = "".join(line(row) + rng.choice(["", "", "", "", ends[0], " " + ends[0]]) for row in rows)
    return rows, "".join(title + rng.choice(ends) for title in titles) + header + body


@pytest.mark.parametrize("seed", range(100))
def test_every_cell_arrives_as_it_was_written(tmp_path, seed):
    rows, text = random_csv(random.Random(seed))
    (tmp_path / "t.csv").write_bytes(text.encode())
    table = Table("t", "t", (Column("id", "id"), Column("name", "name")))
    with closing(Embedded([DataPath(str(tmp_path), "data")])) as connection:
        found = connection.catalog({table: set()})[table]
        assert hasattr(found, "columns"), (found, text)
        assert connection.fetch("FROM t", 100).rows == rows, text
