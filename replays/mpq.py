"""The archive that a real replay is. mpyq reads its tables, but would unpack a part to any size."""

import bz2
import io
import struct
import zlib
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import mpyq

from replays.checks import require
from replays.files import check_size

_MOST_TABLE_ENTRIES = 4096  # The game writes 32.
_DECOMPRESSORS: dict[int, Callable[[], Any]] = {2: zlib.decompressobj, 16: bz2.BZ2Decompressor}


class Mpq(mpyq.MPQArchive):
    def __init__(self, path: Path, content: bytes, limit_bytes: int) -> None:
        """`limit_bytes` holds for each part, unpacked."""
        super().__init__(io.BytesIO(content), listfile=False)
        check_size(path, max(block.size for block in self.block_table), limit_bytes)

    def read_table(self, table_type: str) -> list[Any]:
        require(self.header[f"{table_type}_table_entries"] <= _MOST_TABLE_ENTRIES, "it lists too many parts")
        return super().read_table(table_type)

    def read_file(self, filename: str) -> bytes:
        """Empty for a part that is not there."""
        entry = self.get_hash_table_entry(filename)
        block = entry and self.block_table[entry.block_table_index]
        if not (block and block.flags & mpyq.MPQ_FILE_EXISTS and block.archived_size):
            return b""
        self.file.seek(block.offset + self.header["offset"])
        stored = self.file.read(block.archived_size)
        if block.flags & mpyq.MPQ_FILE_SINGLE_UNIT:
            return _unpack(stored, block.size)
        sector_size = 512 << self.header["sector_size_shift"]
        sizes = [min(block.size - start, sector_size) for start in range(0, block.size, sector_size)]
        edges = pairwise(struct.unpack_from(f"<{len(sizes) + 1}I", stored))
        return b"".join(
            _unpack(stored[start:end], size) for (start, end), size in zip(edges, sizes, strict=True)
        )


def _unpack(stored: bytes, size: int) -> bytes:
    """What would not shrink is stored as it is. Otherwise the first byte names the compression."""
    if len(stored) >= size:
        return stored[:size]
    decompressor = _DECOMPRESSORS[stored[0]]()
    content = decompressor.decompress(stored[1:], size + 1)
    require(decompressor.eof and len(content) == size, "a part is not of the size that it states")
    return content
