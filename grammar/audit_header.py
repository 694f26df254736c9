"""One header or call, from its tokens to its tree. After a mistake, the parser repairs the tokens and goes on."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

import lark

from vowlc.grammar.audit_tokens import Token
from vowlc.grammar.audit_tree import Argument, Block, Call, Name, Property, Value
from vowlc.grammar.source import MAX_DEPTH, Excerpt, Mistake, Span

Node = lark.Tree[Any]

_KEYWORDS = {"assertions": "ASSERTIONS", "audits": "ASSERTIONS", "defaults": "DEFAULTS", "array": "ARRAY"}
# After a forgotten comma, any of these would otherwise pass for more of the value before it.
_DECISIVE = ("assertions", "audits", "defaults", "dialect", "kind", "standalone", "blocking", "skip", "enabled")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_REPAIRS = {"CLOSE": "a closing bracket", "MISSING": "a value", "ASSIGN": "`:=`", "OPEN": "`(`", "WORD": "a name"}


@cache
def _grammar() -> lark.Lark:
    text = Path(__file__).with_name("audit.lark").read_text("utf-8")
    # The tables are pickled, so they go beside the bytecode and not, as Lark would have it, where anyone can write.
    tables = str(Path(cache_from_source(__file__)).with_suffix(".lark"))
    return lark.Lark(text, parser="lalr", lexer="basic", start=["header", "call", "value"], cache=tables)


class Reader:
    """Reads one of the grammar's start symbols from one or more tokens of an excerpt."""

    def __init__(self, excerpt: Excerpt, tokens: Sequence[Token], start: str) -> None:
        self.excerpt, self.mistakes = excerpt, list[Mistake]()
        self._parser: Any = _grammar().parse_interactive("", start)
        self._fed: list[Token] = []
        self._open: list[Token] = []
        for token in tokens:
            self._take(token)
        self._tree = self._finish(tokens[-1].end)

    def block(self) -> Block:
        properties = tuple(map(self._property, _nodes(self._tree)))
        in_calls = [call.span for each in properties for call in each.calls]
        own = [each for each in self.mistakes if not any(_holds(span, each) for span in in_calls)]
        return Block(self._name(self._tree), properties, self._span(self._tree), tuple(own[:1]))

    def call(self, node: Node | None = None) -> Call:
        span = self._span(node or self._tree)
        mistake = next((each for each in self.mistakes if node is None or _holds(span, each)), None)
        node = node or self._tree
        return Call(self._name(node), tuple(map(self._argument, _nodes(node))), span, mistake)

    def value(self, node: Node | None = None) -> Value:
        node = node or self._tree
        tokens = tuple(token for token in self._tokens(node) if token.text)
        *head, last = node.children
        if not isinstance(last, lark.Tree):
            return Value(tokens, self._span(node), self.excerpt)
        is_list = not head or (len(head) == 1 and tokens[0].word == "array")
        return Value(tokens, self._span(node), self.excerpt, tuple(map(self.value, _nodes(last))), is_list)

    def _property(self, node: Node) -> Property:
        key, span = self._name(node), self._span(node)
        if node.data == "assertions":
            return Property(key, span, calls=tuple(map(self.call, _nodes(node))))
        if node.data == "defaults":
            return Property(key, span, arguments=tuple(map(self._argument, _nodes(node))))
        return Property(key, span, self.value(node.children[1]))

    def _argument(self, node: Node) -> Argument:
        return Argument(self._name(node), self.value(node.children[2]), self._span(node))

    def _name(self, node: Node) -> Name:
        token = self._fed[_edge(node, 0)]
        return Name(token.name, self.excerpt.locate(token.start, token.end), token.kind == "QUOTED")

    def _tokens(self, node: Node) -> list[Token]:
        return self._fed[_edge(node, 0) : _edge(node, -1) + 1]

    def _span(self, node: Node) -> Span:
        return self.excerpt.locate(self._fed[_edge(node, 0)].start, self._fed[_edge(node, -1)].end)

    def _take(self, token: Token) -> None:
        if token.kind == "OPEN" and len(self._open) >= MAX_DEPTH:
            return self._complain(f"brackets nest deeper than the limit of {MAX_DEPTH} levels", token)
        if token.kind == "CLOSE" and self._open and token.text != _CLOSERS.get(self._open[-1].text, token.text):
            self._complain(f"`{token.text}` does not close `{self._open[-1].text}`", token)
        if self._follows_a_value(token):
            self._complain(f"a comma is missing before `{token.text}`", token)
            self._insert("COMMA", token.start)
        if self._accept(token):
            return None
        if token.kind in ("COMMA", "CLOSE") and self._fed and self._fed[-1].kind != "COMMA":
            for kind in ("ASSIGN", "MISSING"):
                if self._insert(kind, token.start):
                    self._complain(f"{_REPAIRS[kind]} is missing before `{token.text}`", token)
            if self._accept(token):
                return None
        if token.kind == "WORD" and self._fed and self._fed[-1].kind == "CLOSE" and self._insert("COMMA", token.start):
            self._complain(f"a comma is missing before `{token.text}`", token)
            if self._accept(token):
                return None
        if self._may_take("ASSIGN") and self._insert("ASSIGN", token.start):
            self._complain(f"`:=` is missing before `{token.text}`", token)
            if self._accept(token):
                return None
        cause = "is never closed" if token.kind == "UNCLOSED" else "is not expected here"
        return self._complain(f"`{token.text[: 2 if token.kind == 'UNCLOSED' else 30]}` {cause}", token)

    def _follows_a_value(self, token: Token) -> bool:
        if len(self._open) != 1 or token.word not in _DECISIVE or self._fed[0].word not in ("model", "audit"):
            return False
        return self._fed[-1].kind in ("WORD", "QUOTED", "STRING", "CLOSE")

    def _may_take(self, kind: str) -> bool:
        return kind in self._parser.choices() and "WORD" not in self._parser.choices()

    def _accept(self, token: Token) -> bool:
        kinds = (_KEYWORDS.get(token.word, "KEY"), "KEY", "WORD") if token.kind == "WORD" else (token.kind,)
        if not self._open and (token.kind in ("COMMA", "CLOSE")):
            return False
        choices = self._parser.choices()
        if (kind := next((each for each in kinds if each in choices), None)) is None:
            return False
        try:
            self._parser.feed_token(lark.Token(kind, token.text, start_pos=len(self._fed)))
        except lark.UnexpectedToken:  # LALR merges states, so a token may be offered and still be wrong.
            return False
        self._fed.append(token._replace(kind=kind))
        if kind == "OPEN":
            self._open.append(token)
        elif kind == "CLOSE":
            self._open.pop()
        return True

    def _insert(self, kind: str, at: int) -> bool:
        return self._accept(Token(kind, "", at, at))

    def _finish(self, end: int) -> Node:
        while True:
            if not self._open and "$END" in self._parser.choices():
                tree: Node = self._parser.feed_token(lark.Token("$END", ""))
                return tree
            last = self._open[-1] if self._open else None
            kind = next(kind for kind in _REPAIRS if self._insert(kind, end))
            if kind == "CLOSE" and last:
                self._complain(f"`{last.text}` is never closed", last)
            else:
                self._complain(f"{_REPAIRS[kind]} is missing", Token(kind, "", end, end))

    def _complain(self, message: str, token: Token) -> None:
        if len(self.mistakes) < 100:
            self.mistakes.append(Mistake(message, self.excerpt.locate(token.start, token.end), "syntax"))


def _nodes(node: Node) -> Iterator[Node]:
    return (child for child in node.children if isinstance(child, lark.Tree))


def _edge(node: Any, side: int) -> int:
    """The index of the node's first or last token."""
    while isinstance(node, lark.Tree):
        node = node.children[side]
    return int(node.start_pos)


def _holds(span: Span, mistake: Mistake) -> bool:
    return mistake.span is not None and span.start < mistake.span.start <= span.end
