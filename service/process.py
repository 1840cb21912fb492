"""The server's end of one worker process."""

import asyncio
import mmap
import socket
import subprocess
import sys
from collections.abc import Sequence

import msgspec

from service.protocol import READY, SIZES, Answer, Bounds, Job, preamble

# The server's own import path, so that no package in the current folder can stand in for ours.
_BOOT = "import sys; sys.path[:] = sys.argv[2:]; from service.worker import main; main(sys.argv[1])"
_LARGE = 1 << 20
_QUICKLY_ZEROED = 4 << 20


class Worker:
    def __init__(self, bounds: Bounds) -> None:
        command = [sys.executable, "-c", _BOOT, msgspec.json.encode(bounds).decode(), *sys.path]
        self._socket, theirs = socket.socketpair()
        self._socket.setblocking(False)
        with theirs:
            for end in (self._socket, theirs):
                end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _LARGE)
            # In a session of its own, Ctrl-C spares it, and the server can finish its requests.
            self.process = subprocess.Popen(command, stdin=theirs.fileno(), start_new_session=True)

    async def wait_until_ready(self) -> None:
        await self._receive(len(READY))

    async def ask(self, job: Job, chunks: Sequence[bytes]) -> tuple[Answer, memoryview]:
        loop = asyncio.get_running_loop()
        await loop.sock_sendall(self._socket, preamble(job, sum(map(len, chunks))))
        for chunk in chunks:
            await loop.sock_sendall(self._socket, chunk)
            await asyncio.sleep(0)  # While the worker keeps up, sending alone would never yield.
        head_size, body_size = SIZES.unpack(await self._receive(SIZES.size))
        message = await self._receive(head_size + body_size)
        return msgspec.msgpack.decode(message[:head_size], type=Answer), message[head_size:]

    async def stop(self) -> None:
        self.process.kill()
        self._socket.close()
        while self.process.poll() is None:
            await asyncio.sleep(0.005)

    async def _receive(self, size: int) -> memoryview:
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
