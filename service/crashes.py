"""Tells a crash for lack of memory from any other.

Compiled code that gets no memory often dies of SIGSEGV or SIGABRT, as faulty code does. What sets
them apart is how near the process came to its limit, and the kernel forgets that when it dies. So
a crashing process says so on standard error and pauses, and its parent looks and then kills it.
"""

import contextlib
import faulthandler
import os
import re
import resource
import signal
import sys
from pathlib import Path

_SIGNALS = (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS)
_CRASHED = b"Fatal Python error"  # How faulthandler's report starts.
_NO_MEMORY = b"fatal: out of memory"  # From mypyc's runtime, whatever the size that it was refused.
_KEPT_BYTES = 4096
_NEAR = 15 / 16  # The allocation that failed is not in the peak.
_LEAST_ROOM_BYTES = 1 << 18  # With less, not even malloc's heap can grow.
_LOOKS_UNTIL_STUCK = 3


def pause_on_crash() -> None:
    if sys.platform == "linux":
        import ctypes

        libc = ctypes.CDLL(None)
        for number in _SIGNALS:  # A handler in Python would never get to run.
            libc.signal(number, libc.pause)
        faulthandler.enable(2, all_threads=False)  # It reports, and then calls the earlier handler.
        sys.excepthook = lambda *_: os.abort()  # Such as a MemoryError while reporting one.
        sys.unraisablehook = lambda _: None


def reached_memory_limit(pid: int) -> bool:
    """Whether the process's address space has ever been near its limit."""
    peak, limit = _address_space(pid, b"VmPeak")
    return peak > limit * _NEAR


def _address_space(pid: int, field: bytes) -> tuple[int, int]:
    """A size from /proc, and its limit."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            limit, _ = resource.prlimit(pid, resource.RLIMIT_AS)
            size = re.search(field + rb":\s*(\d+) kB", Path(f"/proc/{pid}/status").read_bytes())
            if size and limit != resource.RLIM_INFINITY:
                return int(size[1]) * 1024, limit
    return 0, sys.maxsize


class Witness:
    """Follows the standard error of a child that has called `pause_on_crash`."""

    def __init__(self, pid: int) -> None:
        self._pid, self._looks_without_room = pid, 0
        self.last_words = b""
        self.crashed = self.out_of_memory = False

    def hear(self, data: bytes) -> None:
        self.last_words = self.last_words[-_KEPT_BYTES:] + data
        if not self.crashed and _CRASHED in self.last_words:
            self.crashed = True
            self.out_of_memory = _NO_MEMORY in self.last_words or reached_memory_limit(self._pid)

    def look(self) -> None:
        """To be called once a second. With no memory at all, CPython may try to raise for ever."""
        size, limit = _address_space(self._pid, b"VmSize")
        is_full = limit - size < _LEAST_ROOM_BYTES
        self._looks_without_room = self._looks_without_room + 1 if is_full else 0
        if self._looks_without_room >= _LOOKS_UNTIL_STUCK:
            self.crashed = self.out_of_memory = True
