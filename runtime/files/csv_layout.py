"""Detects the layout of a CSV file: its header line, its separator and its quoting."""

import csv
import mmap
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path

from vowlc.compiler.ir import Table
from vowlc.grammar.source import Mistake
from vowlc.records import Record
from vowlc.runtime.files.decoding import open_text, require_utf_8
from vowlc.runtime.files.paths import DataFile
from vowlc.runtime.files.sql import path_list
from vowlc.runtime.files.workspace import DuckError, Workspace, column_names

QUOTING = "quote = '\"', escape = '\"', comment = ''"
MAX_ROW_BYTES = 4_000_000  # Also the size of a buffer: larger ones cost more in page faults than they save.
HEADER_SEARCH_LINES = 30

_QUOTED = re.compile(r'(?:"[^"]*(?:"|$))+')
_EMPTY_ROW = re.compile(r"[,;|\s]*")
_SEPARATOR_HINT = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*[\r\n]*', re.IGNORECASE)  # Excel's first line.
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[-\d.,/:T ]*")


class Layout(Record):
    separator: str
    names: tuple[str, ...]
    lines_above: int
    has_plain_top: bool  # Otherwise DuckDB may silently skip more than the header, even all rows.
    is_spaced: bool  # A space follows each separator.
    has_quoted_nulls: bool  # Every cell is quoted, so `""` is the only way to write NULL.
    nulls: tuple[str, ...]
    decimal_separator: str | None  # As an option states it.


