"""Things that have a name, and the places where they are named."""

import re
from enum import StrEnum
from typing import NamedTuple

from vowlc.compiler.ir import Column, Table
from vowlc.grammar.source import Span
from vowlc.records import Labelled, Record

_QUOTED = re.compile(r"""(\\?"|''|['`\[]|)(.*?)(\\?"|''|['`\]]|)""", re.DOTALL)


class Kind(StrEnum):
    TABLE = "table"
    COLUMN = "column"
    AUDIT = "audit"


class Symbol(Labelled):
    """Equal to the same declaration however often its file was read. A table's names are without their schema."""

    kind: Kind
    path: str
    start: int
    name: str
    physical: str
    span: Span  # The whole declaration.

    labels = ("name", "physical", "span")

    @staticmethod
    def at(span: Span, kind: Kind, name: str, physical: str) -> Symbol:
        return Symbol(kind, span.source.path, span.start, name, physical, span)

    def name_spelt(self, text: str, *, is_physical: bool = False) -> str | None:
        """Which of its names the text is, if any. `is_physical` decides where it could be both."""
        names = (self.physical, self.name) if is_physical else (self.name, self.physical)
        return next((each for spell in (str, str.lower) for each in names if spell(each) == spell(text)), None)


def symbol_of(declared: Table | Column | None) -> Symbol | None:
    """None for one that no file declares."""
    if declared is None or declared.span is None:
        return None
    if isinstance(declared, Column):
        physical = declared.inside.field if declared.inside else declared.physical
        return Symbol.at(declared.span, Kind.COLUMN, declared.own_name, physical)
    return Symbol.at(declared.span, Kind.TABLE, last_part(declared.name), last_part(declared.physical))


def last_part(name: str) -> str:
    return name.rpartition(".")[2]


class Mention(Record):
    span: Span  # Without quotes.
    symbol: Symbol
    spells: str | None  # The name that is written. None for a placeholder or an id, which survive a rename.
    is_declaration: bool = False
    is_sure: bool = True  # Else only its spelling says so.
    quotes: tuple[str, str] | None = None  # For a bare name in SQL: the dialect, and a quote as it is written there.
    form: str = "{}"  # What a rename writes. An output column may need an alias, so that only one side changes.


class Hazard(NamedTuple):
    """A place that depends on a symbol's name without spelling it."""

    symbol: Symbol
    span: Span
    cause: str


def unquoted(span: Span) -> Span:
    """Both SQL's quotes, and YAML's escapes of them."""
    found = _QUOTED.fullmatch(span.text)
    if not found or not (found[1] and found[3]):
        return span
    return Span(span.source, span.start + found.start(2), span.start + found.end(2))


def mention(span: Span, symbol: Symbol, *, is_physical: bool = False, is_declaration: bool = False) -> Mention:
    """It is not sure unless it spells one of the symbol's names: a variable or an escape may hide it."""
    span = unquoted(span)
    if symbol.kind is Kind.TABLE and "." in span.text:
        span = unquoted(Span(span.source, span.end - len(last_part(span.text)), span.end))
    name = symbol.name_spelt(span.text, is_physical=is_physical)
    return Mention(span, symbol, name, is_declaration, is_sure=name is not None)
