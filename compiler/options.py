"""What the user says, beside the files, about how to read them."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from msgspec import field

from vowlc.dialects import grammar_named
from vowlc.grammar.source import Mistake, Source, read_source
from vowlc.records import Record
from vowlc.settings import Settings


class Namespace(NamedTuple):
    """Where tables with no qualifier are. Either part is empty if it is unknown."""

    catalog: str = ""
    schema: str = ""


class Window(NamedTuple):
    """The time that audits look at. Both ends are inclusive and in UTC, and either may be open."""

    start: datetime | None = None
    end: datetime | None = None


class Options(Record):
    variables: Mapping[str, str] = field(default_factory=dict)
    server: str | None = None
    source_grammar: str | None = None
    target_grammar: str | None = None
    namespace: Namespace = field(default_factory=Namespace)  # The connection's.
    allow_tables: tuple[str, ...] = ()
    window: Window = field(default_factory=Window)
    models: tuple[str, ...] = ()  # Globs for the models of an audit project. With none, all are audited.
    is_unpublished: bool = False  # Whether a model is its SELECT over its sources, rather than its table.
    fails_fast: bool = False
    now: datetime | None = None  # In UTC: what ages are counted from, in place of the clock.
    forbids_extra_columns: bool = False
    read: Callable[[Path], Source] = read_source  # An editor puts its unsaved buffers here.

    @staticmethod
    def over(
        settings: Settings,
        variables: Mapping[str, object] | None = None,
        source_dialect: str | None = None,
        allow_tables: Sequence[str] = (),
    ) -> Options:
        """The settings, and on top of them what a command or a call was given."""
        dialect = source_dialect or settings.source_dialect
        grammar = grammar_named(str(dialect)) if dialect else None
        if dialect and grammar is None:
            raise Mistake(f"unknown dialect `{dialect}`", help="`source_dialect` is a SQL dialect such as postgres")
        return Options(
            {name: str(value) for name, value in {**settings.vars, **(variables or {})}.items()},
            source_grammar=grammar,
            allow_tables=(*map(str, settings.allow_tables), *allow_tables),
        )

    def grammars(self, stated: str | None = None) -> tuple[str, ...]:
        """The dialects to try users' SQL in, in order, where the files state this one."""
        if chosen := self.source_grammar or stated:
            return (chosen,)
        return ("postgres", "duckdb", *([self.target_grammar] if self.target_grammar else []))
