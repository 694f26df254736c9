"""Writes a set of output files whole, or not at all."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from vowlc.grammar.source import Mistake


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` once the block has ended well."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".vowlc-", dir=folder) as scratch:
            yield Path(scratch)
            files = sorted(Path(scratch).iterdir())
            if taken := next((folder / file.name for file in files if (folder / file.name).is_dir()), None):
                raise Mistake(f"{taken} is a folder, so the output cannot be written")
            _move_files(files, folder)
    except OSError as error:
        raise Mistake(f"cannot write to {folder}: {error.strerror or error}") from None


def _move_files(files: Sequence[Path], directory: Path) -> None:
    """If a signal interrupts the moves, finish them before unwinding, so that old and new files are never mixed."""
    try:
        for file in files:
            os.replace(file, directory / file.name)
    except KeyboardInterrupt:
        _move_files([file for file in files if file.exists()], directory)
        raise
