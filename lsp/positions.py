"""Between the compiler's code points and the units that the editor chose."""

import re

from lsprotocol import types
from pygls.uris import from_fs_path

from vowlc.grammar.source import Edit, Source, Span
from vowlc.records import Record

_BOM = "\ufeff"
_SURROGATE = re.compile("[\ud800-\udfff]")
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Buffer(Source, eq=False):
    """An open file, as the compiler would read it once saved."""

    uri: str
    version: int | None
    has_bom: bool  # Most editors hide it. One that sends it counts it too.

    @staticmethod
    def of(path: str, text: str, uri: str, version: int | None) -> Buffer:
        # Half an emoji cannot be encoded. Its replacement is as wide in every unit.
        return Buffer(path, _SURROGATE.sub("\ufffd", text.removeprefix(_BOM)), uri, version, text.startswith(_BOM))

    def line_start(self, number: int) -> int:
        return self._line_starts[number - 1] if number <= len(self._line_starts) else len(self.text)


def uri_of(source: Source) -> str:
    return source.uri if isinstance(source, Buffer) else from_fs_path(source.path) or source.path


class Positions(Record):
    encoding: str = "utf-16"

    def offset(self, buffer: Buffer, position: types.Position) -> int:
        """A position past the end of its line, or of the file, is that end."""
        start = buffer.line_start(position.line + 1)
        if start == len(buffer.text):
            return start
        codec, size = _CODECS[self.encoding]
        units = max(0, position.character - self._margin(buffer, position.line))
        return start + len(buffer.line(position.line + 1).encode(codec)[: units * size].decode(codec, "ignore"))

    def position(self, source: Source, offset: int) -> types.Position:
        line, column = source.position(offset)
        width = self.width(source.text[offset - column + 1 : offset])
        return types.Position(line - 1, self._margin(source, line - 1) + width)

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.source, span.start), self.position(span.source, span.end))

    def location(self, span: Span) -> types.Location:
        return types.Location(uri_of(span.source), self.range(span))

    def edit(self, source: Source, edit: Edit) -> types.TextEdit:
        return types.TextEdit(self.range(Span(source, edit.start, edit.end)), edit.text)

    def width(self, text: str) -> int:
        codec, size = _CODECS[self.encoding]
        return len(text) if text.isascii() else len(text.encode(codec)) // size

    def _margin(self, source: Source, line: int) -> int:
        return self.width(_BOM) if line == 0 and isinstance(source, Buffer) and source.has_bom else 0
