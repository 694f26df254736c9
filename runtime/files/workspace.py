"""What the readers of all formats share: the engine, a scratch folder, and the notices for the report."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct, field

from vowlc.compiler.ir import Table
from vowlc.grammar.source import Mistake
from vowlc.runtime.connection import EngineError, Failure, Row
from vowlc.runtime.files.partitions import partition_folders
from vowlc.runtime.files.paths import DataFile


class DuckError(EngineError):
    """`original` is DuckDB's whole message. It may quote the data, so it is for parsing and never for showing."""

    def __init__(self, message: str, failure: Failure, original: str) -> None:
        super().__init__(message, failure)
        self.original = original


class Workspace(Struct):
    """A reader raises `Mistake` for a file that it refuses. No message quotes a cell, which may be classified."""

    ask: Callable[[str], list[Row]]
    folder: Path
    scope: str  # TEMP, where the default database is a file of the user's. Only one session sees such a table.
    notices: dict[str, None] = field(default_factory=dict)  # In order, and once each.
    originals: dict[Path, Path] = field(default_factory=dict)  # Of the copies in `folder`.

    def notice(self, text: str) -> None:
        self.notices[text] = None

    def copy(self, file: DataFile, lines: Iterable[str]) -> Path:
        """A UTF-8 stand-in for the file, in the same partition."""
        path = self.folder.joinpath(f"copy-{len(self.originals)}", *partition_folders(file.path), "rows")
        self.originals[path] = file.path
        self.write(path, lines)
        return path

    def write(self, path: Path, lines: Iterable[str], errors: str = "surrogateescape") -> None:
        """Write a temporary file as UTF-8."""
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("w", encoding="utf-8", errors=errors, newline="") as stream:
                stream.writelines(lines)
        except OSError as error:
            message = f"cannot write a temporary file in {self.folder.parent}: {error.strerror}"
            raise Mistake(message, help="set TMPDIR to a directory with enough free space") from None

    def note_gaps(self, table: Table, names: Mapping[Path, Iterable[str]]) -> None:
        """Files that are read as one table give NULL for the columns that they lack."""
        held = {path: {name.lower() for name in each} for path, each in names.items()}
        holders = Counter(name for each in held.values() for name in each)
        for column in table.columns:
            if 0 < holders[name := column.physical.lower()] < len(held):
                lacking = several([path for path, each in held.items() if name not in each])
                self.notice(f"`{column.physical}` counts as NULL in {lacking}, which has no such column")


def several(paths: Sequence[Path]) -> str:
    return f"{paths[0]}{f' (and {len(paths) - 1} more)' if paths[1:] else ''}"


def column_names(written: Sequence[str], table: Table, place: object) -> list[str]:
    """Names that DuckDB can tell apart. It ignores case, and a check must never read the wrong one of two twins."""
    names = [name or f"column{n}" for n, name in enumerate(written)]
    counts = Counter(name.lower() for name in names)
    declared = {column.physical.lower(): column.physical for column in table.columns}
    for physical in (column.physical for column in table.columns):
        lower = physical.lower()
        if counts[lower] > 1 and (names.count(physical) != 1 or declared[lower] != physical):
            raise Mistake(f"{place}: {counts[lower]} columns are called `{physical}`", help="rename all but one")
    keepers = {name.lower(): n for n, name in reversed(list(enumerate(names)))}
    keepers |= {name.lower(): n for n, name in enumerate(names) if declared.get(name.lower()) == name}
    return [name if keepers[name.lower()] == n else f"{name} (column {n + 1})" for n, name in enumerate(names)]
