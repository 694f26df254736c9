"""Selects the data files among all that a directory or a glob matches, and accounts for the others."""

import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from vowlc.grammar.source import Mistake
from vowlc.records import Record
from vowlc.runtime.files.names import is_auxiliary
from vowlc.runtime.files.paths import DataFile, DataPath, format_of, is_marker, walk

_SPECIAL_FILES = {stat.S_IFIFO: "a named pipe", stat.S_IFSOCK: "a socket", stat.S_IFDIR: "a directory"}


class SkippedFile(Record):
    """A file that is not read, although it is among the files of a table."""

    path: Path
    reason: str
    may_hold_rows: bool = True
    is_hidden: bool = False  # Then it may hold rows only if it has the table's format, or an unknown one.


Match = DataFile | SkippedFile


def select_files(paths: Iterable[Path], source: DataPath) -> Iterator[Match]:
    """`paths` are matches of `source`. A file that it names is data; one in a directory or a glob may not be."""
    for path in paths:
        if not source.is_glob and not path.is_dir():
            yield DataFile(source.confined(path), source)
            continue
        wildcards = source.get_wildcard_matches(path)
        if any(map(_is_ignored_directory, wildcards)):
            continue
        for file in walk(path, prune=_is_ignored_directory) if path.is_dir() else [path]:
            below = (Path(name) for name in file.relative_to(path).parts)
            hidden = next(filter(is_marker, (*wildcards, *below)), None)
            if match := _classify_file(file, source, hidden):
                yield match


def require_regular_file(path: Path) -> None:
    """Raise `Mistake` unless `path` is a readable regular file. Opening a pipe or a device could block forever."""
    try:
        mode = path.stat().st_mode
    except OSError as error:
        is_dangling = isinstance(error, FileNotFoundError) and path.is_symlink()
        raise Mistake(f"{path}: {'the symbolic link has no target' if is_dangling else error.strerror}") from None
    if not stat.S_ISREG(mode):
        kind = _SPECIAL_FILES.get(stat.S_IFMT(mode), "a device")
        raise Mistake(f"{path} is {kind}, not a regular file", help="write the data to a file first")
    if not os.access(path, os.R_OK):
        raise Mistake(f"{path}: Permission denied")


def describe_extension(path: Path) -> str:
    extension = "".join(path.suffixes[-2:] if format_of(path.with_suffix("")) else path.suffixes[-1:])
    return f"unknown file extension `{extension}`" if extension else "it has no file extension"


def _is_ignored_directory(path: Path) -> bool:
    return is_marker(path) and is_auxiliary(path) and path.is_dir()


def _classify_file(path: Path, source: DataPath, hidden: Path | None) -> Match | None:
    """`hidden` is the file itself, or a directory above it, if its name starts with `_` or `.`."""
    format = format_of(path)
    is_requested = bool(path.suffix) and source.path.endswith(path.suffix)
    if is_auxiliary(path) and (hidden or not (is_requested and source.format)):
        return None if hidden else SkippedFile(path, "it is not a data file", may_hold_rows=False)
    if hidden:
        subject = "its name" if hidden.name == path.name else f"its directory `{hidden.name}`"
        return SkippedFile(path, f"{subject} starts with `{hidden.name[0]}`", is_hidden=True)
    if format is None and not (source.format and (is_requested or not path.suffix)):
        return SkippedFile(path, describe_extension(path))
    if format and source.format not in (None, format) and not is_requested:
        return SkippedFile(path, f"the server's format is {source.format}", may_hold_rows=False)
    return DataFile(source.confined(path), source)
