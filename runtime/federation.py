"""Several sources behind one connection, whose own statements run in a local DuckDB over copies of their tables."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import ExitStack, closing
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct

from vowlc.compiler.catalog import Catalog, Found, Missing, StoredColumn, StoredTable, Unreadable
from vowlc.compiler.classification import has_masked_columns
from vowlc.compiler.ir import Program, Table
from vowlc.compiler.options import Namespace
from vowlc.compiler.programs import is_called, require_tables
from vowlc.dialects.duckdb import DIALECT
from vowlc.dialects.types import Family, SqlType
from vowlc.grammar.source import Mistake
from vowlc.records import Record, replace
from vowlc.runtime.connection import Connection, ConnectionOptions, EngineError, Failure, Row, Rows

if TYPE_CHECKING:
    import pyarrow as pa

    from vowlc.runtime.scratch import Scratch
    from vowlc.runtime.source_columns import SourceColumn
    from vowlc.runtime.sources import DataSource, Files

Export = Callable[[Sequence[str]], Iterator["pa.RecordBatch"]]  # Gives these columns of a table.


class Feed(Record, eq=False):
    """A source that runs no SQL of ours, and can only hand over columns."""

    columns: Callable[[Table], Sequence[str] | None]  # None if it has no such table.
    export: Callable[[Table, Sequence[str]], Iterator[pa.RecordBatch]]
    reason: str


class Sources(Record, eq=False):
    named: Mapping[str, DataSource | Feed]  # By table name. Equal sources share a connection.
    unnamed: Sequence[DataSource | Feed] = ()  # Any other table is looked for in these.
    tables: Sequence[str] = ()  # Those of `--data`.
    connected: Sequence[str] = ()  # Those of `--connect`.
    remedy: str = "give it with `--connect {}=URL` or `--data`"

    def connect(self, options: ConnectionOptions) -> Connection:
        return Federation(self, options)


def several_sources(files: Files | None, urls: Sequence[tuple[str | None, str]]) -> DataSource:
    from vowlc.runtime.databases import url_source

    by_url = {url: url_source(url) for _, url in urls}
    named = [(table, by_url[url]) for table, url in urls if table is not None]
    unnamed = [by_url[url] for table, url in urls if table is None]
    if files:
        named += [(table, files) for table in dict.fromkeys(files.tables)]
        unnamed += [files] * any(path.table is None for path in files.paths)
    names = [table.lower() for table, _ in named]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise Mistake(f"two sources are given for `{twice}`")
    connected = [table for table, _ in urls if table is not None]
    return Sources(dict(named), tuple(dict.fromkeys(unnamed)), files.tables if files else (), connected)


class _Copy(Struct):
    table: Table
    name: str
    export: Export
    everything: Sequence[str] | None  # The columns for whole rows, until they are loaded.


class Federation(Connection):
    dialect = DIALECT
    has_several_sources = True

    def __init__(self, sources: Sources, options: ConnectionOptions) -> None:
        self.sources, self.timeout = sources, options.timeout
        self.homes: dict[Table, Connection | Feed] = {}
        self._copies: list[_Copy] = []
        self._notices: list[str] = []
        with ExitStack() as opened:
            self._members = {
                each: each if isinstance(each, Feed) else opened.enter_context(closing(each.connect(options)))
                for each in dict.fromkeys((*sources.named.values(), *sources.unnamed))
            }
            self._opened = opened.pop_all()
        self._connections = [each for each in self._members.values() if isinstance(each, Connection)]
        self._databases = [each for each in self._connections if each.dialect is not DIALECT] or self._connections
        spaces = {each.namespace for each in self._databases}
        self.namespace = spaces.pop() if len(spaces) == 1 else Namespace()

    @property
    def grammar(self) -> str:
        return self._databases[0].grammar if self._databases else DIALECT.grammar

    def foresee(self, program: Program) -> None:
        require_tables("--connect", self.sources.connected, program.tables)
        for connection in self._connections:
            connection.foresee(program)

    def catalog(self, tables: Mapping[Table, Set[str]]) -> Catalog:
        """Each table as its own source has it. Fills `homes`."""
        candidates = {table: self._candidates(table) for table in tables}
        answers = {
            member: _catalog(member, {table: tables[table] for table in tables if member in candidates[table]})
            for member in self._members.values()
        }
        return {
            table: self._choose(table, {each: answers[each][table] for each in candidates[table]}) for table in tables
        }

    def catalog_as_assumed(self, assumed: Mapping[Table, tuple[str, ...]]) -> Catalog:
        raise Mistake("a plan is for one engine, so it cannot run on several sources", help="run the contract itself")

    def copy(self, table: Table, stored: StoredTable, names: Sequence[str], export: Export, why: str) -> Found:
        """Brings these columns of a table here. The others are listed, so that they are known to exist."""
        from vowlc.runtime.source_columns import describe_table

        everything = [column.name for column in stored.columns]
        name = f"{table.physical}_{len(self._copies)}"
        try:
            _require_distinct(everything, names)
            count, sources = self._load(name, export(names), table)
        except (EngineError, Mistake) as error:
            cause = "the cause is withheld, as it may quote classified data" if has_masked_columns(table) else error
            return Unreadable(f"`{table.physical}` could not be copied: {cause}")
        self._copies.append(_Copy(table, name, export, everything if len(names) < len(everything) else None))
        self._notices.append(f"{why}, so {count:,} rows of {table.name} ({', '.join(names)}) went to a local DuckDB")
        copy = describe_table(name, self._scratch.describe_types([name]), sources, table)
        copied = {column.name: column for column in copy.columns}

        def describe_column(original: StoredColumn) -> StoredColumn:
            if stored.is_text or original.type.is_serialized:
                return original
            column = copied.get(original.name) or _untyped(original.name)
            if isinstance(self.homes.get(table), Feed) or column.type.is_serialized:
                return column
            return replace(original, type=column.type, error=original.error or column.error)

        columns = tuple(map(describe_column, stored.columns))
        fragments = tuple(
            replace(each, columns=(*(c for c in columns if c.name not in copied), *each.columns))
            for each in copy.fragments
        )
        return replace(stored, parts=(name,), columns=columns, has_physical_types=False, fragments=fragments)

    def complete(self, tables: Iterable[Table]) -> None:
        wanted = set(tables)
        for copy in self._copies:
            if copy.table in wanted and copy.everything:
                self._load(f"{copy.name}_whole", copy.export(copy.everything), copy.table)
                self._scratch.rename(f"{copy.name}_whole", copy.name)
                copy.everything = None

    def _load(self, name: str, batches: Iterator[pa.RecordBatch], table: Table) -> tuple[int, dict[str, SourceColumn]]:
        """Return the row count, and a description of each column."""
        from vowlc.runtime.arrow_types import normalize_table

        sources: dict[str, SourceColumn] = {}
        return self._scratch.load(name, batches, lambda rows: normalize_table(rows, table, sources)), sources

    def fetch(self, sql: str, limit: int) -> Rows:
        return self._scratch.fetch(sql, limit)

    def stream(self, sql: str) -> Iterator[Row]:
        return self._scratch.stream(sql)

    def batches(self, sql: str) -> Iterator[pa.RecordBatch]:
        return self._scratch.batches(sql)

    def release_snapshot(self) -> None:
        for connection in self._connections:
            connection.release_snapshot()

    def close(self) -> None:
        self._opened.close()

    @property
    def notices(self) -> tuple[str, ...]:
        return tuple(self._notices)

    @cached_property
    def _scratch(self) -> Scratch:
        from vowlc.runtime.scratch import Scratch

        return self._opened.enter_context(closing(Scratch(self.timeout)))

    def _candidates(self, table: Table) -> list[Connection | Feed]:
        if named := [source for name, source in self.sources.named.items() if is_called(table, name)]:
            return [self._members[named[0]]]
        if self.sources.unnamed or table.span or table.columns:
            return [self._members[source] for source in self.sources.unnamed]
        # A table that is only allowed is most likely beside the declared ones.
        return list(self._connections)

    def _choose(self, table: Table, answers: Mapping[Connection | Feed, Found]) -> Found:
        holders = [member for member, found in answers.items() if not isinstance(found, Missing)]
        if len(holders) > 1 or not answers:
            cause = "several sources have" if answers else "no source is given for"
            return Unreadable(f"{cause} `{table.name}`; {self.sources.remedy.format(table.name)}")
        self.homes[table] = next(iter(holders or answers))
        return answers[self.homes[table]]


def _catalog(member: Connection | Feed, tables: Mapping[Table, Set[str]]) -> Catalog:
    def fed(table: Table, names: Sequence[str] | None) -> Found:
        if names is None:
            return Missing(f"there is no table `{table.physical}`")
        return StoredTable((table.physical,), tuple(map(_untyped, names)), has_physical_types=False)

    if isinstance(member, Connection):
        return member.catalog(tables)
    return {table: fed(table, member.columns(table)) for table in tables}


def _require_distinct(names: Sequence[str], used: Sequence[str]) -> None:
    """Columns are exported by name, so two that differ only in case could be confused."""
    counts = Counter(name.lower() for name in names)
    if clash := next((name for name in used if counts[name.lower()] > 1), None):
        raise EngineError(f"it has several columns called `{clash}`, ignoring case", Failure.INVALID)


def _untyped(name: str) -> StoredColumn:
    return StoredColumn(name, SqlType(Family.UNKNOWN))
