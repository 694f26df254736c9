"""Writes a run's outputs into a folder, all of them or none."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import pyarrow as pa

from vowlc.outputs import CheckInfo, FileFormat, OutputMode
from vowlc.outputs.failing import convert_row_errors
from vowlc.outputs.outcomes import Outcome, outcomes
from vowlc.outputs.sheets import Sheet, Sheets
from vowlc.outputs.summary import SUMMARY_NAME, build_summary, list_saved_files, write_summary
from vowlc.records import Record, replace
from vowlc.running import Session
from vowlc.runtime.results import Report
from vowlc.runtime.rows.batches import distinct, first, of_table
from vowlc.runtime.rows.writers import WRITERS
from vowlc.runtime.writing import staged

_KINDS = {"failed_rows": ("failed_rows",), "annotated": ("annotated", "residue")}
_LONGEST_STEM = 160  # Bytes.


class Saving(Record):
    folder: Path
    mode: OutputMode = "failed_rows"
    format: FileFormat = "csv"
    preset: CheckInfo = "names"
    prefix: str = ""
    masks: bool = True

    def save_session(self, report: Report, session: Session) -> None:
        report = report.redact()
        everything = outcomes(session, report)
        self.save(report, Sheets(everything, everything))

    def save(self, report: Report, sheets: Sheets) -> None:
        """`report` and the outcomes of `sheets` must be redacted."""
        kinds = [kind for mode, mode_kinds in _KINDS.items() if self.mode in (mode, "both") for kind in mode_kinds]
        earlier = list_saved_files(self.summary_path, kinds, [self.format])
        with staged(self.folder) as scratch, convert_row_errors(report):
            stems: dict[str, list[str]] = {}
            files = []
            for kind, sheet in self._sheets(sheets):
                stems.setdefault(kind, []).append(f"{self._prefix}{_file_name(sheet.name)}")
                files.append(f"{distinct(stems[kind])[-1]}_{kind}.{self.format}")
                self._write(sheet, scratch / files[-1])
            files.append(f"{self._prefix}check_results.{self.format}")
            WRITERS[self.format](of_table(results_table(sheets.outcomes)), scratch / files[-1])
            summary = build_summary(report, [outcome.record() for outcome in sheets.outcomes])
            write_summary(scratch / self.summary_path.name, summary | {"files": files})
        # Rows that failed last time must not pass for this run's.
        for name in earlier:
            if name.lower() not in map(str.lower, files) and (self.folder / name).is_file():
                (self.folder / name).unlink()

    @property
    def summary_path(self) -> Path:
        return self.folder / f"{self._prefix}{SUMMARY_NAME}"

    @property
    def _prefix(self) -> str:
        return self.prefix and f"{_file_name(self.prefix)}_"

    def _sheets(self, sheets: Sheets) -> Iterator[tuple[str, Sheet]]:
        if self.mode != "failed_rows":
            yield from (("residue" if each.is_residue else "annotated", each) for each in sheets.annotated(self.preset))
        if self.mode != "annotated":
            yield from (("failed_rows", each) for each in sheets.consolidated())

    def _write(self, sheet: Sheet, path: Path) -> None:
        with closing(first(sheet.batches, None)) as batches:
            WRITERS[self.format](replace(sheet, batches=batches).mask_batches() if self.masks else batches, path)


def results_table(outcomes: Sequence[Outcome]) -> pa.Table:
    """A row a check. Values are text, since one column has to hold counts, dates and names."""
    records = [each.record() for each in outcomes]

    def texts(key: str) -> pa.Array:
        return pa.array([None if each[key] is None else str(each[key]) for each in records], pa.string())

    same = ("schema_name", "target", "dimension", "status", "actual_value", "expected_value")
    return pa.table(
        {
            "check_id": texts("id"),
            "check_name": texts("name"),
            **{key: texts(key) for key in same},
            "failed_rows_count": pa.array([each.row_count for each in outcomes], pa.int64()),
            "message": texts("details"),
            "tables_in_query": pa.array([each.tables for each in outcomes], pa.string()),
        }
    )


def _file_name(name: str) -> str:
    """A contract's names must not choose the folder."""
    safe = re.sub(r"[^\w.-]+", "_", name.replace("::", "__")).lstrip(".-")
    return safe.encode()[:_LONGEST_STEM].decode(errors="ignore") or "table"
