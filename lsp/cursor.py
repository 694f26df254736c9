"""The place that a request is about."""

from pathlib import Path

from lsprotocol import types

from vowlc.grammar.source import Span
from vowlc.lsp.mending import mended
from vowlc.lsp.names.contract import ContractUnit
from vowlc.lsp.names.symbols import Mention
from vowlc.lsp.names.unit import Unit
from vowlc.lsp.positions import Buffer
from vowlc.lsp.workspace import Workspace
from vowlc.records import Record, replace

MARK = "vowlc_cursor"


class Cursor(Record):
    workspace: Workspace
    buffer: Buffer
    offset: int
    unit: Unit
    original: Buffer  # The editor's own text, where `buffer` is a marked or mended one.

    @staticmethod
    def at(workspace: Workspace, uri: str, position: types.Position | None = None) -> Cursor | None:
        """In the file just as it is. None if that is not vowlc's."""
        buffer = workspace.buffer(uri)
        if buffer is None or (unit := workspace.unit(buffer)) is None:
            return None
        return Cursor(workspace, buffer, workspace.positions.offset(buffer, position) if position else 0, unit, buffer)

    def mended(self) -> Cursor:
        """At the same line and column of a text that parses, if one can be found."""
        if not isinstance(self.unit, ContractUnit) or self.unit.view:
            return self
        line, column = self.buffer.position(self.offset)
        buffer = mended(self.buffer, line)
        offset = buffer.line_start(line) + min(column - 1, len(buffer.line(line)) if buffer.text else 0)
        return self._in(buffer, offset)

    def marked(self) -> Cursor:
        """With `MARK` typed here. Whichever node holds it tells what belongs here, even where nothing is yet."""
        text = self.buffer.text
        return self._in(
            replace(self.buffer, text=text[: self.offset] + MARK + text[self.offset :]), self.offset
        ).mended()

    def _in(self, buffer: Buffer, offset: int) -> Cursor:
        workspace = self.workspace.edited({Path(buffer.path): buffer})
        is_contract = isinstance(self.unit, ContractUnit)
        unit = ContractUnit(buffer, self.unit.settings) if is_contract else workspace.unit(buffer) or self.unit
        return Cursor(workspace, buffer, offset, unit, self.original)

    def touches(self, span: Span) -> bool:
        return span.source.path == self.buffer.path and span.start <= self.offset <= span.end

    @property
    def mention(self) -> Mention | None:
        here = (each for each in self.unit.mentions(self.buffer) if self.touches(each.span))
        return min(here, key=lambda each: (not each.is_declaration, not each.is_sure), default=None)
