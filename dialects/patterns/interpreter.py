"""ECMA-262's own backtracking algorithm, for the patterns that no automaton can run."""

from collections.abc import Callable
from typing import NamedTuple

from vowlc.dialects.patterns.automaton import Side, holds
from vowlc.grammar.charset import ANY, CharSet
from vowlc.grammar.pattern_tree import Anchor, Backreference, Choice, Group, Look, Node, Repeat, Sequence, walk


class _Close(NamedTuple):
    """The end of a group that was entered at `start`."""

    number: int
    start: int


class _Again(NamedTuple):
    """The end of the `done`th round of a repeat, which began at `start`."""

    repeat: Repeat
    done: int
    start: int


type _Tasks = tuple[Node | _Close | _Again, _Tasks] | None  # A linked list, so that branches share their tails.
type _Captures = dict[int, str]  # Copied on change, for the same reason.


class Interpreter:
    def __init__(self, tree: Node) -> None:
        self._tree = Sequence((Repeat(ANY, 0, None, greedy=False), tree))
        self._groups_in = {
            id(node): {inner.number for inner in walk(node) if isinstance(inner, Group)}
            for node in walk(self._tree)
            if isinstance(node, Repeat)
        }

    def search(self, value: str, spend: Callable[[int], None]) -> bool:
        """Whether the pattern occurs in `value`. Every step is reported to `spend`, which may raise to stop it."""
        return self._match(self._tree, value, 0, {}, False, spend) is not None

    def _match(
        self, tree: Node, value: str, place: int, captures: _Captures, backward: bool, spend: Callable[[int], None]
    ) -> _Captures | None:
        branches: list[tuple[_Tasks, int, _Captures]] = [((tree, None), place, captures)]
        while branches:
            tasks, place, captures = branches.pop()
            while tasks is not None:
                spend(1)
                task, tasks = tasks
                match task:
                    case CharSet():
                        code = _code_at(value, place - 1 if backward else place)
                        if code is None or code not in task:
                            break
                        place += -1 if backward else 1
                    case _Again(repeat, done, start):
                        if done > repeat.low and place == start:  # An optional round may not be empty.
                            break
                        if done == repeat.high:
                            continue
                        stale = self._groups_in[id(repeat)]
                        fresh = {n: text for n, text in captures.items() if n not in stale} if stale else captures
                        again: _Tasks = (repeat.item, (_Again(repeat, done + 1, place), tasks))
                        if done >= repeat.low:
                            branches.append((tasks, place, captures) if repeat.greedy else (again, place, fresh))
                        if done < repeat.low or repeat.greedy:
                            tasks, captures = again, fresh
                    case Sequence(items):
                        spend(len(items) // 8)
                        for item in items if backward else reversed(items):
                            tasks = (item, tasks)
                    case Anchor():
                        if not holds(task, Side.of(_code_at(value, place - 1)), Side.of(_code_at(value, place))):
                            break
                    case Repeat():
                        tasks = (_Again(task, 0, place), tasks)
                    case Choice(options):
                        branches += (((option, tasks), place, captures) for option in reversed(options))
                        break
                    case Look(item, behind, negated):
                        found = self._match(item, value, place, captures, behind, spend)
                        if (found is not None) == negated:
                            break
                        captures = captures if found is None else found
                    case Group(item, number):
                        tasks = (item, (_Close(number, place), tasks))
                    case _Close(number, start):
                        spend(abs(place - start) // 256)
                        captures = captures | {number: value[min(start, place) : max(start, place)]}
                    case Backreference(number):
                        text = captures.get(number, "")
                        spend(len(text) // 256)
                        if not (value.endswith(text, 0, place) if backward else value.startswith(text, place)):
                            break
                        place += -len(text) if backward else len(text)
            else:
                return captures
        return None


def _code_at(value: str, index: int) -> int | None:
    return ord(value[index]) if 0 <= index < len(value) else None
