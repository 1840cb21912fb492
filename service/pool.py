"""A fixed number of worker processes, each of which can be replaced alone."""

import asyncio
import logging
import socket
import subprocess
import sys
from collections.abc import Coroutine, Sequence
from typing import Self

import msgspec

from service.protocol import READY, SIZES, Answer, Job, preamble

# The server's own import path, so that no package in the current folder can stand in for ours.
_BOOT = "import sys; sys.path[:] = sys.argv[1:]; from service.worker import main; main()"
_RESTART_PAUSE_SECONDS = 1

_log = logging.getLogger(__name__)


class WorkerLostError(Exception):
    """The worker ended before it had answered."""


class Worker:
    """The server's end of one process."""

    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair()
        self._socket.setblocking(False)
        with theirs:
            # In a session of its own, Ctrl-C spares it, and the server can finish its requests.
            command = [sys.executable, "-c", _BOOT, *sys.path]
            self.process = subprocess.Popen(command, stdin=theirs.fileno(), start_new_session=True)

    async def wait_until_ready(self) -> None:
        await self._receive(len(READY))

    async def ask(self, job: Job, chunks: Sequence[bytes]) -> tuple[Answer, memoryview]:
        for chunk in (preamble(job, sum(map(len, chunks))), *chunks):
            await asyncio.get_running_loop().sock_sendall(self._socket, chunk)
        head_size, body_size = SIZES.unpack(await self._receive(SIZES.size))
        message = await self._receive(head_size + body_size)
        return msgspec.msgpack.decode(message[:head_size], type=Answer), message[head_size:]

    async def stop(self) -> None:
        self.process.kill()
        self._socket.close()
        await asyncio.to_thread(self.process.wait)

    async def _receive(self, size: int) -> memoryview:
        rest = whole = memoryview(bytearray(size))
        while rest:
            received = await asyncio.get_running_loop().sock_recv_into(self._socket, rest)
            if not received:
                raise ConnectionResetError("The worker has ended.")
            rest = rest[received:]
        return whole


class Pool:
    """Use it with `async with`. A worker counts as idle only once it has collected its garbage."""

    def __init__(self, size: int) -> None:
        self.workers: list[Worker] = []
        self._size = size
        # Last in, first out: under light load one worker stays warm and the others stay small.
        self._idle: asyncio.LifoQueue[Worker] = asyncio.LifoQueue()
        self._chores: set[asyncio.Task[None]] = set()

    async def __aenter__(self) -> Self:
        self.workers = [Worker() for _ in range(self._size)]
        for worker in self.workers:
            await worker.wait_until_ready()
            self._idle.put_nowait(worker)
        return self

    async def __aexit__(self, *_: object) -> None:
        for chore in self._chores:
            chore.cancel()
        await asyncio.gather(*self._chores, return_exceptions=True)
        await asyncio.gather(*(worker.stop() for worker in self.workers))

    async def run(self, job: Job, chunks: Sequence[bytes]) -> tuple[Answer, memoryview]:
        """Waits for a worker, and gives it the chunks as one body."""
        worker = await self._idle.get()
        while worker.process.poll() is not None:  # It died while idle, which no request need know.
            self._in_background(self._replace(worker))
            worker = await self._idle.get()
        try:
            reply = await worker.ask(job, chunks)
        except BaseException as error:
            # Cancelled too: a worker in mid-job would give the next request this one's answer.
            self._in_background(self._replace(worker))
            if isinstance(error, OSError):
                raise WorkerLostError from error
            raise
        self._in_background(self._release(worker))
        return reply

    async def _release(self, worker: Worker) -> None:
        try:
            await worker.wait_until_ready()
        except OSError:
            await self._replace(worker)
        else:
            self._idle.put_nowait(worker)

    async def _replace(self, worker: Worker) -> None:
        slot = self.workers.index(worker)
        while True:
            await worker.stop()
            _log.warning("Replacing a worker that ended with %s.", worker.process.returncode)
            try:
                self.workers[slot] = worker = Worker()
                await worker.wait_until_ready()
            except OSError:
                await asyncio.sleep(_RESTART_PAUSE_SECONDS)
            else:
                self._idle.put_nowait(worker)
                return

    def _in_background(self, work: Coroutine[None, None, None]) -> None:
        chore = asyncio.create_task(work)
        self._chores.add(chore)
        chore.add_done_callback(self._chores.discard)
