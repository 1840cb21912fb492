"""Where the nodes of a JSON document are."""

import bisect

from partitioner.diagnostics import Place


class Places:
    """Gives each node a number, from which its JSON pointer can be worked out when needed."""

    def __init__(self) -> None:
        self._starts: list[int] = []
        self._pointers: list[tuple[str, bool]] = []
        self._next = 0

    def reserve(self, pointer: str, size: int | None = None) -> int:
        """The mark of one object, or the first mark of a list of `size` objects."""
        self._starts.append(self._next)
        self._pointers.append((pointer, size is not None))
        self._next += size or 1
        return self._starts[-1]

    def locate(self, mark: int) -> Place:
        index = bisect.bisect_right(self._starts, mark) - 1
        pointer, is_list = self._pointers[index]
        return Place(f"{pointer}/{mark - self._starts[index]}" if is_list else pointer)
