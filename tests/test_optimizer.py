"""Every shortcut gives the plain plan's value, and the plain plan gives the value that Python works out."""

import csv
import json
import random
import re
from collections import Counter

import duckdb
import pytest

from support.cli import contract_text, vowlc, write_files
from support.scripts import execute_script
from support.zetasql import connected
from vowlc.outputs import failing
from vowlc.runtime import samples

TEXTS = [None, "", "a", "A", "a ", "AB", "é", "12", "it's", "a\nb", "😀", "😀😀"]
INTEGERS = [None, -65, -64, -1, 0, 1, 3, 63, 64, 2**40]
DOUBLES = [None, -0.5, 0.0, 0.3, 0.35, 2.5, 1e9]
QUERIES = [
    "SELECT COUNT(*) FROM t WHERE n > 0 AND s <> 'a'",
    "SELECT COUNT(*) AS bad FROM t AS x WHERE x.n IS DISTINCT FROM 1 OR w IS NULL",
    "SELECT * FROM t WHERE s LIKE 'a%'",
    "SELECT n, s FROM t WHERE LENGTH(s) = 1",
    "SELECT COUNT(s) FROM t WHERE n < 2",
    "SELECT SUM(n) total FROM t WHERE w > 0",
    "SELECT MAX(w) FROM t WHERE s IS NOT NULL",
    "SELECT AVG(n) FROM t",
    "SELECT COUNT(DISTINCT n) FROM t WHERE w < 1",
    "SELECT 100.0 * COUNT(n) / NULLIF(COUNT(*), 0) FROM t",
    "SELECT MAX(n) / 2 FROM t",
    "SELECT MIN(n) > 0 FROM t",
    "SELECT COUNT(*) FROM t WHERE n NOT IN (SELECT n FROM p WHERE n IS NOT NULL)",
]
# The first three take a shortcut. The rest only look as if they could.
JOINS = [
    "SELECT COUNT(*) FROM t LEFT JOIN p ON p.n = t.n WHERE p.n IS NULL",
    "SELECT a.* FROM t AS a LEFT OUTER JOIN p AS b ON a.n = b.n WHERE b.n IS NULL",
    "SELECT b.s, a.n FROM p AS b LEFT JOIN t AS a ON a.n = b.n WHERE a.n IS NULL",
    "SELECT COUNT(*) FROM t LEFT JOIN p ON p.n = t.n WHERE p.s IS NULL",
    "SELECT COUNT(*) FROM t LEFT JOIN p ON p.n = t.n WHERE t.n IS NULL",
    "SELECT COUNT(*) FROM t LEFT JOIN p ON p.n = t.n WHERE p.n IS NOT NULL",
    "SELECT COUNT(*) FROM t LEFT JOIN p ON p.n > t.n WHERE p.n IS NULL",
    "SELECT COUNT(*) FROM t RIGHT JOIN p ON p.n = t.n WHERE p.n IS NULL",
    "SELECT COUNT(t.s) FROM t LEFT JOIN p ON p.n = t.n WHERE p.n IS NULL",
    "SELECT DISTINCT t.s FROM t LEFT JOIN p ON p.n = t.n WHERE p.n IS NULL",
    "SELECT COUNT(*) FROM t AS a LEFT JOIN t AS b ON a.n = b.n WHERE b.n IS NULL",
]


