"""A fixed number of worker processes, each of which can be replaced alone, and their queue."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Coroutine, Sequence
from typing import Self, TypeVar

from partitioner.diagnostics import TooLargeError
from service import PREFIX
from service.buffers import Lease
from service.problems import OutOfTimeError, UnavailableError
from service.process import Worker
from service.protocol import Answer, Bounds, Job

T = TypeVar("T")

_READY_SECONDS = 60
_PAUSE_SECONDS = 1
# An abandoned job may finish within this, which is cheaper than starting a new worker.
_GRACE_SECONDS = 0.25

_log = logging.getLogger(__name__)


class WorkerLostError(UnavailableError):
    """The worker ended before it had answered."""

    def __init__(self) -> None:
        message = "The process that worked on this graph ended before it answered."
        fix = "Try again. If it happens again, give the service more memory."
        super().__init__(code="worker-lost", message=message, fix=fix)


class Pool:
    """Use it with `async with`. A worker counts as idle only once it has collected its garbage."""

    def __init__(self, size: int, queue_size: int, queue_seconds: float, bounds: Bounds) -> None:
        self.workers: list[Worker] = []
        self.waiting = self.busy = self.replaced = 0
        self._size, self._queue_size, self._queue_seconds = size, queue_size, queue_seconds
        self._bounds = bounds
        # Last in, first out: under light load one worker stays warm and the others stay small.
        self._idle: list[Worker] = []
        self._turn = asyncio.Semaphore(0)  # Counts the idle, and serves waiters in order.
        self._starting = 0
        self._chores: set[asyncio.Task[object]] = set()

    @property
    def alive(self) -> int:
        return self._size - self._starting

    async def __aenter__(self) -> Self:
        self.workers = [Worker(self._bounds) for _ in range(self._size)]
        for worker in self.workers:
            await worker.wait_until_ready()
            self._offer(worker)
        self._in_background(self._patrol())
        return self

    async def __aexit__(self, *_: object) -> None:
        while self._chores:  # A cancelled job starts one more chore.
            for chore in self._chores:
                chore.cancel()
            await asyncio.wait(self._chores)
        await asyncio.gather(*(worker.stop() for worker in self.workers))

    async def run(
        self, job: Job, chunks: Sequence[bytes], lease: Lease
    ) -> tuple[Answer, memoryview]:
        """Waits for a worker, and gives it the chunks as one body."""
        start = time.perf_counter()
        worker = await self._take()
        waited = time.perf_counter() - start
        self.busy += 1
        work = lease.outlast(self._in_background(self._work(worker, job, chunks, lease)))
        try:
            answer, body = await asyncio.shield(work)
        except asyncio.CancelledError:
            asyncio.get_running_loop().call_later(_GRACE_SECONDS, work.cancel)
            raise
        answer.seconds = {"queue": waited, **answer.seconds}
        return answer, body

    async def _take(self) -> Worker:
        if self.waiting + self.busy < self._size + self._queue_size:
            self.waiting += 1
            try:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(self._queue_seconds):
                        return await self._next_idle()
            finally:
                self.waiting -= 1
        fix = "Try again after Retry-After seconds, or add workers or instances."
        raise UnavailableError("queue-full", "Too many requests are waiting for a worker.", fix)

    async def _next_idle(self) -> Worker:
        while True:
            await self._turn.acquire()
            worker = self._idle.pop()
            if worker.process.poll() is None:
                return worker
            self._in_background(self._replace(worker))  # It died idle, which no request need know.

    async def _work(
        self, worker: Worker, job: Job, chunks: Sequence[bytes], lease: Lease
    ) -> tuple[Answer, memoryview]:
        # Unless it has answered: a worker in mid-job would give the next request this one's answer.
        afterwards = self._replace
        try:
            async with asyncio.timeout(self._bounds.seconds):
                answer, size = await worker.ask(job, chunks)
            await lease.reserve(size)
            async with asyncio.timeout(self._bounds.seconds):
                body = await worker.receive(size)
            afterwards = self._release
            return answer, body
        except TimeoutError:
            message = f"The work took more than {self._bounds.seconds:g} seconds."
            fix = f"Raise {PREFIX}MAX_SECONDS on the service, or use `tpu-partitioner run`."
            raise OutOfTimeError("time-limit", message, fix) from None
        except OSError:
            await worker.stop()
            if not worker.ran_out_of_memory:
                raise WorkerLostError from None
            message = f"The work needs more than {self._bounds.memory_bytes:,} bytes of memory."
            fix = f"Raise {PREFIX}MAX_MEMORY_BYTES on the service, or use `tpu-partitioner run`."
            raise TooLargeError("memory-limit", message, fix) from None
        finally:
            self.busy -= 1
            self._in_background(afterwards(worker))

    async def _release(self, worker: Worker) -> None:
        if not await self._offer_when_ready(worker):
            await self._replace(worker)

    async def _replace(self, worker: Worker) -> None:
        slot = self.workers.index(worker)
        self._starting += 1
        while True:
            await worker.stop()
            self.replaced += 1
            _log.warning("Replacing a worker that %s.", worker.fate)
            with contextlib.suppress(OSError):
                self.workers[slot] = worker = Worker(self._bounds)
                if await self._offer_when_ready(worker):
                    self._starting -= 1
                    return
            await asyncio.sleep(_PAUSE_SECONDS)

    async def _offer_when_ready(self, worker: Worker) -> bool:
        try:
            async with asyncio.timeout(_READY_SECONDS):
                await worker.wait_until_ready()
        except OSError:
            return False
        self._offer(worker)
        return True

    def _offer(self, worker: Worker) -> None:
        self._idle.append(worker)
        self._turn.release()

    async def _patrol(self) -> None:
        """Ends workers that are stuck for lack of memory, and replaces those that died idle."""
        while True:
            await asyncio.sleep(_PAUSE_SECONDS)
            for worker in self.workers:
                worker.end_if_stuck()
            for worker in list(self._idle):
                if worker.process.poll() is not None and not self._turn.locked():
                    await self._turn.acquire()
                    self._idle.remove(worker)
                    self._in_background(self._replace(worker))

    def _in_background(self, work: Coroutine[None, None, T]) -> asyncio.Task[T]:
        chore = asyncio.create_task(work)
        self._chores.add(chore)
        chore.add_done_callback(self._forget)
        return chore

    def _forget(self, chore: asyncio.Task[object]) -> None:
        self._chores.discard(chore)
        if not chore.cancelled():
            chore.exception()  # An abandoned job's failure concerns nobody.
