"""Records on each handle that a function takes what its variable holds, and is called."""

import gc
from typing import Any

from partitioner.dialects.entry_points import VARIABLE_NAME
from partitioner.formats.graphdef.marks import PREFIX


def describe_handles(function: Any, nodes: dict[str, Any]) -> None:
    captured = [pair for pair in function.graph.captures if pair[1].dtype.name == "resource"]
    is_packed = any(getattr(handle, "is_packed", False) for handle, _ in captured)
    packed = _packed_names() if is_packed else {}
    for handle, placeholder in captured:
        # The handle of an iterator or a table has no name.
        if name := packed.get(id(handle)) or getattr(handle, "_name", None):
            node = nodes[placeholder.op.name]
            node.attr[VARIABLE_NAME.removeprefix(PREFIX)].s = name.removesuffix(":0").encode()
            data = getattr(handle, "_handle_data", None)
            # A second entry would describe what a variant holds.
            for held in data.shape_and_type[:1] if data is not None else ():
                _set_type(node, held.dtype, held.shape)
    given = function.graph.inputs[: len(function.graph.inputs) - len(function.graph.captures)]
    handles = {each.op.name for each in given if each.dtype.name == "resource"}
    for name, parameter in function.function_type.parameters.items():
        spec = parameter.type_constraint
        if name in handles and type(spec).__name__ == "VariableSpec":
            _set_type(nodes[name], spec.dtype.as_datatype_enum, spec.shape.as_proto())


def _set_type(node: Any, dtype: int, shape: Any) -> None:
    node.attr["_handle_dtypes"].list.type[:] = [dtype]
    node.attr["_handle_shapes"].list.Clear()
    node.attr["_handle_shapes"].list.shape.add().ParseFromString(shape.SerializeToString())


def _packed_names() -> dict[int, str]:
    """TPUStrategy packs the replicas' handles into one, which does not lead to its variable.

    The function does not list such variables either, so they are looked up among live objects.
    """
    return {
        id(each._handle): each.name.removesuffix("/packed:0")
        for each in gc.get_objects()
        if type(each).__name__ == "PackedDistributedVariable"
    }
