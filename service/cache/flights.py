"""Lets concurrent callers share one computation."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass
class _Flight(Generic[T]):
    task: asyncio.Future[T]
    callers: int = 0


class Flights(Generic[T]):
    """The work goes on while any caller waits for it, and is cancelled when the last one leaves."""

    def __init__(self) -> None:
        self._flights: dict[str, _Flight[T]] = {}

    def has(self, key: str) -> bool:
        return key in self._flights and not self._flights[key].task.done()

    async def share(self, key: str, work: Callable[[], asyncio.Future[T]]) -> T:
        if not self.has(key):
            self._flights[key] = _Flight(work())
        flight = self._flights[key]
        flight.callers += 1
        try:
            return await asyncio.shield(flight.task)
        finally:
            flight.callers -= 1
            if not flight.callers:
                flight.task.cancel()
                if self._flights.get(key) is flight:
                    del self._flights[key]
