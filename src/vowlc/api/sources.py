"""From adapters to what the runtime connects to. Tables that can share a connection do."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import narwhals as nw

from vowlc.adapters import BaseAdapter, FrameAdapter, IbisAdapter, LocationAdapter, MultiSourceAdapter
from vowlc.compiler.ir import Table
from vowlc.compiler.programs import is_called
from vowlc.errors import ArgumentValueError
from vowlc.runtime import foreign
from vowlc.runtime.connection import EngineError
from vowlc.runtime.federation import Feed, Sources
from vowlc.runtime.files.paths import DataPath, is_sqlite, stem_of
from vowlc.runtime.frames import Frames
from vowlc.runtime.samples import describe_row_error
from vowlc.runtime.sessions import Borrowed, backend_feed, frame_feed, has_dialect, session_of, unwrapped
from vowlc.runtime.sources import DataSource, Files, given_source

_URL = re.compile(r"[a-z][\w+]*://", re.IGNORECASE)
_REMEDY = "add it to `adapters`"


class Routing:
    """Which adapter serves which table."""

    def __init__(self, adapter: BaseAdapter | MultiSourceAdapter | None, names: Sequence[str]) -> None:
        """`names` are the tables that the contract declares. With no adapter, its own server is used."""
        self.named: Mapping[str, BaseAdapter] = {}
        self.default: BaseAdapter | None = None
        match adapter:
            case MultiSourceAdapter():
                self.named = adapter.adapters
            case FrameAdapter():
                self.named = {_table_of(adapter, names): adapter}
            case IbisAdapter() | LocationAdapter() | None:
                self.default = adapter
            case _:
                self.named = dict.fromkeys(names, adapter)
        self.is_empty = adapter is None
        self.tables: list[Table] = []  # The contract's, once it is compiled and before any adapter is called.

    def adapter_of(self, table: Table) -> BaseAdapter | None:
        return next((each for name, each in self.named.items() if is_called(table, name)), self.default)

    def source(self) -> DataSource | None:
        if self.is_empty:
            return None
        pool = _Pool(self.tables)
        if self.default is not None:
            place = pool.place(None, self.default)
            return Sources({}, [place]) if isinstance(place, Feed) else place
        places = {name: pool.place(name, adapter) for name, adapter in self.named.items()}
        files = Files(tuple(pool.paths))
        return Sources({name: place or files for name, place in places.items()}, remedy=_REMEDY)


def _table_of(adapter: FrameAdapter, names: Sequence[str]) -> str:
    if len(names) == 1:
        return names[0]
    if adapter.table_name is None and names:
        example = ", ".join(f"{name!r}: ..." for name in names[:3])
        raise ArgumentValueError(
            f"a frame is one table, and the contract has {len(names)}; pass adapters={{{example}}}"
        )
    return adapter.table_name or ""


class _Pool:
    def __init__(self, tables: Sequence[Table]) -> None:
        self.tables = tables
        self.frames: dict[str, Callable[[], Any]] = {}
        self.in_memory = Frames(self.frames)
        self.sessions: dict[int, Borrowed | Feed] = {}
        self.urls: dict[str, DataSource | None] = {}
        self.paths: list[DataPath] = []

    def place(self, name: str | None, adapter: BaseAdapter) -> DataSource | Feed | None:
        """None for a file that was added to `paths`."""
        if isinstance(adapter, IbisAdapter):
            return self._session(adapter.con)
        if isinstance(adapter, LocationAdapter):
            return self._location(name, adapter.location)
        assert name is not None
        if not isinstance(adapter, FrameAdapter):
            self.frames[name] = partial(_exported, adapter, name, self.tables)
            return self.in_memory
        frame = unwrapped(adapter.frame)
        if foreign.is_ibis_table(frame) or foreign.is_spark_frame(frame):
            handle = session_of(frame)
            if handle is None or isinstance(session := self._session(handle), Feed):
                return frame_feed(frame)
            session.relations[name] = frame
            return session
        if foreign.is_lazy_frame(frame):
            return frame_feed(frame)
        # Under copy-on-write, this keeps the user's later edits out of rows that are read after the verdicts.
        snapshot = frame.copy(deep=False) if nw.dependencies.is_pandas_dataframe(frame) else frame
        self.frames[name] = lambda: snapshot
        return self.in_memory

    def _session(self, handle: Any) -> Borrowed | Feed:
        if id(handle) not in self.sessions:
            self.sessions[id(handle)] = Borrowed(handle) if has_dialect(handle) else backend_feed(handle)
        return self.sessions[id(handle)]

    def _location(self, name: str | None, location: str) -> DataSource | None:
        if _URL.match(location):
            if location not in self.urls:
                self.urls[location] = given_source((), [location])
            return self.urls[location]
        path = os.path.expanduser(location)
        if name is None or is_sqlite(Path(path)) or _is_folder_of_tables(Path(path), name):
            return Files((DataPath(path, location),))
        self.paths.append(DataPath(path, location, name))
        return None


def _is_folder_of_tables(path: Path, name: str) -> bool:
    """As opposed to a folder of this table's parts."""
    return any(stem_of(entry).lower() == name.lower() for entry in path.glob("*"))


def _exported(adapter: BaseAdapter, name: str, tables: Sequence[Table]) -> Any:
    try:
        rows = foreign.native(adapter.export_table_as_arrow(name))
    except Exception as error:
        message = describe_row_error(error, (table for table in tables if is_called(table, name)))
        raise EngineError(f"{type(error).__name__}: {message}") from error
    if not foreign.is_frame(rows) or foreign.is_lazy_frame(rows):
        raise EngineError(f"export_table_as_arrow gave {type(rows).__name__}, not a PyArrow table")
    return rows
