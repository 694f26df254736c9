"""What the name of a file or directory says about its role in a table."""

import re
from collections.abc import Sequence
from pathlib import Path

from vowlc.runtime.files.paths import stem_of

# What follows the name in `orders-2030-01`, `orders (2)` or `orders_part2`.
NUMBER_SUFFIX = re.compile(r"[-_. ]+((part|chunk)[-_. ]?)?\(?\d.*")

_AUXILIARY_NAMES = (
    r"(readme|licen[sc]e|notice|changelog|makefile)(\.(txt|\w\w))?|manifest|thumbs\.db|desktop\.ini|__macosx|__pycache__",
    # Of Spark, Hadoop and their like. A job's temporary directory holds no committed rows.
    r"_(success|temporary|(common_|spark_)?metadata|manifest|schema|symlink_format_manifest)(\.json)?",
    r"_(committed|started)_.*|\.(spark|hive)-staging.*|.*_\$folder\$",
    # Of version control, editors and file managers.
    r"\.(git.*|hg|svn|dvc.*|keep|ds_store|ipynb_checkpoints|venv|idea|vscode)|(\._|\.~lock\.|~\$).*|.*~",
    # Checksums, backups, documents and code.
    r".*\.(crc|md5|sha\d*(sum)?|sig|asc|dvc|bak|orig|swp|lock|log|md|rst|html?|pdf|png|jpe?g|svg)",
    r".*\.(ya?ml|toml|ini|cfg|avsc|sql|pyc?|ipynb|r|sh|odcs\.json)",
)
_AUXILIARY = re.compile("|".join(_AUXILIARY_NAMES), re.IGNORECASE | re.DOTALL)
_PART_ID = re.compile(r"[-_. ]*(\(?\d.*|[0-9a-f]{8}(-?[0-9a-f]{4}){4}.*)", re.IGNORECASE | re.DOTALL)
_ANONYMOUS_PREFIXES = ("", "part", "part-r", "part-m", "data", "chunk", "shard", "batch", "file", "export", "output")


def is_auxiliary(path: Path) -> bool:
    """Whether `path` is of a kind that is known to accompany data files, and to hold none of their rows."""
    return _AUXILIARY.fullmatch(path.name) is not None and "=" not in path.name


def are_parts(entries: Sequence[Path]) -> bool:
    """Whether `entries` are all partition directories, or files that a writer numbered, such as `part-00000`."""
    if all("=" in entry.name and entry.is_dir() for entry in entries):
        return bool(entries)
    matches = [_PART_ID.search(stem_of(entry)) for entry in entries]
    prefixes = {match.string[: match.start()].lower() if match else None for match in matches}
    return None not in prefixes and (prefixes <= set(_ANONYMOUS_PREFIXES) or len(prefixes) == 1 < len(entries))
