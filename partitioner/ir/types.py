"""Types. They are interned, so two types are equal only if they are the same object."""

import math
import re
from collections.abc import Sequence
from typing import Final

from mypy_extensions import mypyc_attr

from partitioner.ir.interning import WeakTable

DYNAMIC: Final = -1
"""The size of a dimension that is not known."""

Dims = tuple[int, ...]

_BITS = re.compile(r"(?:[su]?i|b?f)(\d{1,4})(?:E\w+)?|!tf_type\.qu?int(\d+)")


@mypyc_attr(weakrefs=True)
class Type:
    """A type, known by its MLIR spelling. Make one with the functions of this module."""

    __slots__ = (
        "__weakref__",
        "dtype",
        "element",
        "is_ref",
        "is_resource",
        "is_tensor",
        "shape",
        "subtypes",
        "text",
    )

    def __init__(self, text: str) -> None:
        self.text = text
        self.is_tensor = False
        self.element: Type = self
        """A tensor's dtype. Any other type is its own element."""
        self.shape: Dims | None = None
        """None if the rank is unknown."""
        self.is_resource = False
        """Whether this is a handle, or a tensor of handles."""
        self.subtypes: tuple[Type, ...] = ()
        """What a handle or a variant holds, if that is known."""
        self.dtype = text
        """The element's name without prefix, subtypes or `ref`: `f32`, `string`, `resource`."""
        self.is_ref = False
        """Whether this is a TF1 reference variable."""
        if text.startswith("!tf_type."):
            name = text.removeprefix("!tf_type.").partition("<")[0]
            self.is_ref, name = name.endswith("ref"), name.removesuffix("ref")
            self.dtype = _BUILTIN_SPELLING.get(name, name)

    def __repr__(self) -> str:
        return self.text

    @property
    def is_static(self) -> bool:
        return self.shape is not None and DYNAMIC not in self.shape

    @property
    def is_integer(self) -> bool:
        return self.dtype.startswith(("i", "si", "ui")) and self.dtype != "i1"

    @property
    def is_float(self) -> bool:
        return self.dtype.startswith(("f", "bf", "tf32"))


_BUILTIN_SPELLING = {
    "bool": "i1",
    "half": "f16",
    "bfloat16": "bf16",
    "complex64": "complex<f32>",
    "complex128": "complex<f64>",
    **{f"int{bits}": f"i{bits}" for bits in (2, 4, 8, 16, 32, 64)},
    **{f"uint{bits}": f"ui{bits}" for bits in (2, 4, 8, 16, 32, 64)},
}

_interned: Final[WeakTable[Type]] = WeakTable()


def named_type(text: str) -> Type:
    """A type that has no structure of interest, such as `f32` or `!tf_type.string`."""
    found = _interned.get(text)
    if found is None:
        found = Type(text)
        _interned.put(text, found)
    return found


def handle_type(kind: str, subtypes: Sequence[Type] = ()) -> Type:
    """The element type of a `resource` or a `variant`."""
    inner = f"<{', '.join([each.text for each in subtypes])}>" if subtypes else ""
    found = named_type(f"!tf_type.{kind}{inner}")
    found.is_resource, found.subtypes = kind == "resource", tuple(subtypes)
    return found


def tensor_type(element: Type, shape: Sequence[int] | None = None, encoding: str = "") -> Type:
    dims = "*x" if shape is None else "".join(["?x" if d < 0 else f"{d}x" for d in shape])
    found = named_type(f"tensor<{dims}{element.text}{encoding and ', '}{encoding}>")
    if not found.is_tensor:
        found.is_tensor, found.element = True, element
        found.shape = None if shape is None else tuple([max(d, DYNAMIC) for d in shape])
        found.is_resource, found.subtypes = element.is_resource, element.subtypes
        found.dtype, found.is_ref = element.dtype, element.is_ref
    return found


def dereferenced(type: Type) -> Type:
    """The type of the tensor that a TF1 reference holds."""
    name = type.element.text.removesuffix("ref")
    is_builtin = type.is_float or name.removeprefix("!tf_type.") in _BUILTIN_SPELLING
    return tensor_type(named_type(type.dtype if is_builtin else name), type.shape)


def shapes_agree(left: Dims | None, right: Dims | None) -> bool:
    """Whether one tensor could have both shapes."""
    if left is None or right is None:
        return True
    return len(left) == len(right) and all(
        a == b or DYNAMIC in (a, b) for a, b in zip(left, right, strict=True)
    )


def shapes_broadcast(left: Dims | None, right: Dims | None) -> bool:
    if left is None or right is None:
        return True
    return all(a == b or min(a, b) <= 1 for a, b in zip(left[::-1], right[::-1], strict=False))


def types_agree(left: Type, right: Type) -> bool:
    """Whether one value could have both types."""
    return left is right or (
        left.is_tensor
        and right.is_tensor
        and left.dtype == right.dtype
        and shapes_agree(left.shape, right.shape)
    )


def join_shapes(left: Dims | None, right: Dims | None) -> Dims | None:
    """What holds for a tensor that has either shape."""
    if left is None or right is None or len(left) != len(right):
        return None
    return tuple([a if a == b else DYNAMIC for a, b in zip(left, right, strict=True)])


def join(left: Type, right: Type) -> Type:
    """The most exact type of a value that has either type. They share a dtype."""
    if left is right or not left.is_tensor:
        return left
    element = left.element
    if left.subtypes and element is not right.element:
        pairs = list(zip(left.subtypes, right.subtypes, strict=False))
        is_alike = len(left.subtypes) == len(right.subtypes)
        is_alike = is_alike and all(a.dtype == b.dtype for a, b in pairs)
        element = handle_type(element.dtype, [join(a, b) for a, b in pairs] if is_alike else [])
    return tensor_type(element, join_shapes(left.shape, right.shape))


def common_type(types: Sequence[Type]) -> Type:
    """The `join` of all of them."""
    common = types[0]
    for each in types:
        common = join(common, each)
    return common


def size_in_bytes(type: Type) -> int | None:
    element = type.element.text
    parts = 2 if element.startswith("complex<") else 1
    found = _BITS.fullmatch(element.removeprefix("complex<").removesuffix(">"))
    if found is None or type.shape is None or not type.is_static:
        return None
    return math.prod(type.shape) * parts * math.ceil(int(found[1] or found[2]) / 8)


I1 = named_type("i1")
I32 = named_type("i32")
I64 = named_type("i64")
F32 = named_type("f32")
F64 = named_type("f64")
STRING = named_type("!tf_type.string")
CONTROL = named_type("!tf_executor.control")
TOKEN = named_type("!tf_executor.token")
