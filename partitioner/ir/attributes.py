"""Attributes: plain Python values where those are exact, and small frozen classes elsewhere.

| Python | MLIR |
|---|---|
| `bool`, `int`, `float` | `true`, `1 : i64`, a finite `1.0 : f32` |
| `str`, `bytes` | a string; `bytes` only if it is not UTF-8 (see `string_attr`) |
| `tuple`, `Attrs`, `Type` | an array, a dictionary, a type |
"""

from collections.abc import Mapping
from typing import Any, NoReturn, TypeAlias

from msgspec import Struct

from partitioner.ir.interning import WeakTable, dictionary_key
from partitioner.ir.types import Dims, Type


class Unit(Struct, frozen=True, gc=False):
    """An attribute that is only present."""


UNIT = Unit()


class Scalar(Struct, frozen=True, gc=False):
    """A number that `int` and `float` do not cover, as its MLIR literal: `2`, `0x7FC00000`."""

    literal: str
    type: Type


class Dense(Struct, frozen=True, weakref=True):
    """A constant tensor. `literal` is what stands in MLIR's `dense<…>`, and stays undecoded.

    `partitioner.ir.literals` makes and decodes them.
    """

    literal: str
    type: Type


class Shape(Struct, frozen=True, gc=False):
    dims: Dims | None


class Symbol(Struct, frozen=True, gc=False):
    """A function, by name. TensorFlow lets such a reference carry attributes."""

    name: str
    attrs: "Attrs | None" = None


class Opaque(Struct, frozen=True, gc=False):
    """An attribute that is carried as its MLIR text, which the reader has checked."""

    text: str


Attr: TypeAlias = (
    "bool | int | float | str | bytes | tuple[Attr, ...] | Attrs | Type"
    " | Unit | Scalar | Dense | Shape | Symbol | Opaque"
)

PROPERTIES = "<properties>"
"""The key that holds the `<{…}>` of an op whose properties are not known to be attributes."""


class Attrs(dict[str, Attr]):
    """An immutable, interned dictionary, sorted by key. Compare with `is`; make with `attrs_of`.

    Thousands of ops share one, so work on attributes is cached with the dictionary as key.
    """

    __slots__ = ("__weakref__",)
    __hash__ = object.__hash__  # type: ignore[assignment]

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("Attrs are shared between ops: use updated() or without()")

    __setitem__ = __delitem__ = pop = popitem = update = setdefault = clear = _refuse

    def updated(self, changes: Mapping[str, Attr]) -> "Attrs":
        return attrs_of({**self, **changes})

    def without(self, *names: str) -> "Attrs":
        if self.keys().isdisjoint(names):
            return self
        return attrs_of({key: value for key, value in self.items() if key not in names})

    def with_properties(self) -> "Attrs":
        """For an op of another dialect, which may have an attribute in either place."""
        return self.updated(self.dictionary(PROPERTIES)) if PROPERTIES in self else self

    def string(self, name: str, default: str = "") -> str:
        value = self.get(name)
        return value if isinstance(value, str) else default

    def data(self, name: str) -> bytes:
        """A string attribute as bytes, such as a serialized protobuf."""
        return string_bytes(self.get(name))

    def integer(self, name: str, default: int = 0) -> int:
        value = as_integer(self.get(name))
        return default if value is None else value

    def flag(self, name: str, default: bool = False) -> bool:
        value = self.get(name)
        return value if isinstance(value, bool) else default

    def array(self, name: str) -> tuple[Attr, ...]:
        value = self.get(name)
        return value if isinstance(value, tuple) else ()

    def dictionary(self, name: str) -> "Attrs":
        value = self.get(name)
        return value if isinstance(value, Attrs) else NO_ATTRS

    def symbol(self, name: str) -> str:
        value = self.get(name)
        return value.name if isinstance(value, Symbol) else ""


_CONTAINERS = (Attrs, tuple)
_interned: WeakTable[Attrs] = WeakTable()


def attrs_of(entries: Mapping[str, Attr]) -> Attrs:
    key = dictionary_key(entries if type(entries) is dict else dict(entries))
    found = _interned.get(key)
    if found is None:
        found = Attrs(sorted(entries.items()))  # Names differ, so values are never compared.
        _interned.put(key, found)
    return found


NO_ATTRS = attrs_of({})


def string_attr(data: bytes) -> str | bytes:
    """The one representation of a string attribute with these bytes."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data


def string_bytes(value: "Attr | None") -> bytes:
    if isinstance(value, str):
        return value.encode()
    return value if isinstance(value, bytes) else b""


def as_integer(value: "Attr | None") -> int | None:
    """The value of an integer attribute of any width."""
    if isinstance(value, Scalar) and value.type.is_integer:
        return int(value.literal)
    return value if isinstance(value, int) and not isinstance(value, bool) else None


def symbols_in(value: Attr) -> list[str]:
    """The functions that an attribute names, at any depth."""
    if isinstance(value, Symbol):
        return [value.name, *symbols_in(value.attrs or ())]
    found: list[str] = []
    if isinstance(value, _CONTAINERS):
        for each in value.values() if isinstance(value, Attrs) else value:
            if type(each) is not str:
                found += symbols_in(each)
    return found


def rename_symbols(attrs: Attrs, names: Mapping[str, str]) -> Attrs:
    """The attributes with each function in `names`, at any depth, under its new name."""

    def renamed(value: Attr) -> Attr:
        if isinstance(value, Symbol):
            nested = value.attrs and rename_symbols(value.attrs, names)
            return Symbol(names.get(value.name, value.name), nested)
        if isinstance(value, tuple):
            return tuple([renamed(each) for each in value])
        return rename_symbols(value, names) if isinstance(value, Attrs) else value

    return attrs_of({key: renamed(value) for key, value in attrs.items()})
