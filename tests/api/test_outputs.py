"""The rules for failing, consolidated and annotated rows."""

import csv
import json
import random
from collections import Counter
from decimal import Decimal
from pathlib import Path

import ibis
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import csv as arrow_csv
from pyarrow import parquet

import vowlc
from support.api import column, contract, create, faults, marks
from support.cli import vowlc as cli
from vowlc import IbisAdapter, ValidationConfig, validate_data

ESTATE = """
    schema:
      - name: flats
        properties:
          - {name: id, logicalType: integer, primaryKey: true}
          - {name: town, logicalType: string}
          - {name: agent, logicalType: integer, relationships: [{to: agents.id}]}
          - name: price
            logicalType: number
            quality:
              - name: positive
                query: SELECT COUNT(*) FROM flats WHERE price <= 0
                mustBe: 0
                dimension: accuracy
                tags: [money]
              - {name: mean, query: SELECT AVG(price) FROM flats, mustBeBetween: [1, 2]}
              - {name: towns, query: SELECT town FROM flats GROUP BY town HAVING MAX(price) > 800, mustBe: 0}
              - {name: towns_too, query: SELECT town FROM flats WHERE price > 800, mustBe: 0}
              - {name: dearest, query: SELECT * FROM flats WHERE price = (SELECT MAX(price) FROM flats), mustBe: 0}
              - {name: broken, query: SELECT COUNT(*) FROM flats WHERE nope > 0, mustBe: 0}
        quality:
          - name: has_agent
            query: SELECT COUNT(*) FROM flats f LEFT JOIN agents a ON f.agent = a.id WHERE a.id IS NULL
            mustBe: 0
          - {name: plenty, metric: rowCount, mustBeGreaterThan: 100}
          - {name: repeats, metric: duplicateValues, mustBe: 0, arguments: {properties: [town, agent]}}
          - {name: share, metric: duplicateValues, mustBe: 0, unit: percent, arguments: {properties: [town]}}
      - name: agents
        properties:
          - {name: id, logicalType: integer, required: true}
"""
FLATS = pa.table(
    {
        "id": [1, 2, 2, None, 5],
        "town": ["Bedok", "Yishun", "Yishun", "Bedok", "Jurong"],
        "agent": [1, 2, 2, 9, 1],
        "price": [100.5, -1, -1, 300, 900],
    }
)
AGENTS = pa.table({"id": [1, 2]})


@pytest.fixture(scope="module", params=["frames", "csv", "database", "apart"])
def estate(request, tmp_path_factory):
    def run(**config):
        return validate_data(contract(ESTATE), adapters=sources, config=ValidationConfig(**config))

    sources = {"flats": FLATS, "agents": AGENTS}
    folder, database = tmp_path_factory.mktemp("estate"), ibis.sqlite.connect()
    for name, table in sources.items():
        arrow_csv.write_csv(table, folder / f"{name}.csv")
        create(database, name, table)
    kinds = {"csv": {name: folder / f"{name}.csv" for name in sources}, "database": dict.fromkeys(sources, database)}
    sources = {**kinds, "frames": sources, "apart": {"flats": database, "agents": AGENTS}}[request.param]
    return run


def test_row_level_checks_on_one_table_are_merged(estate):
    annotated = estate().get_annotated_output()["annotated"]
    assert annotated["flats"].columns == [*FLATS.column_names, "check_info"]
    twin = ["flats.id.primaryKey", "positive", "repeats", "share"]  # Identical rows are both flagged.
    orphan = ["flats.id.primaryKey", "flats.agent.relationship", "has_agent", "share"]
    expected = [["share"], twin, twin, orphan, ["towns", "towns_too", "dearest"]]
    assert list(map(sorted, marks(annotated["flats"]))) == list(map(sorted, expected))
    assert marks(annotated["agents"]) == [None, None]


