"""Groups Parquet files by schema, and reads each group without the conversions in which DuckDB loses data."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from vowlc.compiler.ir import Table
from vowlc.grammar.source import Mistake
from vowlc.records import Record, replace
from vowlc.runtime.connection import Row
from vowlc.runtime.files.parquet_footers import Footer
from vowlc.runtime.files.partitions import FILE_COLUMN, partition_folders
from vowlc.runtime.files.sql import identifier, path_list
from vowlc.runtime.files.workspace import Workspace
from vowlc.runtime.source_columns import SourceColumn, assign_unique_names

_HAS_SUBMICROSECONDS = r"regexp_matches({}::VARCHAR, ':\d\d[.]\d{{7}}')"


class _Element(Record):
    """A node of a Parquet schema."""

    name: str
    physical_type: str | None
    duckdb_type: str
    logical_type: str | None
    children: tuple[_Element, ...]

    def walk(self) -> Iterator[_Element]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def has_int96(self) -> bool:
        return any(element.physical_type == "INT96" for element in self.walk())

    @property
    def is_misread(self) -> bool:
        """DuckDB reads a decimal of over 38 digits as a double, and renames a field that differs only in case."""
        return any(
            (element.duckdb_type == "DOUBLE" and element.physical_type != "DOUBLE")
            or len({child.name.lower() for child in element.children}) < len(element.children)
            for element in self.walk()
        )


class FileGroup(Record):
    """Files that have one schema."""

    paths: Sequence[Path]
    relation: str  # As an item of a FROM clause.
    values: Mapping[str, str]  # By column name: the SQL that reads it from `relation`.
    sources: Mapping[str, SourceColumn]  # By column name, for a column that DuckDB's type does not describe.
    type_names: Mapping[str, str] | None = None  # By column name, if the schema alone tells them.


def read_file_groups(
    footers: Mapping[Path, Footer], table: Table, is_checked: Callable[[str], bool], workspace: Workspace
) -> list[FileGroup]:
    """Return the groups in the order of `footers`. `is_checked` takes a column name."""
    groups: dict[tuple[Row, ...], list[Path]] = defaultdict(list)
    for path, footer in footers.items():
        groups[footer.schema].append(path)
    return [
        _read_group(group, _parse_element(iter(rows)), table, is_checked, workspace) for rows, group in groups.items()
    ]


def _parse_element(rows: Iterator[Row]) -> _Element:
    """Consume the rows of one element and of its descendants, which follow it depth first."""
    name, child_count, physical_type, duckdb_type, logical_type = next(rows)
    children = tuple(_parse_element(rows) for _ in range(child_count or 0))
    return _Element(name, physical_type, duckdb_type, logical_type, children)


def _read_group(
    paths: Sequence[Path], root: _Element, table: Table, is_checked: Callable[[str], bool], workspace: Workspace
) -> FileGroup:
    source_names = [element.name for element in root.children]
    elements = dict(zip(assign_unique_names(source_names, table, paths[0]), root.children, strict=True))
    sources = {
        name: SourceColumn(element.name, is_half_float=(element.logical_type or "").startswith("Float16"))
        for name, element in elements.items()
    }
    checked = {name: element for name, element in elements.items() if is_checked(element.name)}
    # A time that is adjusted to UTC has no offset of its own.
    utc_times = {name for name, element in checked.items() if element.duckdb_type == "TIME WITH TIME ZONE"}
    values = {name: identifier(name) + "::TIME" * (name in utc_times) for name in elements}
    int96 = {name: element for name, element in checked.items() if element.has_int96}
    # A copy has INT96 timestamps in microseconds, so they are not copied unless that is exact.
    if int96 and _has_nanoseconds(int96, _build_relation(paths, elements, "struct"), workspace):
        group = FileGroup(paths, _build_relation(paths, elements, "struct"), values, sources)
        return _keep_nanoseconds(group, checked, workspace)
    if any(element.is_misread for element in checked.values()):
        copies = [_rewrite_file(path, table, sources, workspace) for path in paths]
        return FileGroup(paths, _build_relation(copies, elements), values, sources)
    type_names = {name: element.duckdb_type for name, element in elements.items()} | dict.fromkeys(utc_times, "TIME")
    return FileGroup(paths, _build_relation(paths, elements), values, sources, type_names)


def _build_relation(paths: Sequence[Path], names: Iterable[str], int96_as: str = "timestamp") -> str:
    options = FILE_COLUMN if any(map(partition_folders, paths)) else "hive_partitioning = false"
    read = f"read_parquet({path_list(paths)}, int96_as = '{int96_as}', {options})"
    return f"{read} AS files({', '.join(map(identifier, names))})"


def _has_nanoseconds(int96: Mapping[str, _Element], relation: str, workspace: Workspace) -> bool:
    """In `relation`, an INT96 timestamp is a struct of `date` and `time`."""
    probes = (
        _HAS_SUBMICROSECONDS.format(identifier(name))
        if element.children
        else f"epoch_ns({identifier(name)}['time']) % 1000 <> 0"
        for name, element in int96.items()
    )
    return bool(workspace.ask(f"SELECT 1 FROM {relation} WHERE {' OR '.join(probes)} LIMIT 1"))


def _keep_nanoseconds(group: FileGroup, checked: Mapping[str, _Element], workspace: Workspace) -> FileGroup:
    """Assemble the INT96 timestamps of `group`. No DuckDB type has both their range and their unit."""
    values, sources = dict(group.values), dict(group.sources)
    for name, element in checked.items():
        text = f"({identifier(name)}['date']::VARCHAR || ' ' || {identifier(name)}['time']::VARCHAR)"
        is_out_of_range = f"{text} IS NOT NULL AND TRY_CAST({text} AS TIMESTAMP_NS) IS NULL"
        if element.is_misread or (element.has_int96 and element.children):
            error = f"`{name}` cannot be read exactly from a file whose INT96 timestamps have nanoseconds"
            sources[name] = replace(sources[name], error=error)
        elif element.has_int96 and workspace.ask(f"SELECT 1 FROM {group.relation} WHERE {is_out_of_range} LIMIT 1"):
            values[name], sources[name] = text, replace(sources[name], serialized_type="TIMESTAMP_NS")
        elif element.has_int96:
            values[name] = f"{text}::TIMESTAMP_NS"
    return replace(group, values=values, sources=sources)


def _rewrite_file(path: Path, table: Table, sources: dict[str, SourceColumn], workspace: Workspace) -> Path:
    """Return a temporary copy of `path` in types that DuckDB reads exactly, and update `sources` to describe it."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    from vowlc.runtime.arrow_types import normalize_table

    copy = workspace.folder.joinpath(f"copy-{len(workspace.originals)}", *partition_folders(path), "rows")
    workspace.originals[copy] = path
    described: dict[str, SourceColumn] = {}
    try:
        copy.parent.mkdir(parents=True)
        with pq.ParquetFile(path, coerce_int96_timestamp_unit="us") as file:
            schema = normalize_table(file.schema_arrow.empty_table(), table, described).schema
            with pq.ParquetWriter(copy, schema) as writer:
                for batch in file.iter_batches():
                    writer.write_table(normalize_table(pa.Table.from_batches([batch]), table, described))
    except (OSError, pa.ArrowException) as error:
        raise Mistake(f"{path}: {str(error).partition('\n')[0]}") from None
    sources |= {name: source for name, source in described.items() if not sources[name].error}
    return copy
