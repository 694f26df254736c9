"""The names in an audit project."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from vowlc.compiler.audits import discovery
from vowlc.compiler.audits.definitions import Audit, Model
from vowlc.compiler.audits.project import Project
from vowlc.compiler.audits.tables import Tables
from vowlc.compiler.inputs import files_in
from vowlc.compiler.ir import Table
from vowlc.grammar.audit_tree import Call, Value
from vowlc.grammar.source import Excerpt, Mistake, Source, Span
from vowlc.linter import LintSettings
from vowlc.linter.projects import ANY_WINDOW, ProjectView, project_subject
from vowlc.linter.queries import Query
from vowlc.linter.subject import Subject
from vowlc.lsp.names import sql
from vowlc.lsp.names.models import ModelNames
from vowlc.lsp.names.regions import Region
from vowlc.lsp.names.symbols import Hazard, Kind, Mention, Symbol, mention, symbol_of, unquoted
from vowlc.lsp.names.unit import Unit
from vowlc.records import replace

_NAMING_COLUMNS = ("kind", "grain", "grains", "references", "partitioned_by", "clustered_by", "column_descriptions")


def audit_symbol(audit: Audit) -> Symbol:
    header, end = audit.block.span, audit.query.span.end if audit.query else audit.block.span.end
    return Symbol.at(Span(header.source, header.start, end), Kind.AUDIT, audit.name.text, audit.name.text)


class ProjectUnit(Unit):
    def __init__(self, root: Path, opened: Sequence[Path], settings: LintSettings, earlier: ProjectUnit | None) -> None:
        """`opened` are files of it that may not have been saved yet. `earlier` is it before an edit."""
        super().__init__(settings)
        read = Project.read(root, settings.options.read, opened, earlier.project if earlier else None)
        self.project: Project = replace(read, only=())
        self._judged: ProjectView | None = earlier._judged if earlier else None  # The latest version that was.
        self._tables = Tables(self.project, replace(settings.options, window=ANY_WINDOW))
        self._names: dict[Model, ModelNames] = {}
        self._in_audits: dict[Audit, list[Mention]] = {}
        self._finding: set[Model] = set()

    def _subject(self) -> Subject:
        subject = project_subject(self.project, self.settings, self._judged)
        self._judged = subject.project
        return subject

    @property
    def input(self) -> Project:
        return self.project

    @property
    def tables(self) -> Sequence[Table]:
        return [Table(each.name.name, each.name.name, span=each.span) for each in self.project.models.values()]

    def with_columns(self, table: Table) -> Table:
        return self.find(table.name) or table

    def names(self, model: Model) -> ModelNames:
        if model not in self._names:
            macros = self._tables.macros(self._tables.grammars(model.grammar)[0], model)
            self._names[model] = ModelNames(model, macros, self.find)
        return self._names[model]

    def find(self, name: str) -> Table | None:
        if (model := self.project.model(name)) is None:
            return None
        if model in self._finding:  # It reads itself.
            return Table(model.name.name, model.name.name, span=model.span)
        self._finding.add(model)
        try:
            return self.names(model).table
        finally:
            self._finding.discard(model)

    def models_in(self, source: Source) -> list[Model]:
        return [each for each in self.project.models.values() if each.span.source.path == source.path]

    def audits_in(self, source: Source) -> list[Audit]:
        return [each for each in self.project.audits if each.block.span.source.path == source.path]

    def audit_called(self, call: Call) -> Audit | None:
        model = next((each for each in self.models_in(call.span.source) if call in each.calls), None)
        return next(iter(self.project.definitions(call.name.key, model)), None)

    def regions(self, source: Source) -> Sequence[Region]:
        bodies = filter(None, (self.names(each).body for each in self.models_in(source)))
        statements = (region for audit in self.audits_in(source) for region in self._statements(audit))
        return [*bodies, *statements, *(region for _, region in self.calls(source))]

    def calls(self, source: Source) -> Iterator[tuple[Call, Region]]:
        """Those of a header that has no name yet too."""
        project = self.project
        owners = {call: [model] for model in self.models_in(source) for call in model.calls}
        if project.config.source and project.config.source.path == source.path:
            owners |= {call: [each for each in project.models.values() if each.block] for call in project.config.calls}
        blocks = (block for file in project.files if file.source.path == source.path for block in file.blocks)
        for call in dict.fromkeys([*owners, *(call for block in blocks for call in block.calls)]):
            models = owners.get(call, [])
            yield call, self._region(call.span, models, models[0].grammar if models else None)

    def hazards(self, symbol: Symbol, name: str) -> Iterator[Hazard]:
        project, word = self.project, re.compile(rf"\b{re.escape(name)}(_non_blocking)?\b", re.IGNORECASE)
        for model in project.models.values():
            yield from self.names(model).hazards()
        for query in self.subject.queries:
            yield from sql.matched_by_name(self._traceable(query))
        for span in self._unread():
            if word.search(span.text):
                yield Hazard(symbol, span, "cannot be read, and may name it")

    def _unread(self) -> Iterator[Span]:
        """Python, Jinja, and what runs before and after a model's query."""
        root = self.project.root
        paths = (path for folder in (*discovery.FOLDERS, "macros") for path in files_in(root / folder))
        for path in (each for each in (root / "config.py", *paths) if each.suffix == ".py"):
            with suppress(Mistake):
                source = self.settings.options.read(path)
                yield Span(source, 0, len(source.text))
        for model in self.project.models.values():
            yield from self.names(model).opaque()
        for block in (block for file in self.project.files for block in file.blocks):
            others = (each for each in block.statements if block.is_model and each is not block.query)
            yield from (each.span for each in (*others, *filter(lambda each: each.is_jinja, block.statements)))

    @cached_property
    def _asserting(self) -> dict[Audit, list[tuple[Model, Call]]]:
        found: dict[Audit, list[tuple[Model, Call]]] = {audit: [] for audit in self.project.audits}
        for model in self.project.models.values():
            for call in self.project.calls(model):
                for audit in self.project.definitions(call.name.key, model):
                    found[audit].append((model, call))
        return found

    def _region(self, span: Span, models: Sequence[Model], grammar: str | None) -> Region:
        own = tuple(filter(None, (self.find(each.key) for each in dict.fromkeys(models))))
        return Region(Excerpt.of(span), self._tables.grammars(grammar)[0], self.find, own)

    def _statements(self, audit: Audit) -> list[Region]:
        models = [model for model, _ in self._asserting[audit]] or self.models_in(audit.block.span.source)
        spans = [*(each.value.span for each in audit.block.defaults), *(each.span for each in audit.block.statements)]
        return [self._region(span, models, audit.grammar) for span in spans]

    def _traceable(self, query: Query) -> Query:
        return replace(query, reads=[table and self.find(table.name) for table in query.reads])

    def _in_region(self, region: Region, known: Sequence[Mention] = ()) -> Iterator[Mention]:
        queries = list(map(self._traceable, self.queries_in(region.span)))
        shared = {symbol_of(column) for table in region.own for column in table.columns} if region.own[1:] else ()
        for found in sql.sql_mentions(region, queries, known):
            # One word cannot be renamed for one of the models that it stands in.
            yield replace(found, is_sure=False) if found.spells and found.symbol in shared else found

    def _mentions(self, source: Source) -> Iterator[Mention]:
        for model in self.models_in(source):
            yield from self._header(model)
            yield from self.names(model).mentions()
        for audit in self.audits_in(source):
            yield mention(audit.name.span, audit_symbol(audit), is_declaration=True)
            yield from self._in_audit(audit)
        for call, region in self.calls(source):
            yield from self._call(call, region)

    def _in_audit(self, audit: Audit) -> list[Mention]:
        """A parameter needs no rename, since its argument gets one."""
        if audit not in self._in_audits:
            passed = {f"@{argument.name.key}" for _, call in self._asserting[audit] for argument in call.arguments}
            found = dict.fromkeys(each for region in self._statements(audit) for each in self._in_region(region))
            self._in_audits[audit] = [replace(m, is_sure=True) if m.span.text.lower() in passed else m for m in found]
        return self._in_audits[audit]

    def _header(self, model: Model) -> Iterator[Mention]:
        def table(name: Value) -> Iterator[Mention]:
            if name.tokens and (symbol := symbol_of(self.find(name.name))):
                last = name.tokens[-1]
                yield sql.in_sql(name.within.locate(last.start, last.end), symbol, region)

        region = self._region(model.span, [model], model.grammar)
        yield from (replace(each, is_declaration=True) for each in table(model.name))
        for each in model.block.properties if model.block else ():
            if each.value and each.key.key == "depends_on":
                yield from (found for item in each.value.items for found in table(item))
            elif each.value and each.key.key in _NAMING_COLUMNS:
                setting = replace(region, excerpt=each.value.excerpt)
                for _, token in setting.names():
                    symbols = sql.columns_named(token.name, setting.own)
                    yield from (sql.in_sql(setting.span_of(token), symbol, setting) for symbol in symbols)

    def _call(self, call: Call, region: Region) -> Iterator[Mention]:
        known: list[Mention] = []
        if audit := self.audit_called(call):
            written = unquoted(call.name.span)  # Which may end in `_non_blocking`.
            known.append(mention(replace(written, end=written.start + len(audit.name.text)), audit_symbol(audit)))
            uses = {(each.span.text.lower(), each.symbol) for each in self._in_audit(audit)}
            for argument in call.arguments:
                columns = sql.plain_columns(argument.value, region)
                known += (each for each in columns if (f"@{argument.name.key}", each.symbol) in uses)
        elif builtin := sql.builtin_called(call):
            known += sql.column_arguments(call, builtin, region)
        return self._in_region(region, known)
