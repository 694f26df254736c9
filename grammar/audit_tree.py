"""The syntax tree of an audit or model file."""

from collections.abc import Iterator

from vowlc.grammar.audit_tokens import Token, spell
from vowlc.grammar.source import Excerpt, Mistake, Source, Span
from vowlc.records import Record


class Name(Record):
    text: str  # Without its quotes.
    span: Span
    is_quoted: bool = False

    @property
    def key(self) -> str:
        return self.text.lower()


class Value(Record):
    """A stretch of SQL. It has no tokens where the author has yet to type it."""

    tokens: tuple[Token, ...]
    span: Span
    within: Excerpt  # The text that the tokens' offsets count in.
    inside: tuple[Value, ...] = ()  # What commas separate in the brackets that it ends with.
    is_list: bool = False  # Whether it is just those brackets, after `ARRAY` or not.

    @property
    def items(self) -> tuple[Value, ...]:
        """One bare item is a list too."""
        return self.inside if self.is_list else (self,)

    @property
    def text(self) -> str:
        return spell(self.tokens)

    @property
    def excerpt(self) -> Excerpt:
        start, end = (self.tokens[0].start, self.tokens[-1].end) if self.tokens else (0, 0)
        return self.within.part(start, end)

    @property
    def name(self) -> str:
        """As a name, qualified or not, or a string: without any quotes."""
        return "".join(token.name for token in self.tokens)


class Argument(Record):
    name: Name
    value: Value
    span: Span


class Call(Record):
    """An assertion: an audit's name, with its arguments."""

    name: Name
    arguments: tuple[Argument, ...]
    span: Span
    mistake: Mistake | None = None


class Property(Record):
    key: Name
    span: Span
    value: Value | None = None
    calls: tuple[Call, ...] = ()  # Of `assertions` and `audits`.
    arguments: tuple[Argument, ...] = ()  # Of `defaults`.


class Statement(Record):
    tokens: tuple[Token, ...]  # One or more, without the semicolon.
    span: Span

    @property
    def is_jinja(self) -> bool:
        return self.tokens[0].kind == "JINJA"

    @property
    def is_query(self) -> bool:
        first = self.tokens[0].word
        return first in ("select", "with", "from", "values", "(") or first.startswith("jinja_query")


class Block(Record):
    """A header and the statements that belong to it."""

    keyword: Name
    properties: tuple[Property, ...]
    span: Span  # Of the header.
    mistakes: tuple[Mistake, ...] = ()  # In the header, and outside every call.
    statements: tuple[Statement, ...] = ()

    @property
    def is_model(self) -> bool:
        return self.keyword.key == "model"

    def get(self, key: str) -> Value | None:
        return next((each.value for each in self.properties if each.key.key == key), None)

    @property
    def calls(self) -> tuple[Call, ...]:
        return tuple(call for each in self.properties for call in each.calls)

    @property
    def defaults(self) -> tuple[Argument, ...]:
        return tuple(argument for each in self.properties for argument in each.arguments)

    @property
    def query(self) -> Statement | None:
        return next((each for each in self.statements if each.is_query), None)


class File(Record):
    source: Source
    blocks: tuple[Block, ...]
    strays: tuple[Mistake, ...] = ()  # Mistakes outside every header.

    @property
    def mistakes(self) -> Iterator[Mistake]:
        yield from self.strays
        for block in self.blocks:
            yield from block.mistakes
            yield from (call.mistake for call in block.calls if call.mistake)
