"""`summary.json`, which must never describe an earlier run as if it were the latest."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from vowlc.compiler.ir import Status
from vowlc.grammar.source import Mistake
from vowlc.runtime.results import Report
from vowlc.runtime.writing import staged

SUMMARY_NAME = "summary.json"
_FILE_KINDS = ("failed_rows", "annotated", "residue", "check_results")
_UNFINISHED = Mistake("the run did not finish")


def build_summary(report: Report, check_results: Sequence[dict[str, Any]] = ()) -> dict[str, Any]:
    counts, total = report.counts, len(report.results)
    return {
        "format": 1,
        "status": str(report.status),
        "validation_summary": {
            "total_checks": total,
            **{"errors" if status is Status.ERROR else str(status): counts[status] for status in Status},
            "success_rate": 100 * counts[Status.PASSED] / total if total else 0.0,
        },
        "check_results": list(check_results),
        "errors": [str(problem) for problem in report.problems],
        "notices": list(report.notices),
    }


def write_summary(path: Path, summary: dict[str, Any]) -> None:
    path.write_text(json.dumps(summary, indent=1) + "\n", encoding="utf-8")


def list_saved_files(
    path: Path, kinds: Collection[str] = _FILE_KINDS, formats: Collection[str] = ("csv", "parquet")
) -> list[str]:
    """Return the files that the summary at `path` lists. Only names that vowlc generates are accepted."""
    pattern = re.compile(rf"([\w.-]+_)?({'|'.join(kinds)})\.({'|'.join(formats)})")
    try:
        summary = json.loads(path.read_bytes())
        return [name for name in (*summary["files"], *summary.get("stale_files", ())) if pattern.fullmatch(name)]
    except OSError, ValueError, KeyError, TypeError:
        return []


def invalidate_summary(path: Path, problems: Sequence[Mistake] = (_UNFINISHED,)) -> None:
    """Replace an earlier run's summary at `path` with one that reports `problems`. Any other file there is kept.

    That run's row files stay too, since they may be this run's input. The next run that saves removes them.
    """
    summary = build_summary(Report(problems=tuple(problems)).redact()) | {
        "files": [],
        "stale_files": list_saved_files(path),
    }
    with suppress(OSError, Mistake):  # The error that ended the run is the one to report.
        if b'"validation_summary"' in path.read_bytes():
            path.unlink()  # First, since a full disk may refuse the new file.
            with staged(path.parent) as staging_directory:
                write_summary(staging_directory / path.name, summary)


@contextmanager
def invalidate_on_error(path: Path) -> Iterator[None]:
    """Call `invalidate_summary` if the block raises."""
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        invalidate_summary(path, [error if isinstance(error, Mistake) else _UNFINISHED])
        raise
