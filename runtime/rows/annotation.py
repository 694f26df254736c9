"""Reads a marking: which rows of a table fail which checks."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from functools import reduce
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from vowlc.compiler.marking import AmongRows, Flagged, FlaggedByPattern, Marking
from vowlc.grammar.pattern import parse_pattern
from vowlc.runtime.connection import EngineError
from vowlc.runtime.rows.batches import Batches, Spool, all_numbered, extended, first, of_table
from vowlc.runtime.scratch import Scratch

Flags = Mapping[str, pa.BooleanArray]  # By check id.

_TIDY_UP = "DROP VIEW IF EXISTS probes; DROP TABLE IF EXISTS failing; DROP TABLE IF EXISTS found"


class Marked:
    """Iterates once over a table's batches, each with its flags.

    Checks that are matched by value need a first look at every row. So that the source is still read only once, the
    rows then wait in a temporary file. If they are in memory anyway, `home` is the DuckDB that reads them there.
    """

    def __init__(
        self, marking: Marking, batches: Batches, rows_of: Callable[[str], Batches], home: Scratch | None = None
    ) -> None:
        self.marking, self.batches, self.rows_of, self.home = marking, batches, rows_of, home
        # The checks whose rows are not whole rows of the table. It is complete once the first batch has been read.
        self.unmatched = {
            id for id, mark in marking.marks.items() if not isinstance(mark, FlaggedByPattern) and mark.is_projected
        }

    def __iter__(self) -> Iterator[tuple[pa.RecordBatch, Flags]]:
        marks = self.marking.marks
        by_value = {id: mark for id, mark in marks.items() if isinstance(mark, AmongRows) and mark.key}
        with ExitStack() as held:
            self.batches = held.enter_context(closing(first(self.batches, None)))
            batches, positions = self._match(by_value, held) if by_value else (self.batches, {})
            positions |= {
                id: _Positions(None) for id, mark in marks.items() if isinstance(mark, AmongRows) and not mark.key
            }
            start = 0
            for batch in batches:
                rows, extras = self._split(batch)
                flags = {
                    id: positions[id].flags(start, len(batch)) if isinstance(mark, AmongRows) else _flags(mark, extras)
                    for id, mark in marks.items()
                }
                yield rows, flags
                start += len(batch)

    def _split(self, batch: pa.RecordBatch) -> tuple[pa.RecordBatch, list[pa.Array]]:
        width = batch.num_columns - self.marking.extras
        return batch.select(range(width)), batch.columns[width:]

    def _match(self, marks: Mapping[str, AmongRows], held: ExitStack) -> tuple[Batches, dict[str, _Positions]]:
        scratch = self.home or held.enter_context(closing(Scratch()))
        probes = list(dict.fromkeys(mark.converted.get(name, name) for mark in marks.values() for name in mark.key))

        def probed(batch: pa.RecordBatch) -> pa.RecordBatch:
            rows, extras = self._split(batch)
            columns = [rows[each] if isinstance(each, str) else extras[each] for each in probes]
            return pa.RecordBatch.from_arrays(columns, list(map(str, probes)))

        kept: Iterable[pa.RecordBatch]
        if self.home:
            held.callback(scratch.ask, _TIDY_UP)
            kept = list(self.batches)
            scratch.hold("probes", pa.Table.from_batches(all_numbered(map(probed, kept))))
        else:
            kept = Spool(self.batches, held)
            scratch.load("probes", all_numbered(map(probed, kept)))
        names = self._split(next(iter(kept)))[0].schema.names
        positions = {}
        for id, mark in marks.items():
            places = [probes.index(mark.converted.get(name, name)) for name in mark.key]
            with closing(first(self.rows_of(id), None)) as rows:
                # A session gives up the result that it is reading when it is sent another statement.
                failing = iter(list(rows)) if self.home else rows
                positions[id], is_exact = _find(failing, names, dict(zip(mark.key, places, strict=True)), scratch)
            if not is_exact:
                self.unmatched.add(id)
        return iter(kept), positions


class _Positions:
    """Row numbers, in order. With None, every row."""

    def __init__(self, numbers: pa.ChunkedArray | None) -> None:
        self.numbers = numbers

    def flags(self, start: int, count: int) -> pa.BooleanArray:
        if (numbers := self.numbers) is None:
            return pa.repeat(True, count)
        low, high = (bisect_left(numbers, each, key=int) for each in (start, start + count))
        return pc.is_in(pa.arange(start, start + count), numbers[low:high].combine_chunks())


def _find(rows: Batches, names: list[str], probes: Mapping[str, int], scratch: Scratch) -> tuple[_Positions, bool]:
    """Return the table's rows that may be among the failing `rows`, and whether those are exactly the failing ones.

    Rows are matched on the columns that they share with the table, except those whose values the query changed.
    With no such column, any row may be a failing one.
    """
    head = next(rows)
    own = [name.lower() for name in head.schema.names]
    shared = {own.index(name.lower()): probe for name, probe in probes.items() if name.lower() in own}
    if not shared:
        return _Positions(None), False
    scratch.load("failing", all_numbered(batch.select(list(shared)) for batch in chain([head], rows)))
    conditions = [f"p.c{probe} IS NOT DISTINCT FROM f.c{n}" for n, probe in enumerate(shared.values())]
    if (numbers := _match_rows(conditions, scratch)) is not None:
        return _Positions(numbers), sorted(own) == sorted(name.lower() for name in names)
    unchanged = [condition for condition in conditions if _match_rows([condition], scratch) is not None]
    return _Positions(_match_rows(unchanged, scratch) if unchanged else None), False


def _match_rows(conditions: list[str], scratch: Scratch) -> pa.ChunkedArray | None:
    """Return the numbers of the table's rows that match a failing row, or None unless every failing row has a match."""
    same = " AND ".join(conditions)
    try:
        scratch.ask(f"CREATE OR REPLACE TABLE found AS FROM probes p SEMI JOIN failing f ON {same}")
        if scratch.ask(f"SELECT 1 FROM failing f ANTI JOIN found p ON {same} LIMIT 1"):
            return None
    except EngineError:  # The query gave a column another type.
        return None
    return pa.Table.from_batches(scratch.batches("SELECT n FROM found ORDER BY n"))["n"] or None