def generated(seed, joins=False):
    """Tables, a contract's body, and the values of its built-in rules."""
    draw = random.Random(seed)
    rows = [[draw.choice(each) for each in (INTEGERS, TEXTS, DOUBLES)] for _ in range(draw.choice([0, 1, 4, 9, 30]))]
    parents = [[draw.choice(INTEGERS), draw.choice(TEXTS)] for _ in range(6)]
    low, valid, pattern = (
        draw.choice(INTEGERS[1:]),
        draw.sample(TEXTS[1:], 3),
        draw.choice(["^[A-Z]{2}$", "a", "^[a-z]+$"]),
    )
    length = draw.randint(0, 3)
    properties = [
        {
            "name": "n",
            "logicalType": "integer",
            "primaryKey": True,
            "unique": True,
            "logicalTypeOptions": {"minimum": low},
        },
        {
            "name": "s",
            "logicalType": "string",
            "unique": True,
            "required": True,
            "logicalTypeOptions": {"pattern": pattern, "minLength": length, "maxLength": length},
        },
        {"name": "w", "logicalType": "number", "unique": True, "logicalTypeOptions": {"multipleOf": 0.1}},
    ]
    properties[0]["relationships"], properties[1]["relationships"] = [{"to": "p.n"}], [{"to": "p.s"}]
    properties[1]["quality"] = [{"metric": "invalidValues", "arguments": {"validValues": valid}}]
    quality = [{"metric": "duplicateValues", "arguments": {"properties": ["n", "s"]}}]
    quality += [{"query": query, "mustBe": 0} for query in draw.sample(QUERIES, 6)]
    quality += [{"id": f"join{n}", "query": query, "mustBe": 0} for n, query in enumerate(JOINS) if joins]
    parent = {
        "name": "p",
        "properties": [{"name": "n", "logicalType": "integer"}, {"name": "s", "logicalType": "string"}],
    }
    body = "schema: " + json.dumps(
        [{"name": "t", "properties": properties, "quality": quality}, parent], ensure_ascii=False
    )

    def shared(keys):
        return sum(count for count in Counter(keys).values() if count > 1)

    n, s, w = ([row[column] for row in rows if row[column] is not None] for column in range(3))
    expected = {
        "t.n.primaryKey": shared(n) + len(rows) - len(n),
        "t.n.unique": shared(n),
        "t.s.unique": shared(s),
        "t.w.unique": shared(w),
        "t.duplicateValues": shared((a, b) for a, b, _ in rows if (a, b) != (None, None)),
        "t.n.minimum": sum(each < low for each in n),
        "t.s.required": len(rows) - len(s),
        "t.s.pattern": sum(not re.search(pattern.replace("$", r"\Z"), each) for each in s),
        "t.s.minLength": sum(len(each) < length for each in s),
        "t.s.maxLength": sum(len(each) > length for each in s),
        "t.s.invalidValues": sum(each not in valid for each in s),
        "t.w.multipleOf": w.count(0.35),
        "t.n.relationship": sum(each not in [row[0] for row in parents] for each in n),
        "t.s.relationship": sum(each not in [row[1] for row in parents] for each in s),
    }
    tables = {
        "t": {"columns": {"n": "bigint", "s": "text", "w": "double"}, "rows": rows},
        "p": {"columns": {"n": "bigint", "s": "text"}, "rows": parents},
    }
    return tables, body, expected


def marks_of(seed):
    """DuckDB has the most shortcuts, and the slow engines have none of their own."""
    return pytest.mark.engines("duckdb") if seed >= 8 else pytest.mark.not_engines("spark", "trino", "bigquery")


@pytest.mark.parametrize("seed", [pytest.param(seed, marks=marks_of(seed)) for seed in range(40)])
def test_fused_and_plain_plans_agree(engine, tmp_path, seed):
    tables, body, expected = generated(seed, joins=engine.name == "duckdb")
    engine.load(tables)
    write_files(tmp_path, {"c.yaml": contract_text(body)})
    # On its own dialect users' SQL is spliced, and on any other it is translated.
    written_in = engine.name if seed % 2 and engine.name in ("duckdb", "postgres") else "postgres"
    command = ["run", tmp_path / "c.yaml", *engine.source, "--format", "json", "--source-dialect", written_in]
    fused, plain = (vowlc(*command, *more).verdicts for more in ([], ["--no-optimize"]))
    assert "error" not in {status for status, _ in plain.values()}
    assert fused == {id: (status, value and pytest.approx(value)) for id, (status, value) in plain.items()}
    assert {id: plain[id][1] for id in expected} == expected


def test_a_wide_table_and_a_long_list_stay_within_the_engines_limits(engine, tmp_path, monkeypatch):
    columns = {f"c{n}": "bigint" for n in range(300)} | {"s": "text"}
    engine.load({"t": {"columns": columns, "rows": [[*range(300), "v2999"], [*range(299), None, "w"]]}})
    properties = [
        {"name": f"c{n}", "logicalType": "integer", "required": True, "logicalTypeOptions": {"maximum": 298}}
        for n in range(300)
    ]
    properties.append({"name": "s", "logicalType": "string", "enum": [{"value": f"v{n}"} for n in range(3000)]})
    write_files(tmp_path, {"c.yaml": contract_text("schema: " + json.dumps([{"name": "t", "properties": properties}]))})
    faults = dict.fromkeys(["t.c299.required", "t.c299.maximum", "t.s.enum"], ("failed", 1))
    outcome = vowlc("run", tmp_path / "c.yaml", *connected(engine, monkeypatch), "--format", "json")
    assert outcome.faults == faults
    verdicts, raised = execute_script(engine, vowlc("compile", tmp_path / "c.yaml", "--dialect", engine.name).out)
    assert (verdicts, raised) == (outcome.verdicts, [])


