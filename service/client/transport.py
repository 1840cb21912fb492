"""One HTTP exchange. It follows no redirect and uses no proxy, so the token goes to one place."""

import contextlib
import http.client
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from partitioner.diagnostics import MalformedInputError, UsageError
from service.compression import GZIP, IDENTITY, ZSTD, Bytes, decode, slices

_CONNECT_SECONDS = 10
_SLICE_BYTES = 1 << 18


class Response(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes


class Transport:
    def __init__(self, url: str, timeout: float) -> None:
        kinds = {"http": http.client.HTTPConnection, "https": http.client.HTTPSConnection}
        try:
            parts = urlsplit(url)
            self._kind, self._address = kinds[parts.scheme], parts.netloc
            if not parts.hostname or parts.port == 0 or parts.query or "@" in parts.netloc:
                raise ValueError(url)
            parts.hostname.encode("idna")
            http.client.HTTPConnection(self._address)  # Checks the address, and does not connect.
        except (KeyError, ValueError, http.client.InvalidURL):
            fix = "Write it as http://HOST:PORT or https://HOST/PREFIX, with no password or query."
            raise UsageError("bad-arguments", "The server's URL is not valid.", fix) from None
        self._prefix, self._timeout = quote(parts.path.rstrip("/"), safe="/%"), timeout

    def exchange(
        self,
        path: str,
        headers: dict[str, str],
        body: bytes | None,
        on_progress: Callable[[str], None],
    ) -> Response:
        """A GET if there is no body. Raises OSError or HTTPException unless the answer is whole."""
        connection = self._kind(self._address, timeout=min(self._timeout, _CONNECT_SECONDS))
        with contextlib.closing(connection):
            connection.connect()
            connection.sock.settimeout(self._timeout)
            # A server that refuses early may hang up in mid-upload, and its answer says why.
            with contextlib.suppress(BrokenPipeError, ConnectionResetError):
                if body is None:
                    connection.request("GET", self._prefix + path, headers=headers)
                else:
                    headers = {**headers, "Content-Length": str(len(body))}
                    connection.request(
                        "POST", self._prefix + path, _paced(body, on_progress), headers
                    )
            on_progress("waiting")
            response = connection.getresponse()
            return Response(response.status, response.headers, _content(response))


def _paced(body: bytes, on_progress: Callable[[str], None]) -> Iterator[Bytes]:
    for index, part in enumerate(slices(body, _SLICE_BYTES)):
        on_progress(f"sending {100 * index * _SLICE_BYTES // len(body)}%")
        yield part


def _content(response: http.client.HTTPResponse) -> bytes:
    encoding = response.headers.get("Content-Encoding", IDENTITY).lower()
    if encoding not in (IDENTITY, GZIP, ZSTD):
        raise http.client.HTTPException("the answer has an unknown encoding")
    is_delimited = response.length is not None or response.chunked or encoding != IDENTITY
    if response.status == 200 and not is_delimited:
        raise http.client.HTTPException("the answer has no length, so it may be cut short")
    try:
        return b"".join(decode([response.read()], encoding))
    except MalformedInputError:
        raise http.client.HTTPException("the answer is damaged") from None
