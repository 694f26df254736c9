"""A column without a declared type is never compared as text because of a few cells."""

import pytest

from support.cli import vowlc


@pytest.fixture
def run_rule(check):
    def run_rule(condition, rows, *arguments, properties="{name: a}, {name: b}"):
        rule = f'{{id: rule, query: "SELECT COUNT(*) FROM t WHERE {condition}", mustBe: 0}}'
        body = f"schema: [{{name: t, properties: [{properties}], quality: [{rule}]}}]"
        return check(body, {"t.csv": f"a,b\n{rows}\n"}, *arguments).checks["t.rule"]

    return run_rule


@pytest.mark.parametrize(
    ("condition", "rows", "cell"),
    [
        ("a > b", "100,20\nNA,NA", "'NA' is in data row 2 of t.csv"),
        ("a > b", "100,20\n" * 3000 + "oops,?", "in data row 3001 of t.csv"),
        ("a > b", '"100,5","20,5"', "is in data row 1 of t.csv: it has a decimal comma"),
        ("a > b", "01/02/2030,31/01/2030", "2030' is in data row 1"),
        ("a > b", "1 Feb 2030,31 Jan 2030", "2030' is in data row 1"),
        ("a > b", "10:00,9:30\n1:00,2:00", "is in data row"),
        ("a > b", "$100,$20", "it has a unit"),
        ("a > b", "100,20\n007,008", "is in data row 2"),
        ("a > b", '100,20\n"", 1', "is in data row 2"),
        ("EXISTS (SELECT 1 FROM (SELECT a AS x, b AS y FROM t) AS s WHERE x > y)", "100,20\noops,oops", "'oops'"),
        ("a = b", "1.0,1.00\nnull,-", "is in data row 2"),
        ("a = '2030-01-31'", "31/01/2030,x", "'31/01/2030' is in data row 1"),
        ("COALESCE(a, b) BETWEEN b AND b", "100,20\nn.a.,n.a.", "'n.a.' is in data row 2"),
    ],
    ids=lambda value: value[:20],
)
def test_comparison_of_mixed_column_is_an_error_that_names_the_cell(run_rule, condition, rows, cell):
    result = run_rule(condition, rows)
    assert result["status"] == "error"
    assert cell in result["message"]


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ("a > b", "pear,apple\nNA,SG"),
        ("a > b", "02134,01002\n10001,90210"),
        ("a > b", "b,a\nc,d\n1,2"),
        ("a = b", "536365,536365\n536366,1\nC536379,C1"),
        ("a = b", "01,01\n01,1"),
        ("a = 'NA'", "1,1\nNA,1"),
        ("a LIKE '%/2030'", "31/01/2030,1"),
        ("TRY_CAST(a AS INT) > 20", "100,1\nNA,1"),
        ("b IS NULL", "1,NA\n2,3\n4,"),
    ],
)
def test_text_column_and_textual_use_still_work(run_rule, condition, rows):
    result = run_rule(condition, rows)
    assert (result["status"], result["value"]) == ("failed", 1)


def test_null_option_gives_the_column_its_type(run_rule):
    assert run_rule("a > b", "100,20\nNA,NA", "--null", "NA")["value"] == 1


def test_classified_cell_is_not_named(run_rule):
    result = run_rule("a > b", "100,20\n200,30\nhush,x", properties="{name: a, classification: pii}")
    assert result["status"] == "error"
    assert "hush" not in result["message"]


def test_untyped_decimal_commas_between_semicolons_are_numbers(check):
    body = "schema: [{name: t, quality: [{id: rule, query: 'SELECT COUNT(*) FROM t WHERE a > b', mustBe: 0}]}]"
    assert check(body, {"t.csv": "a;b\n100,5;20,5\n"}).faults == {"t.rule": ("failed", 1)}


def test_stored_plan_does_not_compare_mixed_columns(run_rule):
    run_rule("a > b", "100,20\nNA,NA")
    assert vowlc("compile", "contract.yaml", "--dialect", "duckdb", "-o", "out").exit == 0
    result = vowlc("run", "out/plan.json", "--data", "t.csv", "--format", "json").checks["t.rule"]
    assert result["status"] == "error"