@pytest.mark.engines("duckdb")
def test_a_users_anti_join_is_counted_by_subtraction(engine, tmp_path):
    tables, body, _ = generated(1, joins=True)
    engine.load(tables)
    write_files(tmp_path, {"c.yaml": contract_text(body)})
    scripts = [
        vowlc("run", tmp_path / "c.yaml", *engine.source, "--select", f"t.join{n}", "--dry-run").out
        for n in range(len(JOINS))
    ]
    assert [n for n, script in enumerate(scripts) if "LEFT" not in script and "RIGHT" not in script] == [0, 1, 2]


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("is_declared", [False, True])
def test_a_stored_column_is_not_taken_for_a_computed_one(engine, tmp_path, is_declared):
    columns = "'99' AS n, ['long'] AS tags, 1 AS vowlc_0, false AS VOWLC_SCREEN_0"
    engine.execute(f"CREATE OR REPLACE TABLE t AS SELECT {columns}")
    body = """
        schema:
          - name: t
            properties:
              - {name: n, logicalType: integer, logicalTypeOptions: {maximum: 5}}
              - {name: tags, logicalType: array, items: {logicalType: string, logicalTypeOptions: {maxLength: 3}}}
    """
    faults = {"t.n.maximum": ("failed", 1), "t.tags[].maxLength": ("failed", 1)}
    if is_declared:
        body = body.rstrip(" ") + " " * 14 + "- {name: vowlc_0, logicalTypeOptions: {minimum: 2}}\n"
        faults["t.vowlc_0.minimum"] = ("failed", 1)
    write_files(tmp_path, {"c.yaml": contract_text(body)})
    assert vowlc("run", tmp_path / "c.yaml", *engine.source, "--format", "json").faults == faults
    # A script takes `n` for an integer, as declared, and knows nothing of the undeclared columns.
    engine.execute("ALTER TABLE t ALTER n TYPE INTEGER")
    verdicts, raised = execute_script(engine, vowlc("compile", tmp_path / "c.yaml", "--dialect", "duckdb").out)
    faults["t.tags[].type"] = ("skipped", None)  # Catalog views do not show it.
    assert ({id: each for id, each in verdicts.items() if each[0] != "passed"}, raised) == (faults, [])


@pytest.mark.parametrize("data", ["t.csv", "t.parquet", "t.duckdb"])
@pytest.mark.parametrize(("rows", "takes_shortcut"), [(99_999, False), (100_000, True)])
def test_only_a_large_table_gets_the_quick_query_for_its_key(tmp_path, monkeypatch, data, rows, takes_shortcut):
    monkeypatch.undo()
    with duckdb.connect(tmp_path / "t.duckdb") as db:
        db.execute(f"CREATE TABLE t AS SELECT greatest(n, 1) AS k FROM range({rows}) AS r(n)")
        db.execute(f"COPY t TO '{tmp_path}/t.csv'; COPY t TO '{tmp_path}/t.parquet'")
    body = "schema: [{name: t, properties: [{name: k, logicalType: integer, unique: true}]}]"
    write_files(tmp_path, {"c.yaml": contract_text(body)})
    command = ["run", tmp_path / "c.yaml", "--data", tmp_path / data]
    assert vowlc(*command, "--format", "json").faults == {"t.k.unique": ("failed", 2)}
    assert ("bit_or" in vowlc(*command, "--dry-run").out) == takes_shortcut


