"""Sends a plan's statements and turns what comes back into verdicts."""

from collections.abc import Callable, Iterable
from typing import Any

from vowlc.compiler.ir import Status
from vowlc.compiler.plan import Plan, PlannedCheck, Settled, Statement, Unit
from vowlc.dialects.errors import Unsupported
from vowlc.grammar.pattern import PatternError, parse_pattern
from vowlc.grammar.source import Mistake
from vowlc.records import replace
from vowlc.runtime.connection import Connection, EngineError, EngineText, Failure, Row
from vowlc.runtime.results import Result, measured, settled

Progress = Callable[[str], None]

SOLE_ROW = 2  # How many rows to fetch where one is expected, so that a second shows.


def execute(
    plan: Plan, connection: Connection, *, strict: bool = False, in_turn: bool = False, progress: Progress | None = None
) -> list[Result]:
    """A result for every check, in the plan's order. With `in_turn`, no two statements run at once."""
    results = {check.id: settled(check, check.settled, strict=strict) for check in plan.checks if check.settled}
    pending = {check.id: check for check in plan.checks if not check.settled}
    batches: list[tuple[Statement | None, list[PlannedCheck]]] = [
        (statement, checks)
        for statement in plan.statements
        if (checks := [pending.pop(id) for id in statement.columns if id in pending])
    ]
    batches += [(None, [check]) for check in pending.values()]
    session = _Session(connection)
    ranks = {check.id: rank for rank, check in enumerate(plan.checks)}
    last = len(ranks)  # The rank of the failure that ends the run, if one does.
    if any(check.halts for check in plan.checks):
        batches.sort(key=lambda batch: min(ranks[check.id] for check in batch[1]))
    elif not in_turn:
        connection.anticipate([statement.sql for statement, _ in batches if statement], SOLE_ROW)
    for done, (statement, checks) in enumerate(batches, 1):
        if all(ranks[check.id] > last for check in checks):
            break
        if progress:
            subject = checks[0].id if len(checks) == 1 else f"{len(checks)} checks of {checks[0].tables[0]}"
            progress(f"{subject} ({done} of {len(batches)})")
        results |= {result.check.id: result for result in session.run(statement, checks)}
        last = min([last, *(ranks[c.id] for c in checks if c.halts and results[c.id].status is Status.FAILED)])
    # Also those that shared a statement with the failure, so that the report does not depend on the layout.
    for check in plan.checks[last + 1 :]:
        if not check.settled:
            left_out = Settled(Status.SKIPPED, f"`--fail-fast` stopped at {plan.checks[last].id}")
            results[check.id] = settled(check, left_out, strict=strict)
    return [results[check.id] for check in plan.checks]


class _Session:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.lost: EngineError | None = None

    def run(self, statement: Statement | None, checks: list[PlannedCheck]) -> Iterable[Result]:
        if statement is None:
            return [self._alone(check) for check in checks]
        try:
            row = self._sole_row(statement.sql)
        except EngineError as error:
            # One bad aggregate must not take its neighbours with it. Other failures would only happen again.
            if error.failure in (Failure.INVALID, Failure.RAISED):
                return [self._alone(check, (statement.sql, error)) for check in checks]
            return [_failed(check, error) for check in checks]
        return (self._read(check, row, statement.columns[check.id]) for check in checks)

    def _read(self, check: PlannedCheck, row: Row, column: int) -> Result:
        if not 0 <= column < len(row):
            return self._alone(check)
        result = _evaluate(check, row[column])
        return replace(result, clue=row[column + 1]) if check.trail_sql else result

    def _alone(self, check: PlannedCheck, tried: tuple[str, EngineError] | None = None) -> Result:
        assert check.sql is not None
        try:
            if tried and check.sql() == tried[0]:
                raise tried[1]
            if check.pattern is not None:
                return measured(check, self._match_locally(check.sql(), check.pattern, check.unit))
            return _evaluate(check, self._sole_row(check.sql())[0])
        except EngineError as error:
            return _failed(check, error)
        except (Unsupported, Mistake, PatternError) as error:
            return Result(check, Status.ERROR, None, str(error))

    def _sole_row(self, sql: str) -> Row:
        if self.lost:
            raise self.lost
        try:
            rows = self.connection.fetch(sql, SOLE_ROW).rows
        except EngineError as error:
            self.lost = error if error.failure is Failure.LOST else None
            raise
        if len(rows) != 1:
            found = "several rows" if rows else "no row"
            raise EngineError(f"the query gives {found}, not one value; use an aggregate such as MAX", Failure.INVALID)
        return rows[0]

    def _match_locally(self, sql: str, pattern: str, unit: Unit) -> Any:
        from vowlc.dialects.patterns.matcher import matcher

        if self.lost:
            raise self.lost
        matches = matcher(parse_pattern(pattern))
        bad = rows = 0
        for text, if_match, if_not, count in self.connection.stream(sql):
            bad += if_match if text is not None and if_match != if_not and matches(text) else if_not
            rows += count
        return bad if unit is not Unit.PERCENT else 100 * bad / rows if rows else 0.0


def _evaluate(check: PlannedCheck, value: object) -> Result:
    try:
        if isinstance(value, EngineText):
            raise ValueError(f"`{value}` has no exact equivalent outside the engine")
        return measured(check, value)
    except (ArithmeticError, TypeError, ValueError) as error:
        return _failed(check, EngineError(f"the value cannot be compared with the threshold: {error}"))


def _failed(check: PlannedCheck, error: EngineError) -> Result:
    if check.visible is not None and error.failure is Failure.RAISED:
        return Result(
            check, Status.ERROR, None, "the engine raised; its message is withheld, as it may quote classified data"
        )
    return Result(check, Status.ERROR, None, str(error))
