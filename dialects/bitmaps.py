"""Finds the integers that may repeat without grouping them one by one: each is a bit in a word of a bitmap."""

from collections.abc import Callable

from sqlglot import exp

from vowlc.dialects import trees as t
from vowlc.dialects.trees import Expr

OfInteger = Callable[[Expr], Expr]


def in_crowded_words(key: Expr, rows: exp.Select, word: OfInteger, is_crowded: OfInteger) -> exp.In:
    """`is_crowded` is an aggregate over the integers of one word: whether two of them set the same bit."""
    inner = t.ref("k", "k0")
    words = t.select([word(inner)], t.derived(rows, "k"), group_by=[word(inner)], having=is_crowded(inner))
    return exp.In(this=t.operand(word(key)), query=t.derived(words))
