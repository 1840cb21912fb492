"""Takes an input out of its compression, its archive and its text encoding, within the limit."""

import codecs
import contextlib
import gzip
import io
import itertools
import json
import re
import sys
import zlib
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath
from typing import Any, TypeVar

from partitioner.diagnostics import MalformedInputError, PartitionError, quote
from partitioner.formats.bounds import check_size
from partitioner.formats.foreign import not_a_graph
from partitioner.limits import Limits

T = TypeVar("T")
_Choice = Callable[[Iterable[tuple[str, Any]]], Any]
"""Picks one of an archive's members, given with their names."""

_GZIP = b"\x1f\x8b"
_ZSTD = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")  # A frame, or one to skip.
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_TAR = re.compile(rb".{257}ustar(?:\x0000|  \0)", re.DOTALL)
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_GRAPH_FILES = ("saved_model.pb", "saved_model.pbtxt")
_DEBUG_FILE = "debug/saved_model_debug_info.pb"
_CHUNK = 1 << 20
_MOST_MEMBERS = 100_000


def unpacked(data: bytes, limits: Limits) -> bytes:
    """Each layer is taken off once, so an archive in an archive is no graph."""
    check_size(data, limits)
    data = _decompressed(data, limits)
    if data.startswith(_ZIP):
        data = _from_zip(data, limits, _graph_member)
    elif _TAR.match(data):
        data = _from_tar(data, limits, _graph_member)
    if data.startswith(_WIDE_MARKS):
        data = decoded(data, json.detect_encoding(data)).encode()
        check_size(data, limits)
    return data


def saved_debug_info(data: bytes, limits: Limits) -> bytes:
    """The debug file of a SavedModel in an archive. Empty if there is none that can be read."""
    with contextlib.suppress(PartitionError):
        data = _decompressed(data, limits)
        if data.startswith(_ZIP):
            return _from_zip(data, limits, _debug_member)
        if _TAR.match(data):
            return _from_tar(data, limits, _debug_member)
    return b""


def _decompressed(data: bytes, limits: Limits) -> bytes:
    if data.startswith(_GZIP):
        return _from_gzip(data, limits)
    return _from_zstd(data, limits) if _ZSTD.match(data) else data


def decoded(data: bytes, encoding: str = "utf-8-sig") -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        message = f"The input is not {error.encoding.upper()} text: see byte {error.start}."
        raise MalformedInputError("not-text", message, "Save it as UTF-8.") from None


def _read(file: Any, limits: Limits) -> bytes:
    """Stops at the limit, whatever size a header states."""
    output = io.BytesIO()
    with file:
        while output.tell() <= limits.max_bytes and (chunk := file.read(_CHUNK)):
            output.write(chunk)
    data = output.getvalue()
    check_size(data, limits)
    return data


def _from_gzip(data: bytes, limits: Limits) -> bytes:
    try:
        return _read(gzip.GzipFile(fileobj=io.BytesIO(data)), limits)
    except (OSError, EOFError, zlib.error) as error:
        message = f"The input starts as gzip and cannot be decompressed: {error}."
        raise MalformedInputError("malformed-gzip", message, "Compress it again.") from None


def _from_zstd(data: bytes, limits: Limits) -> bytes:
    # These libraries are imported when they are needed, since start-up time counts.
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    try:
        return _read(zstd.ZstdFile(io.BytesIO(data)), limits)
    except (zstd.ZstdError, EOFError) as error:
        raise _damaged("zstd", error) from None


def _from_zip(data: bytes, limits: Limits, choose: _Choice) -> bytes:
    import zipfile

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        member = choose((each.filename, each) for each in archive.infolist())
        # For its other methods, zipfile decompresses without a bound.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile("its method of compression is not deflate")
        return _read(archive.open(member.filename), limits)
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OverflowError,
        RuntimeError,
        ValueError,
    ) as error:
        raise _damaged("a zip", error) from None


def _from_tar(data: bytes, limits: Limits, choose: _Choice) -> bytes:
    import tarfile

    try:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
            # The bound also ends the loop that a negative size causes in older Pythons.
            members = list(itertools.islice(archive, _MOST_MEMBERS + 1))
            if len(members) > _MOST_MEMBERS:
                raise tarfile.ReadError(f"it has over {_MOST_MEMBERS:,} members")
            member = choose((each.name, each) for each in members if each.isfile())
            return _read(archive.extractfile(member), limits)
    except (tarfile.TarError, IndexError, OverflowError, RecursionError, ValueError) as error:
        raise _damaged("a tar", error) from None


def _graph_member(members: Iterable[tuple[str, T]]) -> T:
    """The graph of the one SavedModel, in whatever folder. Binary wins, as in TensorFlow."""
    paths = {PurePosixPath(name.replace("\\", "/")): member for name, member in members}
    graphs = sorted(path for path in paths if path.name in _GRAPH_FILES)
    if not graphs:
        is_keras = any(path.name == "model.weights.h5" for path in paths)
        raise not_a_graph("a .keras file" if is_keras else "an archive without a saved_model.pb")
    if other := next((path for path in graphs if path.parent != graphs[0].parent), None):
        named = " and ".join(quote(ascii(str(path))[1:-1]) for path in (graphs[0], other))
        message = f"The archive holds several SavedModels, such as {named}."
        raise MalformedInputError("several-inputs", message, "Send each on its own.")
    return paths[graphs[0]]


def _debug_member(members: Iterable[tuple[str, T]]) -> T:
    for name, member in members:
        if PurePosixPath(name.replace("\\", "/")).match(_DEBUG_FILE):
            return member
    raise not_a_graph("an archive without debug info")


def _damaged(kind: str, error: Exception) -> MalformedInputError:
    message = f"The input starts as {kind} and cannot be unpacked: {quote(str(error), 200)}."
    fix = "Pack it again with default settings and no password, and send the whole file."
    return MalformedInputError("malformed-archive", message, fix)