def _flags(mark: Flagged | FlaggedByPattern, extras: list[pa.Array]) -> pa.BooleanArray:
    if isinstance(mark, Flagged):
        return extras[mark.flag].is_valid()
    from vowlc.dialects.patterns.matcher import matcher

    matches, texts = matcher(parse_pattern(mark.pattern)), extras[mark.text].cast(pa.string())
    matching = pa.array([text for text in texts.unique().drop_null().to_pylist() if matches(text)], pa.string())
    return pc.if_else(pc.is_in(texts, matching), extras[mark.if_match].is_valid(), extras[mark.if_not].is_valid())


def annotated(marked: Iterable[tuple[pa.RecordBatch, Flags]], items: Mapping[str, str]) -> Batches:
    """Adds `check_info`: a JSON array with the item of each check that the row fails, or NULL."""
    for rows, flags in marked:
        info = pa.nulls(len(rows), pa.string())
        if flags and (fails := reduce(pc.or_, flags.values())).true_count:
            pieces = [pc.if_else(flag.filter(fails), items[id], None) for id, flag in flags.items()]
            joined = pc.binary_join_element_wise(*pieces, ", ", null_handling="skip")
            info = pc.replace_with_mask(info, fails, pc.binary_join_element_wise("[", joined, "]", ""))
        yield extended(rows, {"check_info": info})


def beside(rows: pa.Table, extras: Batches) -> Batches:
    """Rows that are at hand, followed by the columns of a marking that left them out."""
    added = pa.Table.from_batches(extras)
    both = pa.Table.from_arrays([*rows.columns, *added.columns], [*rows.column_names, *added.column_names])
    return of_table(both)