def test_rows_with_other_columns_than_the_tables_are_also_a_residue(estate):
    residues = estate().get_annotated_output()["residues"]
    assert {key: len(rows) for key, rows in residues.items()} == {
        "flats::has_agent": 1,
        "flats::towns": 1,
        "flats::towns_too": 1,
    }
    assert residues["flats::towns"].rows() == [("Jurong", '[{"check_name": "towns"}]', "flats")]
    assert residues["flats::towns"].columns == ["town", "check_info", "tables_in_query"]
    assert residues["flats::has_agent"].select("town", "tables_in_query").rows() == [("Bedok", "agents, flats")]


def test_aggregates_and_errors_are_only_in_the_summary(estate, tmp_path):
    estate().save(tmp_path, output_mode="both")
    summary = json.loads((tmp_path / "summary.json").read_text())
    found = {each["name"]: each for each in summary["check_results"]}
    assert [found["mean"][key] for key in ("status", "actual_value", "expected_value")] == [
        "FAILED",
        pytest.approx(259.7),
        "between 1 and 2",
    ]
    assert (found["plenty"]["status"], found["broken"]["status"]) == ("FAILED", "ERROR")
    assert (found["flats.id.primaryKey"]["failed_rows_count"], found["repeats"]["failed_rows_count"]) == (3, 2)
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted([*summary["files"], "summary.json"])
    rows = "".join((tmp_path / name).read_text() for name in summary["files"] if name != "check_results.csv")
    assert not any(name in rows for name in ("mean", "plenty", "broken"))
    assert '"check_ids"' in (tmp_path / "flats_failed_rows.csv").read_text()
    assert (tmp_path / "flats__has_agent_residue.csv").exists()


def test_failing_rows_come_with_their_check_and_tables(estate):
    outputs = estate().get_output_dfs()
    assert len(outputs) == 9
    assert (
        outputs["flats::positive"].select("check_id", "tables_in_query").rows()
        == [("flats.price.positive", "flats")] * 2
    )
    assert list(estate().get_output_dfs(["positive", "flats.repeats"])) == ["flats::positive", "flats::repeats"]
    with pytest.raises(ValueError, match="did you mean `positive`"):
        estate().get_output_dfs(["postive"])


def test_consolidation_groups_by_tables_and_columns_and_lists_a_row_once(estate):
    outputs = estate().get_consolidated_output_dfs()
    assert set(outputs) == {"flats", "flats__2", "agents, flats", "agents, flats__2"}
    assert sorted(outputs["flats"].select("town", "check_ids").rows()) == [
        ("Bedok", "flats.id.primaryKey, flats.share"),
        ("Bedok", "flats.share"),
        ("Jurong", "flats.price.dearest"),
        ("Yishun", "flats.id.primaryKey, flats.price.positive, flats.repeats, flats.share"),
    ]
    assert outputs["flats__2"].rows() == [("Jurong", "flats.price.towns, flats.price.towns_too", "flats")]


def test_check_info_has_three_presets(estate):
    def item(preset, **config):
        flats = estate(**config).get_annotated_output(["positive"], check_info=preset)["annotated"]["flats"]
        (only,) = json.loads(flats["check_info"][1])
        return only

    summary = {"check_name": "positive", "dimension": "accuracy", "tags": ["money"], "target": "flats.price"}
    assert item(None) == item("names") == {"check_name": "positive"}
    assert item("summary") == item(None, annotated_check_info="summary") == summary
    assert item("full").items() >= {**summary, "mustBe": 0}.items()


def test_a_cap_cuts_failing_rows_short_but_never_an_annotation(estate, tmp_path):
    capped = estate(max_failed_rows=1)
    assert {len(rows) for rows in capped.get_output_dfs().values()} == {1}
    with pytest.raises(ValueError, match="max_failed_rows"):
        capped.get_annotated_output()
    with pytest.raises(ValueError, match="max_failed_rows"):
        capped.save(tmp_path, output_mode="annotated")
    assert list(tmp_path.iterdir()) == []
    assert len(estate(max_failed_rows=4).get_annotated_output()["annotated"]["flats"]) == 5
    assert {len(rows) for rows in estate(max_failed_rows=0).get_output_dfs().values()} == {0}


