"""Attributes that record what a GraphDef says and the IR has no other place for.

On an argument, a result, a function or the module, every attribute has `PREFIX` before its name.
"""

import zlib

from partitioner.dialects import executor
from partitioner.ir import Function

PREFIX = "tf."

ORIGINAL_OP = "_graphdef_op"
"""The node's op where the kind does not tell it (RefSwitch), or what an argument or result was."""
HAS_OUTPUT_SHAPES = "_has_output_shapes"
"""Stands for an `_output_shapes` that says just what the types say, so that it cannot go stale."""
OUTPUT_NAMES = "_graphdef_outputs"
"""On an op with no OpDef: what its function calls each result, as `output:0`."""
CONTROLS_OF = "_graphdef_controls_of"
"""On a NoOp that holds the control edges of the named node, which became an argument or result."""
DEBUG_INFO = "_graphdef_debug_info"
FULL_TYPE = "_graphdef_full_type"
"""A node's `experimental_debug_info` and `experimental_type`, serialized."""

NAME = "_graphdef_name"
"""On a result: its name in the function's signature, or its _Retval node's."""
CONTROL_RET = "_graphdef_control_ret"
"""On a function: `[output, node]` for each control output that is not named after its node."""
UNLISTED_CONTROLS = "_graphdef_unlisted_controls"
"""On a function: the nodes that it fetches for their effects, though `control_ret` omits them."""
SIGNATURE = "_graphdef_signature"
"""On a function: its serialized OpDef, if that says more than the arguments and results do."""
STATEFUL = "signature.is_stateful"
EDGES = "_graphdef_edges"
"""On a function: `edges_checksum` as it was read. It tells whether a pass has rebuilt the edges."""
INITIALIZERS = "_graphdef_initializers"
"""On a whole graph's function: the first few nodes that must not run with every step."""

LIBRARY = "_graphdef_library"
"""On the module: the serialized FunctionDefLibrary without its functions, so its gradients."""
OP_DEFS = "_graphdef_op_defs"
"""On the module: the serialized OpList of the custom ops that it uses."""
SETUP = "_graphdef_setup"
SETUP_ROOTS = "_graphdef_setup_roots"
"""On the module: the serialized GraphDef that loads a SavedModel, and the nodes to run or feed."""


def edges_checksum(function: Function) -> int:
    """Of the control edges of a function that is one graph, in whatever order they are listed."""
    total = 0
    for op in function.body.ops[0].body.ops:
        if op.controls:
            name = "" if op.kind in (executor.SINK, executor.FETCH) else op.origin
            names = [each.origin for each in op.controls]
            listed = names[0] if len(names) == 1 else "^".join(sorted(set(names)))
            total += zlib.crc32(f"{name}^{listed}".encode())
    return total
