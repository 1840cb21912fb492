"""The default store: this process's memory."""

from cachetools import LRUCache

_OVERHEAD_BYTES = 400  # An entry's name and bookkeeping.


def _size(entry: bytes) -> int:
    return len(entry) + _OVERHEAD_BYTES


class EmbeddedStore:
    errors = 0

    def __init__(self, most_bytes: int) -> None:
        self.entries: LRUCache[str, bytes] = LRUCache(most_bytes, _size)

    async def get(self, name: str) -> bytes | None:
        return self.entries.get(name)

    async def put(self, name: str, entry: bytes) -> None:
        if _size(entry) <= self.entries.maxsize:
            self.entries[name] = entry

    async def aclose(self) -> None:
        self.entries.clear()
