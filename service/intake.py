"""What a request must pass before a worker sees it."""

import secrets
from collections import Counter

from fastapi import HTTPException, Request

from partitioner.diagnostics import TooLargeError, UnsupportedFormatError, UsageError, quote
from service.settings import PREFIX, Settings


async def require_token(request: Request) -> None:
    settings: Settings = request.app.state.settings
    if settings.token is None:
        return
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    wanted = settings.token.get_secret_value().strip().encode()
    matches = secrets.compare_digest(given.strip().encode("latin-1"), wanted)
    if not (scheme.lower() == "bearer" and given and matches):
        raise HTTPException(401, headers={"WWW-Authenticate": "Bearer"})


async def refuse_repeated_parameters(request: Request) -> None:
    """`pipeline=a&pipeline=b` would otherwise run only `b`, without a word."""
    for name, times in Counter(name for name, _ in request.query_params.multi_items()).items():
        if times > 1:
            message = f"The parameter {quote(name)} is given {times} times."
            raise UsageError("bad-option", message, "Give it once.")


async def read_body(request: Request) -> list[bytes]:
    """The body in the pieces that it came in, since joining them would copy it."""
    limit: int = request.app.state.settings.max_body_bytes
    encoding = request.headers.get("content-encoding", "identity")
    if encoding.lower() != "identity":
        message = f"The content encoding {quote(encoding)} cannot be read."
        raise UnsupportedFormatError("unknown-content-encoding", message, "Send it uncompressed.")
    _check_size(int(request.headers.get("content-length", 0)), limit)
    chunks, size = [], 0
    async for chunk in request.stream():
        size += len(chunk)
        _check_size(size, limit)
        chunks.append(chunk)
    return chunks


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        fix = f"Raise {PREFIX}MAX_BODY_BYTES on the service, or use `tpu-partitioner run`."
        raise TooLargeError("body-too-large", f"The body is over {limit:,} bytes.", fix)
