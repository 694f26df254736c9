"""A temporary local copy of the objects that a run reads from an object store."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from multiprocessing.pool import ThreadPool
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from threading import Event

from pyarrow import NativeFile
from pyarrow.fs import FileInfo, FileSelector, FileSystem, FileType

from vowlc.grammar.source import Mistake
from vowlc.records import replace
from vowlc.runtime.embedded import Embedded
from vowlc.runtime.files.paths import DataFile, DataPath

_CHUNK_BYTES = 1 << 24
_THREAD_COUNT = 8
_LOG_DIRECTORIES = ("_delta_log", ".hoodie")


class Mirror(Embedded):
    """Each object gets an empty local file, so that tables are found by the same rules as on a disk."""

    def __init__(self, filesystem: FileSystem, data: DataPath, timeout: float | None) -> None:
        self._filesystem, self._label, self._timeout = filesystem, data.label, timeout
        self._progress = Event()
        self._has_hidden_parent = False
        with ExitStack() as on_error:
            self._root = Path(on_error.enter_context(TemporaryDirectory(prefix="vowlc-"))).resolve()
            with self._convert_errors():
                [objects] = self._map_with_timeout(self._list_objects, [data.path])
                self._sizes = {entry.path: entry.size for entry in objects}
                for key in self._sizes:
                    self._create_placeholder(key)
            super().__init__([replace(data, base=str(self._root), within=(self._root,))], timeout)
            self._cleanup = on_error.pop_all()

    @property
    def notices(self) -> tuple[str, ...]:
        notice = (
            f"a parent of `{self._label}` cannot be listed, so a Delta, Iceberg or Hudi table there is not detected"
        )
        return (*super().notices, *([notice] if self._has_hidden_parent else []))

    def close(self) -> None:
        with self._cleanup:
            super().close()

    def _create_placeholder(self, key: str) -> None:
        if key.startswith("/") or ".." in PurePosixPath(key).parts:
            raise OSError(f"the key {key} has no local file name")
        (self._root / key).parent.mkdir(parents=True, exist_ok=True)
        (self._root / key).touch()

    def _list_objects(self, path: str) -> list[FileInfo]:
        """Return the objects that `path` may match, and the table metadata in the directories above them."""
        prefix, *pattern = re.split(r"\$?\{|[*?[]", path, maxsplit=1)
        if not pattern and "/" in path and (entry := self._filesystem.get_file_info(path)).is_file:
            directory, objects = path, [entry]
        elif directory := prefix.rpartition("/")[0] if pattern else prefix:
            objects = self._list_files(directory, recursive=True)
        else:
            raise Mistake(f"`{self._label}` must name its bucket or container in full")
        for parent in PurePosixPath(directory).parents[:-1] if objects else ():
            try:
                objects += self._list_table_metadata(parent)
            except OSError as error:
                # A policy often grants one prefix only.
                if not re.search("ACCESS_DENIED|403|Authorization", str(error)):
                    raise
                self._has_hidden_parent = True
        return objects

    def _list_table_metadata(self, directory: PurePosixPath) -> Iterator[FileInfo]:
        for name in _LOG_DIRECTORIES:
            if self._list_files(f"{directory}/{name}")[:1]:
                yield FileInfo(f"{directory}/{name}/log", FileType.File, size=0)
        entries = self._list_files(f"{directory}/metadata")
        yield from (entry for entry in entries if re.search(r"\.metadata\.json|version-hint", entry.base_name))

    def _list_files(self, directory: str, *, recursive: bool = False) -> list[FileInfo]:
        entries = self._filesystem.get_file_info(FileSelector(directory, allow_not_found=True, recursive=recursive))
        self._progress.set()
        return [entry for entry in entries if entry.is_file]

    def _fetch(self, files: Sequence[DataFile]) -> None:
        with self._convert_errors():
            self._map_with_timeout(self._download_object, [file.path for file in files])

    def _download_object(self, path: Path) -> None:
        """Each chunk is a request of its own, so the object's version is compared before and after."""
        key = path.relative_to(self._root).as_posix()
        with self._filesystem.open_input_file(key) as remote, path.open("r+b") as local:
            version = remote.size(), remote.metadata().get("ETag")
            for offset in range(0, remote.size(), _CHUNK_BYTES):
                local.write(_read_chunk(remote, offset, key))
                self._progress.set()
        with self._filesystem.open_input_file(key) as remote:
            if version != (remote.size(), remote.metadata().get("ETag")) or remote.size() != self._sizes[key]:
                raise OSError(f"{key} was replaced during the run")
        self._progress.set()

    def _map_with_timeout[T, R](self, function: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Raise `TimeoutError` if no request completes within the timeout, which Azure's client cannot do itself."""
        # Unlike `ThreadPoolExecutor`, this pool does not wait for a blocked thread.
        with ThreadPool(_THREAD_COUNT) as pool:
            result = pool.map_async(function, items, chunksize=1)
            while not result.ready():
                self._progress.clear()
                result.wait(self._timeout)
                if not result.ready() and not self._progress.is_set():
                    raise TimeoutError(f"timed out after {self._timeout:g} s")
            return result.get()

    @contextmanager
    def _convert_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            # The query string of a URL in the SDK's message may hold a token.
            cause = re.sub(r"(https?://[^\s?]*)\?\S*", r"\1", " ".join(str(error).split()[:60]))
            raise Mistake(f"`{self._label}` cannot be read: {cause}") from None

    def _shown(self, message: str) -> str:
        return super()._shown(message).replace(f"{self._root}{os.sep}", "")


def _read_chunk(remote: NativeFile, offset: int, key: str) -> bytearray:
    """Arrow's S3 client reports a short response as a full read, so the last byte must be seen to change."""
    chunk = bytearray(min(_CHUNK_BYTES, remote.size() - offset))
    for sentinel in (0xF5, 0xF6):  # The second is for a chunk that really ends in the first.
        chunk[-1] = sentinel
        remote.seek(offset)
        if remote.readinto(chunk) == len(chunk) and chunk[-1] != sentinel:
            return chunk
    raise OSError(f"the download of {key} is truncated")