@pytest.mark.parametrize(
    ("rule", "rows", "examples"),
    [
        ("{name: k, logicalType: string, unique: true}", ["a,1", "b,2", "c,3", "b,4"], ["k", "'b'"]),
        ("{name: k, logicalType: integer, unique: true}", ["x,1", "x,2", "7,3", "+7,4"], ["k", "7", "+7"]),
        ("{name: k, primaryKey: true}, {name: n, primaryKey: true}", ["1,1", "1,2", "1,2"], ["k  n", "1  2"]),
        ("{name: k, primaryKey: true}, {name: n, primaryKey: true}", ["1,1", ",2"], ["k     n", "NULL  2"]),
    ],
    ids=["text", "converted", "composite", "null"],
)
def test_the_count_of_duplicates_leads_to_their_examples(check, rule, rows, examples):
    body = f"schema: [{{name: t, properties: [{rule}]}}]"
    for plan in ([], ["--no-optimize"]):
        selected = ["--select", "*unique" if "unique" in rule else "*primaryKey"]
        report = check(body, {"t.csv": "\n".join(["k,n", *rows])}, *selected, *plan, format="text").out
        report = next(block for block in report.split("\n\n") if selected[1][1:] in block.partition("\n")[0])
        assert sorted(line.strip() for line in report.splitlines() if line.startswith(" " * 10)) == sorted(examples)


@pytest.mark.parametrize("seed", range(12))
def test_examples_from_one_pass_are_those_that_each_check_finds(check, monkeypatch, seed):
    tables, body, _ = generated(seed)
    body = body.replace('"name": "w",', '"name": "w", "classification": "restricted",')
    files = {
        f"{name}.jsonl": "\n".join(json.dumps(dict(zip(table["columns"], row, strict=True))) for row in table["rows"])
        for name, table in tables.items()
    }
    arguments = ["--where", "t=n <> 3"] * (seed % 2)
    together = check(body, files, *arguments, format="text").out
    monkeypatch.setattr(samples, "RARE", 0)
    assert together == check(body, files, *arguments, format="text").out


@pytest.mark.engines("duckdb", "postgres", "clickhouse")
@pytest.mark.parametrize("gap", [1, -1, 15, 17, 64, 2**52, -(2**52)])
def test_repeated_integers_are_counted_however_far_apart(engine, tmp_path, gap):
    keys = [n * gap for n in [*range(-2047, 2048), -2047, 0, 0, 63]]
    engine.load({"t": {"columns": {"k": "bigint"}, "rows": [[key] for key in [*keys, None]]}})
    body = "schema: [{name: t, properties: [{name: k, logicalType: integer, unique: true, primaryKey: true}]}]"
    write_files(tmp_path, {"c.yaml": contract_text(body)})
    outcome = vowlc("run", tmp_path / "c.yaml", *engine.source, "--format", "json")
    assert outcome.faults == {"t.k.unique": ("failed", 7), "t.k.primaryKey": ("failed", 8)}


@pytest.mark.not_engines("sqlite", "spark", "trino", "bigquery")
@pytest.mark.parametrize("seed", [0, 5, 7])
def test_failing_rows_from_one_scan_are_those_that_each_check_lists(engine, tmp_path, monkeypatch, seed):
    tables, body, _ = generated(seed)
    engine.load(tables)
    write_files(tmp_path, {"c.yaml": contract_text(body)})

    def saved(folder):
        vowlc("run", tmp_path / "c.yaml", *engine.source, "-o", tmp_path / folder)
        with (tmp_path / folder / "t_failed_rows.csv").open(encoding="utf-8-sig", newline="") as file:
            return sorted(csv.reader(file))

    shared_scans, found = failing._shared_scans, []
    monkeypatch.setattr(failing, "_shared_scans", lambda each: found.append(shared_scans(each)) or found[0])
    together = saved("together")
    assert len(found[0]) > 1
    monkeypatch.setattr(failing, "_shared_scans", lambda each: {})
    assert together == saved("apart")


@pytest.mark.parametrize("repeats_come", ["first", "last"])
def test_repeats_are_counted_whatever_the_first_rows_show(check, repeats_come):
    often, once = [f"a{n % 7}" for n in range(12_000)], [f"b{n}" for n in range(12_000)]
    keys = [*often, *once, "b5"] if repeats_come == "first" else [*once, "b5", *often]
    body = "schema: [{name: t, properties: [{name: k, logicalType: string, unique: true}]}]"
    assert check(body, {"t.csv": "\n".join(["k", *keys])}).faults == {"t.k.unique": ("failed", 12_002)}


