"""Detects that a file changed during a run, which would give its checks different versions of the data."""

import os
from collections.abc import Iterable
from pathlib import Path

from vowlc.runtime.connection import EngineError, Failure

type Version = tuple[int, ...] | None  # None if the file does not exist.


class FileVersions:
    def __init__(self, paths: Iterable[Path]) -> None:
        self._versions = {path: (os.path.abspath(path), read_version(path)) for path in paths}

    def verify(self) -> None:
        """Raise `EngineError` if a file was replaced, modified or deleted since the constructor ran."""
        for path, (absolute_path, version) in self._versions.items():
            if read_version(absolute_path) != version:
                # The failure is not RAISED, so that no statement is retried.
                raise EngineError(f"{path} changed while it was being checked; run again", Failure.DENIED)


def read_version(path: Path | str) -> Version:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
