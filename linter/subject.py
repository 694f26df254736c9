"""What a rule is given: one contract or one audit project, as the compiler read it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from vowlc.compiler import ir
from vowlc.compiler.ir import Check, Column, Program, Table
from vowlc.compiler.reads import parts
from vowlc.grammar.source import Mistake, Source
from vowlc.linter.findings import Problem, Severity
from vowlc.linter.queries import Query
from vowlc.linter.settings import LintSettings
from vowlc.records import Record

if TYPE_CHECKING:
    from vowlc.linter.contracts import ContractView
    from vowlc.linter.projects import ProjectView

_NOTHING = Program((), ())


class Subject(Record, dict=True):
    sources: Sequence[Source]
    settings: LintSettings
    mistakes: Sequence[Mistake]  # All that the compiler found, so that `lint` and `run` agree.
    program: Program = _NOTHING
    queries: Sequence[Query] = ()
    contract: ContractView | None = None
    project: ProjectView | None = None

    def reported(self, code: str, severity: Severity | None = None) -> Iterator[Problem]:
        for mistake in self.mistakes:
            if mistake.code == code and mistake.span:
                yield Problem(mistake.span, mistake.message, mistake.help, severity=severity)

    @cached_property
    def _parts(self) -> list[tuple[Check, object]]:
        measured = (check for check in self.program.checks if not isinstance(check.measure, ir.CatalogFact))
        return [(check, part) for check in measured for part in _inside(check.measure)]

    def all[T](self, kind: type[T]) -> Iterator[tuple[Check, T]]:
        """Each measure or predicate of this kind, with the check that it is in."""
        return ((check, part) for check, part in self._parts if isinstance(part, kind))

    @cached_property
    def _null_checks(self) -> dict[tuple[Table | None, str], bool]:
        guards = [(check, each.column) for check, each in self.all(ir.IsNull)]
        guards += [(check, column) for check, each in self.all(ir.Duplicates) if each.is_primary for column in each.key]
        shares = (
            check for check in self.program.checks if check.assertion and "not_null_proportion" in check.assertion.audit
        )
        guards += [(check, column) for check in shares for column in parts(check.measure, Column)]
        guards.sort(key=lambda guard: guard[0].threshold.is_zero)
        return {(check.table, column.physical.lower()): check.threshold.is_zero for check, column in guards}

    def watches_nulls(self, table: Table | None, column: Column) -> bool:
        """Some rule counts the column's NULLs."""
        return (table, column.physical.lower()) in self._null_checks

    def forbids_nulls(self, table: Table | None, column: Column) -> bool:
        return self._null_checks.get((table, column.physical.lower()), False)


def _inside(node: object) -> Iterator[object]:
    yield node
    match node:
        case ir.Rows(inner) | ir.Percent(inner) | ir.Not(inner) | ir.Among(_, inner):
            yield from _inside(inner)
        case ir.AnyOf(predicates) | ir.AllOf(predicates):
            for predicate in predicates:
                yield from _inside(predicate)


def not_run(checks: Sequence[Check]) -> Iterator[Mistake]:
    for check in checks:
        if isinstance(measure := check.measure, ir.NotRun):
            yield Mistake(measure.reason, measure.span or check.span.head, measure.code, measure.help)
