"""Keeps one object for each distinct type and each distinct dictionary of attributes."""

import functools
import weakref
from typing import Any, Final, Generic, TypeVar

T = TypeVar("T")

_TRUE: Final = object()
_FALSE: Final = object()


class WeakTable(Generic[T]):
    """Holds its values weakly, so that a long-lived worker forgets those of past requests.

    A `WeakValueDictionary` does the same, but runs Python code for each look-up and insertion.
    """

    def __init__(self) -> None:
        self._references: dict[object, weakref.ref[T]] = {}
        self._on_death = self._forget

    def __len__(self) -> int:
        return len(self._references)

    def get(self, key: object) -> T | None:
        reference = self._references.get(key)
        return None if reference is None else reference()

    def put(self, key: object, value: T) -> None:
        self._references[key] = weakref.ref(value, functools.partial(self._on_death, key))

    def _forget(self, key: object, dead: object) -> None:
        if self._references.get(key) is dead:
            del self._references[key]


def exact_key(value: object) -> object:
    """A key that tells apart what Python calls equal: True, 1 and 1.0, or 0.0 and -0.0."""
    if isinstance(value, bool):
        return _TRUE if value else _FALSE
    if isinstance(value, tuple):
        return tuple([exact_key(each) for each in value])
    return (None, repr(value)) if type(value) is float else value


def dictionary_key(entries: dict[str, Any]) -> object:
    """Equal for dictionaries that have exactly the same entries, in whatever order."""
    names = list(entries)
    names.sort()
    key: list[object] = []
    for name in names:
        key.append(name)
        key.append(exact_key(entries[name]))
    return tuple(key)
