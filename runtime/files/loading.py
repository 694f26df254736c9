"""Gives text files a name in DuckDB, with every value as text, so that no cell is retyped or lost on the way."""

from collections.abc import Mapping, Sequence, Set

from vowlc.compiler.catalog import StoredColumn, StoredTable
from vowlc.compiler.comparisons import Comparison
from vowlc.compiler.ir import Table
from vowlc.dialects.types import TEMPORAL, Family, SqlType
from vowlc.grammar.source import Mistake
from vowlc.records import Record, replace
from vowlc.runtime.files import precision
from vowlc.runtime.files.bad_cells import TextFiles
from vowlc.runtime.files.csv import CsvFiles
from vowlc.runtime.files.fragments import create_fragments
from vowlc.runtime.files.guesses import possibly_numeric, with_guesses
from vowlc.runtime.files.json import JsonFiles, non_string_flag
from vowlc.runtime.files.mixed_types import reject_mixed_column
from vowlc.runtime.files.nested_keys import build_key_variant_probes
from vowlc.runtime.files.paths import DataFile
from vowlc.runtime.files.sql import identifier, literal
from vowlc.runtime.files.workspace import DuckError, Workspace, several

LARGEST_LOADED = 30_000_000  # In bytes. Past this, parsing a CSV twice is faster than holding all of it.
NOT_KEPT = "vowlc: this column was not kept"

_TEXT = SqlType(Family.TEXT, "VARCHAR", is_collated=False)
_SHORT = replace(_TEXT, sizes=(precision.SHORT_NUMBER_SIZE,))
_MICROSECONDS = replace(_TEXT, sizes=(precision.MICROSECOND_SIZE,))
_TIME_TYPES = TEMPORAL - {Family.DATE}


class Streamed(Record):
    """Two statements that define one view: over the files, and over the columns that were kept of them.

    In the second, every other column raises `NOT_KEPT`. So a query that succeeds on it has its exact answer.
    """

    from_files: str
    from_memory: str


class TextTable(Record):
    files: TextFiles
    stored: StoredTable
    streamed: Streamed | None


class _Scan(Record):
    row_count: int
    match_counts: Mapping[str, int]  # For each probe, the number of rows where it is true.
    streamed: Streamed | None


def load(
    name: str,
    files: Sequence[DataFile],
    table: Table,
    used: Set[str],
    kept: Set[str],
    workspace: Workspace,
    comparisons: Mapping[str, Comparison] | None = None,
) -> TextTable:
    """Reads every row, so that a broken file is refused before any check. Of a large CSV it holds only `kept`.

    Whatever else must be known about the values is a probe: a condition that is counted during that one scan.
    Without `comparisons`, as for a stored plan, any `used` column may be compared.
    """
    reader = CsvFiles(files, table, workspace) if files[0].format == "csv" else JsonFiles(files, table, workspace)
    flags = {column: non_string_flag(column) for column in reader.strings} if isinstance(reader, JsonFiles) else {}
    flag_names = set(flags.values())
    names = [column for column, *_ in workspace.ask(f"DESCRIBE {reader.query()}") if column not in flag_names]
    numeric = possibly_numeric(names, table, used)
    declared = {column.physical.lower(): column for column in table.columns}
    types = {column: declared[column.lower()].type for column in names if column.lower() in declared} | numeric
    long_numbers = {
        column: precision.build_long_number_probe(identifier(column), numeric[column]) for column in numeric
    }
    long_fractions = {
        column: precision.build_long_fraction_probe(identifier(column), declared.get(column.lower()))
        for column, type in types.items()
        if type in _TIME_TYPES or numeric.get(column) is Family.UNKNOWN
    }
    key_variants = build_key_variant_probes(table, set(map(str.lower, names)))
    probes = [*long_numbers.values(), *long_fractions.values(), *key_variants.values(), *map(identifier, flag_names)]
    if isinstance(reader, CsvFiles):
        scan = _scan_csv(name, names, kept, probes, reader, numeric)
    else:
        scan = _scan(name, names, kept, probes, reader)

    for parent, probe in key_variants.items():
        if count := scan.match_counts[probe]:
            cause = f"a key of `{parent.physical}` differs from its declared field only in case"
            raise Mistake(f"{several([file.path for file in files])}: {cause} in {count} row{'s' * (count > 1)}")
    columns = {column: StoredColumn(column, _TEXT) for column in names}
    for column, probe in long_numbers.items():
        columns[column] = StoredColumn(column, _TEXT if scan.match_counts[probe] else _SHORT)
    for column, flag in flags.items():
        if count := scan.match_counts[identifier(flag)]:
            rows = _copy_flagged_rows(name, flag, tuple(columns.values()), workspace)
            columns[column] = StoredColumn(column, _TEXT, non_strings=count, non_string_rows=rows)
        workspace.ask(f"ALTER TABLE {identifier(name)} DROP COLUMN {identifier(flag)}")

    if comparisons is None:
        comparisons = dict.fromkeys(used, Comparison.EQUALITY)

    def complete_column(column: StoredColumn) -> StoredColumn:
        if (column.looks_like or types.get(column.name)) in _TIME_TYPES:
            column = replace(column, type=_TEXT if scan.match_counts[long_fractions[column.name]] else _MICROSECONDS)
        if error := reader.column_errors.get(column.name.lower()):
            return replace(column, error=error)
        is_untyped = numeric.get(column.name) is Family.UNKNOWN and column.looks_like is None
        if is_untyped and (comparison := comparisons.get(column.name.lower())):
            return reject_mixed_column(name, column, comparison, reader)
        return column

    typed = tuple(map(complete_column, with_guesses([name], list(columns.values()), numeric, workspace.ask)))
    fragments = create_fragments(name, typed, reader)
    stored = StoredTable(
        (name,), typed, is_text=True, has_physical_types=False, rows=scan.row_count, fragments=fragments
    )
    return TextTable(reader, stored, scan.streamed)


