"""Tables in different places, and the API on real engines."""

import sqlite3
from contextlib import closing

import ibis
import pyarrow as pa
import pytest
from pyarrow import parquet

from support.api import column, contract, create, faults, marks
from support.cli import contract_text, vowlc
from vowlc import IbisAdapter, validate_data

SHOP = """
    schema:
      - name: orders
        properties:
          - {name: id, logicalType: integer, unique: true}
          - {name: customer, logicalType: string, relationships: [{to: customers.code}]}
          - {name: total, logicalType: number, logicalTypeOptions: {minimum: 0}}
        quality:
          - id: within_limit
            query: SELECT COUNT(*) FROM orders o JOIN customers c ON o.customer = c.code WHERE o.total > c.credit
            mustBe: 0
      - name: customers
        properties:
          - {name: code, logicalType: string, required: true}
"""
ORDERS = {
    "columns": {"id": "bigint", "customer": "text", "total": "double", "note": "text"},
    "rows": [[1, "a", 5, "ok"], [2, "A", 1, "case"], [2, "b", 50, "over"], [4, None, -1, "minus"]],
}
CUSTOMERS = pa.table({"code": ["a", "b", None], "credit": [10, 10, 10], "name": ["x", "y", "z"]})
FAULTS = {
    "orders.id.unique": 2,
    "orders.customer.relationship": 1,
    "orders.total.minimum": 1,
    "orders.within_limit": 1,
    "customers.code.required": 1,
}
MARKS = {
    "ok": None,
    "case": ["orders.id.unique", "orders.customer.relationship"],
    "over": ["orders.id.unique", "within_limit"],
    "minus": ["orders.total.minimum"],
}


def by_note(frame):
    return dict(zip(column(frame, "note"), marks(frame), strict=True))


@pytest.mark.engines("postgres", "mysql", "mariadb", "clickhouse", "trino")
def test_a_database_and_a_file(engine, tmp_path):
    engine.load({"orders": ORDERS})
    parquet.write_table(CUSTOMERS, tmp_path / "c.parquet")
    (tmp_path / "c.yaml").write_text(contract_text(SHOP))
    sources = ("--connect", f"orders={engine.url}", "--data", f"customers={tmp_path}/c.parquet")
    outcome = vowlc("run", tmp_path / "c.yaml", *sources, "--format", "json")
    assert outcome.faults == {id: ("failed", count) for id, count in FAULTS.items()}

    with validate_data(contract(SHOP), adapters={"orders": engine.url, "customers": CUSTOMERS}) as result:
        output = result.get_annotated_output()
    assert by_note(output["annotated"]["orders"]) == MARKS
    assert [column(rows, "note") for rows in output["residues"].values()] == [["over"]]


@pytest.mark.engines("postgres")
def test_temporary_tables_and_expressions_in_the_users_own_session(engine):
    engine.load({"orders": ORDERS})
    session = ibis.connect(engine.url)
    with closing(session.con):
        create(session, "customers", CUSTOMERS, kind="TEMP TABLE")
        tables = session.list_tables()
        assert {
            id: n for id, (_, n) in faults(validate_data(contract(SHOP), adapter=IbisAdapter(session))).items()
        } == FAULTS
        some = session.table("orders").filter(ibis._.id == 2)
        result = validate_data(contract(SHOP), adapters={"orders": some, "customers": session})
        assert (len(faults(result)), result.notices) == (4, ())
        assert set(by_note(result.get_annotated_output()["annotated"]["orders"])) == {"case", "over"}
        assert session.list_tables() == tables


@pytest.mark.engines("spark")
def test_spark_frames_are_checked_inside_spark(engine):
    engine.load({"orders": ORDERS})
    spark = engine.session
    customers = spark.sql("SELECT * FROM VALUES ('a', 10), ('b', 10), (NULL, 10) AS c(code, credit)").cache()
    tables = spark.sql("SHOW TABLES").collect()
    result = validate_data(contract(SHOP), adapters={"orders": spark, "customers": customers})
    assert {id: count for id, (_, count) in faults(result).items()} == FAULTS
    assert result.notices == ()
    assert by_note(result.get_annotated_output()["annotated"]["orders"]) == MARKS
    assert spark.sql("SHOW TABLES").collect() == tables
    assert customers.storageLevel.useMemory


