"""YAML to nodes with spans. Scalars keep their spelling, and are typed as in YAML 1.2."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml
from msgspec import Struct, field

from vowlc.grammar import surrogates
from vowlc.grammar.scalar_offsets import scalar_excerpt
from vowlc.grammar.source import MAX_BYTES, MAX_DEPTH, Excerpt, Mistake, Source, Span
from vowlc.records import Record

MAX_NODES = 1_000_000
MAX_ITEMS = 100_000  # Of one list.

_TOO_DEEP = f"the file nests deeper than the limit of {MAX_DEPTH} levels"
_NUMBER = re.compile(
    r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?|0o[0-7]+|0x[0-9a-fA-F]+|[-+]?\.(inf|Inf|INF)"
)
# What a syntax error near one of these most likely comes from.
_LOOK_ALIKES = {
    r"^ *\t": "indent with spaces, not tabs",
    r"^```": "remove the Markdown fence",
    r"(:|^ *-?)\xa0": "replace the no-break space here or on the line above with a plain one",
    r"^(<{7}|={7}|>{7})": "resolve the merge conflict",
}
_BOOLEANS = {"true": True, "True": True, "TRUE": True, "false": False, "False": False, "FALSE": False}


class Scalar(Record):
    text: str
    span: Span
    style: str = ""  # Empty when plain; else the quote or block indicator, or `!` when tagged as a string.

    @property
    def is_null(self) -> bool:
        return not self.style and self.text in ("", "~", "null", "Null", "NULL")

    @property
    def is_number(self) -> bool:
        return not self.style and _NUMBER.fullmatch(self.text) is not None

    @property
    def boolean(self) -> bool | None:
        return None if self.style else _BOOLEANS.get(self.text)

    @property
    def excerpt(self) -> Excerpt:
        return scalar_excerpt(self.text, self.span, self.style)


class Sequence(Record):
    items: tuple[Node, ...]
    span: Span


class Entry(NamedTuple):
    key: Scalar
    value: Node

    @property
    def span(self) -> Span:
        key, value = self.key.span, self.value.span
        # An alias's value stands where its anchor is, earlier in the file.
        return Span(key.source, key.start, max(key.end, value.end))


class Mapping(Record):
    entries: dict[str, Entry]
    span: Span

    def get(self, key: str) -> Node | None:
        """A key that is set to null counts as absent."""
        entry = self.entries.get(key)
        return None if entry is None or (isinstance(entry.value, Scalar) and entry.value.is_null) else entry.value


Node = Scalar | Sequence | Mapping


def items(node: Node | None) -> tuple[Node, ...]:
    """One value stands for a list of one."""
    return () if node is None else node.items if isinstance(node, Sequence) else (node,)


def walk(node: Node) -> Iterator[Node]:
    """The node and every value below it, in file order."""
    yield node
    if isinstance(node, Sequence):
        for item in node.items:
            yield from walk(item)
    elif isinstance(node, Mapping):
        for entry in node.entries.values():
            yield from walk(entry.value)


class _PastLimit(Mistake):
    """Nothing is kept of such a file, as even the part within the limit would be slow to look at."""


class Document(NamedTuple):
    """What could be read: after a syntax error, `root` holds all that came before it."""

    root: Node | None
    mistakes: tuple[Mistake, ...]


def parse_yaml(source: Source) -> Document:
    text = surrogates.masked(source.text)
    builder = _Builder(source, is_masked=text != source.text)
    try:
        for event in yaml.parse(text, Loader=yaml.CBaseLoader):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        builder.mistakes.append(_syntax_mistake(source, error))
    except yaml.reader.ReaderError as error:
        at = len(source.text.encode()[: error.position].decode(errors="ignore"))
        builder.mistakes.append(Mistake(f"invalid YAML: {error.reason}", Span(source, at, at + 1), "syntax"))
    except _PastLimit as mistake:
        return Document(None, (mistake,))
    except Mistake as mistake:
        builder.mistakes.append(mistake)
    return builder.finish()


def _syntax_mistake(source: Source, error: yaml.MarkedYAMLError) -> Mistake:
    problem, context = error.problem_mark, error.context_mark
    # An unclosed quote or bracket is noticed at the end of the file, but the mistake is where it opened.
    mark = context if context and (not problem or problem.index >= len(source.text)) else problem
    at = min(mark.index if mark else 0, len(source.text))
    message = " ".join(filter(None, (error.problem, error.context)))
    if "nesting depth" in message:  # The scanner reads ahead of our own count, and has a limit too.
        return Mistake(_TOO_DEEP, Span(source, at, at), "syntax")
    if context and mark and context.line != mark.line:
        message += f" that starts on line {context.line + 1}"
    number = source.position(at).line
    lines = "\n".join(source.line(each) for each in (max(number - 1, 1), number))
    help = next((remedy for sign, remedy in _LOOK_ALIKES.items() if re.search(sign, lines, re.MULTILINE)), "")
    return Mistake(f"invalid YAML: {message}", Span(source, at, min(at + 1, len(source.text))), "syntax", help)


class _Anchored(NamedTuple):
    """A node with the size, depth and characters that it has once aliases are expanded."""

    node: Node
    size: int
    depth: int
    length: int


class _Open(Struct):
    start: Any  # The event that opened this collection.
    nodes_before: int
    length_before: int
    children: list[Node] = field(default_factory=list)
    depth: int = 1

    @property
    def is_list(self) -> bool:
        return isinstance(self.start, yaml.SequenceStartEvent)


class _Builder:
    """Builds from parser events, with no recursion, so that limits apply before anything is expanded."""

    def __init__(self, source: Source, *, is_masked: bool) -> None:
        self.source, self.is_masked = source, is_masked
        self.root: Node | None = None
        self.mistakes: list[Mistake] = []
        self.stack: list[_Open] = []
        self.anchors: dict[str, _Anchored] = {}
        self.nodes = self.length = 0

    def take(self, event: Any) -> None:
        match event:
            case yaml.ScalarEvent():
                style = event.style or ("!" if event.tag in ("!", "tag:yaml.org,2002:str") else "")
                text, span = event.value, self._span(event)
                if self.is_masked:
                    text = surrogates.unmasked(text, span.text, has_escapes=style == '"')
                scalar = Scalar(text, span, style)
                self._count(event, 1, 0, len(text))
                self._add(scalar, 0)
                if event.anchor:
                    self.anchors[event.anchor] = _Anchored(scalar, 1, 0, len(text))
            case yaml.CollectionStartEvent():
                self.stack.append(_Open(event, self.nodes, self.length))
                self._count(event, 1, 0, 0)
            case yaml.CollectionEndEvent():
                self._close(self._span(event).end if self.stack[-1].start.flow_style else None)
            case yaml.AliasEvent():
                if (known := self.anchors.get(event.anchor or "")) is None:
                    message = f"the alias `*{event.anchor}` has no anchor that ends before it"
                    raise Mistake(message, self._span(event), "syntax")
                self._count(event, known.size, known.depth, known.length)
                self._add(known.node, known.depth)

    def finish(self) -> Document:
        while self.stack:
            self._close(None)
        return Document(self.root, tuple(self.mistakes))

    def _span(self, event: Any) -> Span:
        return Span(self.source, event.start_mark.index, event.end_mark.index)

    def _count(self, event: Any, size: int, depth: int, length: int) -> None:
        self.nodes += size
        self.length += length
        if self.length > MAX_BYTES:
            message = f"the file is larger than the limit of {MAX_BYTES // 1_000_000} MB, aliases expanded"
        elif self.nodes > MAX_NODES:
            message = f"the file has more than the limit of {MAX_NODES:,} nodes, aliases expanded"
        elif len(self.stack) + depth > MAX_DEPTH:
            message = _TOO_DEEP
        elif self.stack and len(self.stack[-1].children) >= MAX_ITEMS and self.stack[-1].is_list:
            message = f"the list has more than the limit of {MAX_ITEMS:,} items"
        else:
            return
        raise _PastLimit(message, self._span(event), "syntax")

    def _add(self, node: Node, depth: int) -> None:
        if self.stack:
            parent = self.stack[-1]
            parent.children.append(node)
            if depth >= parent.depth:
                parent.depth = depth + 1
        elif self.root is None:
            self.root = node
        elif not (isinstance(node, Scalar) and node.is_null):
            self.mistakes.append(Mistake("a second YAML document", node.span, "syntax", "give each its own file"))

    def _close(self, end: int | None) -> None:
        opened = self.stack.pop()
        if end is None:  # A block ends with its last child; the parser's mark is past the comments that follow.
            end = max([opened.start.end_mark.index, *(child.span.end for child in opened.children[-2:])])
        span = Span(self.source, opened.start.start_mark.index, end)
        node = (
            Sequence(tuple(opened.children), span) if opened.is_list else Mapping(self._entries(opened.children), span)
        )
        self._add(node, opened.depth)
        if opened.start.anchor:
            size, length = self.nodes - opened.nodes_before, self.length - opened.length_before
            self.anchors[opened.start.anchor] = _Anchored(node, size, opened.depth, length)

    def _entries(self, children: list[Node]) -> dict[str, Entry]:
        entries: dict[str, Entry] = {}
        merged: list[Entry] = []
        for key, value in zip(children[::2], children[1::2], strict=False):
            if not isinstance(key, Scalar):
                help = "quote a value that starts with `{` or `[`"
                self.mistakes.append(Mistake("a key must be plain text", key.span, "syntax", help))
            elif key.text == "<<" and not key.style:
                merged += self._merged(value)
            elif first := entries.get(key.text):
                message = f"`{key.text}` is given twice, first on line {first.key.span.first.line}"
                self.mistakes.append(Mistake(message, key.span, "duplicate-key", "keep one of them"))
            else:
                entries[key.text] = Entry(key, value)
        for entry in merged:
            entries.setdefault(entry.key.text, entry)
        return entries

    def _merged(self, value: Node) -> Iterator[Entry]:
        for node in items(value):
            if isinstance(node, Mapping):
                yield from node.entries.values()
            else:
                self.mistakes.append(Mistake("`<<` merges mappings only", node.span, "syntax"))
