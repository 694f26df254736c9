"""What the user says about where data is, and what the name of a file says about it."""

import glob
import os
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

from vowlc.compiler.ir import Table
from vowlc.compiler.sql.reading import TABLE_PLACEHOLDERS
from vowlc.dialects.types import by_name
from vowlc.grammar.source import Mistake
from vowlc.records import Record

FORMATS = by_name(
    {
        "parquet": (".parquet", ".pq"),
        "csv": (".csv", ".tsv", ".psv", ".txt"),
        "json": (".json", ".jsonl", ".ndjson"),
        "duckdb": (".duckdb", ".ddb", ".db"),
    }
)
COMPRESSIONS = {".gz": "gzip", ".zst": "zstd"}
PLACEHOLDER = re.compile(rf"\$?\{{(?:{'|'.join(TABLE_PLACEHOLDERS)})\}}")


class ServerOptions(Record):
    """How the text files of one server are parsed."""

    contract_path: str
    name: str
    format: str | None
    encoding: str | None
    separator: str | None
    nulls: tuple[str, ...]
    decimal_separator: str | None


class DataPath(Record):
    path: str  # A file, a folder or a glob. It may hold `{model}`, or another placeholder for the table.
    label: str  # What to call it in a message.
    table: str | None = None
    format: str | None = None  # What a server says that it holds.
    within: tuple[Path, ...] = ()  # If given, nothing outside these folders is read.
    encoding: str | None = None  # By default UTF-8. A byte order mark overrides it.
    separator: str | None = None
    nulls: tuple[str, ...] = ()  # What a CSV cell may hold for NULL, beside nothing.
    decimal_separator: str | None = None
    candidate_separators: tuple[str, ...] = ()  # Without `separator`: tried before the usual ones.
    servers: tuple[ServerOptions, ...] = ()  # They supply the options above that are not set.
    base: str = ""  # Where a relative path starts. It is never a glob, whatever its name holds.

    @property
    def is_template(self) -> bool:
        return PLACEHOLDER.search(self.path) is not None

    @property
    def is_glob(self) -> bool:
        return glob.has_magic(self.path) and not os.path.exists(os.path.join(self.base, self.path))

    def matches(self, table: Table | None = None) -> list[Path]:
        """The files and folders that it names."""
        for name in names_of(table) if table and self.is_template else [""]:
            if found := self._with_name(name):
                return [self.confined(Path(os.path.normpath(os.path.join(self.base, each)))) for each in found]
        return []

    def _with_name(self, name: str) -> list[str]:
        exact = PLACEHOLDER.sub(lambda _: name, self.path)
        if os.path.exists(os.path.join(self.base, exact)):
            return [exact]
        pattern = PLACEHOLDER.sub(lambda _: glob.escape(name), self.path)
        self._require_readable_directories(pattern)
        return sorted(glob.iglob(pattern, root_dir=self.base or None, recursive=True))

    def _require_readable_directories(self, pattern: str) -> None:
        """`glob` silently skips a directory that it cannot list, and a link without a target."""
        for parent in reversed(PurePath(pattern).parents):
            for match in glob.iglob(str(parent), root_dir=self.base or None, recursive=True):
                path = Path(self.base, match)
                if path.is_symlink() and not path.exists():
                    raise Mistake(f"{path}: the symbolic link has no target")
                is_listed = glob.has_magic(PurePath(pattern).parts[len(parent.parts)]) or parent.name == "**"
                if path.is_dir() and not os.access(path, os.X_OK | (os.R_OK if is_listed else 0)):
                    raise Mistake(f"{path}: Permission denied")

    def get_wildcard_matches(self, path: Path) -> list[Path]:
        """Return `path`, a match, and its ancestors, if the start of their names comes from a wildcard."""
        patterns = PurePath(os.path.normpath(self.path)).parts if self.is_glob else ()
        fixed_count = next((index for index, part in enumerate(patterns) if glob.has_magic(part)), 0)
        root = os.path.normpath(os.path.join(self.base, *patterns[:fixed_count]))
        matches = [path, *path.parents][: len(path.parts) - len(PurePath(root).parts)] if patterns else []
        explicit = [part for part in patterns if part[0] not in "*?["]
        return [match for match in matches if not any(fnmatchcase(match.name, part) for part in explicit)]

    def confined(self, path: Path) -> Path:
        if self.within and not any(Path(os.path.realpath(path)).is_relative_to(folder) for folder in self.within):
            help = "name the server with `--server` to read it all the same"
            raise Mistake(f"`{self.label}` is outside the contract's folder and the working folder", help=help)
        return path


class DataFile(Record):
    path: Path
    source: DataPath

    @property
    def format(self) -> str | None:
        return format_of(self.path) or self.source.format


def names_of(table: Table) -> list[str]:
    """What a table's file may be called, the best first."""
    return list(dict.fromkeys([table.physical, table.physical.rpartition(".")[2], table.name]))


def compression_of(path: Path) -> str | None:
    return COMPRESSIONS.get(path.suffix.lower())


def stem_of(path: Path) -> str:
    return _uncompressed(path).stem


def format_of(path: Path) -> str | None:
    return FORMATS.get(_uncompressed(path).suffix.lower())


def _uncompressed(path: Path) -> Path:
    return path.with_suffix("") if compression_of(path) else path


def is_sqlite(path: Path) -> bool:
    try:
        if not path.is_file():  # Opening a named pipe would block.
            return False
        with path.open("rb") as file:
            return file.read(16) == b"SQLite format 3\0"
    except OSError:
        return False  # Reading it as a data file reports the cause.


def walk(directory: Path, prune: Callable[[Path], bool], ancestors: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Yield every file under `directory` in a fixed order, except in the subdirectories that `prune` selects.

    Unlike `os.walk`, it hides no link and no error.
    """
    if (real := directory.resolve()) not in ancestors:
        for entry in sorted(directory.iterdir()):
            if not entry.is_dir():
                yield entry
            elif not prune(entry):
                yield from walk(entry, prune, ancestors | {real})


def is_marker(path: Path) -> bool:
    """What Spark and its like leave beside the data: `_SUCCESS`, `_temporary`, `.part-0.crc`."""
    return path.name.startswith((".", "_")) and "=" not in path.name
