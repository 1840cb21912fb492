"""Gets a job's result: from the store, from an identical job in flight, or from a worker."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol, TypeVar

import msgspec

import partitioner
import service
from service.buffers import Lease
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
_MOST_BYTES_KEPT_PLAIN = 1 << 20


class Store(Protocol):
    """Never raises: a failure is a miss, and is counted."""

    errors: int

    async def get(self, name: str) -> bytes | None: ...
    async def put(self, name: str, entry: bytes) -> None: ...
    async def aclose(self) -> None: ...


async def off_loop(size: int, work: Callable[[], T], lease: Lease) -> T:
    """Hashes or compresses `size` bytes in a thread, unless getting there would take longer."""
    if size <= _MOST_INLINE_BYTES:
        return work()
    thread = asyncio.get_running_loop().run_in_executor(None, work)
    return await asyncio.shield(lease.outlast(thread))  # A thread cannot be cancelled.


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

    async def key_of(self, job: Job, chunks: Sequence[bytes], lease: Lease) -> str:
        content = decode(chunks, job.encoding, self._most_body_bytes)
        size = sum(map(len, chunks)) if job.encoding == IDENTITY else _MOST_INLINE_BYTES + 1
        request = job.operation, job.options, job.content_type, content, job.parameters
        return await off_loop(size, lambda: result_key(*request), lease)

    async def compute(self, job: Job, chunks: Sequence[bytes], lease: Lease) -> Reply:
        """With no cache: nothing is hashed, compressed or copied."""
        answer, body = await self._pool.run(job, chunks, lease)
        return Reply(answer, len(body), {IDENTITY: body})

    async def find(self, key: str, lease: Lease) -> Reply | None:
        name = self._prefix + key
        sealed = await self.store.get(name)
        if sealed is None:
            self.events["miss"] += 1
            return None
        lease.take(len(sealed))  # The store may drop it while we still hold it.
        reply = await off_loop(len(sealed), lambda: unseal(name, sealed), lease)
        self.events["hit" if reply else "corrupt"] += 1
        return reply

    async def find_or_compute(
        self, key: str, job: Job, chunks: Sequence[bytes], lease: Lease
    ) -> Reply:
        def work() -> asyncio.Future[Reply]:
            return lease.outlast(asyncio.create_task(self._fill(key, job, chunks, lease)))

        if not self._flights.has(key):
            return await self._flights.share(key, work)
        try:
            reply = await self._flights.share(key, work)
        except WorkerLostError as error:  # That costs the request whose job it was, and no other.
            error.__traceback__ = None
            reply = await self._flights.share(key, work)
        self.events["shared"] += 1
        lease.add(reply.held)  # The request that computed it may end first.
        return msgspec.structs.replace(reply, source="shared")

    async def _fill(self, key: str, job: Job, chunks: Sequence[bytes], lease: Lease) -> Reply:
        if found := await self.find(key, lease):
            return found
        reply = await self.compute(job, chunks, lease)
        reply.source = "miss"
        if reply.answer.status == 200:
            name = self._prefix + key
            await lease.reserve(reply.size)  # It may not compress at all.
            sealed = await off_loop(reply.size, lambda: seal(name, reply), lease)
            if reply.size > _MOST_BYTES_KEPT_PLAIN:  # Or a client of gzip would cost three copies.
                del reply.bodies[IDENTITY]
            lease.add(reply.held - 2 * reply.size)
            await self.store.put(name, sealed)
        return reply


def _build_id(settings: Settings) -> str:
    """Keeps instances apart that have one version number, but other code or other limits."""
    digest = hashlib.sha256(msgspec.json.encode(settings.bounds.limits))
    for package in (partitioner, service):
        for path in sorted(Path(package.__path__[0]).rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
