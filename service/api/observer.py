"""What every request gets: an id, a share of the buffers, a line in the log and its metrics."""

import asyncio
import logging
import os
import re
import time
from http import HTTPMethod

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from partitioner import __version__
from service.api.handlers import error_response
from service.api.metrics import Metrics
from service.buffers import Buffers, Lease
from service.problems import UnavailableError

_REQUEST_ID = re.compile(r"[A-Za-z0-9._-]{1,64}")
_QUIET_ROUTES = ("/healthz", "/readyz", "/metrics")
_VERSION = (b"partitioner-version", __version__.encode())
_NO_ANSWER = 499

_log = logging.getLogger(__name__)


class Observer:
    def __init__(self, app: ASGIApp, metrics: Metrics, buffers: Buffers) -> None:
        self._app, self._metrics, self._buffers = app, metrics, buffers

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        start, status = time.perf_counter(), _NO_ANSWER
        request_id = Headers(scope=scope).get("x-request-id", "")
        if not _REQUEST_ID.fullmatch(request_id):
            request_id = os.urandom(12).hex()
        lease = Lease(self._buffers)
        fields: dict[str, object] = {"request_id": request_id}
        scope.setdefault("state", {}).update(lease=lease, log=fields, start=start)

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                ours = [(b"x-request-id", request_id.encode()), _VERSION]
                message["headers"] = [*message["headers"], *ours]
            await send(message)

        try:
            await self._app(scope, receive, send_marked)
        except asyncio.CancelledError:  # The time to drain is over. uvicorn would answer 500.
            if status != _NO_ANSWER:
                raise
            await error_response(shutting_down())(scope, receive, send_marked)
        finally:
            lease.close()
            self._record(scope, status, time.perf_counter() - start, fields)

    def _record(self, scope: Scope, status: int, seconds: float, fields: dict[str, object]) -> None:
        # The route's pattern, never the path or the query, which can hold node names or a token.
        route = getattr(scope.get("route"), "path", "other")
        self._metrics.record(route, status, seconds)
        if route not in _QUIET_ROUTES or status != 200:
            method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
            fields |= {"method": method, "route": route, "status": status}
            fields["milliseconds"] = round(seconds * 1000, 2)
            _log.log(
                logging.ERROR if status == 500 else logging.INFO,
                "request",
                extra={"fields": fields},
            )


def shutting_down() -> UnavailableError:
    return UnavailableError("shutting-down", "The service is shutting down.", "Try again.")
