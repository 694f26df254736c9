"""Detects the damage to a Parquet file that DuckDB does not: it ignores checksums, and trusts the footer's offsets."""

import os
import zlib
from collections.abc import Sequence
from pathlib import Path
lazy import mmap

from vowlc.grammar.source import Mistake
from vowlc.runtime.files.parquet_footers import Footer, FooterCache
from vowlc.runtime.files.workspace import DuckError

_MAGIC = b"PAR1"
_TRAILER_SIZE = 8  # The size of the footer, then `_MAGIC`.

# The fields of Thrift's `PageHeader`, and the type codes of the compact protocol.
_COMPRESSED_SIZE, _CHECKSUM = 3, 4
_STOP, _TRUE, _FALSE, _I16, _I32, _I64, _BINARY, _STRUCT = 0, 1, 2, 4, 5, 6, 8, 12


def read_verified_footers(paths: Sequence[Path], cache: FooterCache) -> dict[Path, Footer]:
    """Return each file's footer. Raise `Mistake` if a file is truncated, concatenated or fails a page checksum."""
    ends = {path: _read_ends(path) for path in paths}
    try:
        footers = cache.read_footers(paths)
    except DuckError:  # Its message may name no file.
        footers = {path: _read_footer(path, cache) for path in paths}
    for path, (footer_start, has_checksums) in ends.items():
        chunks = footers[path].chunks
        data_end = max((start + size for start, size in chunks), default=len(_MAGIC))
        if data_end > footer_start:
            raise Mistake(f"{path}: the Parquet file is corrupt: {data_end - footer_start:,} bytes of data are missing")
        if data_end == footer_start and not has_checksums:
            continue
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            if content.find(_MAGIC * 2, data_end, footer_start) >= 0:
                raise Mistake(f"{path}: several Parquet files are concatenated", help="pass them as separate files")
            for start, size in chunks if has_checksums else ():
                _verify_pages(content, start, start + size, path)
    return footers


def _read_footer(path: Path, cache: FooterCache) -> Footer:
    try:
        return cache.read_footers([path])[path]
    except DuckError as error:
        raise Mistake(f"{path}: the Parquet footer cannot be read: {error}") from None


def _read_ends(path: Path) -> tuple[int, bool]:
    """Return the offset of the footer, and whether the first page has a checksum."""
    try:
        with path.open("rb", buffering=0) as file:
            head, size = file.read(32), os.fstat(file.fileno()).st_size
            file.seek(max(0, size - _TRAILER_SIZE))
            trailer = file.read(_TRAILER_SIZE)
    except OSError as error:
        raise Mistake(f"{path}: {error.strerror}") from None
    if not head.startswith(_MAGIC):
        cause = "encrypted" if head.startswith(b"PARE") else "not in Parquet format" if head else "empty"
        raise Mistake(f"{path}: the file is {cause}")
    footer_start = size - _TRAILER_SIZE - int.from_bytes(trailer[:4], "little")
    if not trailer.endswith(_MAGIC) or footer_start < len(_MAGIC):
        raise Mistake(f"{path}: the Parquet file is truncated: it does not end with a footer")
    # The header starts with three 32-bit fields, and the checksum is the fourth. Its tag is then the same as theirs.
    offset = len(_MAGIC)
    for _ in range(_COMPRESSED_SIZE):
        offset = _read_varint(head, offset + 1)[1]
    return footer_start, head[offset : offset + 1] == head[len(_MAGIC) : len(_MAGIC) + 1] == bytes([1 << 4 | _I32])


def _verify_pages(content: mmap.mmap, offset: int, end: int, path: Path) -> None:
    while offset < end:
        try:
            header, body_start = _read_struct(content, offset)
            body_end = body_start + header[_COMPRESSED_SIZE]
        except LookupError, ValueError, RecursionError:
            body_start = body_end = -1
        if not offset < body_start <= body_end <= end:
            raise Mistake(f"{path}: the Parquet file is corrupt: the page header at byte {offset:,} is invalid")
        if _CHECKSUM in header and zlib.crc32(content[body_start:body_end]) != header[_CHECKSUM] % 2**32:
            raise Mistake(f"{path}: the Parquet file is corrupt: the page at byte {offset:,} fails its checksum")
        offset = body_end


def _read_struct(content: mmap.mmap, offset: int) -> tuple[dict[int, int], int]:
    """Return the integer fields of the Thrift struct at `offset`, by id, and the offset after it.

    PyArrow verifies checksums only while it decodes every value, which takes ten times as long.
    """
    fields, field_id = {}, 0
    while (tag := content[offset]) != _STOP:
        field_id, type, offset = field_id + (tag >> 4), tag & 0xF, offset + 1
        if type in (_I16, _I32, _I64):
            zigzag, offset = _read_varint(content, offset)
            fields[field_id] = zigzag >> 1 ^ -(zigzag & 1)
        elif type == _BINARY:
            length, offset = _read_varint(content, offset)
            offset += length
        elif type == _STRUCT:
            offset = _read_struct(content, offset)[1]
        elif type not in (_TRUE, _FALSE):
            raise ValueError(f"a page header has no field of type {type}")
    return fields, offset + 1


def _read_varint(content: bytes | mmap.mmap, offset: int) -> tuple[int, int]:
    """Return the unsigned integer at `offset`, and the offset after it."""
    value = length = 0
    for length, byte in enumerate(content[offset : offset + 10], 1):
        value |= (byte & 0x7F) << 7 * (length - 1)
        if byte < 0x80:
            break
    return value, offset + length
