"""Finds the keys that may repeat, on DuckDB.

Grouping millions of distinct keys misses the processor's cache on every row. A bitmap or a sort of digests rules most
of them out, and does not. Which way is best depends on the data, so the query itself takes a look first.
"""

from collections.abc import Sequence

from sqlglot import exp

from vowlc.dialects import trees as t
from vowlc.dialects.bitmaps import in_crowded_words
from vowlc.dialects.trees import Expr, RowsWhere

_LOOK = "vowlc_look"
_WIDEST_GAP = 16  # Between integers, on average, at which a word of the bitmap still holds a few.


def integer_suspects(key: Expr, rows: RowsWhere) -> exp.Select:
    """Dense integers go into a bitmap. Of sparse ones, each would have a word to itself."""
    if not isinstance(key, exp.Column):  # No statistics tell its range, and a look would convert every value again.
        return rows(in_crowded_words(key, rows(None), _word, _is_crowded))
    high, low = (t.cast(t.call(extreme, t.ref("k", "k0")), "DOUBLE") for extreme in ("MAX", "MIN"))
    is_dense = t.compare(t.infix(high, exp.Sub, low), "<", t.infix(t.number(_WIDEST_GAP), exp.Mul, _count()))
    look = t.select([t.named(is_dense, "skips_digests")], t.derived(rows(None), "k"))
    return _by_digest_or(rows(in_crowded_words(key, _gated(rows, True), _word, _is_crowded)), look, [key], rows)


def suspects(keys: Sequence[Expr], rows: RowsWhere) -> exp.Select:
    """If a fifth of the first rows repeat a key, the search is not worth it: all are suspects."""
    distinct = t.call("COUNT", exp.Distinct(expressions=[_digest(_inner(keys))]))
    are_few = t.compare(distinct, "<", t.infix(t.number("0.8"), exp.Mul, _count()))
    first_rows = rows(None).limit(t.number(4096), copy=False)
    look = t.select([t.named(are_few, "skips_digests")], t.derived(first_rows, "k"))
    return _by_digest_or(_gated(rows, True), look, keys, rows)


def _by_digest_or(other: exp.Select, look: exp.Select, keys: Sequence[Expr], rows: RowsWhere) -> exp.Select:
    digests = t.select([t.named(_digest(_inner(keys)), "digest")], t.derived(_gated(rows, False), "k"))
    sharing = rows(exp.In(this=_digest(keys), query=t.derived(_repeated(digests))))
    query = t.select([t.star("k")], t.derived(t.union_all([sharing, other]), "k"))
    # Materialised, so that both gates get the same answer.
    once = exp.CTE(this=look, alias=exp.TableAlias(this=t.bare(_LOOK)), materialized=True)
    query.set("with_", exp.With(expressions=[once]))
    return query


def _gated(rows: RowsWhere, skips_digests: bool) -> exp.Select:
    """All rows or none. DuckDB does not start to read a table that is joined to no rows."""
    answer = t.ref(_LOOK, "skips_digests")
    gate = t.select([t.number(1)], exp.Table(this=t.bare(_LOOK)), where=answer if skips_digests else t.not_(answer))
    return rows(None).join(exp.Join(this=t.derived(gate, "gate"), kind="CROSS"), copy=False)


def _inner(keys: Sequence[Expr]) -> list[Expr]:
    return [t.ref("k", f"k{n}") for n in range(len(keys))]


def _count() -> Expr:
    return t.call("COUNT", exp.Star())


def _word(integer: Expr) -> Expr:
    return t.infix(integer, exp.BitwiseRightShift, t.number(6))


def _is_crowded(integer: Expr) -> Expr:
    """Whether a word of 64 has more rows than bits."""
    position = t.cast(t.infix(integer, exp.BitwiseAnd, t.number(63)), "UBIGINT")
    bits = t.call("bit_or", t.infix(t.cast(t.number(1), "UBIGINT"), exp.BitwiseLeftShift, position))
    return t.compare(_count(), ">", t.call("bit_count", bits))


def _digest(keys: Sequence[Expr]) -> Expr:
    """Only 32 bits, which sort much faster than 64 and still clear all but a few keys."""
    return t.cast(t.infix(t.call("hash", *keys), exp.BitwiseRightShift, t.number(32)), "UINTEGER")


def _repeated(digests: Expr) -> Expr:
    def digest() -> Expr:
        return t.ref("s", "digest")

    order = exp.Order(expressions=[exp.Ordered(this=digest())])
    previous = exp.Window(this=t.call("lag", digest()), order=order, over="OVER")
    query = t.select([digest()], t.derived(digests, "s"))
    query.set("qualify", exp.Qualify(this=t.compare(digest(), "=", previous)))
    return query
