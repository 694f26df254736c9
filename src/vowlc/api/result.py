"""What `validate_data` gives."""

import os
import warnings
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from html import escape
from pathlib import Path
from typing import Any, Self, get_args

import click
import narwhals as nw
import pyarrow as pa

from vowlc.api.config import ValidationConfig, texts
from vowlc.api.contract import Contract
from vowlc.errors import ArgumentValueError, DataError, raising, require_choice, wrong_type
from vowlc.escaping import escape_commands, get_syntax
from vowlc.examples import with_examples
from vowlc.executors import CheckResult
from vowlc.grammar.spelling import did_you_mean
from vowlc.outputs import CheckInfo, FileFormat, OutputMode
from vowlc.outputs.failing import convert_row_errors, failing_rows
from vowlc.outputs.outcomes import Outcome, outcomes
from vowlc.outputs.saving import Saving, results_table
from vowlc.outputs.sheets import Sheets, Truncated
from vowlc.outputs.summary import build_summary, invalidate_on_error
from vowlc.records import replace
from vowlc.redaction import RedactionScope
from vowlc.running import Session
from vowlc.runtime import reports
from vowlc.runtime.results import Report
from vowlc.runtime.rows.batches import Batches, labelled
from vowlc.runtime.samples import list_sample_notices, with_rows

Frame = nw.DataFrame[Any]


class _Open:
    """A session that ends with the last object that can ask it for rows."""

    def __init__(self, session: Session, scope: RedactionScope, report: Report) -> None:
        self.close = weakref.finalize(self, session.pop_all().close)
        self.scope, self.report = scope, report

    @contextmanager
    def reading(self) -> Iterator[None]:
        if not self.close.alive:
            raise DataError("the result is closed, so its rows can no longer be read")
        with self.scope.activate(), raising(DataError), convert_row_errors(self.report):
            try:
                yield
            except Truncated as error:
                raise ArgumentValueError(str(error)) from None

    def rows_of(self, outcome: Outcome, cap: int | None) -> Frame:
        with self.reading():
            return _frame(failing_rows(outcome, cap))


