"""A project's assertions, upstream models first, as checks."""

import os
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from vowlc.compiler import ir
from vowlc.compiler.audits.definitions import Audit, Model
from vowlc.compiler.audits.macros import THIS_MODEL, Macros, UnknownMacro
from vowlc.compiler.audits.project import Project, repeated
from vowlc.compiler.audits.tables import Tables
from vowlc.compiler.audits.window import DATE_MACROS
from vowlc.compiler.builtins.calls import Subject, find_builtin, is_blocking, named_arguments, read_call
from vowlc.compiler.ir import Assertion, Check, Program, Rule, Status
from vowlc.compiler.options import Options
from vowlc.compiler.programs import Numbering
from vowlc.grammar.audit import parse_value
from vowlc.grammar.audit_tree import Call, Value
from vowlc.grammar.source import Excerpt, Mistake, Span
from vowlc.grammar.spelling import did_you_mean
from vowlc.grammar.sql import parse_sql
from vowlc.records import replace


class Lowering:
    def __init__(self, project: Project, options: Options) -> None:
        self.project, self.options, self.tables = project, options, Tables(project, options)

    def program(self) -> Program:
        checks = Numbering()(list(self._checks()))
        for model in self.project.models.values():
            self.tables.stored(model)  # So that `--data` and `--where` know every model.
        return Program(checks, tuple(self.tables.all), tuple(self.tables.slices))

    def _checks(self) -> Iterator[Check]:
        project, asserted = self.project, set[Audit]()
        self._require_models()
        for model in (project.models[name] for name in project.lineage.order):
            calls = project.calls(model)
            blocks = (
                tuple(project.models[name].name.name for name in project.lineage.downstream(model.key)) if calls else ()
            )
            for call in calls:
                audits = project.definitions(call.name.key, model)
                asserted.update(audits)
                is_alone = len(audits) == 1 and audits[0].is_standalone
                if not is_alone and self._is_chosen(model.key, model.span, call.span, *(a.name.span for a in audits)):
                    yield self.check(call, audits, model, blocks)
        for audit in project.audits:
            if (audit.is_standalone or audit not in asserted) and self._is_chosen(audit.name.key, audit.name.span):
                yield from self._unasserted(audit)
        yield from self._unread()

    def _unread(self) -> Iterator[Check]:
        """What may hold an audit that we cannot see."""
        project = self.project
        for mistake in project.mistakes:
            assert mistake.span is not None
            if not project.only or mistake.span.source.path == project.path or self._is_in_only(mistake.span):
                yield Check(f"{_stem(mistake.span)}.{mistake.code}", None, ir.NotRun.of(mistake), mistake.span)
        for source in (file.source for file in project.files if not file.source.text.strip()):
            if self._is_chosen(_stem(start := Span(source, 0, 0)), start):
                mistake = Mistake("the file is empty", start, "syntax", "restore or delete it")
                yield Check(f"{_stem(start)}.empty", None, ir.NotRun.of(mistake), start)
        for span in filter(lambda span: self._is_chosen(_stem(span), span), project.python):
            yield Check(f"{_stem(span)}.python", None, _skipped("audits that Python asserts are not read"), span)

    def _require_models(self) -> None:
        names = [*self.project.models, *(each.name.key for each in self.project.audits if each.is_standalone)]
        for glob in self.options.models:
            if not any(fnmatchcase(name, glob.lower()) for name in names):
                raise Mistake(f"`--model {glob}` names no model", help=did_you_mean(glob, names))

    def _is_chosen(self, name: str, *places: Span) -> bool:
        is_named = not self.options.models or any(fnmatchcase(name, glob.lower()) for glob in self.options.models)
        return is_named and (not self.project.only or any(map(self._is_in_only, places)))

    def _is_in_only(self, span: Span) -> bool:
        path = Path(os.path.abspath(span.source.path))
        return any(path.is_relative_to(os.path.abspath(each)) for each in self.project.only)

    def _unasserted(self, audit: Audit) -> Iterator[Check]:
        """One that stands alone runs. One that is broken may have been meant to."""
        first = self.project.definitions(audit.name.key)[0]
        is_rival = audit is not first and audit in self.project.definitions(audit.name.key)
        if audit.is_standalone or audit.mistake or is_rival:
            yield self.check(Call(audit.name, (), audit.name.span), [first, audit] if is_rival else [audit], None, ())

    def check(self, call: Call, audits: list[Audit], model: Model | None, blocks: tuple[str, ...]) -> Check:
        name = f"{model.key}.{call.name.key}" if model else call.name.key
        assertion = Assertion(call.name.key, model.name.name if model else "", blocks, self.options.fails_fast)
        stored = self.tables.stored(model) if model else None
        check = Check(name, stored, ir.Rows(), call.span, assertion=assertion)
        try:
            if call.mistake:
                raise call.mistake
            if audits[1:]:
                raise repeated(f"the audit `{call.name.text}`", audits[1].name.span, audits[0].name.span)
            return self._users(check, call, audits[0], model) if audits else self._builtin(check, call, model)
        except Mistake as mistake:
            return replace(check, measure=ir.NotRun.of(mistake))
        except RecursionError:
            return replace(check, measure=ir.NotRun(Status.ERROR, "the models nest too deeply", "not-executed"))

    def _expanded(self, call: Call, model: Model | None) -> Call:
        if model is None:
            return call
        macros = self.tables.macros(self.tables.grammars(model.grammar)[0], model)
        # `@this_model` stays as it is, for the query that the argument becomes part of.
        macros = replace(macros, this_model=f"@{THIS_MODEL}").after(model.block.statements if model.block else ())
        return replace(call, arguments=tuple(replace(a, value=macros.expand_value(a.value)) for a in call.arguments))

    def _builtin(self, check: Check, call: Call, model: Model | None) -> Check:
        assert model is not None
        builtin = find_builtin(call.name, (audit.name.key for audit in self.project.audits))
        call, table = self._expanded(call, model), self.tables.audited(model)
        read: Callable[[Excerpt], ir.UserSql] = partial(self.tables.read, stated=model.grammar, model=model)
        subject = Subject(table, f"@{THIS_MODEL}", read, self.tables.grammars(model.grammar)[0], fold=self.tables.fold)
        rule: Rule = read_call(call, builtin, subject)
        return replace(check, table=table, is_blocking=is_blocking(call), **rule._asdict())

    def _users(self, check: Check, call: Call, audit: Audit, model: Model | None) -> Check:
        if audit.mistake:
            raise audit.mistake
        if audit.is_skipped:
            place = skip.span if (skip := audit.block.get("skip")) else None
            skipped = ir.NotRun(Status.SKIPPED, "the audit has `skip true`", "skipped-audit", place)
            return replace(check, measure=skipped)
        call = self._expanded(call, model)
        query = self.query(audit, call, model)
        table = self.tables.audited(model) if model else next(iter(query.reads), None)
        if table is None:
            raise Mistake("the audit reads no table", audit.name.span, "invalid-sql")
        return replace(
            check,
            table=table,
            measure=ir.Query(query, lists_rows=True),
            span=audit.name.span,
            is_blocking=is_blocking(call, otherwise=audit.is_blocking),
            description=audit.description,
        )

    def query(self, audit: Audit, call: Call, model: Model | None) -> ir.UserSql:
        """The audit's query, with the call's arguments in it."""
        assert audit.query is not None
        defaults = {each.name.key: each.value for each in audit.block.defaults}
        parameters = [name for name in audit.macros if name != THIS_MODEL]
        given = named_arguments(call.arguments, dict.fromkeys([*defaults, *parameters, "blocking"]), audit.name.text)
        written_in = self.tables.grammars(model.grammar if model else None)[0]

        def with_arguments(macros: Macros) -> Macros:
            stated = {name: macros.expand_value(value) for name, value in defaults.items() if name not in given}
            grammar = audit.grammar or (self.project.config.grammar and macros.grammar) or written_in
            passed = {name: _translated(value, written_in, grammar) for name, value in given.items()}
            values = stated | {name: macros.expand_value(value) for name, value in passed.items()}
            return macros.defining(values).after(audit.block.statements)

        try:
            return self.tables.read(Excerpt.of(audit.query.span), audit.grammar, model, with_arguments)
        except UnknownMacro as unknown:
            if unknown.name.startswith(("execution_", "latest_")) or model is None:
                raise
            if meant := did_you_mean(unknown.name, (THIS_MODEL, *DATE_MACROS)):
                raise Mistake(unknown.message, unknown.span, "bad-audit-argument", meant) from None
            cause = f"`{audit.name.text}` needs the argument `{unknown.name}`"
            raise Mistake(cause, call.name.span, "bad-audit-argument", f"add `{unknown.name} := ...`") from None


def _translated(value: Value, source: str, target: str) -> Value:
    """An argument is in its model's dialect, and `"a"` there may be a string in the audit's."""
    if (
        source == target
        or "@" in value.text
        or not any(t.kind == "QUOTED" or "\\" in t.text or t.text == ":" for t in value.tokens)
    ):
        return value
    text = parse_sql(value.excerpt, source).tree.sql(target)
    return parse_value(Excerpt(text, lambda *_: value.span), target)


def _skipped(reason: str) -> ir.NotRun:
    return ir.NotRun(Status.SKIPPED, reason, "not-executed")


def _stem(span: Span) -> str:
    return Path(span.source.path).stem.lower()
