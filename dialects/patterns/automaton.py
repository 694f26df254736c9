"""Follows every way through a pattern at once, a character at a time, so that nothing is ever tried twice."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple
from weakref import WeakValueDictionary

from msgspec import Struct, field

from vowlc.dialects.errors import Unsupported
from vowlc.grammar.charset import ANY, WORD, CharSet
from vowlc.grammar.pattern_tree import Anchor, Backreference, Choice, Look, Node, Repeat, Sequence, walk

_MAX_WORK_A_CHARACTER = 400_000


class Side(Enum):
    """What lies on one side of a place in the value, as far as an anchor can tell."""

    EDGE = auto()
    WORD = auto()
    OTHER = auto()

    @staticmethod
    def of(code: int | None) -> Side:
        return Side.EDGE if code is None else Side.WORD if code in WORD else Side.OTHER


def holds(anchor: Anchor, behind: Side, ahead: Side) -> bool:
    if anchor in (Anchor.START, Anchor.END):
        return (behind if anchor is Anchor.START else ahead) is Side.EDGE
    return ((behind is Side.WORD) != (ahead is Side.WORD)) == (anchor is Anchor.WORD_BOUNDARY)


class _Point(Struct, eq=False):
    """A point in the pattern: once past `test`, go on to any of `exits`."""

    test: CharSet | Anchor | _Lookahead | None
    exits: list[_Point] = field(default_factory=list)


class _Lookahead(Struct, eq=False, weakref=True):
    """An undecided lookahead, with the threads that are trying it. Equal ones are shared, to compare in one step."""

    negated: bool
    threads: _Threads


type _Threads = frozenset[tuple[_Point, frozenset[_Lookahead]]]

_ACCEPT = _Point(None)


def _threads_from(point: _Point) -> _Threads:
    return frozenset({(point, frozenset())})


_MATCHED = _threads_from(_ACCEPT)


class State(NamedTuple):
    """All that matters of the text read so far."""

    threads: _Threads
    behind: Side


def obstacle(tree: Node) -> str | None:
    """The construct, if any, that keeps the pattern from running as an automaton."""
    for node in walk(tree):
        if isinstance(node, Backreference):
            return "backreference"
        if isinstance(node, Look) and node.behind:
            return "lookbehind"
    return None


class Automaton:
    """Searches for a pattern. `work` counts the steps taken so far, for callers to set their limits by."""

    def __init__(self, tree: Node) -> None:
        if construct := obstacle(tree):
            raise Unsupported(f"a pattern with a {construct} cannot run without a regex engine")
        nodes = list(walk(tree))
        self._sees_words = any(node in (Anchor.WORD_BOUNDARY, Anchor.NO_WORD_BOUNDARY) for node in nodes)
        self.sets = {node for node in nodes if isinstance(node, CharSet)} | ({WORD} if self._sees_words else set())
        self.start = State(_threads_from(_link(Sequence((Repeat(ANY, 0, None), tree)), _ACCEPT)), Side.EDGE)
        self.work = self._work_limit = 0
        self._shared: WeakValueDictionary[tuple[bool, _Threads], _Lookahead] = WeakValueDictionary()

    def step(self, state: State, code: int) -> State:
        threads = self._read(state, code)
        return State(threads, Side.of(code) if self._sees_words else Side.OTHER)

    def accepts(self, state: State) -> bool:
        """Whether the value matches if it ends here."""
        return self._read(state, None) is _MATCHED

    def _read(self, state: State, code: int | None) -> _Threads:
        self._work_limit = self.work + _MAX_WORK_A_CHARACTER
        return self._advance(state.threads, state.behind, code, {})

    def _advance(self, threads: _Threads, behind: Side, code: int | None, known: dict[_Threads, _Threads]) -> _Threads:
        def undecided(lookaheads: frozenset[_Lookahead]) -> frozenset[_Lookahead] | None:
            """Those that this character leaves open, or None if it makes one fail."""
            self._spend(len(lookaheads))
            still = set()
            for lookahead in lookaheads:
                negated, inner = lookahead.negated, lookahead.threads
                if inner not in known:
                    known[inner] = self._advance(inner, behind, code, known)
                if known[inner] and known[inner] is not _MATCHED:
                    still.add(self._shared.setdefault((negated, known[inner]), _Lookahead(negated, known[inner])))
                elif bool(known[inner]) == negated:
                    return None
            return frozenset(still)

        ahead = Side.of(code)
        pending = [(point, left) for point, waiting in threads if (left := undecided(waiting)) is not None]
        seen, moved = set(), set()
        while pending:
            if (thread := pending.pop()) in seen:
                continue
            seen.add(thread)
            self._spend(1)
            point, waiting = thread
            if point is _ACCEPT:
                if not waiting:
                    return _MATCHED
                moved.add(thread)
            elif isinstance(point.test, CharSet):
                if code is not None and code in point.test:
                    moved.add((point.exits[0], waiting))
            elif isinstance(point.test, _Lookahead):
                if (left := undecided(frozenset({point.test}))) is not None:
                    self._spend(len(waiting))
                    pending.append((point.exits[0], waiting | left))
            elif point.test is None or holds(point.test, behind, ahead):
                pending += ((following, waiting) for following in point.exits)
        return frozenset(moved)

    def _spend(self, steps: int) -> None:
        self.work += steps
        if (
            self.work > self._work_limit
        ):  # Optional lookaheads combine, so one character alone can take exponential time.
            raise Unsupported("the pattern has too many ways to match")


def _link(node: Node, following: _Point) -> _Point:
    """The point from which `node` is matched, and then whatever comes at `following`."""
    match node:
        case CharSet() | Anchor():
            return _Point(node, [following])
        case Look(item, _, negated):
            return _Point(_Lookahead(negated, _threads_from(_link(item, _ACCEPT))), [following])
        case Sequence(items):
            for item in reversed(items):
                following = _link(item, following)
            return following
        case Choice(options):
            return _Point(None, [_link(option, following) for option in options])
        case Repeat(item, low, None):
            loop = _Point(None, [following])
            loop.exits.append(body := _link(item, loop))
            entry, copies = (body, low - 1) if low else (loop, 0)
        case Repeat(item, low, int(high)):
            entry, copies = following, low
            for _ in range(high - low):
                entry = _Point(None, [_link(item, entry), following])
        case _:
            raise AssertionError(node)
    for _ in range(copies):
        entry = _link(item, entry)
    return entry