def test_a_table_with_no_adapter_has_errors_and_is_skipped_with_a_warning():
    with pytest.warns(UserWarning, match="`agnets`, which is no table"):
        result = validate_data(contract(ESTATE), adapter=vowlc.MultiSourceAdapter({"flats": FLATS, "agnets": AGENTS}))
    errors = {id for id, (status, _) in faults(result).items() if status == "ERROR"}
    assert {"agents.present", "agents.id.required", "flats.has_agent", "flats.agent.relationship"} < errors
    assert faults(result)["flats.price.positive"] == ("FAILED", 2)
    with pytest.warns(UserWarning, match="`agents` is not annotated"):
        assert list(result.get_annotated_output()["annotated"]) == ["flats"]


def test_an_undeclared_table_is_refused_unless_it_is_allowed():
    body = contract("schema: [{name: flats, quality: [{name: x, query: SELECT COUNT(*) FROM agents, mustBe: 2}]}]")
    database = ibis.duckdb.connect()
    create(database, "flats", FLATS), create(database, "agents", AGENTS)
    assert not validate_data(body, adapter=IbisAdapter(database)).passed
    assert validate_data(body, adapter=IbisAdapter(database), allow_tables=["agents"]).passed
    assert validate_data(body, adapters={"flats": database}, allow_tables=["agents"]).passed


def test_rows_that_only_look_like_the_tables_are_a_residue():
    body = """
        schema:
          - name: t
            quality:
              - {name: shouted, query: "SELECT UPPER(v) AS v FROM t WHERE v < 'c'", mustBe: 0}
              - {name: retyped, query: "SELECT LENGTH(v) AS v FROM t WHERE v < 'c'", mustBe: 0}
              - {name: same, query: "SELECT v FROM t WHERE v = 'b'", mustBe: 0}
              - {name: enough, query: "SELECT COUNT(*) FROM t WHERE v = 'b'", mustBeGreaterThan: 5}
    """
    output = validate_data(contract(body), df=pa.table({"v": ["A", "b"]})).get_annotated_output()
    assert marks(output["annotated"]["t"]) == [["shouted", "retyped"], ["shouted", "retyped", "same"]]
    assert list(output["residues"]) == ["t::shouted", "t::retyped"]


@pytest.mark.parametrize(
    ("query", "expected_flags"),
    [
        pytest.param("SELECT n * 10 AS scaled FROM t WHERE n > 2", [False, False, True], id="projection"),
        pytest.param("SELECT v, COUNT(*) AS n FROM t GROUP BY v HAVING COUNT(*) > 1", [False, True, True], id="group"),
        pytest.param("SELECT UPPER(v) AS v, n FROM t ORDER BY n LIMIT 1", [True, False, False], id="changed-column"),
        pytest.param("SELECT t.n, u.w FROM t JOIN u ON t.n = u.w", [False, True, False], id="join"),
        pytest.param("SELECT u.n, t.v FROM t JOIN u ON t.n = u.w", [False, True, True], id="name-of-other-table"),
        pytest.param("SELECT MAX(n) AS n, MAX(v) AS v FROM t GROUP BY v", [True, True, True], id="all-replaced"),
        pytest.param("SELECT v AS x FROM t GROUP BY v HAVING COUNT(*) > 1", [True, True, True], id="untraceable"),
    ],
)
def test_every_row_behind_a_residue_is_marked(query, expected_flags):
    body = f"schema: [{{name: t, quality: [{{name: rule, query: '{query}', mustBe: 0}}]}}, {{name: u}}]"
    sources = {"t": pa.table({"n": [1, 2, 3], "v": ["a", "b", "b"]})}
    output = validate_data(
        contract(body), adapters=sources | {"u": pa.table({"w": [2], "n": [3]})}
    ).get_annotated_output()
    assert [info is not None for info in marks(output["annotated"]["t"])] == expected_flags
    assert list(output["residues"]) == ["t::rule"]


def test_a_pattern_that_the_engine_cannot_match_has_rows_too():
    body = "schema: [{name: t, properties: [{name: v, logicalType: string, logicalTypeOptions: {pattern: '(.)\\1'}}]}]"
    result = validate_data(contract(body), df=pa.table({"v": ["aa", "ab", None], "check_info": [1, 2, 3]}))
    assert column(result.get_output_dfs()["t::t.v.pattern"], "v") == ["ab"]
    annotated = result.get_annotated_output()["annotated"]["t"]
    assert marks(annotated) == [None, ["t.v.pattern"], None]
    assert column(annotated, "check_info_2") == [1, 2, 3]


