"""The variants of one function that tracing leaves in a library, mostly without a caller.

Taking a gradient copies a function to return more values, and Keras gives a layer one
implementation for each device. All start with the same arguments.
"""

import re
from typing import Final

from partitioner.ir import Function

_TRACED_NAME: Final = re.compile(r"__(?:inference|forward)_(?!_*backward_)(.+)_\d+")


def family_of(function: Function) -> str:
    """Equal for the variants of one function."""
    interface = function.attrs.string("tf.api_implements")
    if interface and "tf.forward_function_name" not in function.attrs:
        return f"implements {interface}"
    traced = _TRACED_NAME.fullmatch(function.name)
    return f"traces {traced[1]}" if traced else function.name.removesuffix("_rewritten")


def starts_alike(variant: Function, original: Function) -> bool:
    pairs = zip(variant.args, original.args, strict=False)
    is_short = len(variant.args) <= len(original.args)
    return is_short and all(a.type.dtype == b.type.dtype for a, b in pairs)
