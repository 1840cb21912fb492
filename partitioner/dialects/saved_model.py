"""The variables behind a function's arguments: a SavedModel's global tensors, and unique ids."""

from partitioner.ir import Argument, Function, Module, Operation

GLOBAL_TENSOR = "tf_saved_model.global_tensor"
BOUND_INPUT = "tf_saved_model.bound_input"
UNIQUE_ID = "tf._resource_arg_unique_id"


def global_tensors(module: Module) -> dict[str, Operation]:
    ops = [op for op in module.body.ops if op.kind == GLOBAL_TENSOR]
    return {op.attrs.with_properties().string("sym_name"): op for op in ops}


def joined_arguments(function: Function) -> dict[Argument, Argument]:
    """For each handle with a global tensor or a unique id, the first that is the same variable."""
    joined: dict[Argument, Argument] = {}
    first: dict[int | str, Argument] = {}

    def leader(arg: Argument) -> Argument:
        while joined[arg] is not arg:
            joined[arg] = joined[joined[arg]]
            arg = joined[arg]
        return arg

    for arg in function.args:
        keys: list[int | str] = [arg.attrs.integer(UNIQUE_ID)] if UNIQUE_ID in arg.attrs else []
        if BOUND_INPUT in arg.attrs:
            keys.append(arg.attrs.symbol(BOUND_INPUT))
        for key in keys if arg.type.is_resource else ():
            joined.setdefault(arg, arg)
            one, other = leader(arg), leader(first.setdefault(key, arg))
            joined[one] = joined[other] = one if one.index < other.index else other
    return {arg: leader(arg) for arg in list(joined)}
