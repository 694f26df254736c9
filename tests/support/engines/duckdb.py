"""DuckDB, in a file."""

from contextlib import contextmanager

import duckdb

from support.engines.file import FileEngine


class DuckDB(FileEngine):
    name = "duckdb"

    def start(self):
        self.instance = duckdb.connect(config={"autoinstall_known_extensions": False})
        super().start()

    @contextmanager
    def connect(self):
        """Attach the file to one instance, since starting an instance takes longer than most statements."""
        self.instance.execute(f"ATTACH '{self.path}' AS engine")
        try:
            with self.instance.cursor() as db:
                yield db.execute("USE engine")
        finally:
            self.instance.execute("DETACH engine")

    def execute(self, sql):
        with self.connect() as db:
            return db.execute(sql).fetchall()

    def create(self, table):
        name = self.quote(*table.path)
        with self.connect() as db:
            db.begin()
            if table.schema:
                db.execute(f"CREATE SCHEMA IF NOT EXISTS {self.quote(table.schema)}")
            db.execute(f"CREATE TABLE {name} ({self.definitions(table)})")
            if table.rows:
                db.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(table.columns))})", table.rows)
            db.commit()
