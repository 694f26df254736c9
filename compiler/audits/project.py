"""A project, read from its folder."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from vowlc.compiler.audits import discovery
from vowlc.compiler.audits.config import Config, parse_templated, read_config
from vowlc.compiler.audits.definitions import Audit, Model, read_audit, read_external, read_models
from vowlc.compiler.audits.lineage import Lineage
from vowlc.compiler.audits.macros import Macros
from vowlc.compiler.builtins.registry import NON_BLOCKING
from vowlc.compiler.inputs import files_in
from vowlc.compiler.ir import Program
from vowlc.compiler.odcs.servers import Server
from vowlc.compiler.options import Options
from vowlc.dialects import grammar_named
from vowlc.grammar import yaml
from vowlc.grammar.audit import parse_audit_file
from vowlc.grammar.audit_tree import Call, File
from vowlc.grammar.source import Mistake, Source, Span, read_source
from vowlc.records import Record

_PYTHON_ASSERTIONS = re.compile(r"\b(audits|assertions)(?=\s*=)")


class Part(NamedTuple):
    """One SQL file, and what it defines. That depends on nothing else but the config."""

    file: File
    audits: tuple[Audit, ...]
    models: tuple[Model | Mistake, ...]


class Project(Record, dict=True):
    root: Path
    config: Config
    parts: tuple[Part, ...]
    externals: tuple[Source, ...] = ()
    python: tuple[Span, ...] = ()  # Where Python asserts audits, which cannot be read without running it.
    unreadable: tuple[Mistake, ...] = ()
    only: tuple[Path, ...] = ()  # If any, only what these files and folders define is audited.

    @staticmethod
    def read(
        root: Path,
        read: Callable[[Path], Source] = read_source,
        only: Sequence[Path] = (),
        earlier: Project | None = None,
    ) -> Project:
        """Never raises. A file in `only` is read even if it is not on disk.

        Where `read` gives the very source that `earlier` has, it is not parsed again.
        """
        unreadable: list[Mistake] = []

        def sources(paths: Sequence[Path]) -> Iterator[Source]:
            for path in paths:
                try:
                    yield read(path)
                except Mistake as mistake:
                    place = mistake.span or Span(Source(str(path), ""), 0, 0)
                    unreadable.append(Mistake(mistake.message, place, mistake.code, mistake.help))

        configs = sources([root / name for name in discovery.CONFIGS if (root / name).is_file()])
        config, known = next(map(read_config, configs), Config()), {}
        if earlier and earlier.config.source is config.source:
            config, known = earlier.config, {part.file.source: part for part in earlier.parts}
        folders = [root / name for name in discovery.FOLDERS if (root / name).is_dir()]
        found = [path for folder in folders for path in files_in(folder)]
        found = [path for path in found if not any(map(path.match, filter(None, config.ignored)))]
        loose = [] if folders else [path for path in sorted(root.glob("*.sql")) if discovery.is_audit_file(path)]
        sql = {os.path.abspath(path): path for path in (*only, *found, *loose) if path.suffix.lower() == ".sql"}
        parts = tuple(
            known.get(each) or _read_part(each, root, config) for each in sources([sql[key] for key in sorted(sql)])
        )
        externals = sorted([*root.glob("external_models.y*ml"), *root.glob("external_models/*.y*ml")])
        scripts = sources([path for path in (root / "config.py", *found) if path.suffix == ".py" and path.is_file()])
        python = tuple(Span(each, *at.span()) for each in scripts if (at := _PYTHON_ASSERTIONS.search(each.text)))
        return Project(root, config, parts, tuple(sources(externals)), python, tuple(unreadable), tuple(only))

    @property
    def path(self) -> str:
        return self.config.source.path if self.config.source else str(self.root)

    @property
    def servers(self) -> Sequence[Server]:
        return self.config.servers

    def lower(self, options: Options) -> Program:
        from vowlc.compiler.audits.lowering import Lowering

        return Lowering(self, options).program()

    @cached_property
    def files(self) -> tuple[File, ...]:
        return tuple(part.file for part in self.parts)

    @cached_property
    def audits(self) -> tuple[Audit, ...]:
        return tuple(audit for part in self.parts for audit in part.audits)

    @cached_property
    def models(self) -> Mapping[str, Model]:
        """By name in lower case, external ones included."""
        models: dict[str, Model] = {}
        for each in self._declared:
            if isinstance(each, Model):
                models.setdefault(each.key, each)
        return models

    @cached_property
    def sources(self) -> frozenset[str]:
        """The tables that models read and that are no models, in lower case."""
        return frozenset(name for model in self.models.values() for name in model.reads if not self.model(name))

    @cached_property
    def lineage(self) -> Lineage:
        models = self.models.values()
        return Lineage({m.key: [read.key for name in m.reads if (read := self.model(name))] for m in models})

    def model(self, name: str) -> Model | None:
        return self.models.get(name.lower())

    def calls(self, model: Model) -> tuple[Call, ...]:
        """Those of `model_defaults` come first. External models have only their own."""
        return (*self.config.calls, *model.calls) if model.block else model.calls

    def definitions(self, name: str, model: Model | None = None) -> list[Audit]:
        """The project's own audits that a name means in a model. More than one is a mistake."""
        named = self._by_name.get(name.lower()) or self._by_name.get(name.lower().removesuffix(NON_BLOCKING), [])
        inline = [each for each in named if model and each.name.span.source is model.span.source]
        return inline or [each for each in named if not self._is_inline(each)] or named

    @cached_property
    def mistakes(self) -> tuple[Mistake, ...]:
        """Those that belong to no one audit or call."""
        found = [*self.unreadable, *self.config.mistakes, *(each for file in self.files for each in file.strays)]
        for each in self._declared:
            if isinstance(each, Mistake):
                found.append(each)
            elif (first := self.models[each.key]) is not each:
                found.append(repeated(f"the model `{each.name.name}`", each.name.span, first.name.span))
        for cycle in self.lineage.cycles:
            chain = " reads ".join(f"`{name}`" for name in (cycle[-1], *cycle))
            place = self.models[cycle[-1]].reads[cycle[0]]
            found.append(Mistake(f"the models form a cycle: {chain}", place, "broken-reference"))
        return tuple(found)

    @cached_property
    def _declared(self) -> list[Model | Mistake]:
        declared = [each for part in self.parts for each in part.models]
        for root, mistakes in map(parse_templated, self.externals):
            declared += mistakes
            for node in yaml.items(root):
                try:
                    declared.append(read_external(node, self.config.grammar))
                except Mistake as mistake:
                    declared.append(mistake)
        return declared

    @cached_property
    def _by_name(self) -> dict[str, list[Audit]]:
        found: dict[str, list[Audit]] = {}
        for audit in self.audits:
            found.setdefault(audit.name.key, []).append(audit)
        return found

    @cached_property
    def _model_files(self) -> set[Source]:
        return {file.source for file in self.files if any(block.is_model for block in file.blocks)}

    def _is_inline(self, audit: Audit) -> bool:
        return audit.name.span.source in self._model_files


def _read_part(source: Source, root: Path, config: Config) -> Part:
    file = parse_audit_file(source, config.grammar, grammar_named)
    macros = Macros(config.grammar or "duckdb", variables=config.variables)
    name = _inferred_name(source, root) if config.infers_names else None
    audits = (read_audit(block) for block in file.blocks if not block.is_model)
    models = (each for block in file.blocks if block.is_model for each in read_models(block, macros, name))
    return Part(file, tuple(audits), tuple(models))


def _inferred_name(source: Source, root: Path) -> str:
    return ".".join(Path(os.path.relpath(source.path, root / "models")).with_suffix("").parts[-3:])


def repeated(what: str, span: Span, first: Span) -> Mistake:
    return Mistake(f"{what} is defined twice, first at {first}", span, "duplicate-name", "rename one of them")
