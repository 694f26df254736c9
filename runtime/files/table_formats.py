"""Detects Delta, Iceberg and Hudi tables, whose data files also hold rows that were deleted or replaced."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from vowlc.grammar.source import Mistake
from vowlc.runtime.files.paths import format_of

_METADATA_DIRECTORIES = {"_delta_log": "a Delta", ".hoodie": "a Hudi", "metadata": "an Iceberg"}
_ICEBERG_METADATA = re.compile(r"(v\d+|\d+-[\w-]+)(\.gz)?\.metadata\.json(\.gz)?|version-hint\.text")


class TableFormatDetector:
    def __init__(self) -> None:
        self._metadata_directories: dict[Path, str | None] = {}  # By the directory that may be a table's root.

    def reject_managed_files(self, paths: Iterable[Path]) -> None:
        """Raise `Mistake` if one of `paths`, or the target of a link among them, is part of such a table."""
        for path in paths:
            is_data_file = format_of(path) in ("parquet", None)  # These tables store no rows as text.
            for location in dict.fromkeys((Path(os.path.abspath(path)), Path(os.path.realpath(path)))):
                for root in location.parents:
                    name = self._find_metadata_directory(root)
                    if name and (is_data_file or location.is_relative_to(root / name)):
                        label = root.relative_to(Path.cwd()) if Path.cwd() in root.parents else root
                        cause = (
                            f"{label} is {_METADATA_DIRECTORIES[name]} table, whose files alone do not give its rows"
                        )
                        raise Mistake(cause, help="read it through an engine that knows the format, with `--connect`")

    def _find_metadata_directory(self, root: Path) -> str | None:
        if root not in self._metadata_directories:
            names = (name for name in _METADATA_DIRECTORIES if (root / name).is_dir())
            matches = (name for name in names if name != "metadata" or _has_iceberg_metadata(root / name))
            self._metadata_directories[root] = next(matches, None)
        return self._metadata_directories[root]


def _has_iceberg_metadata(directory: Path) -> bool:
    return any(_ICEBERG_METADATA.fullmatch(entry.name) for entry in directory.glob("*"))