@pytest.mark.parametrize("as_file", [False, True])
def test_marks_land_on_the_right_rows_across_batches(tmp_path, as_file):
    chance = random.Random(7)
    keys = [chance.randrange(3_000_000) for _ in range(300_000)]
    values = [chance.randrange(1000) for _ in keys]
    table = pa.table({"k": keys, "v": values})
    parquet.write_table(table, tmp_path / "t.parquet", row_group_size=50_000)
    # DuckDB runs a long list as a join.
    rule = f"{{name: listed, metric: invalidValues, arguments: {{validValues: {list(range(1, 999))}}}}}"
    body = f"schema: [{{name: t, properties: [{{name: k, unique: true}}, {{name: v, quality: [{rule}]}}]}}]"
    result = validate_data(contract(body), adapters={"t": tmp_path / "t.parquet" if as_file else table})
    annotated, counts = result.get_annotated_output()["annotated"]["t"], Counter(keys)
    assert column(annotated, "k") == keys
    expected = [
        ["t.k.unique"] * (counts[k] > 1) + ["listed"] * (v in (0, 999)) for k, v in zip(keys, values, strict=True)
    ]
    assert marks(annotated) == [each or None for each in expected]


SECRET = """
    schema:
      - name: ../t
        physicalName: t
        properties:
          - {name: note, logicalType: string, required: true}
          - {name: ssn, logicalType: string, classification: restricted, unique: true}
        quality:
          - {name: counted, query: SELECT COUNT(*) FROM t WHERE note IS NULL, mustBe: 0}
          - {name: aliased, query: SELECT ssn AS note FROM t WHERE ssn > '', mustBe: 0}
          - {name: joined, query: SELECT COUNT(*) FROM t a JOIN t b ON a.note = b.note, mustBe: 0}
          - {name: largest, query: SELECT MAX(ssn) FROM t, mustBe: x}
"""


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_classified_columns_are_masked_in_files_and_reports(tmp_path, format):
    result = validate_data(contract(SECRET), df=pa.table({"note": ["a", None], "ssn": ["S123", "S123"]}))
    result.save(tmp_path / "out", output_mode="both", file_format=format)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    texts = [
        str(parquet.read_table(path).to_pylist()) if path.suffix == ".parquet" else path.read_text()
        for path in (tmp_path / "out").iterdir()
    ]
    texts += [result.render(each, max_rows=5) for each in ("text", "json", "junit", "html", "github")]
    texts += [result._repr_html_(), repr(result.check_results)]
    assert not any("S123" in text for text in texts)
    assert sum("***" in text for text in texts) >= 10
    assert column(result.get_annotated_output()["annotated"]["../t"], "ssn") == ["S123"] * 2
    result.save(tmp_path / "plain", mask=False)
    assert any("S123" in path.read_text() for path in (tmp_path / "plain").iterdir())


