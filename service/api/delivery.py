"""Makes the HTTP response of a result: its encoding, its ETag and its timings."""

import asyncio
import contextlib
import re
import time

from fastapi import Request, Response
from starlette.types import Receive, Scope, Send

from service.api.intake import header_items
from service.buffers import Lease
from service.cache.entries import Reply
from service.cache.results import off_loop
from service.compression import GZIP, IDENTITY, SMALLEST_WORTH_ENCODING, ZSTD, slices

_SLICE_BYTES = 1 << 20
_ACCEPTED = re.compile(r"([\w*-]+)\s*(?:;\s*q=([01](?:\.[0-9]*)?))?")


class PacedResponse(Response):
    """Goes out as the client reads, so that it counts as buffered for as long as it is."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if len(self.body) <= _SLICE_BYTES:
            await super().__call__(scope, receive, send)
            return
        start = {"type": "http.response.start", "status": self.status_code}
        await send(start | {"headers": self.raw_headers})
        # The server closes the connection of a response that is left unfinished.
        with contextlib.suppress(TimeoutError):
            for part in (*slices(self.body, _SLICE_BYTES), b""):
                async with asyncio.timeout(scope["app"].state.settings.stall_seconds):
                    await send(
                        {"type": "http.response.body", "body": part, "more_body": bool(part)}
                    )


async def deliver(request: Request, reply: Reply, key: str | None) -> Response:
    answer = reply.answer
    encoding = _chosen_encoding(request) if reply.size >= SMALLEST_WORTH_ENCODING else IDENTITY
    headers = {**answer.headers, "Vary": "Accept-Encoding"}
    request.state.log.update(cache=reply.source, key=key)
    if key and answer.status == 200:
        # Weak for an encoded body, whose bytes depend on the compressor's version.
        headers["ETag"] = f'"{key}"' if encoding == IDENTITY else f'W/"{key}"'
        headers["Content-Location"] = f"/v1/results/{key}"
        known = {each.removeprefix("w/") for each in header_items(request, "if-none-match")}
        if request.method == "GET" and known & {"*", f'"{key}"'}:
            return Response(status_code=304, headers=headers)

    lease: Lease = request.state.lease
    body = reply.bodies.get(encoding)
    if body is None:
        await lease.reserve(reply.size)
        body = await off_loop(reply.size, lambda: reply.converted(encoding), lease)
    lease.hold(len(body))
    if encoding != IDENTITY:
        headers["Content-Encoding"] = encoding
    seconds = {**answer.seconds, "total": time.perf_counter() - request.state.start}
    timings = (f"{name};dur={spent * 1000:.2f}" for name, spent in seconds.items())
    headers["Server-Timing"] = ", ".join((f"cache;desc={reply.source}", *timings))
    return PacedResponse(body, answer.status, headers, answer.media_type)


def _chosen_encoding(request: Request) -> str:
    items = filter(None, map(_ACCEPTED.fullmatch, header_items(request, "accept-encoding")))
    weights = {item[1]: float(item[2] or 1) for item in items}
    ours = {each: weights.get(each, weights.get("*", 0)) for each in (ZSTD, GZIP, IDENTITY)}
    best = max(ours, key=ours.__getitem__)
    return best if ours[best] else IDENTITY
