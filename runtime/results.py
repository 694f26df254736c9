"""What a run found."""

import time
from collections import Counter
from typing import SupportsFloat

from vowlc.compiler.ir import Status
from vowlc.compiler.plan import LazySql, PlannedCheck, Settled, Unit
from vowlc.compiler.threshold import Incomparable, is_not_finite
from vowlc.compiler.zones import seconds_of
from vowlc.dialects.errors import Unsupported
from vowlc.grammar.source import Mistake
from vowlc.records import Record, replace
from vowlc.redaction import redact, redact_sql
from vowlc.runtime.connection import Rows
from vowlc.runtime.values import MASK, spelt

_INCOMPARABLE_MASKED = f"the value {MASK} cannot be compared with the threshold"
_SINGULAR = {"have": "has", "are": "is", "do": "does", "match": "matches"}


class Result(Record):
    check: PlannedCheck
    status: Status
    value: object
    message: str
    clue: int | None = None  # For the check's `trail_sql`.
    examples: Rows | None = None  # A few failing rows, cut down to the columns that explain them.
    rows: Rows | None = None  # The first failing rows, whole.
    sample_error: str = ""  # Why `examples` or `rows` could not be fetched.
    hides_sql: bool = False  # Whether the SQL has a filter on a masked column.

    def redact(self) -> Result:
        description = redact(self.check.description)
        check = self.check if description == self.check.description else replace(self.check, description=description)
        value = redact(self.value) if isinstance(self.value, str) else self.value
        return replace(self, check=check, message=redact(self.message), value=value)

    def format_sql(self, build_sql: LazySql | None) -> str | None:
        """Return one of the check's queries as a report may show it."""
        try:
            return redact_sql(build_sql()) if build_sql and not self.hides_sql else None
        except Unsupported, Mistake:
            return None

    @property
    def is_unmet(self) -> bool:
        return self.status in (Status.FAILED, Status.WARNED)

    @property
    def explanation(self) -> str:
        """The message, and what the value should have been. That no row may break a rule goes without saying."""
        check = self.check
        is_obvious = check.unit is Unit.ROWS and check.threshold.is_zero and check.says
        is_compared = self.is_unmet and not check.settled and not is_obvious
        return f"{self.message} (expected {check.threshold})" if is_compared else self.message

    @property
    def blocked(self) -> tuple[str, ...]:
        """The models downstream of an audit that failed."""
        return self.check.assertion.blocks if self.check.assertion and self.status is Status.FAILED else ()

    @property
    def query(self) -> str | None:
        """For an audit that is not met: the SQL that lists its rows, or else gives its value."""
        is_shown = self.check.assertion and self.is_unmet
        return self.format_sql(self.check.rows_sql or self.check.sql) if is_shown else None


def settled(check: PlannedCheck, known: Settled, *, strict: bool) -> Result:
    if not isinstance(known.outcome, Status):
        return Result(check, check.status_of(known.outcome), known.outcome, known.message)
    is_error = strict and not known.is_excused
    return Result(check, Status.ERROR if is_error else known.outcome, None, known.message)


def measured(check: PlannedCheck, value: object) -> Result:
    value = int(value) if isinstance(value, bool) else value
    if check.clock and isinstance(value, SupportsFloat):
        value = ((seconds_of(check.clock.now) if check.clock.now else time.time()) - float(value)) / check.clock.unit
    try:
        result = Result(check, check.status_of(value), value, _message(check, value))
    except Incomparable as error:
        return Result(check, Status.ERROR, None, _INCOMPARABLE_MASKED if check.hides_value else str(error))
    return (
        replace(result, value=MASK, message=_message(check, MASK))
        if check.hides_value and value is not None
        else result
    )


def _message(check: PlannedCheck, value: object) -> str:
    if value is None:
        return f"{check.says or 'the query'} has no value: there are no rows to compute it from, or only NULLs"
    found = f"{check.says} is {spelt(value)}" if check.says else f"the query gives {spelt(value)}"
    if is_not_finite(value):
        return f"{found}, which meets no threshold: look for a division by zero, or such a value in the data"
    if check.unit is Unit.VALUE:
        return found
    rows = f"{spelt(value)} row{'' if value == 1 else 's'}"
    if check.unit is Unit.LISTED:
        return f"the query lists {rows}"
    verb, _, rest = (check.says or "meet the query's condition").partition(" ")
    if check.unit is Unit.PERCENT:
        return f"{spelt(value)}% of rows {verb} {rest}"
    return (
        f"{rows} {_SINGULAR.get(verb, f'{verb}s')} {rest.replace('their ', 'its ', 1)}"
        if value == 1
        else f"{rows} {verb} {rest}"
    )


class Report(Record):
    results: tuple[Result, ...] = ()
    problems: tuple[Mistake, ...] = ()  # What went wrong outside any one check, such as a file that cannot be read.
    notices: tuple[str, ...] = ()

    def __add__(self, other: Report) -> Report:
        return Report(self.results + other.results, self.problems + other.problems, self.notices + other.notices)

    def redact(self) -> Report:
        """Return the report without secrets. Every output of a run starts here, before any escaping or truncation."""
        problems = (Mistake(redact(p.message), p.span, p.code, redact(p.help)) for p in self.problems)
        return Report(tuple(map(Result.redact, self.results)), tuple(problems), tuple(map(redact, self.notices)))

    @property
    def counts(self) -> Counter[Status]:
        return Counter(result.status for result in self.results)

    @property
    def is_empty(self) -> bool:
        """Whether no check was evaluated."""
        return all(result.status in (Status.SKIPPED, Status.ERROR) for result in self.results)

    @property
    def status(self) -> Status:
        if self.problems or self.is_empty:
            return Status.ERROR
        return next((each for each in (Status.ERROR, Status.FAILED, Status.WARNED) if self.counts[each]), Status.PASSED)

    @property
    def exit_code(self) -> int:
        return {Status.ERROR: 2, Status.FAILED: 1}.get(self.status, 0)
