"""Spreads a simple pattern out into alternatives, each a row of runs that covers the whole value."""

from itertools import chain, product
from math import prod
from typing import NamedTuple

from vowlc.grammar.charset import ANY, CharSet
from vowlc.grammar.pattern_tree import Anchor, Choice, Node, Repeat, Sequence, fold

_MAX_RUNS = 1000


class Run(NamedTuple):
    """From `low` to `high` characters of one set."""

    characters: CharSet
    low: int = 1
    high: int | None = 1


ANYTHING = Run(ANY, 0, None)

type Shape = tuple[Run, ...]
type _Row = tuple[Run | Anchor, ...]


class _TooComplex(Exception):
    pass


def shapes(tree: Node, limit: int) -> list[Shape] | None:
    """At most `limit` shapes that together accept what a search for `tree` does, or None if that takes more."""

    def rows(node: Node, parts: list[list[_Row]]) -> list[_Row]:
        match node:
            case CharSet():
                return [(Run(node),)] if node else []
            case Anchor.START | Anchor.END:
                return [(node,)]
            case Sequence():
                return _concatenate(parts, limit)
            case Choice():
                return _unite(parts, limit)
            case Repeat(_, low, high):
                return _repeat(parts[0], low, high, limit)
        raise _TooComplex

    try:
        return list(dict.fromkeys(_whole_value(row) for row in fold(rows, tree)))
    except _TooComplex:
        return None


def fixed_shapes(shape: Shape, limit: int) -> list[Shape] | None:
    """The same shape with one alternative for each length of a bounded run, or None if there are over `limit`."""
    lengths = [range(run.low, (run.high or run.low) + 1) for run in shape]
    if prod(map(len, lengths)) > limit:
        return None
    return [
        tuple(run if run.high is None else Run(run.characters, n, n) for run, n in zip(shape, chosen, strict=True))
        for chosen in product(*lengths)
    ]


def _concatenate(parts: list[list[_Row]], limit: int) -> list[_Row]:
    if prod(map(len, parts)) > limit or sum(max(map(len, part), default=0) for part in parts) > _MAX_RUNS:
        raise _TooComplex
    return [tuple(chain(*chosen)) for chosen in product(*parts)]


def _unite(parts: list[list[_Row]], limit: int) -> list[_Row]:
    rows = list(dict.fromkeys(chain(*parts)))
    if len(rows) > limit:
        raise _TooComplex
    return rows


def _repeat(rows: list[_Row], low: int, high: int | None, limit: int) -> list[_Row]:
    match rows:
        case _ if high == 0:
            return [()]
        case [(Run(characters, 1, 1),)]:
            return [(Run(characters, low, high),)]
    if high is None or high - low >= limit or high > _MAX_RUNS:
        raise _TooComplex
    return _unite([_concatenate([rows] * count, limit) for count in range(low, high + 1)], limit)


def _whole_value(row: _Row) -> Shape:
    row = row[1:] if row[:1] == (Anchor.START,) else (ANYTHING, *row)
    row = row[:-1] if row[-1:] == (Anchor.END,) else (*row, ANYTHING)
    runs = [run for run in row if isinstance(run, Run)]
    if len(runs) < len(row):
        raise _TooComplex
    return tuple(_absorb(_absorb(runs)[::-1])[::-1])


def _absorb(runs: list[Run]) -> list[Run]:
    """After `ANYTHING` only a run's minimum matters: a search for `a{2,5}` is a search for `aa`."""
    kept: list[Run] = []
    for run in runs:
        if kept[-1:] != [ANYTHING]:
            kept.append(run)
        elif run.low:
            kept.append(run._replace(high=run.low))
    return kept
