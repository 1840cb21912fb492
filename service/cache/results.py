"""Gets a job's result: from the store, from an identical job in flight, or from a worker."""

import asyncio
import functools
import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol, TypeVar

import msgspec

import partitioner
import service
from service.cache.embedded import EmbeddedStore
from service.cache.entries import Reply, seal, unseal
from service.cache.flights import Flights
from service.compression import IDENTITY, decode
from service.keys import result_key
from service.pool import Pool, WorkerLostError
from service.protocol import Job
from service.settings import Settings

T = TypeVar("T")

_MOST_INLINE_BYTES = 1 << 16


class Store(Protocol):
    """Never raises: a failure is a miss, and is counted."""

    errors: int

    async def get(self, name: str) -> bytes | None: ...
    async def put(self, name: str, entry: bytes) -> None: ...
    async def aclose(self) -> None: ...


async def off_loop(size: int, work: Callable[[], T]) -> T:
    """Hashes or compresses `size` bytes in a thread, unless getting there would take longer."""
    return work() if size <= _MOST_INLINE_BYTES else await asyncio.to_thread(work)


class Results:
    def __init__(self, settings: Settings, pool: Pool) -> None:
        self.events: Counter[str] = Counter()
        self.store: Store = EmbeddedStore(settings.cache_bytes)
        self._prefix = ""
        if settings.cache_url:
            from service.cache.shared import SharedStore

            url = settings.cache_url.get_secret_value()
            self.store = SharedStore(
                url, settings.cache_ttl_seconds, settings.cache_timeout_seconds
            )
            self._prefix = f"tpu-partitioner:{_build_id(settings)}:"
        self._pool, self._most_body_bytes = pool, settings.max_body_bytes
        self._flights: Flights[Reply] = Flights()

    async def aclose(self) -> None:
        await self.store.aclose()

    async def key_of(self, job: Job, chunks: Sequence[bytes]) -> str:
        content = decode(chunks, job.encoding, self._most_body_bytes)
        size = sum(map(len, chunks)) if job.encoding == IDENTITY else _MOST_INLINE_BYTES + 1
        return await off_loop(
            size, lambda: result_key(job.operation, job.options, job.content_type, content)
        )

    async def compute(self, job: Job, chunks: Sequence[bytes]) -> Reply:
        """With no cache: nothing is hashed, compressed or copied."""
        answer, body = await self._pool.run(job, chunks)
        return Reply(answer, len(body), {IDENTITY: body})

    async def find(self, key: str) -> Reply | None:
        name = self._prefix + key
        sealed = await self.store.get(name)
        if sealed is None:
            self.events["miss"] += 1
            return None
        reply = await off_loop(len(sealed), lambda: unseal(name, sealed))
        self.events["hit" if reply else "corrupt"] += 1
        return reply

    async def find_or_compute(self, key: str, job: Job, chunks: Sequence[bytes]) -> Reply:
        work = functools.partial(self._fill, key, job, chunks)
        if not self._flights.has(key):
            return await self._flights.share(key, work)
        try:
            reply = await self._flights.share(key, work)
        except WorkerLostError as error:  # That costs the request whose job it was, and no other.
            error.__traceback__ = None
            reply = await self._flights.share(key, work)
        self.events["shared"] += 1
        return msgspec.structs.replace(reply, source="shared")

    async def _fill(self, key: str, job: Job, chunks: Sequence[bytes]) -> Reply:
        if found := await self.find(key):
            return found
        reply = await self.compute(job, chunks)
        reply.source = "miss"
        if reply.answer.status == 200:
            name = self._prefix + key
            await self.store.put(name, await off_loop(reply.size, lambda: seal(name, reply)))
        return reply


def _build_id(settings: Settings) -> str:
    """Keeps instances apart that have one version number, but other code or other limits."""
    digest = hashlib.sha256(msgspec.json.encode(settings.bounds.limits))
    for package in (partitioner, service):
        for path in sorted(Path(package.__path__[0]).rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
