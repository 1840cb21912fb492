"""The server's end of one worker process."""

import asyncio
import contextlib
import logging
import mmap
import os
import socket
import subprocess
import sys
from collections.abc import Sequence

import msgspec

from service.crashes import Witness
from service.protocol import OUT_OF_MEMORY, READY, SIZES, Answer, Bounds, Job, preamble

# The server's own import path, so that no package in the current folder can stand in for ours.
_BOOT = "import sys; sys.path[:] = sys.argv[2:]; from service.worker import main; main(sys.argv[1])"
_LARGE = 1 << 20
_QUICKLY_ZEROED = 4 << 20

_log = logging.getLogger(__name__)


class Worker:
    def __init__(self, bounds: Bounds) -> None:
        command = [sys.executable, "-c", _BOOT, msgspec.json.encode(bounds).decode(), *sys.path]
        self._socket, theirs = socket.socketpair()
        self._socket.setblocking(False)
        with theirs:
            for end in (self._socket, theirs):
                end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _LARGE)
            # In a session of its own, Ctrl-C spares it, and the server can finish its requests.
            self.process = subprocess.Popen(
                command, stdin=theirs.fileno(), stderr=subprocess.PIPE, start_new_session=True
            )
        # What it prints stays out of the log: it is not JSON, and may quote a graph.
        assert self.process.stderr
        self._stderr, self._witness = self.process.stderr, Witness(self.process.pid)
        self._has_started = False
        os.set_blocking(self._stderr.fileno(), False)
        asyncio.get_running_loop().add_reader(self._stderr.fileno(), self._listen)

    @property
    def ran_out_of_memory(self) -> bool:
        return self.process.returncode == OUT_OF_MEMORY or self._witness.out_of_memory

    @property
    def fate(self) -> str:
        if self.ran_out_of_memory:
            return "ran out of memory"
        return "crashed" if self._witness.crashed else f"ended with {self.process.returncode}"

    async def wait_until_ready(self) -> None:
        try:
            await self.receive(len(READY))
        except OSError:
            if not self._has_started:  # It has seen no graph.
                await self.stop()
                reason = self._witness.last_words.decode(errors="replace").strip()
                _log.error("A worker did not start: %s", reason.rpartition("\n")[2])
            raise
        self._has_started = True

    async def ask(self, job: Job, chunks: Sequence[bytes]) -> tuple[Answer, int]:
        """The answer's head, and the size of its body, which is the next thing to receive."""
        loop = asyncio.get_running_loop()
        await loop.sock_sendall(self._socket, preamble(job, sum(map(len, chunks))))
        for chunk in chunks:
            await loop.sock_sendall(self._socket, chunk)
            await asyncio.sleep(0)  # While the worker keeps up, sending alone would never yield.
        head_size, body_size = SIZES.unpack(await self.receive(SIZES.size))
        return msgspec.msgpack.decode(await self.receive(head_size), type=Answer), body_size

    async def stop(self) -> None:
        self.process.kill()
        self._socket.close()
        while self.process.poll() is None:
            await asyncio.sleep(0.005)
        if not self._stderr.closed:
            self._listen()
            asyncio.get_running_loop().remove_reader(self._stderr.fileno())
            self._stderr.close()

    def end_if_stuck(self) -> None:
        if self.process.returncode is None:
            self._witness.look()
            if self._witness.crashed:
                self.process.kill()

    def _listen(self) -> None:
        with contextlib.suppress(BlockingIOError):
            data = os.read(self._stderr.fileno(), _LARGE)
            self._witness.hear(data)
            if not data:
                asyncio.get_running_loop().remove_reader(self._stderr.fileno())
            elif self._witness.crashed:
                self.process.kill()

    async def receive(self, size: int) -> memoryview:
        # A large bytearray is zeroed at once, on the event loop; a mapping only as it fills.
        rest = whole = memoryview(
            bytearray(size) if size < _QUICKLY_ZEROED else mmap.mmap(-1, size, mmap.MAP_PRIVATE)
        )
        while rest:
            received = await asyncio.get_running_loop().sock_recv_into(self._socket, rest)
            if not received:
                raise ConnectionResetError("The worker has ended.")
            rest = rest[received:]
        return whole