def _scan_csv(
    name: str,
    names: Sequence[str],
    kept: Set[str],
    probes: Sequence[str],
    reader: CsvFiles,
    numeric: Mapping[str, Family],
) -> _Scan:
    """Reads the files again only if a probe finds a possible second header or decimal comma."""
    header_probe, decimal_probe = reader.build_header_probe(), reader.build_decimal_probe(numeric)
    scan = _scan(name, names, kept, [*probes, header_probe, decimal_probe], reader)
    if scan.match_counts[header_probe]:
        reader.reject_repeated_header()
    if scan.match_counts[decimal_probe] and reader.detect_decimal_separators(numeric):
        return _scan(name, names, kept, probes, reader)
    return scan


def _scan(name: str, names: Sequence[str], kept: Set[str], probes: Sequence[str], reader: TextFiles) -> _Scan:
    """Create or replace the relation `name`, and count the rows that satisfy each of `probes`."""
    workspace, conditions, streamed = reader.workspace, list(probes), None
    if isinstance(reader, CsvFiles) and reader.byte_count > LARGEST_LOADED:
        in_memory = f"vowlc kept {name}"
        conditions = [f'"vowlc probe {index}"' for index in range(len(probes))]
        items = [identifier(column) for column in names if column.lower() in kept]
        items += [f"{probe} AS {alias}" for probe, alias in zip(probes, conditions, strict=True)]
        row_count = _create_table(in_memory, items or ["true"], reader)
        streamed = _views(name, names, kept, in_memory, reader.query(), workspace.scope)
        workspace.ask(streamed.from_files)
    else:
        row_count = _create_table(in_memory := name, ["*"], reader)
    aggregates = ", ".join(f"count_if({condition})" for condition in conditions)
    counts = workspace.ask(f"SELECT {aggregates} FROM {identifier(in_memory)}")[0] if probes else ()
    return _Scan(row_count, {probe: count or 0 for probe, count in zip(probes, counts, strict=True)}, streamed)


def _copy_flagged_rows(name: str, flag: str, columns: tuple[StoredColumn, ...], workspace: Workspace) -> StoredTable:
    """Return a new table with the rows of the table `name` whose column `flag` is true."""
    copy, items = f"{flag} of {name}", ", ".join(identifier(column.name) for column in columns)
    query = f"SELECT {items} FROM {identifier(name)} WHERE {identifier(flag)}"
    workspace.ask(f"CREATE {workspace.scope} TABLE {identifier(copy)} AS {query}")
    return StoredTable((copy,), columns, is_text=True, has_physical_types=False)


def _create_table(name: str, items: Sequence[str], reader: TextFiles) -> int:
    """Return the number of rows."""
    create = f"CREATE OR REPLACE {reader.workspace.scope} TABLE {identifier(name)} AS SELECT {', '.join(items)}"
    while True:
        try:
            return int(reader.workspace.ask(f"{create} FROM ({reader.query()})")[0][0])
        except DuckError as error:
            reader.mend(error)


def _views(name: str, names: Sequence[str], kept: Set[str], held: str, query: str, scope: str) -> Streamed:
    absent = f"error({literal(NOT_KEPT)})::VARCHAR AS "
    items = ", ".join(f"{'' if each.lower() in kept else absent}{identifier(each)}" for each in names)
    define = f"CREATE OR REPLACE {scope} VIEW {identifier(name)} AS"
    return Streamed(f"{define} {query}", f"{define} SELECT {items} FROM {identifier(held)}")
