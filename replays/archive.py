"""The container of replays and datasets: one checksummed zstd frame around an uncompressed .npz."""

import io
import json
import math
import struct
import threading
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pydantic
import zstandard
from numpy.lib import format as npy

from replays.checks import require
from replays.errors import ReplayError
from replays.files import MIB, check_size, read_file, write_atomically

MAGIC = zstandard.FRAME_HEADER
MAX_BYTES = 512 * MIB
MAX_HEADER_BYTES = 4 * MIB

_HEADER_MEMBER = "header.json"
_ARRAY_SUFFIX = ".npy"
_NPY_VERSION = (2, 0)
# A zip member starts with 30 fixed bytes, which end on its size and the lengths of two fields to follow.
_ZIP_MEMBER_START = struct.Struct("<4s18xIHH")
_ZIP_SIGNATURE = b"PK\x03\x04"
# NumPy reads a header with `ast`, which Python 3.11 and 3.12 do not keep safe between threads.
_PARSING = threading.Lock()


class _Envelope(pydantic.BaseModel):
    kind: str
    version: int
    header: dict[str, Any]


def write_archive(
    path: str | Path,
    kind: str,
    version: int,
    header: dict[str, Any],
    arrays: Mapping[str, np.ndarray],
    level: int = 3,
) -> None:
    """Write a JSON header and named arrays atomically. `level` is zstd's."""
    path = Path(path)
    # Headers are often filled from arrays, so NumPy's scalars count as numbers.
    envelope = json.dumps({"kind": kind, "version": version, "header": header}, default=np.generic.item)
    check_size(path, len(envelope), MAX_HEADER_BYTES)
    npz = io.BytesIO()
    with zipfile.ZipFile(npz, "w") as members:
        # A bare ZipInfo has a fixed date, so equal content gives equal bytes.
        members.writestr(zipfile.ZipInfo(_HEADER_MEMBER), envelope)
        for name, array in arrays.items():
            with members.open(name + _ARRAY_SUFFIX, "w") as member:
                npy.write_array(member, np.asarray(array, order="C"), _NPY_VERSION, allow_pickle=False)
    check_size(path, npz.tell(), MAX_BYTES)
    compressor = zstandard.ZstdCompressor(level=level, write_checksum=True)
    write_atomically(path, compressor.compress(npz.getbuffer()))


def read_archive(path: str | Path, kind: str, version: int) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The header and arrays of a file of this kind. The arrays are writable and share no memory."""
    path = Path(path)
    with _parsing(path, kind):
        npz = zstandard.ZstdDecompressor().decompress(_read_frame(path, kind), allow_extra_data=False)
        with zipfile.ZipFile(io.BytesIO(npz)) as listing:
            members = listing.infolist()[1:]
        header = _read_header(io.BytesIO(npz).read, path, kind, version)
        # Members that overlapped would each be copied, however many there were.
        require(sum(member.file_size for member in members) <= len(npz), "the members overlap")
        return header, {
            member.filename.removesuffix(_ARRAY_SUFFIX): _as_array(_member_bytes(npz, member))
            for member in members
        }


def read_header(path: str | Path, kind: str, version: int) -> dict[str, Any]:
    """Unpacks the first member alone, and so never reaches the checksum."""
    path = Path(path)
    with _parsing(path, kind), zstandard.ZstdDecompressor().stream_reader(_read_frame(path, kind)) as npz:
        return _read_header(npz.read, path, kind, version)


def _read_header(read_up_to: Callable[[int], bytes], path: Path, kind: str, version: int) -> dict[str, Any]:
    def read(size: int) -> bytes:
        if len(content := read_up_to(size)) < size:
            raise zstandard.ZstdError("it ends within its header")
        return content

    signature, size, *name_and_extra = _ZIP_MEMBER_START.unpack(read(_ZIP_MEMBER_START.size))
    require(signature == _ZIP_SIGNATURE, "it is no zip file")
    check_size(path, size, MAX_HEADER_BYTES)
    read(sum(name_and_extra))
    envelope = _Envelope.model_validate(json.loads(read(size)))
    if envelope.kind != kind:
        raise ReplayError(f"{path} holds a {envelope.kind}, not a {kind}.")
    if envelope.version != version:
        advice = "Upgrade alphastar" if envelope.version > version else "Use the release that wrote it"
        raise ReplayError(
            f"{path} is a {kind} of version {envelope.version}, and this release reads version {version}. "
            f"{advice} to read it."
        )
    return envelope.header


@contextmanager
def _parsing(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except (ReplayError, MemoryError):
        raise
    except zstandard.ZstdError as error:
        raise ReplayError(f"{path} is truncated or damaged ({error}).") from error
    # zipfile and NumPy's header parser raise many kinds of error between them, and list none.
    except Exception as error:
        raise ReplayError(
            f"{path} is damaged, or not an alphastar {kind}: it is a zstd file of other content."
        ) from error


def _read_frame(path: Path, kind: str) -> bytes:
    compressed = read_file(path, MAX_BYTES)
    if not compressed.startswith(MAGIC):
        raise ReplayError(f"{path} is not an alphastar {kind}: it does not start as one.")
    frame = zstandard.get_frame_parameters(compressed)
    if frame.content_size == zstandard.CONTENTSIZE_UNKNOWN or not frame.has_checksum:
        raise ReplayError(f"{path} is not an alphastar {kind}: its zstd frame lacks a size or checksum.")
    # zstd never writes past the size that the frame states, so this also stops a file that swells.
    check_size(path, frame.content_size, MAX_BYTES)
    return compressed


def _member_bytes(npz: bytes, member: zipfile.ZipInfo) -> bytearray:
    """One plain copy. zipfile would copy twice and compute a CRC of what zstd has already checked."""
    name_and_extra = sum(_ZIP_MEMBER_START.unpack_from(npz, member.header_offset)[2:])
    start = member.header_offset + _ZIP_MEMBER_START.size + name_and_extra
    return bytearray(memoryview(npz)[start : start + member.file_size])


def _as_array(content: bytearray) -> np.ndarray:
    """View a .npy member in place. `frombuffer` refuses object dtypes, so nothing is ever unpickled."""
    # The header's length is a little-endian u4 after the magic.
    data_start = npy.MAGIC_LEN + 4 + struct.unpack_from("<I", content, npy.MAGIC_LEN)[0]
    with _PARSING:
        shape, _, dtype = npy.read_array_header_2_0(io.BytesIO(content[npy.MAGIC_LEN : data_start]))
    return np.frombuffer(content, dtype, math.prod(shape), data_start).reshape(shape)
