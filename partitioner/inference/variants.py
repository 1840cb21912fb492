"""The variants of one function that tracing leaves in a library, mostly without a caller.

Taking a gradient copies a function to return more values, and Keras gives a layer one
implementation for each device. All start with the same arguments.
"""

import re
from collections.abc import Iterable
from typing import Final

from partitioner.ir import Function, Value

_TRACED_NAME: Final = re.compile(r"__(?:inference|forward)_(?!_*backward_)(.+)_\d+")
_FORWARD: Final = "tf.forward_function_name"


def is_backward(function: Function) -> bool:
    return _FORWARD in function.attrs


def forward_of(backward: Function) -> str:
    return backward.attrs.string(_FORWARD)


def plain_results(functions: Iterable[Function]) -> dict[str, int]:
    """How many results each family has, without those that it saves for a gradient."""
    counts: dict[str, int] = {}
    for function in functions:
        if "tf.backward_function_name" not in function.attrs:
            family, count = family_of(function), len(function.result_types)
            counts[family] = min(count, counts.get(family, count))
    return counts


def gradient_args(backward: Function, forward: Function, plain: int) -> list[tuple[Value, Value]]:
    """Results of `forward`, each with the argument of `backward` that has its shape.

    The first `plain` arguments are gradients, and the others are saved values. Those line up with
    the other results only if they are as many: a value that was a result already is not added.
    """
    results = forward.body.terminator.operands
    if not plain or not all(each.type.is_float for each in results[:plain]):
        return []
    count = len(results) if len(results) == len(backward.args) else plain
    pairs: list[tuple[Value, Value]] = list(zip(results[:count], backward.args, strict=False))
    return pairs if all(a.type.dtype == b.type.dtype for a, b in pairs) else []


def family_of(function: Function) -> str:
    """Equal for the variants of one function."""
    interface = function.attrs.string("tf.api_implements")
    if interface and not is_backward(function):
        return f"implements {interface}"
    traced = _TRACED_NAME.fullmatch(function.name)
    return f"traces {traced[1]}" if traced else function.name.removesuffix("_rewritten")


def starts_alike(variant: Function, original: Function) -> bool:
    pairs = zip(variant.args, original.args, strict=False)
    is_short = len(variant.args) <= len(original.args)
    return is_short and all(a.type.dtype == b.type.dtype for a, b in pairs)
