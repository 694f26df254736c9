"""DuckDB in this process, able to reach the data that it was given and nothing else."""

import glob
from collections.abc import Iterator, Mapping, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from vowlc.compiler.catalog import Catalog, Found, Missing, Names, StoredColumn, StoredTable, Unreadable
from vowlc.compiler.classification import has_masked_columns
from vowlc.compiler.ir import Program, Table, UserSql
from vowlc.compiler.options import Namespace
from vowlc.compiler.plan import PlannedCheck
from vowlc.compiler.reads import mentioned
from vowlc.compiler.reads import parts as find_nodes
from vowlc.dialects.duckdb import DIALECT
from vowlc.grammar.source import Mistake
from vowlc.records import replace
from vowlc.runtime.backlog import Backlog
from vowlc.runtime.connection import Connection, EngineError, Row, Rows
from vowlc.runtime.duck import Duck, open_sessions
from vowlc.runtime.files.attached import Attached
from vowlc.runtime.files.file_versions import FileVersions
from vowlc.runtime.files.locating import Locator
from vowlc.runtime.files.needs import Needs
from vowlc.runtime.files.parquet_footers import FooterCache
from vowlc.runtime.files.paths import DataFile, DataPath
from vowlc.runtime.files.sql import identifier, literal, qualified
from vowlc.runtime.files.workspace import DuckError, Workspace, several
from vowlc.runtime.source_columns import describe_types, find_type_error
from vowlc.runtime.sql_types import add_sql_types
lazy from vowlc.runtime.files import guesses
lazy from vowlc.runtime.files.loading import NOT_KEPT, TextTable, load
lazy from vowlc.runtime.files.parquet import load_parquet

if TYPE_CHECKING:
    import pyarrow as pa

_MOST_REMARKS = 10  # Each takes two queries.


