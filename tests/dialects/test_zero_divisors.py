"""Testing divisors, and moving divisions behind their guards, changes no value where no divisor is 0."""

import json
import random
from itertools import product

import pytest

from support.cli import contract_text, vowlc, write_files

ROWS = [list(row) for row in product([None, -2.0, 1.0, 4.0], repeat=3)]


def condition(draw, depth):
    """As SQL, and as a function of a row in three-valued logic."""
    if depth == 0 or draw.random() < 0.2:
        first, second = draw.choices(range(3), k=2)
        sign, operate = draw.choice([("/", lambda x, y: x / y), ("+", lambda x, y: x + y)])
        return (
            f"{'abc'[first]} {sign} {'abc'[second]} > 0.5",
            lambda row: None if None in (row[first], row[second]) else operate(row[first], row[second]) > 0.5,
        )
    if (word := draw.choice(["AND", "OR", "NOT"])) == "NOT":
        sql, holds = condition(draw, depth - 1)
        return f"NOT ({sql})", lambda row: None if holds(row) is None else not holds(row)
    terms, decisive = [condition(draw, depth - 1) for _ in range(draw.randint(2, 3))], word == "OR"

    def holds(row):
        values = [term(row) for _, term in terms]
        return decisive if decisive in values else None if None in values else not decisive

    return f" {word} ".join(f"({sql})" for sql, _ in terms), holds


@pytest.mark.not_engines("spark", "trino", "bigquery")
def test_conditions_keep_their_meaning(engine, tmp_path):
    conditions = [condition(random.Random(seed), 3) for seed in range(40)]
    engine.load({"t": {"columns": dict.fromkeys("abc", "double"), "rows": ROWS}})
    rules = [
        {"id": f"q{n}", "query": f"SELECT COUNT(*) FROM t WHERE {sql}", "mustBe": 0}
        for n, (sql, _) in enumerate(conditions)
    ]
    write_files(tmp_path, {"c.yaml": contract_text(f"schema: {json.dumps([{'name': 't', 'quality': rules}])}")})
    verdicts = vowlc("run", tmp_path / "c.yaml", *engine.source, "--select", "t.q*", "--format", "json").verdicts
    assert [value for id, (_, value) in verdicts.items() if id != "t.present"] == [
        sum(holds(row) is True for row in ROWS) for _, holds in conditions
    ]


@pytest.mark.not_engines("spark", "trino", "bigquery")
def test_a_ratio_inside_an_aggregate_raises(engine, tmp_path):
    """No conformance case, since those are also written for SQL Server, which takes no subquery there."""
    engine.load({"t": {"columns": {"a": "double", "b": "double"}, "rows": [[5, 0], [1, 2]]}})
    body = "schema: [{name: t, quality: [{query: 'SELECT COUNT(a / (SELECT MIN(b) FROM t)) FROM t', mustBe: 0}]}]"
    write_files(tmp_path, {"c.yaml": contract_text(body)})
    check = vowlc("run", tmp_path / "c.yaml", *engine.source, "--format", "json").checks["t.sql"]
    assert check["status"] == "error"
    assert "division by zero" in check["message"]


@pytest.mark.parametrize(("depth", "verdict"), [(8, ("passed", 2)), (9, ("error", None))])
def test_divisions_nest_up_to_a_limit(check, depth, verdict):
    query = f"SELECT MAX({'a / (' * depth}a{')' * depth}) FROM t"
    body = f"schema: [{{name: t, quality: [{{query: '{query}', mustBe: 2}}]}}]"
    assert check(body, {"t.csv": "a\n2\n"}).verdicts["t.sql"] == verdict