class LayoutDetector:
    """For the files of one table."""

    def __init__(self, table: Table, workspace: Workspace) -> None:
        self.table, self.workspace = table, workspace
        self.declared = {column.physical.lower() for column in table.columns}
        self.duplicate_names: dict[str, Path] = {}  # Undeclared names, in lower case, that a header has twice.
        self._sniff = cache(self._run_sniffer)  # The parts of a table usually have one header.

    def detect(self, file: DataFile, path: Path) -> Layout:
        """`path` has the text of `file` as UTF-8."""
        with open_text(path) as text:
            lines = list(islice(iter(lambda: text.readline(MAX_ROW_BYTES), ""), HEADER_SEARCH_LINES))
        try:
            return self._detect(file, path, lines)
        except csv.Error:
            raise Mistake(f"{file.path}: a name in the header is too long, or lacks its closing quote") from None

    def _detect(self, file: DataFile, path: Path, lines: Sequence[str]) -> Layout:
        options = file.source
        hint = _SEPARATOR_HINT.fullmatch(lines[0]) if lines else None
        stated_separator = hint[1] if hint else options.separator
        filled = [index for index in range(bool(hint), len(lines)) if not _EMPTY_ROW.fullmatch(lines[index])]
        if not filled:
            cause = "the file is empty, without even a header"
            if len(lines) == HEADER_SEARCH_LINES:
                cause = f"its first {HEADER_SEARCH_LINES} lines are empty, so it has no header"
            raise Mistake(f"{file.path}: {cause}")
        any_separator = f"[,;|\t{re.escape(''.join([stated_separator or '', *options.candidate_separators]))}]"
        # The header is the first line that names as many declared columns as any does.
        above = max(filled, key=lambda index: self._count_declared(re.split(any_separator, lines[index])))
        require_utf_8(file, lines[above])
        # The rows, with nothing between their quotes.
        outline = [row for row in _QUOTED.sub('""', "".join(lines[above:])).splitlines() if row.strip()] or [""]
        separator = stated_separator or self._detect_separator(file, lines[above:], outline)
        header = parse_cells(lines[above:], separator)
        is_multiline = any("\n" in name or "\r" in name for name in header)
        if is_multiline or lines[above].count('"') % 2:
            parse_cells(lines[above:], separator, strict=True)  # An unclosed quote would make rows part of a name.
        if title := {index: lines[index] for index in filled if index < above}:
            if (
                index := self._find_data_line(
                    title, separator, any_separator, len(header), is_set_apart=above - 1 not in title
                )
            ) is not None:
                cause = f"the line looks like data or another header, but the header is on line {above + 1}"
                help = "save each export as its own file, or remove the lines above the header"
                raise Mistake(f"{file.path}:{index + 1}: {cause}", help=help)
            self.workspace.notice(f"{file.path}: the header is on line {above + 1}; what is above it was not read")
        top = lines[: above + 1]
        has_plain_top = (
            len({line[len(line.rstrip("\r\n")) :] for line in top}) == 1
            and not any('"' in line for line in top[:-1])
            and not is_multiline
            and not any('"' in name for name in header)
        )
        first_cells = (cell for row in outline[:2] for cell in row.split(separator)[1:] if cell)
        is_spaced = f"{separator} " in lines[above] and bool(header[1:]) and all(cell[0] == " " for cell in first_cells)
        starts_quoted = all(cell.strip() in ('""', "") for row in outline for cell in row.split(separator))
        has_quoted_nulls = starts_quoted and _has_quoted_nulls(path, above, separator, options.nulls)
        names = self._get_names(file, header, above)
        return Layout(
            separator,
            names,
            above,
            has_plain_top,
            is_spaced,
            has_quoted_nulls,
            options.nulls,
            options.decimal_separator,
        )

    def _get_names(self, file: DataFile, header: Sequence[str], index: int) -> tuple[str, ...]:
        written = [name.strip() for name in header]
        names = column_names(written, self.table, f"{file.path}:{index + 1}")
        renamed = {old.lower() for old, new in zip(written, names, strict=True) if old and old != new}
        self.duplicate_names |= dict.fromkeys(renamed - self.declared, file.path)
        return tuple(names)

    def _find_data_line(
        self, lines: Mapping[int, str], separator: str, any_separator: str, width: int, *, is_set_apart: bool
    ) -> int | None:
        """Return the index of the first of `lines` that may be a row or a header of a table with `width` columns.

        If a blank line follows `lines` (`is_set_apart`), the shape of a row alone does not make one a row.
        """
        wide_line_count = 0
        for index, line in lines.items():
            cells = re.split(any_separator, line)  # An earlier export may have another separator.
            values = [value for cell in cells if re.search(r"\w", value := cell.strip().strip('"'))]
            row = parse_cells([line], separator)
            wide_line_count += len(values) > width / 2
            if (
                self._count_declared(cells)
                or (values and _NUMBER_OR_DATE.fullmatch(values[0]))
                or (len(row) >= width > 1 and any(map(str.strip, row[1:])) and not is_set_apart)
                or wide_line_count > 1
            ):
                return index
        return None

    def _count_declared(self, cells: Sequence[str]) -> int:
        return len(self.declared & {cell.strip().strip('"').strip().lower() for cell in cells})

    def _detect_separator(self, file: DataFile, lines: Sequence[str], outline: Sequence[str]) -> str:
        """Broken rows mislead the sniffer, so it sees them only if the header alone gives the wrong columns."""

        def count_matches(separator: str) -> int:
            return self._count_declared(parse_cells(lines, separator))

        candidates = file.source.candidate_separators
        if used := [separator for separator in candidates if separator in outline[0]]:
            return max(used, key=count_matches)
        by_header = self._sniff(tuple(outline[:1]) * 2)
        if by_header not in outline[0] and (candidates or file.source.decimal_separator == ","):
            return candidates[0] if candidates else ";"  # One column, whose values may have commas.
        if count_matches(by_header) >= sum(name in lines[0].lower() for name in self.declared):
            return by_header
        return max(by_header, self._sniff(tuple(outline)), key=count_matches)

    def _run_sniffer(self, lines: tuple[str, ...]) -> str:
        sample = self.workspace.folder / "sample.csv"
        self.workspace.write(sample, (f"{line}\n" for line in lines), errors="replace")
        query = f"SELECT Delimiter FROM sniff_csv({path_list([sample])}[1], {QUOTING}, skip = 0, all_varchar = true)"
        with suppress(DuckError):
            return str(self.workspace.ask(query)[0][0])
        return ","


def parse_cells(lines: Iterable[str], separator: str, *, strict: bool = False) -> list[str]:
    """Return the cells of the first row of `lines`."""
    return next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)) or [""]


def _has_quoted_nulls(path: Path, lines_above: int, separator: str, nulls: Sequence[str]) -> bool:
    """Whether every cell from the header on is quoted, and the quoted text of NULL occurs."""
    delimiter = re.escape(separator.encode())
    title = rb"(?:\xef\xbb\xbf)?(?:[^\r\n]*+(?:\r\n?+|\n)){%d}" % lines_above
    cells = rb'(?:(?:"[^"]*+")++(?:%b ?(?=")|[\r\n][ \r\n]*+|\Z))*+' % delimiter
    empty_rows = rb"(?:%b|\s)*+" % delimiter
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        has_null = any(content.find(f'"{text}"'.encode()) >= 0 for text in ("", *nulls))  # Much faster than the match.
        return has_null and re.fullmatch(title + cells + empty_rows, content) is not None