class Embedded(Connection):
    dialect = DIALECT
    is_local = True

    def __init__(self, sources: Sequence[DataPath], timeout: float | None = None, schema: str = "") -> None:
        self.locator = Locator(sources)
        self.spill = TemporaryDirectory(prefix="vowlc-")
        # It takes as long as importing the printer of DuckDB's SQL, which can go on meanwhile.
        opener = ThreadPoolExecutor(1)
        self._opening = opener.submit(open_sessions, self.spill.name, timeout, self._shown)
        opener.shutdown(wait=False)
        import_module("sqlglot.dialects.duckdb")
        self.workspace = Workspace(self._ask, Path(self.spill.name), "TEMP" if self.locator.databases else "")
        self.attached = Attached(self._ask)
        self.footers = FooterCache(self._ask)
        self.paths: list[Path] = []
        self.texts: dict[Table, TextTable] = {}
        self.needs: Needs | None = None
        self.backlog: Backlog | None = None
        self.has_temporary_tables = False  # Which the second session would not see.
        self.remarks = 0
        self.plan_names: dict[str, str] = {}  # For each of those views: its name in a stored plan.
        self.program: Program | None = None
        self.versions: dict[str, FileVersions] = {}  # Of the files that are read in place, by the name of their view.
        try:
            names = [self.attached.attach(path) for path in self.locator.databases]
            self.namespace = Namespace(names[0] if names else "memory", schema or "main")
            for session in self._opening.result() if names else ():
                session.ask(f"USE {qualified(self.namespace)}")
        except EngineError:
            self.close()
            raise

    @property
    def duck(self) -> Duck:
        return self._opening.result()[0]

    def foresee(self, program: Program) -> None:
        self.needs, self.program = Needs.of(program), program

    def catalog(self, tables: Mapping[Table, Set[str]]) -> Catalog:
        return self._open(tables, {})

    def catalog_as_assumed(self, assumed: Mapping[Table, tuple[str, ...]]) -> Catalog:
        return self._open({table: {column.physical.lower() for column in table.columns} for table in assumed}, assumed)

    def anticipate(self, statements: Sequence[str], limit: int) -> None:
        """A statement has phases that keep only one core busy, and on a small table it has no others."""
        if statements[1:] and not self.has_temporary_tables and not any(each.streamed for each in self.texts.values()):
            self.backlog = Backlog(statements, limit, lambda: nullcontext(self._opening.result()[1].fetch))

    def fetch(self, sql: str, limit: int) -> Rows:
        with self._verify_versions(sql):
            return self._fetch_rows(sql, limit)

    def _fetch_rows(self, sql: str, limit: int) -> Rows:
        if self.backlog and (rows := self.backlog.take(sql, limit, self.duck.fetch)):
            return rows
        # A query that needs a column that was not kept finds out on its first row.
        if streamed := [text.streamed for text in self.texts.values() if text.streamed]:
            self._ask(";".join(each.from_memory for each in streamed))
            try:
                return self.duck.fetch(sql, limit)
            except DuckError as error:
                if NOT_KEPT not in error.original:
                    raise
            finally:
                self._ask(";".join(each.from_files for each in streamed))
        return self.duck.fetch(sql, limit)

    def stream(self, sql: str) -> Iterator[Row]:
        with self._verify_versions(sql):
            yield from self.duck.stream(sql)

    def batches(self, sql: str) -> Iterator[pa.RecordBatch]:
        with self._verify_versions(sql):
            yield from self.duck.batches(sql)

    @contextmanager
    def _verify_versions(self, sql: str) -> Iterator[None]:
        """Raise after the block if a file of `sql` changed. That replaces the result, or an error that it caused."""
        try:
            yield
        except EngineError:
            self._require_unchanged_files(sql)
            raise
        self._require_unchanged_files(sql)

    def _require_unchanged_files(self, sql: str) -> None:
        try:
            for view, versions in self.versions.items():
                if self.plan_names.get(view, view).replace('"', '""') in sql:
                    versions.verify()
        except EngineError as error:
            raise EngineError(self._shown(str(error)), error.failure) from None

    def remark(self, check: PlannedCheck) -> str:
        """Of a `type` check on a text file: where a bad cell is, and what is wrong with it."""
        subject = self.needs.type_checks.get(check.id) if self.needs else None
        if not subject or subject[0] not in self.texts or not check.rows_sql or self.remarks == _MOST_REMARKS:
            return ""
        from vowlc.runtime.files.bad_cells import describe

        self.remarks += 1
        text, column = self.texts[subject[0]], subject[1]
        name = Names(each.name for each in text.stored.columns).like(column.physical)[0]
        try:
            cells = self.fetch(f"SELECT {identifier(name)} FROM ({check.rows_sql()}) LIMIT 1", 1).rows
            return self._shown(describe(cells[0][0], name, column, text.files)) if cells else ""
        except EngineError:
            return ""  # The verdict stands without it.

    @property
    def notices(self) -> tuple[str, ...]:
        by_reason: dict[str, list[Path]] = {}
        for path, reason in self.locator.passed_over.items():
            by_reason.setdefault(reason, []).append(path)
        unread = (f"{several(paths)} was not read: {reason}" for reason, paths in by_reason.items())
        return tuple(map(self._shown, (*unread, *self.workspace.notices)))

    def close(self) -> None:
        first, second = self._opening.result()
        if self.backlog:
            self.backlog.close(interrupt=second.db.interrupt)
        second.db.close()
        first.db.close()
        self.spill.cleanup()

    def _open(self, tables: Mapping[Table, Set[str]], assumed: Mapping[Table, tuple[str, ...]]) -> Catalog:
        catalog: dict[Table, Found] = {}
        located = self.locator.locate(list(tables))
        read = (files for table, files in located.items() if not self.needs or table in self.needs.revisited)
        parquet_files = [
            file for files in read if isinstance(files, list) for file in files if file.format == "parquet"
        ]
        with suppress(EngineError):  # Then each table reads its own, and reports the error.
            self.footers.read_footers([file.path for file in parquet_files])
        for n, (table, files) in enumerate(located.items()):
            try:
                if self.needs and table not in self.needs.revisited:
                    found: Found = Unreadable(f"`{table.physical}` was not loaded, since no check reads it")
                elif isinstance(files, Missing):
                    found = self._in_databases(table, self.locator.databases, assumed.get(table)) or files
                elif isinstance(files, Unreadable):
                    found = files
                elif files[0].format == "duckdb":
                    paths = [file.path for file in files]
                    missing = Missing(f"there is no table `{table.physical}` in {several(paths)}")
                    found = self._in_databases(table, paths, assumed.get(table)) or missing
                else:
                    name = f"vowlc_{n}" if assumed else _free_name(table, catalog)
                    found = self._load(table, files, tables[table], name)
                catalog[table] = self._as_assumed(table, found, assumed[table]) if assumed else found
            except (EngineError, Mistake) as error:
                catalog[table] = Unreadable(f"`{table.physical}` cannot be read: {error}")
        self.has_temporary_tables = bool(self.workspace.scope and (self.paths or assumed))
        self._lock()
        return {
            table: found if isinstance(found, StoredTable) else replace(found, reason=self._shown(found.reason))
            for table, found in catalog.items()
        }

    def _lock(self) -> None:
        paths = (str(path.absolute()) for path in (*self.paths, *self.workspace.originals))
        allowed = ", ".join(literal(spell(path)) for path in paths for spell in (str, glob.escape))
        self._ask(f"SET allowed_paths = [{allowed}]; SET enable_external_access = false; SET lock_configuration = true")

    def _fetch(self, files: Sequence[DataFile]) -> None:
        """Called before the files of a table are read, for a subclass that has to bring them here."""

    def _load(self, table: Table, files: Sequence[DataFile], used: Set[str], name: str) -> StoredTable:
        self._fetch(files)
        paths = [file.path for file in files]
        self.paths += paths
        versions = FileVersions(paths)
        try:
            if files[0].format == "parquet":
                stored = load_parquet(name, paths, table, used, self.footers, self.workspace)
            else:
                stored = self._load_text(table, files, used, name)
            stored = self.add_sql_types(stored, table)
        finally:
            versions.verify()
        if not stored.is_text or stored.fragments or self.texts[table].streamed:
            self.versions[name] = versions
        return stored

    def _load_text(self, table: Table, files: Sequence[DataFile], used: Set[str], name: str) -> StoredTable:
        keys = {column.physical.lower() for column in table.columns if column.is_key}
        kept = self.needs.revisited[table] if self.needs else keys
        comparisons = self.needs.comparisons.get(table, {}) if self.needs else None
        self.texts[table] = load(name, files, table, used, kept, self.workspace, comparisons)
        stored = self.texts[table].stored
        has_declared_name = any(table.stored_as([column.name.lower()]) for column in stored.columns)
        if table.columns and has_masked_columns(table) and not has_declared_name:
            # Its names may be the classified values of a first row, and reports show names.
            raise Mistake(
                f"{several([file.path for file in files])}: no declared column is named; is the header missing?"
            )
        return stored

    def add_sql_types(self, stored: StoredTable, table: Table) -> StoredTable:
        return add_sql_types(stored, table, lambda: self._sql_names, self._ask)

    @cached_property
    def _sql_names(self) -> set[str]:
        """Every name in users' SQL, in lower case."""
        if (program := self.program) is None:
            return set()
        nodes = (program.checks, program.slices, tuple(table.query for table in program.tables))
        return {name for query in find_nodes(nodes, UserSql) for name in mentioned(query)}

    def _in_databases(self, table: Table, paths: Sequence[Path], assumed: tuple[str, ...] | None) -> StoredTable | None:
        if (found := self.attached.find(table, paths, self.namespace.schema, assumed)) is None:
            return None
        return StoredTable(found.parts, self._describe(found.parts, is_collated=True), rows=found.rows)

    def _as_assumed(self, table: Table, found: Found, parts: tuple[str, ...]) -> Found:
        """Gives a table the name that a plan's SQL has for it and, if it is text, the types."""
        if not isinstance(found, StoredTable):
            return found
        self.plan_names[found.parts[-1]] = parts[-1]
        meant = (*self.namespace[: max(0, 3 - len(parts))], *parts)
        if qualified(found.parts).lower() == qualified(meant).lower():
            return found
        query = f"FROM {qualified(found.parts)}"
        if found.is_text:
            query = guesses.conformed(found.parts, found.columns, table, self._ask)
        is_local = [part.lower() for part in parts[:-1]] in ([], ["main"])
        if not is_local:  # A database of that name also answers for a schema, and a file's own are read-only.
            self._ask(f"ATTACH IF NOT EXISTS ':memory:' AS {identifier(parts[0])}")
        if parts[2:]:
            self._ask(f"CREATE SCHEMA IF NOT EXISTS {qualified(parts[:-1])}")
        view = f"{self.workspace.scope} VIEW {identifier(parts[-1])}" if is_local else f"VIEW {qualified(parts)}"
        self._ask(f"CREATE {view} AS {query}")
        described = zip(found.columns, self._describe(parts), strict=True)
        columns = tuple(
            replace(old, type=new.type, looks_like=None) if found.is_text else old for old, new in described
        )
        return replace(found, parts=parts, columns=columns, is_text=False)

    def _describe(self, parts: Sequence[str], *, is_collated: bool = False) -> tuple[StoredColumn, ...]:
        return tuple(
            StoredColumn(
                name, replace(DIALECT.column_type(type), is_collated=is_collated), error=find_type_error(name, type)
            )
            for name, type in self.describe_types(parts).items()
        )

    def describe_types(self, parts: Sequence[str]) -> dict[str, str]:
        """Return the name of each column's type, by the column's name."""
        return describe_types(qualified(parts), self._ask)

    def _ask(self, sql: str) -> list[Row]:
        return self.duck.ask(sql)

    def _shown(self, message: str) -> str:
        """With files named as the user knows them."""
        for path, given in (*self.workspace.originals.items(), *zip(self.paths, self.paths, strict=True)):
            message = message.replace(str(path.absolute()), str(given))
        return message


def _free_name(table: Table, catalog: Catalog) -> str:
    taken = {found.parts[-1].lower() for found in catalog.values() if isinstance(found, StoredTable)}
    return f"{table.physical}_{len(catalog)}" if table.physical.lower() in taken else table.physical
