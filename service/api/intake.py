"""What a request must pass before a worker sees it."""

import asyncio
import secrets
from collections import Counter
from collections.abc import Collection

from fastapi import HTTPException, Request

from partitioner.diagnostics import UnsupportedFormatError, UsageError, quote
from service.buffers import Lease
from service.compression import GZIP, IDENTITY, ZSTD, check_size
from service.problems import StalledError
from service.settings import Settings

_ENCODINGS = {"": IDENTITY, IDENTITY: IDENTITY, GZIP: GZIP, "x-gzip": GZIP, ZSTD: ZSTD}
_CHUNK_OVERHEAD_BYTES = 64


async def require_token(request: Request) -> None:
    settings: Settings = request.app.state.settings
    if not settings.tokens:
        return
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    given = token.strip().encode("latin-1")
    matches = [secrets.compare_digest(given, each) for each in settings.tokens]
    if not (scheme.lower() == "bearer" and any(matches)):
        raise HTTPException(401, headers={"WWW-Authenticate": "Bearer"})


def check_parameter_names(request: Request, known: Collection[str]) -> None:
    """`pipeline=a&pipeline=b` would otherwise run only `b`, without a word."""
    for name, times in Counter(name for name, _ in request.query_params.multi_items()).items():
        if name not in known:
            fix = f"The parameters are {', '.join(known)}."
            raise UsageError("unknown-option", f"There is no parameter {quote(name)}.", fix)
        if times > 1:
            message = f"The parameter {quote(name)} is given {times} times."
            raise UsageError("bad-option", message, "Give it once.")


def header_items(request: Request, name: str) -> list[str]:
    """The items of a header that is a list, however many lines it has."""
    return [each.strip() for each in ",".join(request.headers.getlist(name)).lower().split(",")]


def content_encoding(request: Request) -> str:
    encoding = ", ".join(header_items(request, "content-encoding"))
    if encoding not in _ENCODINGS:
        message = f"The content encoding {quote(encoding)} cannot be read."
        raise UnsupportedFormatError("unknown-content-encoding", message, "Use gzip, zstd or none.")
    return _ENCODINGS[encoding]


async def read_body(request: Request) -> list[bytes]:
    """The body in the pieces that it came in, since joining them would copy it."""
    settings: Settings = request.app.state.settings
    lease: Lease = request.state.lease
    declared = int(request.headers.get("content-length", 0))
    check_size(declared, settings.max_body_bytes)
    lease.check(declared)  # Room is taken only as bytes come, so that a mere promise blocks nobody.
    loop = asyncio.get_running_loop()
    chunks, size = [], 0
    try:
        async with asyncio.timeout(settings.stall_seconds) as patience:
            async for chunk in request.stream():
                if chunk:
                    size += len(chunk)
                    check_size(size, settings.max_body_bytes)
                    lease.take(len(chunk) + _CHUNK_OVERHEAD_BYTES)
                    chunks.append(chunk)
                    patience.reschedule(loop.time() + settings.stall_seconds)
    except TimeoutError:
        message = f"No more of the body came for {settings.stall_seconds:g} seconds."
        raise StalledError("body-stalled", message, "Send it again.") from None
    return chunks
