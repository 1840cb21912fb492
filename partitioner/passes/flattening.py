"""Chooses the passes that a module still needs for a format that has no regions."""

from partitioner.dialects import device, executor
from partitioner.ir import Function, Module
from partitioner.passes.base import Pass
from partitioner.passes.devices.form_xla_clusters import is_xla_cluster
from partitioner.passes.islands.nodes import is_island, wrapped_op
from partitioner.passes.registry import parse_pipeline

# TF1's control flow has no functional form, so its graphs keep the edges that they have.
_KEEPING_EDGES = (
    "dissolve-xla-clusters,tf-region-control-flow-to-functional,tf-launch-to-device-attribute,"
    "tf-functional-to-executor-conversion,tf-executor-break-up-islands,unwrap-islands"
)


def passes_to_flatten(module: Module) -> list[Pass]:
    """None if it is flat, or if a TPU cluster or a declaration is left for the writer to refuse."""
    clusters = module.body.find(device.CLUSTER, device.CLUSTER_FUNC)
    has_declaration = any(isinstance(op, Function) and op.is_declaration for op in module.body.ops)
    if has_declaration or not all(map(is_xla_cluster, clusters)):
        return []
    if not clusters and all(map(_has_one_op_per_node, module.functions)):
        return parse_pipeline("unwrap-islands") if module.body.find(executor.ISLAND) else []
    nodes = [node for graph in module.body.find(executor.GRAPH) for node in graph.body.ops[:-1]]
    return parse_pipeline("flatten" if all(map(is_island, nodes)) else _KEEPING_EDGES)


def _has_one_op_per_node(function: Function) -> bool:
    ops = function.body.ops
    if len(ops) != 2 or ops[0].kind != executor.GRAPH:
        return False
    wrapped = map(wrapped_op, ops[0].body.holders)
    return all(op is not None and not op.regions for op in wrapped)
