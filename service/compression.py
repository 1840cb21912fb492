"""The content encodings gzip and zstd. Both libraries let other threads run while they work."""

import io
import sys
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from partitioner.diagnostics import MalformedInputError, TooLargeError
from service import PREFIX

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Bytes = bytes | memoryview

IDENTITY, GZIP, ZSTD = "identity", "gzip", "zstd"
SMALLEST_WORTH_ENCODING = 1024

_GZIP_FRAMING = 16 + zlib.MAX_WBITS
_STEP = 1 << 18
_MOST_FRAMES = 16_384  # Each costs time in Python, even if it is empty.
_ZSTD_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 25}
_ZSTD_CHECKSUM: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1}


def encode(data: Bytes, encoding: str) -> bytes:
    return joined(encode_pieces([data], len(data), encoding))


def encode_pieces(pieces: Iterable[Bytes], size: int, encoding: str) -> Iterator[Bytes]:
    """Of `size` bytes in all, with no more than a piece in memory."""
    if encoding == IDENTITY:
        yield from pieces
        return
    compressor: Any
    if encoding == ZSTD:
        compressor = zstd.ZstdCompressor(options=_ZSTD_CHECKSUM)
        compressor.set_pledged_input_size(size)
    else:
        compressor = zlib.compressobj(level=3, wbits=_GZIP_FRAMING)
    for piece in pieces:
        yield from map(compressor.compress, slices(piece, _STEP))
    yield compressor.flush()


def joined(pieces: Iterable[Bytes]) -> bytes:
    """`bytes.join` would hold the pieces and the whole at once."""
    whole = io.BytesIO()
    whole.writelines(pieces)
    return whole.getvalue()


def decode(chunks: Iterable[Bytes], encoding: str, limit: int = sys.maxsize) -> Iterator[Bytes]:
    """The content in small pieces, so that it is refused at the limit and not after it."""
    size = 0
    try:
        for piece in chunks if encoding == IDENTITY else _decompress(chunks, encoding):
            size += len(piece)
            check_size(size, limit)
            yield piece
    except (zlib.error, zstd.ZstdError, EOFError) as error:
        message = f"The body is not valid {encoding}: {error}."
        fix = "Compress it again with default settings, or correct Content-Encoding."
        raise MalformedInputError("malformed-encoding", message, fix) from None


def check_size(size: int, limit: int) -> None:
    if size > limit:
        fix = f"Raise {PREFIX}MAX_BODY_BYTES on the service, or use `tpu-partitioner run`."
        raise TooLargeError("body-too-large", f"The body is over {limit:,} bytes.", fix)


def _decompress(chunks: Iterable[Bytes], encoding: str) -> Iterator[bytes]:
    frame: Any = None
    frames = 0
    for data in (part for chunk in chunks for part in slices(chunk, _STEP)):
        while frame or data:
            if not frame:
                frames += 1
                if frames > _MOST_FRAMES:
                    raise EOFError(f"it has over {_MOST_FRAMES:,} frames")
                frame = _new_frame(encoding)
            piece = frame.decompress(data, _STEP)
            yield piece
            if frame.eof:
                data, frame = frame.unused_data, None
                continue
            data = frame.unconsumed_tail if encoding == GZIP else b""
            if not data and len(piece) < _STEP:
                break
    if frame or not frames:
        raise EOFError("it ends early")


def _new_frame(encoding: str) -> object:
    if encoding == ZSTD:
        return zstd.ZstdDecompressor(options=_ZSTD_WINDOW)
    return zlib.decompressobj(_GZIP_FRAMING)


def slices(data: Bytes, size: int) -> Iterator[Bytes]:
    """Without a copy."""
    view = memoryview(data)
    return (view[start : start + size] for start in range(0, len(view), size))
