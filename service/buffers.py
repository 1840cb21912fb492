"""Bounds the bytes of all the bodies that the server holds, in every encoding.

An upload that finds no room is refused. An answer waits for room, in its worker. The oldest answer
never waits, since the room may be full of uploads that wait for that very worker. So the limit is
passed by one answer at most, with its compressed copy.
"""

import asyncio
import contextlib
from typing import Any, TypeVar

from service.problems import UnavailableError

T = TypeVar("T")

_MOST_BYTES_WITHOUT_WAITING = 1 << 16  # A socket's own buffer is larger.


class Buffers:
    def __init__(self, limit: int, wait_seconds: float) -> None:
        self.limit, self.wait_seconds, self.used = limit, wait_seconds, 0
        self.answering: dict[Lease, asyncio.Event] = {}
        """The leases of large answers, oldest first, each with what tells it to look again."""


class Lease:
    """One request's share. A request that is alone always has room, or it could never succeed."""

    def __init__(self, buffers: Buffers) -> None:
        self._buffers, self._held, self._users = buffers, 0, 1

    def check(self, size: int) -> None:
        if not self._fits(size) and self._buffers.used > self._held:
            raise _full()

    def take(self, size: int) -> None:
        self.check(size)
        self.add(size)

    async def reserve(self, size: int) -> None:
        """Takes room for an answer, as soon as there is some."""
        if size > _MOST_BYTES_WITHOUT_WAITING:
            answering = self._buffers.answering
            changed = answering.setdefault(self, asyncio.Event())
            try:
                async with asyncio.timeout(self._buffers.wait_seconds):
                    while not self._fits(size) and next(iter(answering)) is not self:
                        changed.clear()
                        await changed.wait()
            except TimeoutError:
                raise _full() from None
        self.add(size)

    def add(self, size: int) -> None:
        """Changes the share without asking: for memory that is already spent, or given back."""
        self._buffers.used += size
        self._held += size
        if size < 0:
            for changed in self._buffers.answering.values():
                changed.set()

    def hold(self, size: int) -> None:
        self.add(size - self._held)

    def outlast(self, work: asyncio.Future[T]) -> asyncio.Future[T]:
        """Keeps the share until the work ends, which may be after its client has left."""
        self._users += 1
        work.add_done_callback(self._forget)
        return work

    def close(self) -> None:
        self._users -= 1
        if not self._users:
            self._buffers.answering.pop(self, None)
            self.hold(0)

    def _forget(self, work: asyncio.Future[Any]) -> None:
        with contextlib.suppress(asyncio.CancelledError):
            work.exception()  # If its client has left, its failure concerns nobody.
        self.close()

    def _fits(self, size: int) -> bool:
        return self._buffers.used + size <= self._buffers.limit


def _full() -> UnavailableError:
    message = "The service holds as many bodies as it has room for."
    return UnavailableError("buffers-full", message, "Try again after Retry-After seconds.")
