"""Small operations on streams of rows."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from itertools import chain
from tempfile import TemporaryFile

import pyarrow as pa

Batches = Iterator[pa.RecordBatch]


class Spool:
    """Rows in a temporary file, to be read again and again, by one reader at a time."""

    def __init__(self, batches: Batches, held: ExitStack) -> None:
        self._file = held.enter_context(TemporaryFile(prefix="vowlc-"))  # noqa: SIM115
        head = next(batches := held.enter_context(closing(first(batches, None))))
        with pa.ipc.new_stream(self._file, head.schema) as writer:
            for batch in chain([head], batches):
                writer.write_batch(batch)

    def __iter__(self) -> Batches:
        self._file.seek(0)
        yield from pa.ipc.open_stream(self._file)


def of_table(table: pa.Table) -> Batches:
    return iter(table.to_batches() or [pa.RecordBatch.from_pylist([], table.schema)])


def first(batches: Batches, count: int | None) -> Generator[pa.RecordBatch]:
    """With no count, all. The query behind the stream ends as soon as nobody reads on."""
    try:
        for batch in batches:
            yield batch[:count]
            if count is not None and (count := count - len(batch)) <= 0:
                return
    finally:
        if isinstance(batches, Generator):
            batches.close()


def extended(batch: pa.RecordBatch, added: Mapping[str, pa.Array | str]) -> pa.RecordBatch:
    """The added columns keep their names, and any other that has one of them gives way."""
    names = distinct([*added, *batch.schema.names])[len(added) :]
    values = [pa.repeat(each, len(batch)) if isinstance(each, str) else each for each in added.values()]
    return pa.RecordBatch.from_arrays([*batch.columns, *values], [*names, *added])


def labelled(batches: Batches, labels: Mapping[str, str]) -> Batches:
    return (extended(batch, labels) for batch in batches)


def numbered(batch: pa.RecordBatch, start: int) -> pa.RecordBatch:
    """With the columns called `c0`, `c1`, ..., which are safe in any SQL, and then the row's number as `n`."""
    names = [f"c{n}" for n in range(batch.num_columns)]
    return pa.RecordBatch.from_arrays([*batch.columns, pa.arange(start, start + len(batch))], [*names, "n"])


def all_numbered(batches: Iterable[pa.RecordBatch]) -> Batches:
    start = 0
    for batch in batches:
        yield numbered(batch, start)
        start += len(batch)


def distinct(names: Sequence[str]) -> list[str]:
    """A repeated name gets `_2`, `_3`. Case is ignored, as file systems and spreadsheets do."""
    taken: dict[str, str] = {}
    for wanted in names:
        name, n = wanted, 1
        while name.lower() in taken:
            n += 1
            name = f"{wanted}_{n}"
        taken[name.lower()] = name
    return list(taken.values())
