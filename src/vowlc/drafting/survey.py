"""Which tables a source holds, when no contract names them."""

import re
from contextlib import closing
from pathlib import Path

from vowlc.grammar.source import Mistake
from vowlc.records import replace
from vowlc.runtime.connection import Connection, ConnectionOptions
from vowlc.runtime.files.paths import DataPath, format_of, is_marker, is_sqlite, stem_of, walk
from vowlc.runtime.sources import DataSource, Files

_DUCKDB_TABLES = (
    "SELECT table_name FROM information_schema.tables"
    " WHERE table_catalog = current_database() AND table_schema = current_schema() ORDER BY 1"
)


def named_files(source: DataSource) -> Files | None:
    """The same files, each path with its table. None for a database."""
    if not isinstance(source, Files):
        return None
    matches = {each: each.matches() for each in source.paths}
    if any(format_of(path) == "duckdb" or is_sqlite(path) for paths in matches.values() for path in paths):
        return None
    return Files(tuple(named for each, paths in matches.items() for named in _tables_of(each, paths)))


def database_tables(source: DataSource, timeout: float | None) -> list[str]:
    with closing(source.connect(ConnectionOptions(timeout))) as connection:
        return _listed(connection, is_file=isinstance(source, Files))


def _listed(connection: Connection, *, is_file: bool) -> list[str]:
    if is_file and connection.dialect.name == "duckdb":
        return [name for (name,) in connection.stream(_DUCKDB_TABLES)]
    return connection.table_names()


def _tables_of(given: DataPath, paths: list[Path]) -> list[DataPath]:
    if not paths:
        raise Mistake(f"no file matches `{given.label}`" if given.is_glob else f"`{given.label}` does not exist")
    if given.table is not None:
        return [given]
    is_folder = not given.is_glob and paths[0].is_dir()
    entries = [each for each in (sorted(paths[0].iterdir()) if is_folder else paths) if _holds_data(each)]
    if not is_folder and not given.is_glob:
        return [replace(given, table=stem_of(paths[0]))]
    stems = {entry: entry.name if entry.is_dir() else stem_of(entry) for entry in entries}
    # `part-0` and `part-1`, or `year=2029` and `year=2030`, are pieces of one table.
    heads = {re.sub(r"=.*|[-_. ]+\(?\d.*|^\d+$", "", stem) for stem in stems.values()}
    if len(heads) == 1 and (len(entries) > 1 or heads != set(stems.values())):
        is_anonymous = heads <= {"", "part", "data"} or "=" in entries[0].name
        return [replace(given, table=entries[0].resolve().parent.name if is_anonymous else heads.pop())]
    # Of `orders.csv` and `orders.parquet`, the one that knows its types.
    best = {stems[entry]: entry for entry in sorted(entries, key=lambda entry: format_of(entry) == "parquet")}
    return [replace(given, path=str(entry), label=str(entry), table=stem) for stem, entry in sorted(best.items())]


def _holds_data(path: Path) -> bool:
    if is_marker(path):
        return False
    if path.is_dir():
        return any(format_of(file) in ("parquet", "csv") and _holds_data(file) for file in walk(path, is_marker))
    return format_of(path) not in (None, "duckdb") and path.suffix.lower() != ".txt" and ".odcs." not in path.name
