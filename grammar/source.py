"""Source files, places in them, and text that is embedded in them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from vowlc.records import Labelled, Record

MAX_BYTES = 20_000_000
MAX_DEPTH = 100

_LINE_END = re.compile(r"\r\n?|\n")


class Position(NamedTuple):
    """Both count from 1; the column counts code points."""

    line: int
    column: int


class Source(Record, eq=False, dict=True):
    path: str
    text: str

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(end.end() for end in _LINE_END.finditer(self.text))]

    @property
    def line_end(self) -> str:
        """The kind that the file uses."""
        return end[0] if (end := _LINE_END.search(self.text)) else "\n"

    def position(self, offset: int) -> Position:
        line = bisect_right(self._line_starts, offset)
        return Position(line, offset - self._line_starts[line - 1] + 1)

    def line(self, number: int) -> str:
        starts = self._line_starts
        return self.text[starts[number - 1] : starts[number] if number < len(starts) else None].rstrip("\r\n")


class Span(Record):
    source: Source
    start: int  # Code points, end exclusive. Only the language server converts to an editor's units.
    end: int

    @property
    def first(self) -> Position:
        return self.source.position(self.start)

    @property
    def after(self) -> Position:
        return self.source.position(self.end)

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def head(self) -> Span:
        """Its first line, which is what to point at for an entry as a whole."""
        end = _LINE_END.search(self.source.text, self.start, self.end)
        return Span(self.source, self.start, end.start()) if end else self

    def holds(self, other: Span) -> bool:
        return self.source is other.source and self.start <= other.start and other.end <= self.end

    def __str__(self) -> str:
        return f"{self.source.path}:{self.first.line}:{self.first.column}"


class Mistake(Exception):
    """Something wrong in what the user gave us. `code` is the name of the lint rule that reports it."""

    def __init__(self, message: str, span: Span | None = None, code: str = "invalid-contract", help: str = "") -> None:
        super().__init__(message)
        self.message, self.span, self.code, self.help = message, span, code, help

    @property
    def explanation(self) -> str:
        return f"{self.message}; {self.help}" if self.help else self.message

    def __str__(self) -> str:
        return f"{self.span}: {self.explanation}" if self.span else self.explanation


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def splice(text: str, edits: Sequence[Edit]) -> str:
    """Applies edits that are in order and do not overlap."""
    pieces, done = [], 0
    for edit in edits:
        pieces += [text[done : edit.start], edit.text]
        done = edit.end
    return "".join([*pieces, text[done:]])


class Excerpt(Labelled):
    """Text from inside a file, such as a query in a YAML scalar, that can trace any of its stretches back."""

    text: str
    locate: Callable[[int, int], Span]

    labels = ("locate",)

    @staticmethod
    def of(span: Span) -> Excerpt:
        return Excerpt(span.text, lambda start, end: Span(span.source, span.start + start, span.start + end))

    @staticmethod
    def named(origin: str, text: str) -> Excerpt:
        """Text that comes from no file, such as an option's value."""
        return Excerpt.of(Span(Source(origin, text), 0, len(text)))

    @property
    def span(self) -> Span:
        return self.locate(0, len(self.text))

    def part(self, start: int, end: int) -> Excerpt:
        return Excerpt(self.text[start:end], lambda first, last: self.locate(start + first, start + last))

    def framed(self, before: str, after: str) -> Excerpt:
        return self.edited([Edit(0, 0, before), Edit(len(self.text), len(self.text), after)])

    def edited(self, edits: Sequence[Edit]) -> Excerpt:
        """New text traces back to the whole of what it replaced."""

        def before(offset: int, is_end: bool) -> int:
            for edit in edits:
                if offset <= edit.start if is_end else offset < edit.start:
                    break
                if offset < edit.start + len(edit.text) + is_end:
                    return edit.end if is_end else edit.start
                offset += edit.end - edit.start - len(edit.text)
            return offset

        return Excerpt(
            splice(self.text, edits), lambda start, end: self.locate(before(start, False), before(end, True))
        )


def printable(text: str) -> str:
    """Users' text on one line, with nothing in it that a terminal or a SQL comment would act on."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def describe_os_error(error: OSError) -> str:
    return ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)


def read_source(path: Path) -> Source:
    try:
        with path.open("rb") as file:
            return decoded(str(path), file.read(MAX_BYTES + 1))
    except OSError as error:
        raise Mistake(f"{path}: {error.strerror}", code="syntax") from None


def decoded(path: str, data: bytes) -> Source:
    if len(data) > MAX_BYTES:
        raise Mistake(f"{path}: the file is larger than the limit of {MAX_BYTES // 1_000_000} MB", code="syntax")
    try:
        return Source(path, data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        readable = Source(path, error.object[: error.start].decode())
        place = Span(readable, len(readable.text), len(readable.text))
        raise Mistake("the file is not UTF-8", place, "syntax", help="save it as UTF-8") from None
