"""A server that the developer provides, by its Ibis URL in `VOWLC_TEST_<DIALECT>_URL`."""

import math

import ibis
import sqlglot
from sqlglot import exp

from support.engines.base import Engine
from support.engines.literals import escaped_string, standard_string

# Where sqlglot's translation is not the type that people use.
TYPES = {
    "oracle": {"text": "VARCHAR2(4000)", "bigint": "NUMBER(19)", "double": "BINARY_DOUBLE", "boolean": "NUMBER(1)"},
    "tsql": {"text": "NVARCHAR(4000)"},
    "redshift": {"text": "VARCHAR(4000)"},
    "databricks": {"timestamp": "TIMESTAMP"},
}


class Remote(Engine):
    """Oracle, SQL Server, Snowflake, Redshift or Databricks.

    This class has not been run against any of those servers: only against PostgreSQL, as `redshift`.
    Give it an empty scratch database. It drops the tables that it created and no others, and leaves schemas behind.
    Names are created quoted, so they keep their letter case.
    """

    def __init__(self, folder, cleanup, name, url):
        super().__init__(folder, cleanup)
        self.name, self.url = name, url
        self.created = []

    def start(self):
        self.db = ibis.connect(self.url)
        self.cleanup.callback(self.db.disconnect)
        self.cleanup.callback(self.clear)

    def quote(self, *path):
        return ".".join(exp.to_identifier(part, quoted=True).sql(self.name) for part in path)

    def type_of(self, column):
        if column.kind is None:
            return column.type
        own = TYPES.get(self.name, {}).get(column.type)
        return own or sqlglot.parse_one(column.type, into=exp.DataType, read="duckdb").sql(self.name)

    def execute(self, sql):
        cursor = self.db.con.cursor()
        try:
            cursor.execute(sql)
            return [tuple(row) for row in cursor.fetchall()] if cursor.description else []
        finally:
            cursor.close()
            if self.name != "databricks":  # It has no transactions to end.
                self.db.con.commit()

    def clear(self):
        while self.created:
            self.execute(f"DROP TABLE {self.created.pop()}")

    def create(self, table):
        name = self.quote(*table.path)
        if table.schema and table.schema not in self.db.list_databases():
            self.execute(f"CREATE SCHEMA {self.quote(table.schema)}")
        self.execute(f"CREATE TABLE {name} ({self.definitions(table)})")
        self.created.append(name)
        for row in table.rows:
            self.execute(f"INSERT INTO {name} VALUES ({', '.join(map(self.literal, row, table.columns, strict=True))})")

    def literal(self, value, column):
        if value is None:
            return "NULL"
        if isinstance(value, bool) and self.name in ("oracle", "tsql"):
            return str(int(value))
        if isinstance(value, int | float) and math.isfinite(value):
            return str(value)
        text = str(value).replace("\\", "\\\\") if self.name in ("snowflake", "redshift") else str(value)
        text = escaped_string(text) if self.name == "databricks" else standard_string(text)
        if self.name == "tsql":
            return f"N{text}"
        return f"{column.kind.upper()} {text}" if column.kind in ("date", "timestamp") else text
