"""A store that instances share: Redis or Valkey. Whatever goes wrong with it is a miss."""

import asyncio
import logging
import re
import time
from collections.abc import Awaitable, Callable

from redis.asyncio import BlockingConnectionPool, Redis
from redis.exceptions import ResponseError

from partitioner.diagnostics import UsageError
from service import PREFIX

_MOST_ENTRY_BYTES = 16 << 20  # The client library copies an entry on the event loop.
_CONNECTIONS = 16
_REST_SECONDS = 2

_log = logging.getLogger(__name__)


class SharedStore:
    def __init__(self, url: str, ttl_seconds: int, timeout_seconds: float) -> None:
        try:
            connections = BlockingConnectionPool.from_url(
                re.sub("^valkey", "redis", url), max_connections=_CONNECTIONS
            )
        except ValueError:  # Its text may quote the password.
            message = f"{PREFIX}CACHE_URL has a bad value."
            fix = "Use redis://HOST:PORT/DB, rediss://, valkey://, valkeys:// or unix://."
            raise UsageError("bad-setting", message, fix) from None
        self.errors = 0
        self._client = Redis.from_pool(connections)
        self._ttl_seconds, self._timeout_seconds = ttl_seconds, timeout_seconds
        self._resting_until = 0.0

    async def get(self, name: str) -> bytes | None:
        entry = await self._attempt(lambda: self._client.get(name))
        return entry if isinstance(entry, bytes) else None

    async def put(self, name: str, entry: bytes) -> None:
        if len(entry) <= _MOST_ENTRY_BYTES:
            await self._attempt(lambda: self._client.set(name, entry, ex=self._ttl_seconds))

    async def aclose(self) -> None:
        await self._attempt(self._client.aclose)

    async def _attempt(self, command: Callable[[], Awaitable[object]]) -> object:
        if time.monotonic() < self._resting_until:
            return None
        try:
            async with asyncio.timeout(self._timeout_seconds):
                return await command()
        except Exception as error:
            self.errors += 1
            _log.warning("The cache failed with %s.", type(error).__name__)
            # If it is down, not every request should wait. If it is full, it can still be read.
            if not isinstance(error, ResponseError):
                self._resting_until = time.monotonic() + _REST_SECONDS
            return None