@pytest.mark.engines("duckdb", "postgres", "mariadb")
@pytest.mark.parametrize("parent_type", ["uuid", "text"])
def test_uuid_keys(engine, tmp_path, parent_type):
    a, b, c = (f"0000000{n}-aaaa-4bbb-8ccc-dddddddddddd" for n in range(3))
    rows = {"t": ("uuid", [a, a, b, c, None]), "p": (parent_type, [a, b])}
    engine.load({name: {"columns": {"u": type}, "rows": [[u] for u in us]} for name, (type, us) in rows.items()})
    body = """
        schema:
          - {name: t, properties: [{name: u, logicalType: string, primaryKey: true, relationships: [to: p.u]}]}
          - {name: p, properties: [{name: u, logicalType: string}]}
    """
    write_files(tmp_path, {"c.yaml": contract_text(body)})
    for plan in ([], ["--no-optimize"]):
        outcome = vowlc("run", tmp_path / "c.yaml", *engine.source, "--format", "json", *plan)
        assert outcome.faults == {"t.u.primaryKey": ("failed", 3), "t.u.relationship": ("failed", 1)}


@pytest.mark.engines("sqlite")
@pytest.mark.parametrize(
    ("stored", "declared", "good", "bad"),
    [
        ("DATE", "date", ["2024-02-29", "0001-01-01"], ["2025-02-29", "0000-01-01", "now", 2460000, "2025-01-01 "]),
        ("DATETIME", "timestamp", ["2025-01-31 23:59:59", "2025-01-31T10:00Z"], ["2025-04-31 00:00:00", "10:00:00"]),
        ("TEXT", "timestamp", ["2025-01-31"], ["2025-01-31 24:00:00", "0000-01-01 00:00:00", "-001-01-01 00:00:00"]),
        ("BOOLEAN", "boolean", [0, 1, "TRUE"], [2, 0.5, "yes"]),
        ("BLOB", "string", ["", "1", " "], [1, -1.5]),
    ],
)
def test_sqlites_quick_tests_of_type_let_nothing_else_through(engine, tmp_path, stored, declared, good, bad):
    engine.load({"t": {"columns": {"v": stored}, "rows": [[value] for value in good + bad]}})
    body = f"schema: [{{name: t, properties: [{{name: v, logicalType: {declared}}}]}}]"
    write_files(tmp_path, {"c.yaml": contract_text(body)})
    outcome = vowlc("run", tmp_path / "c.yaml", *engine.source, "--format", "json")
    assert outcome.faults == {"t.v.type": ("failed", len(bad))}


def statements_of(folder, body, *arguments):
    write_files(folder, {"c.yaml": contract_text(body)})
    assert vowlc("compile", folder / "c.yaml", "--dialect", "duckdb", "-o", folder, *arguments).exit == 0
    return json.loads((folder / "plan.json").read_text())["statements"]


def test_predicates_and_users_aggregates_share_one_scan(tmp_path):
    properties = [
        {"name": name, "logicalType": type, "required": True}
        for name, type in zip("nsw", ("integer", "string", "number"), strict=True)
    ]
    fusable = [
        {"query": query, "mustBe": 0} for query in QUERIES if "DISTINCT n" not in query and "FROM p" not in query
    ]
    body = "schema: " + json.dumps([{"name": "t", "properties": properties, "quality": fusable}])
    (statement,) = statements_of(tmp_path, body)
    assert statement["sql"].count('FROM "t"') == 1
    assert len(statement["columns"]) == len(statements_of(tmp_path, body, "--no-optimize")) == 3 + len(fusable)


def test_a_wide_table_is_split_at_the_engines_limit(tmp_path):
    properties = [{"name": f"c{n}", "required": True} for n in range(1100)]
    statements = statements_of(tmp_path, "schema: " + json.dumps([{"name": "t", "properties": properties}]))
    assert [len(each["columns"]) for each in statements] == [500, 500, 100]


def test_each_scan_of_a_wide_text_file_selects_only_its_own_columns(check):
    names = [f"c{n}" for n in range(600)]
    properties = [{"name": name, "logicalType": "integer", "logicalTypeOptions": {"maximum": 598}} for name in names]
    body = "schema: " + json.dumps([{"name": "t", "properties": properties}])
    files = {"t.csv": f"{','.join(names)}\n{','.join(name[1:] for name in names)}\n"}
    assert check(body, files).faults == {"t.c599.maximum": ("failed", 1)}
    assert "t.*" not in check(body, files, "--dry-run").out
