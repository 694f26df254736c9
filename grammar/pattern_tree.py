"""The tree that a pattern parses to. A `CharSet` in it matches one character."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from functools import partial

from vowlc.grammar.charset import CharSet
from vowlc.records import Record


class PatternError(ValueError):
    """Text that is not a pattern. `offset` counts code points from its start to the mistake."""

    def __init__(self, message: str, offset: int = 0) -> None:
        super().__init__(message)
        self.offset = offset


class Anchor(Enum):
    START = "^"
    END = "$"
    WORD_BOUNDARY = r"\b"
    NO_WORD_BOUNDARY = r"\B"


class Sequence(Record):
    items: tuple[Node, ...]


class Choice(Record):
    options: tuple[Node, ...]


class Repeat(Record):
    item: Node
    low: int
    high: int | None
    greedy: bool = True  # Decides no verdict, except through what a lookaround captures.


class Look(Record):
    item: Node
    behind: bool
    negated: bool


class Group(Record):
    """A capture that a backreference reads. Other parentheses leave no node."""

    item: Node
    number: int


class Backreference(Record):
    number: int


type Node = CharSet | Anchor | Sequence | Choice | Repeat | Look | Group | Backreference


def sequence(items: Iterable[Node]) -> Node:
    flat = tuple(part for item in items for part in (item.items if isinstance(item, Sequence) else (item,)))
    return flat[0] if len(flat) == 1 else Sequence(flat)


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Sequence(nodes) | Choice(nodes):
            return nodes
        case Repeat(item) | Look(item) | Group(item):
            return (item,)
    return ()


def walk(tree: Node) -> Iterator[Node]:
    pending = [tree]
    while pending:
        yield (node := pending.pop())
        pending.extend(children(node))


def fold[T](combine: Callable[[Node, list[T]], T], tree: Node) -> T:
    """Works a value out from the leaves up, in one stack frame a level so that the deepest legal tree fits."""
    return combine(tree, list(map(partial(fold, combine), children(tree))))


def expanded_size(tree: Node, weight: Callable[[CharSet], int] = lambda _: 1) -> int:
    """How many leaves the tree has once every count is written out."""

    def size(node: Node, sizes: list[int]) -> int:
        if isinstance(node, Repeat):
            return sizes[0] * max(node.low, node.high or 1)
        return max(1, weight(node) if isinstance(node, CharSet) else sum(sizes))

    return fold(size, tree)


def fixed_width(tree: Node) -> int | None:
    """The number of characters in every match, or None if it may vary."""

    def width(node: Node, widths: list[int | None]) -> int | None:
        known = [each for each in widths if each is not None]
        match node:
            case CharSet():
                return 1
            case Look():
                return 0
            case _ if isinstance(node, Backreference) or None in widths:
                return None
            case Choice():
                return known[0] if len(set(known)) == 1 else None
            case Repeat(_, low, high):
                return known[0] * low if low == high or known == [0] else None
        return sum(known)

    return fold(width, tree)
