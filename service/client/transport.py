"""HTTP with retries. It follows no redirect and uses no proxy, so the token goes to one place."""

import contextlib
import random
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Self

import urllib3
from urllib3.exceptions import InvalidHeader, MaxRetryError, ProtocolError

from partitioner.diagnostics import MalformedInputError, UsageError
from service.compression import GZIP, IDENTITY, ZSTD, Bytes, decode, slices

_CONNECT_SECONDS = 10  # urllib3 also gives each slice of an upload this long.
_SLICE_BYTES = 1 << 16
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS, _LONGEST_RETRY_AFTER = 0.25, 10, 120
_MOST_RETRIES = 500  # urllib3 recurses once for each.

Show = Callable[[str], None]


class Response(NamedTuple):
    status: int
    headers: urllib3.HTTPHeaderDict
    body: bytes


class NoAnswerError(Exception):
    """No try got a whole answer. Its text is the last one's reason."""


class _Retry(urllib3.Retry):
    show: Show

    def new(self, **changes: Any) -> Self:
        retry = super().new(**changes)
        retry.show = self.show
        return retry

    def increment(self, *arguments: Any, **named: Any) -> Self:
        """A proxy's 504 may pass. The service's own means that the graph takes too long."""
        response = named.get("response")
        if response and response.status == 504 and "Partitioner-Version" in response.headers:
            raise MaxRetryError(named["_pool"], None)
        return super().increment(*arguments, **named)

    def sleep(self, response: urllib3.BaseHTTPResponse | None = None) -> None:
        """At random, so that clients which were refused together do not return together."""
        backoff = min(_FIRST_PAUSE_SECONDS * 2 ** (len(self.history) - 1), _LONGEST_PAUSE_SECONDS)
        pause = backoff * random.uniform(0.5, 1)
        with contextlib.suppress(InvalidHeader, ValueError):
            pause += (response and self.get_retry_after(response)) or 0
        self.show(f"retrying in {pause:.1f} s")
        time.sleep(pause)


class _Upload:
    """A body that shows its progress, and that each try can read from the start."""

    def __init__(self, body: bytes, show: Show) -> None:
        self._body, self._show = body, show

    def __iter__(self) -> Iterator[Bytes]:
        for index, part in enumerate(slices(self._body, _SLICE_BYTES)):
            self._show(f"sending {100 * index * _SLICE_BYTES // len(self._body)}%")
            yield part
        self._show("waiting")


class Transport:
    def __init__(self, url: str, timeout: float, connections: int) -> None:
        try:
            parts = urllib3.util.parse_url(url)
            if not parts.scheme or parts.port == 0 or parts.query or parts.auth:
                raise ValueError(url)
            (parts.host or "").encode("idna")
            patience = urllib3.Timeout(connect=min(timeout, _CONNECT_SECONDS), read=timeout)
            pools = urllib3.PoolManager(timeout=patience, maxsize=connections)
            self._pool = pools.connection_from_url(url)
        except ValueError:
            fix = "Write it as http://HOST:PORT or https://HOST/PREFIX, with no password or query."
            raise UsageError("bad-arguments", "The server's URL is not valid.", fix) from None
        self._prefix = (parts.path or "").rstrip("/")

    def exchange(
        self, path: str, headers: dict[str, str], body: bytes | None, retries: int, show: Show
    ) -> Response:
        """With no body it is a GET, whose refusal is not retried, since an upload follows it."""
        retry = _Retry(
            min(retries, _MOST_RETRIES),
            allowed_methods=None,
            status_forcelist=() if body is None else (408, 429, 502, 503, 504),
            raise_on_status=False,
            respect_retry_after_header=False,  # Or it would also retry a 413 that has the header.
            retry_after_max=_LONGEST_RETRY_AFTER,
        )
        retry.show = show
        method, upload = ("GET", None) if body is None else ("POST", _Upload(body, show))
        if body is not None:
            headers = {**headers, "Content-Length": str(len(body))}
        try:
            return self._whole(method, self._prefix + path, upload, headers, retry)
        except MaxRetryError as error:
            raise NoAnswerError(_reason(error.reason or error)) from None

    def _whole(
        self, method: str, url: str, body: Any, headers: dict[str, str], retry: urllib3.Retry
    ) -> Response:
        # urllib3's own decoding takes gzip that is cut short, and does not retry damaged zstd.
        response = self._pool.urlopen(
            method, url, body, headers, retry, redirect=False, decode_content=False
        )
        try:
            return Response(response.status, response.headers, _content(response))
        except ProtocolError as error:
            retry = (response.retries or retry).increment(method, url, error=error)
        retry.sleep()
        return self._whole(method, url, body, headers, retry)


def _content(response: urllib3.BaseHTTPResponse) -> bytes:
    encoding = response.headers.get("Content-Encoding", IDENTITY).lower()
    if encoding not in (IDENTITY, GZIP, ZSTD):
        raise ProtocolError("the answer has an unknown encoding")
    is_delimited = response.length_remaining is not None or response.chunked or encoding != IDENTITY
    if response.status == 200 and not is_delimited:
        raise ProtocolError("the answer has no length, so it may be cut short")
    try:
        return b"".join(decode([response.data or b""], encoding))
    except MalformedInputError:
        raise ProtocolError("the answer is damaged") from None


def _reason(error: BaseException) -> str:
    """The system's own words, without urllib3's wrappers and their reprs."""
    inner = error.__cause__ or next((e for e in error.args if isinstance(e, Exception)), None)
    return _reason(inner) if inner else getattr(error, "strerror", None) or str(error)