@pytest.fixture
def apart(check, tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.sqlite")) as database, database:
        database.execute("CREATE TABLE orders (id INTEGER, customer TEXT, total REAL, note TEXT)")
        database.executemany("INSERT INTO orders VALUES (?, ?, ?, ?)", ORDERS["rows"])
    parquet.write_table(CUSTOMERS, tmp_path / "customers.parquet")
    url = f"sqlite://{tmp_path}/shop.sqlite"

    def run(*arguments, body=SHOP, data=("--data", "customers.parquet", "--connect", f"orders={url}")):
        return check(body, {}, *arguments, data=data)

    run.url = url
    return run


def test_only_the_needed_columns_are_copied_and_the_report_says_so(apart):
    outcome = apart()
    assert list(outcome.faults.items()) == [(id, ("failed", count)) for id, count in FAULTS.items()]
    why = "orders.customer.relationship and 1 more span sources"
    assert outcome.report["notices"] == [
        f"{why}, so 4 rows of orders (customer, total) went to a local DuckDB",
        f"{why}, so 3 rows of customers (code, credit) went to a local DuckDB",
    ]
    assert apart("--select", "*.unique").report["notices"] == []


def test_a_slice_is_taken_at_the_source_and_never_narrows_a_relationships_target(apart):
    outcome = apart("--where", "orders=note <> 'case'", "--where", "customers=code = 'a'")
    assert outcome.faults == {"orders.total.minimum": ("failed", 1)}
    assert all("4 rows of orders" not in notice for notice in outcome.report["notices"])


def test_whole_rows_are_fetched_when_they_are_asked_for(apart):
    rows = apart("--show-rows", "5").checks["orders.customer.relationship"]["rows"]
    assert rows == [{"id": 2, "customer": "A", "total": 1, "note": "case"}]


@pytest.mark.parametrize(
    ("query", "value"),
    [
        ("SELECT COUNT(*) FROM (SELECT DISTINCT * FROM orders) o, customers", 12),
        ("SELECT COUNT(*) FROM orders, customers", 12),
        ("SELECT COUNT(*) FROM customers", 3),
        ("SELECT * FROM orders o WHERE NOT EXISTS (SELECT * FROM customers WHERE code = o.customer)", 2),
    ],
)
def test_a_query_gets_every_column_that_decides_its_value(apart, query, value):
    body = f"schema: [{{name: orders, quality: [{{id: q, query: '{query}', mustBe: {value}}}]}}, {{name: customers}}]"
    assert apart(body=body).verdicts["orders.q"] == ("passed", value)


def test_a_missing_column_is_reported_once_as_on_one_source(apart):
    faults = apart("--select", "*customer*", body=SHOP.replace("name: code,", "name: code, physicalName: gone,")).faults
    assert faults["customers.code.present"] == ("failed", 1)
    assert faults["orders.customer.relationship"] == ("skipped", None)


def test_each_table_needs_exactly_one_source(apart, tmp_path):
    assert len(apart(data=("--data", ".", "--connect", apart.url)).faults) == len(FAULTS)
    alone = apart(data=("--connect", f"orders={apart.url}"))
    assert (alone.exit, alone.faults["orders.id.unique"]) == (2, ("failed", 2))
    assert "no source is given for `customers`" in alone.checks["customers.present"]["message"]
    assert "did you mean `orders`" in apart(data=("--connect", f"order={apart.url}")).err
    assert "two sources" in apart(data=("--connect", f"orders={apart.url}", "--data", "orders=x.csv")).err
    (tmp_path / "orders.csv").write_text("id\n1\n")
    twice = apart(data=("--data", ".", "--connect", apart.url))
    assert "several sources have `orders`" in twice.checks["orders.present"]["message"]
