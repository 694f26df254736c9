"""Hands custom rules to the executors that users registered for their engines."""

from collections.abc import Iterable, Sequence

import pyarrow as pa
from msgspec import Struct, field

from vowlc.adapters import BaseAdapter
from vowlc.compiler.classification import has_masked_columns, is_masked_column
from vowlc.compiler.ir import Check, NotRun, Status, Table
from vowlc.compiler.odcs.entries import quality_entry
from vowlc.compiler.plan import PlannedCheck
from vowlc.executors import BaseExecutor, CheckReference, CheckResult
from vowlc.records import replace
from vowlc.running import Session
from vowlc.runtime.results import Report, Result
from vowlc.runtime.samples import describe_row_error
from vowlc.runtime.values import MASK


class Delegation(Struct):
    queues: dict[tuple[int, type[BaseExecutor]], tuple[BaseAdapter, list[CheckReference]]] = field(default_factory=dict)

    def take(self, check: Check, adapter: BaseAdapter | None) -> Check:
        """The check as the planner should see it."""
        if adapter is None or check.table is None or not adapter.get_executors():
            return check
        entry = quality_entry(check.span)
        executors = {engine.lower(): executor for engine, executor in adapter.get_executors().items()}
        if (executor := executors.get(str(entry.get("engine", "")).lower())) is None:
            return check
        reference = CheckReference(check.id, entry, check.table.name, check.column.name if check.column else None)
        self.queues.setdefault((id(adapter), executor), (adapter, []))[1].append(reference)
        return replace(check, measure=NotRun(Status.ERROR, "its executor did not run"))

    def run(self, report: Report, session: Session) -> Report:
        """Puts the executors' verdicts in their places, in the report and in the session."""
        planned = {result.check.id: result for result in report.results}
        verdicts: dict[str, Result] = {}
        rows: dict[str, pa.Table] = {}
        notices: list[str] = []
        for (_, executor), (adapter, references) in self.queues.items():
            if not (chosen := [reference for reference in references if reference.id in planned]):
                continue
            answers, cleanup_error = _run_executor(executor, adapter, chosen)
            for reference, answer in zip(chosen, answers, strict=True):
                verdicts[reference.id], found = _verdict(planned[reference.id], answer)
                rows |= {reference.id: found} if found else {}
            if cleanup_error:
                tables = [table for reference in chosen for table in planned[reference.id].check.reads]
                notices.append(f"{executor.__name__}.cleanup raised {_describe_exception(cleanup_error, tables)}")

        def judged(results: Sequence[Result]) -> tuple[Result, ...]:
            return tuple(verdicts.get(result.check.id, result) for result in results)

        session.shares = [replace(each, results=judged(each.results), given_rows=rows) for each in session.shares]
        return replace(report, results=judged(report.results)) + Report(notices=tuple(notices))


def _run_executor(
    executor_class: type[BaseExecutor], adapter: BaseAdapter, references: list[CheckReference]
) -> tuple[Sequence[object], Exception | None]:
    """Return what the executor returned or raised for each rule, and what its `cleanup` raised."""
    try:
        executor = executor_class(adapter)
    except Exception as error:
        return [error] * len(references), None

    def run_single_check(reference: CheckReference) -> object:
        try:
            return executor.run_single_check(reference)
        except Exception as error:
            return error

    cleanup_error = None
    answers: Sequence[object]
    try:
        answers = [answer for _, answer in zip(references, executor.run_batch_checks(references), strict=True)]
    except Exception:  # One broken rule must not discard the verdicts of the others.
        answers = list(map(run_single_check, references))
    finally:
        try:
            executor.cleanup()
        except Exception as error:
            cleanup_error = error
    return answers, cleanup_error


def _verdict(pending: Result, answer: object) -> tuple[Result, pa.Table | None]:
    check = pending.check
    if not isinstance(answer, CheckResult | Exception):
        return replace(pending, message=f"its executor returned {type(answer).__name__}, not a CheckResult"), None
    try:
        if isinstance(answer, Exception):
            raise answer
        status = Status(answer.status.lower())
        rows = answer.failed_rows.to_arrow() if status in (Status.FAILED, Status.WARNED) else None
        value, message = answer.actual_value, str(answer.details or "")
    except Exception as error:
        return replace(pending, message=f"its executor raised {_describe_exception(error, check.reads)}"), None
    status = Status.WARNED if status is Status.FAILED and not check.is_blocking else status
    if _may_read_masked_column(check):
        message = "its executor's details are withheld, as they may quote classified data"
        # Of an arbitrary value, only the number of failing rows is known to be a count.
        is_count = isinstance(value, int) and value == len(rows or ())
        value = value if value is None or is_count else MASK
        pending = replace(pending, check=replace(check, hides_value=value is MASK))
    return replace(pending, status=status, value=value, message=message), rows


def _may_read_masked_column(check: PlannedCheck) -> bool:
    """Whether the rule is on a masked column, or on a table that has one."""
    return any(
        any(is_masked_column(table, column.lineage[0].physical) for column in columns) if columns else True
        for table, columns in check.reads.items()
        if has_masked_columns(table)
    )


def _describe_exception(error: Exception, tables: Iterable[Table]) -> str:
    return f"{type(error).__name__}: {describe_row_error(error, tables)}"
