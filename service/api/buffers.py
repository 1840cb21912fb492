"""Bounds the bytes of all the request and response bodies that the server holds."""

from service.problems import UnavailableError


class Buffers:
    def __init__(self, limit: int) -> None:
        self.limit, self.used = limit, 0


class Lease:
    """One request's share. A request that is alone always has room, or it could never succeed."""

    def __init__(self, buffers: Buffers) -> None:
        self._buffers, self._held = buffers, 0

    def check(self, size: int) -> None:
        used = self._buffers.used
        if used + size > self._buffers.limit and used > self._held:
            message = "The service holds as many bodies as it has room for."
            raise UnavailableError("buffers-full", message, "Try again after Retry-After seconds.")

    def take(self, size: int) -> None:
        self.check(size)
        self.hold(self._held + size)

    def hold(self, size: int) -> None:
        """Sets the share without asking: for memory that is already spent, or given back."""
        self._buffers.used += size - self._held
        self._held = size
