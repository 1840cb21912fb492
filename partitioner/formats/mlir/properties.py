"""Which attributes MLIR keeps as an op's properties, between `<{` and `}>`."""

import functools

from partitioner.dialects import device, executor
from partitioner.dialects.op_table import op_info
from partitioner.ir.module import FUNC, MODULE

_PROPERTIES = {
    MODULE: ("sym_name", "sym_visibility"),
    FUNC: ("sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs"),
    "func.call": ("callee",),
    "func.constant": ("value",),
    "arith.constant": ("value",),
    executor.SWITCH_N: ("num_outs",),
    executor.ENTER: ("frame_name", "is_constant", "parallel_iterations"),
    device.CLUSTER: ("policy",),
    device.CLUSTER_FUNC: ("func",),
    device.LAUNCH: ("device",),
    device.LAUNCH_FUNC: ("device", "func"),
    device.REPLICATE: ("devices", "n", "operandSegmentSizes"),
    "tf_device.send": ("key", "dst_host"),
    "tf_device.receive": ("key", "src_host"),
    "tf_device.remote_run": ("host", "callee"),
}


@functools.lru_cache(maxsize=4096)
def properties_of(kind: str) -> frozenset[str] | None:
    """None for an op that MLIR may not know: it keeps the properties of those apart."""
    if kind in _PROPERTIES:
        return frozenset(_PROPERTIES[kind])
    info = op_info(kind)
    if info is None or info.dialect is None:
        return None
    return info.dialect.properties | {"operandSegmentSizes", "resultSegmentSizes"}
