"""Converts a compressed or non-UTF-8 text file to plain UTF-8, the only form that DuckDB is given.

DuckDB's own decompressors are not used, since they accept a truncated stream and ignore its checksum.
"""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from compression import zstd
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from vowlc.grammar.source import Mistake
from vowlc.runtime.files.paths import DataFile, compression_of
from vowlc.runtime.files.workspace import Workspace

NOT_UTF_8 = "the text is not UTF-8"
NAME_THE_ENCODING = "name its encoding with `--encoding` (such as cp1252 or utf-16) or the server's `encoding`"

_CHUNK_SIZE = 1 << 20
_SIGNATURE_SIZE = 512
_BYTE_ORDER_MARKS = {  # UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_EXTRACT, _EXPORT = "extract it first", "export it as CSV, JSON or Parquet"
# For each signature: what the content is, and the fix. `{}` is the file name without a compression extension.
_SIGNATURES = {
    rb"\x1f\x8b": ("gzip data", "rename it to {}.gz"),
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": ("zstd data", "rename it to {}.zst"),
    rb"PAR1[\x00-\x08\x15\x16\x19]": ("Parquet", "give it the extension .parquet"),
    rb"(?s).{8}DUCK.\x00": ("a DuckDB database", "give it the extension .duckdb"),
    rb"SQLite format 3\x00": ("a SQLite database", "pass it as the only `--data`"),
    rb"BZh[1-9](1AY&SY|\x17rE8P\x90)": ("bzip2 data (.bz2)", _EXTRACT),
    rb"\xfd7zXZ\x00": ("xz data", _EXTRACT),
    rb"\x04\x22\x4d\x18": ("LZ4 data", _EXTRACT),
    rb"7z\xbc\xaf": ("a 7z archive", _EXTRACT),
    rb"(?s).{257}ustar(\x00|  \x00)": ("a tar archive", _EXTRACT),
    rb"PK(\x03\x04|\x05\x06)": ("a zip archive or an Excel workbook (.xlsx)", "extract it, or export it as CSV"),
    rb"\xd0\xcf\x11\xe0": ("an Excel workbook (.xls)", _EXPORT),
    rb"Obj\x01": ("Avro", _EXPORT),
    rb"ORC[\x00-\x08\x11]": ("ORC", _EXPORT),
    rb"ARROW1\x00": ("Arrow IPC", _EXPORT),
    rb"%PDF-": ("a PDF document", _EXPORT),
    rb"(?i)\s*<(!doctype html|html[\s>]|\?xml )": ("HTML or XML", _EXPORT),
    rb"version https://git-lfs\.": ("a Git LFS pointer", "run `git lfs pull`"),
}


def decode_file(file: DataFile, workspace: Workspace) -> Path:
    """Return the path of the text of `file` as plain UTF-8: its own, or that of a temporary copy."""
    with _open_bytes(file.path) as stream:
        head = stream.read(_SIGNATURE_SIZE)
    _reject_other_format(file.path, head, is_decompressed=compression_of(file.path) is not None)
    marked_encoding = next((name for mark, name in _BYTE_ORDER_MARKS.items() if head.startswith(mark)), None)
    encoding = marked_encoding or file.source.encoding or "utf-8"
    if encoding == "utf-8" and not compression_of(file.path):
        return file.path
    return workspace.copy(file, _read_chunks(file.path, encoding))


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """Open a result of `decode_file`. Bytes that are not UTF-8 are preserved, so that DuckDB reports their line."""
    with _convert_errors(path), path.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as text:
        yield text


def read_tail(path: Path, size: int) -> bytes:
    """Return the last `size` bytes of `path`."""
    with _convert_errors(path), path.open("rb") as stream:
        stream.seek(max(0, stream.seek(0, io.SEEK_END) - size))
        return stream.read()


def require_utf_8(file: DataFile, start: str) -> None:
    """Raise `Mistake` if `start` has invalid bytes, or the NUL bytes that UTF-16 has beside ASCII characters."""
    if start.startswith("\0" * 4):
        raise Mistake(f"{file.path}: the file starts with NUL bytes, so it is corrupt or was not fully written")
    if "\0" in start or any("\udc80" <= character <= "\udcff" for character in start):
        raise Mistake(f"{file.path}: {NOT_UTF_8}", help=NAME_THE_ENCODING)


def _read_chunks(path: Path, encoding: str) -> Iterator[str]:
    errors = "surrogateescape" if encoding == "utf-8" else "strict"
    with _open_bytes(path) as stream, io.TextIOWrapper(stream, encoding, errors, newline="") as text:
        try:
            yield from iter(lambda: text.read(_CHUNK_SIZE), "")
        except UnicodeError as error:
            raise Mistake(f"{path}: the text is not {encoding}: {getattr(error, 'reason', error)}") from None


@contextmanager
def _open_bytes(path: Path) -> Iterator[IO[bytes]]:
    with _convert_errors(path), path.open("rb") as raw:
        if (codec := compression_of(path)) is None:
            yield raw
            return
        head = raw.read(_SIGNATURE_SIZE)
        raw.seek(0)
        _reject_other_format(path, head, expected_content=f"{codec} data")
        with io.BufferedReader(gzip.open(raw) if codec == "gzip" else zstd.open(raw)) as stream:
            yield stream


@contextmanager
def _convert_errors(path: Path) -> Iterator[None]:
    """The decompressors' own messages are not passed on, since they may quote the file."""
    codec = compression_of(path)
    try:
        yield
    except EOFError:
        raise Mistake(f"{path}: the {codec} data is truncated") from None
    except gzip.BadGzipFile, zlib.error, zstd.ZstdError:
        raise Mistake(f"{path}: the file is not valid {codec} data: it is corrupt, or not compressed") from None
    except OSError as error:
        raise Mistake(f"{path}: {error.strerror}") from None


def _reject_other_format(path: Path, head: bytes, *, expected_content: str = "", is_decompressed: bool = False) -> None:
    for signature, (content, fix) in _SIGNATURES.items():
        if re.match(signature, head) and content != expected_content:
            help = _EXTRACT if is_decompressed else fix.format(path.stem if compression_of(path) else path.name)
            subject = "the decompressed content" if is_decompressed else "the content"
            raise Mistake(f"{path}: {subject} is {content}, not {expected_content or 'text'}", help=help)