def test_cell_text_stays_text_in_csv(tmp_path):
    texts = ["=1+1", "@SUM(A1)", "-2+3", "+cmd", "\t=1", " =1", "-5", "a=b", 'say "hi",\nok']
    others = {"n": -1.5, "list": ["=x"], "bytes": b"\xff", "money": Decimal("-1.50")}
    table = pa.table({"=v": texts, **{name: [value] * len(texts) for name, value in others.items()}})
    result = validate_data(contract("schema: [{name: t}]"), df=table)
    result.save(tmp_path, output_mode="annotated").save(tmp_path, output_mode="annotated", file_format="parquet")
    with (tmp_path / "t_annotated.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert header[0] == "'=v"
    assert [row[0] for row in rows] == [*(f"'{text}" for text in texts[:6]), *texts[6:]]
    assert rows[0][1:] == ["-1.5", '["=x"]', "ff", "-1.50", ""]
    assert (
        parquet.read_table(tmp_path / "t_annotated.parquet").drop_columns("check_info").to_pydict() == table.to_pydict()
    )


def test_failed_save_replaces_earlier_summary(tmp_path):
    database = ibis.duckdb.connect()
    create(database, "flats", FLATS), create(database, "agents", AGENTS)
    result = validate_data(contract(ESTATE), adapter=IbisAdapter(database))
    result.save(tmp_path, "day", output_mode="both")
    (tmp_path / "notes.csv").write_text("kept")
    database.raw_sql("DELETE FROM flats; DROP TABLE agents")
    with pytest.raises(vowlc.DataError, match="agents"):
        result.save(tmp_path, "day", output_mode="both")
    summary = json.loads((tmp_path / "day_summary.json").read_text())
    assert {path.name for path in tmp_path.iterdir()} == {"day_summary.json", "notes.csv", *summary["stale_files"]}
    assert (summary["status"], summary["files"]) == ("error", [])


REQUIRED = "schema: [{name: t, properties: [{name: v, logicalType: integer, required: true}]}]"


def test_run_writes_rows_beside_the_data_and_clears_those_that_no_longer_fail(check):
    data = ("--data", "t.csv")
    outcome = check(REQUIRED, {"t.csv": "k,v\n1,\n2,x\n3,3\n"}, "-o", ".", "--output-mode", "both", data=data)
    assert outcome.exit == 1
    assert Path("t.csv").read_text() == "k,v\n1,\n2,x\n3,3\n"
    assert marks(pl.read_csv("t_annotated.csv")) == [["t.v.required"], ["t.v.type"], None]
    assert sorted(column(pl.read_csv("t_failed_rows.csv"), "check_ids")) == ["t.v.required", "t.v.type"]
    assert check(REQUIRED, {"t.csv": "k,v\n1,1\n"}, "-o", ".", data=data).exit == 0
    assert not Path("t_failed_rows.csv").exists()
    assert json.loads(Path("summary.json").read_text())["status"] == "passed"


def test_run_keeps_its_verdicts_when_the_output_cannot_be_written(check):
    outcome = check(REQUIRED, {"t.csv": "k,v\n1,\n", "taken": ""}, "-o", "taken")
    assert (outcome.exit, outcome.faults) == (2, {"t.v.required": ("failed", 1)})
    assert "cannot write to taken" in outcome.err
    assert check(REQUIRED, {}, "--output-mode", "both").exit == 2


def test_a_stored_plan_gives_failing_rows_and_says_why_it_cannot_annotate(check):
    check(REQUIRED, {"t.csv": "k,v\n1,\n2,2\n"})
    cli("compile", "contract.yaml", "--dialect", "duckdb", "-o", "built")
    assert cli("run", "built", "--data", "t.csv", "-o", "out").exit == 1
    assert column(pl.read_csv("out/t_failed_rows.csv"), "k") == [1]
    refused = cli("run", "built", "--data", "t.csv", "-o", "out", "--output-mode", "annotated")
    assert refused.exit == 2
    assert "run the contract itself" in refused.err


def test_two_contracts_for_one_table_name_each_get_their_own_rows(tmp_path):
    for name, value in (("a", 7), ("b", 8)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "t.csv").write_text(f"v\n{value}\n1\n")
        (tmp_path / name / "c.odcs.yaml").write_text(
            "{apiVersion: v3.1.0, kind: DataContract, id: c, version: 1.0.0, status: active,"
            " servers: [{server: s, type: local, format: csv, path: t.csv}],"
            " schema: [{name: t, properties:"
            " [{name: v, logicalType: integer, logicalTypeOptions: {maximum: 5, exclusiveMaximum: 6}}]}]}"
        )
    assert cli("run", tmp_path / "a", tmp_path / "b", "-o", tmp_path / "out").exit == 1
    with (tmp_path / "out/t_failed_rows.csv").open(encoding="utf-8-sig") as file:
        found = {row["v"]: row["check_ids"] for row in csv.DictReader(file)}
    assert found == {"7": "t.v.exclusiveMaximum, t.v.maximum", "8": "t.v.exclusiveMaximum_2, t.v.maximum_2"}