class ValidationResult:
    """The verdicts are known at once. Rows are read from the source when they are asked for."""

    def __init__(
        self, report: Report, session: Session, contract: Contract, config: ValidationConfig, scope: RedactionScope
    ) -> None:
        self.contract, self.config = contract, config
        self._report, self._session, self._open = report, session, _Open(session, scope, report)
        self._cap = None if config.max_failed_rows < 0 else config.max_failed_rows

    # Verdicts

    @property
    def passed(self) -> bool:
        """False if a check failed or had an error, or if none was evaluated."""
        return self._report.exit_code == 0

    @property
    def status(self) -> str:
        return self._report.status.upper()

    @property
    def notices(self) -> tuple[str, ...]:
        return self._report.notices

    @cached_property
    def check_results(self) -> list[CheckResult]:
        return [self._check_result(each) for each in self._outcomes]

    @property
    def summary(self) -> dict[str, Any]:
        return build_summary(self._report, [outcome.record() for outcome in self._outcomes])

    @property
    def contract_id(self) -> str:
        return str(self.contract.contract_data.get("id", ""))

    @property
    def api_version(self) -> str:
        return self.contract.get_api_version()

    def get_check_results_df(self) -> Frame:
        return _frame(iter(results_table(self._outcomes).to_batches()))

    # Reports. They mask classified values.

    def render(self, format: str = "text", *, max_rows: int | None = None) -> str:
        """The report in a format of `vowlc run --format`, with up to `max_rows` whole failing rows a check."""
        require_choice("format", format, reports.FORMATS)
        if max_rows is not None and (type(max_rows) is not int or max_rows < 0):
            raise ArgumentValueError(f"`max_rows` must be a whole number, 0 or more, not {max_rows!r}")
        row_count = max_rows if max_rows is not None or format in ("text", "html") else 0
        with self._open.scope.activate():
            text = reports.render(self._sampled(row_count), format)
        return escape_commands(click.unstyle(text), get_syntax(format))

    def print_summary(self) -> Self:
        with self._open.scope.activate():
            click.echo(escape_commands(reports.render(self._report, "text"), "text"), nl=False)
        return self

    def show_failed_rows(self, max_rows: int = 5) -> Self:
        click.echo(self.render(max_rows=max_rows), nl=False)
        return self

    show_failed_checks, display_full_report = print_summary, show_failed_rows

    def _repr_html_(self) -> str:
        """In a frame, so that the report's style and the notebook's leave each other alone."""
        style = "width:100%;height:36rem;border:0;resize:vertical"
        page = escape(self.render("html"))
        return f'<iframe title="vowlc report" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'

    def __repr__(self) -> str:
        counts = ", ".join(f"{count} {status}" for status, count in self._report.counts.items())
        return f"<ValidationResult {self.status}: {counts}>"

    def __bool__(self) -> bool:
        return self.passed

    # Rows

    def get_output_dfs(self, checks: Sequence[str] | None = None) -> dict[str, Frame]:
        """Each failing check's rows with `check_id` and `tables_in_query`, by `<schema>::<check>`."""
        with self._open.reading():
            return {sheet.name: _frame(sheet.batches) for sheet in self._sheets(checks).by_check()}

    def get_consolidated_output_dfs(self, checks: Sequence[str] | None = None) -> dict[str, Frame]:
        """Each failing row once, with `check_ids` and `tables_in_query`, by the tables that the checks read."""
        with self._open.reading():
            return {sheet.name: _frame(sheet.batches) for sheet in self._sheets(checks).consolidated()}

    def get_annotated_output(
        self, checks: Sequence[str] | None = None, *, check_info: CheckInfo | None = None
    ) -> dict[str, dict[str, Frame]]:
        """`annotated` has each table with a `check_info` column; `residues` the failing rows that fit no table."""
        output: dict[str, dict[str, Frame]] = {"annotated": {}, "residues": {}}
        with self._open.reading():
            for sheet in self._sheets(checks).annotated(self._preset(check_info)):
                output["residues" if sheet.is_residue else "annotated"][sheet.name] = _frame(sheet.batches)
        for name in self.contract.get_schema_names():
            if name not in output["annotated"] and not self.config.select:
                warnings.warn(f"`{name}` is not annotated: its data was not found", stacklevel=2)
        return output

    def save(
        self,
        output_dir: str | os.PathLike[str] = ".",
        prefix: str = "",
        *,
        output_mode: OutputMode | None = None,
        file_format: FileFormat = "csv",
        check_info: CheckInfo | None = None,
        mask: bool = True,
    ) -> Self:
        """Writes the rows, `check_results` and `summary.json`: all of them, or none."""
        if not isinstance(output_dir, str | os.PathLike) or "://" in os.fspath(output_dir):
            raise wrong_type("output_dir", output_dir, "the path of a local folder")
        if not isinstance(prefix, str):
            raise wrong_type("prefix", prefix, "a string")
        require_choice("output_mode", mode := output_mode or self.config.output_mode, get_args(OutputMode))
        require_choice("file_format", file_format, get_args(FileFormat))
        saving = Saving(Path(output_dir).expanduser(), mode, file_format, self._preset(check_info), prefix, mask)
        with invalidate_on_error(saving.summary_path), self._open.reading():
            saving.save(self._report, self._sheets(None))
        return self

    def close(self) -> None:
        """Frees what vowlc opened, without waiting for the result to be dropped. Your own connections stay open."""
        self._open.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @cached_property
    def _outcomes(self) -> list[Outcome]:
        return outcomes(self._session, self._report)

    def _check_result(self, outcome: Outcome) -> CheckResult:
        record = outcome.record()
        is_masked = outcome.result.check.hides_value
        return CheckResult(
            outcome.name,
            record.pop("status"),
            record.pop("details"),
            record["actual_value"] if is_masked else outcome.result.value,
            record["expected_value"],
            failed_rows_fetcher=partial(self._open.rows_of, outcome, self._cap) if outcome.has_rows else None,
            failed_rows_count=outcome.row_count,
            supports_row_level_output=outcome.has_rows,
            metadata={**record, "check_definition": outcome.entry},
        )

    def _sheets(self, checks: Sequence[str] | None) -> Sheets:
        if checks is None:
            return Sheets(self._outcomes, self._outcomes, self._cap)
        wanted = set(texts("checks", checks))
        known = [name for each in self._outcomes for name in (each.id, each.name, each.key)]
        if unknown := min(wanted.difference(known), default=None):
            hint = did_you_mean(unknown, known) or "it takes the ids or names in `check_results`"
            raise ArgumentValueError(f"`checks` names `{unknown}`, which is no check; {hint}")
        return Sheets(self._outcomes, [e for e in self._outcomes if wanted & {e.id, e.name, e.key}], self._cap)

    def _preset(self, check_info: CheckInfo | None) -> CheckInfo:
        require_choice("check_info", preset := check_info or self.config.annotated_check_info, get_args(CheckInfo))
        return preset

    def _sampled(self, count: int | None) -> Report:
        """With no count, a few examples where a scan is free."""
        if count == 0 or not self._open.close.alive:
            return self._report
        sampled = {
            result.check.id: result
            for share in self._session.shares
            if count or share.connection.is_local
            for result in (
                with_rows(share.results, share.connection, count)
                if count
                else with_examples(share.results, share.connection, share.binder)
            )
        }
        results = tuple(sampled.get(result.check.id, result) for result in self._report.results)
        return replace(self._report, results=results) + Report(notices=list_sample_notices(results))


def _frame(batches: Batches) -> Frame:
    frame: Frame = nw.from_native(pa.Table.from_batches(list(labelled(batches, {}))), eager_only=True)
    return frame
