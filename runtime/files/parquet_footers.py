"""Reads the footers of Parquet files. One query for many tables is much faster than one for each."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from vowlc.records import Record
from vowlc.runtime.connection import Row
from vowlc.runtime.files.file_versions import Version, read_version
from vowlc.runtime.files.sql import path_list

_ELEMENTS = "SELECT file_name, column_id, name, num_children, type, duckdb_type, logical_type FROM parquet_schema({})"
_CHUNKS = """
    SELECT file_name, row_group_id, row_group_num_rows, dictionary_page_offset, data_page_offset, total_compressed_size
    FROM parquet_metadata({})
"""


class Footer(Record):
    # Depth first: the name, child count, physical type, DuckDB type and logical type of each element.
    schema: tuple[Row, ...]
    chunks: Sequence[tuple[int, int]]  # The offset and the size of each column chunk that has rows.
    row_count: int


class FooterCache:
    def __init__(self, ask: Callable[[str], list[Row]]) -> None:
        self._ask = ask
        self._footers: dict[tuple[Path, Version], Footer] = {}

    def read_footers(self, paths: Sequence[Path]) -> dict[Path, Footer]:
        """Return the footer of each of `paths`, in their order."""
        keys = [(path, read_version(path)) for path in paths]
        if unread := [key for key in dict.fromkeys(keys) if key not in self._footers]:
            self._footers |= zip(unread, self._query_footers([path for path, _ in unread]), strict=True)
        return {path: self._footers[path, version] for path, version in keys}

    def _query_footers(self, paths: Sequence[Path]) -> list[Footer]:
        elements: dict[str, dict[int, Row]] = defaultdict(dict)
        for file, index, name, *fields in self._ask(_ELEMENTS.format(path_list(paths))):
            elements[file][index] = (name if index else "", *fields)  # Each writer has its own name for the root.
        chunks: dict[str, list[tuple[int, int]]] = defaultdict(list)
        row_counts: dict[str, dict[int, int]] = defaultdict(dict)
        for file, group, row_count, dictionary_start, data_start, size in self._ask(_CHUNKS.format(path_list(paths))):
            row_counts[file][group] = row_count
            if row_count:
                chunks[file].append((min(dictionary_start or data_start, data_start), size))
        return [
            Footer(
                tuple(row for _, row in sorted(elements[file].items())), chunks[file], sum(row_counts[file].values())
            )
            for file in (str(path.absolute()) for path in paths)
        ]
