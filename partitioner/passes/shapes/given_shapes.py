"""The request's option `shapes`: sizes for feeds, and for the variables behind handles."""

import difflib
import re

from partitioner.diagnostics import UsageError, quote
from partitioner.dialects import tf
from partitioner.dialects.entry_points import VARIABLE_NAME, entry_names, is_visible
from partitioner.ir import Module, Value
from partitioner.ir.types import DYNAMIC, Dims, shapes_agree
from partitioner.ops import traits
from partitioner.ops.shaping import merge, spell

_SIZES = re.compile(r"(?:(?:[0-9]{1,18}|\?)(?:x(?:[0-9]{1,18}|\?)){0,253})?")
_MOST_NAMES_SEARCHED = 5000


def given_shapes(module: Module, option: str) -> dict[Value, Dims]:
    """The shape of each value that the option names. For a handle, it is its variable's."""
    found: dict[Value, Dims] = {}
    names = _inputs(module) if option else {}
    for entry in filter(None, map(str.strip, option.split(","))):
        name, has_sizes, sizes = (each.strip() for each in entry.rpartition("="))
        if not (name and has_sizes and _SIZES.fullmatch(sizes)):
            message = f"{quote(entry)} in `shapes` is not a name with sizes."
            raise UsageError("bad-option", message, "Write x=8x?x16, or step= for a scalar.")
        shape = tuple(DYNAMIC if each == "?" else int(each) for each in sizes.split("x") if each)
        for value in names.get(name.removesuffix(":0")) or _unknown(name, names):
            held = value.type.subtypes[0].shape if value.type.subtypes else None
            declared = held if value.type.is_resource else value.type.shape
            known = found.get(value, declared)
            if not shapes_agree(known, shape):
                message = f"`shapes` gives {quote(name)} {spell(shape)}, and it has {spell(known)}."
                raise UsageError("bad-option", message, "Give sizes that agree with the graph.")
            found[value] = merge(known, shape) or ()
    return found


def _inputs(module: Module) -> dict[str, list[Value]]:
    names: dict[str, list[Value]] = {}
    for function in filter(is_visible, module.functions):
        feeds = dict(enumerate(entry_names(function, "inputs")))
        for arg in function.args:
            fed = feeds.get(arg.index, "").removesuffix(":0")
            for name in (arg.name, fed, arg.attrs.string(VARIABLE_NAME)):
                names.setdefault(name, []).append(arg)
    for op in module.body.find(tf.VAR_HANDLE, *traits.PLACEHOLDER):
        for name in (op.name, op.attrs.string("shared_name")):
            names.setdefault(name, []).extend(op.results)
    names.pop("", None)
    return names


def _unknown(name: str, names: dict[str, list[Value]]) -> list[Value]:
    close = difflib.get_close_matches(name[:200], list(names)[:_MOST_NAMES_SEARCHED], n=1)
    message = f"`shapes` names {quote(name)}, which is no input or variable that the graph uses."
    fix = f"Did you mean {quote(close[0])}?" if close else "Name an argument, a feed or a handle."
    raise UsageError("bad-option", message, fix)
