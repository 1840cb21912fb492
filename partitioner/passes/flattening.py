"""Chooses the passes that a module still needs for a format that has no regions."""

from partitioner.diagnostics import GraphError
from partitioner.dialects import device, executor
from partitioner.formats.graphdef import marks
from partitioner.ir import Function, Module
from partitioner.passes.base import Pass
from partitioner.passes.deferred import deferred_functions
from partitioner.passes.devices.form_xla_clusters import is_xla_cluster
from partitioner.passes.pipelines import FLATTEN_V1
from partitioner.passes.registry import parse_pipeline
from partitioner.rewrite.graphs import is_island, wrapped_op


def passes_to_flatten(module: Module) -> list[Pass]:
    """None if it is flat, or if a TPU cluster or a declaration is left for the writer to refuse."""
    clusters = module.body.find(device.CLUSTER, device.CLUSTER_FUNC)
    has_declaration = any(isinstance(op, Function) and op.is_declaration for op in module.body.ops)
    if has_declaration or not all(map(is_xla_cluster, clusters)):
        return []
    if not clusters and all(map(_has_one_op_per_node, module.functions)):
        return parse_pipeline("unwrap-islands") if module.body.find(executor.ISLAND) else []
    graphs = [op for op in module.body.find(executor.GRAPH) if not executor.is_unstructured(op)]
    nodes = [node for graph in graphs for node in graph.body.ops[:-1]]
    return parse_pipeline("flatten" if all(map(is_island, nodes)) else ",".join(FLATTEN_V1))


def has_flat_deferred_callees(module: Module) -> bool:
    """Whether the functions that TPUPartitionedCalls run can be written as they are."""
    return all(map(_has_one_op_per_node, deferred_functions(module)))


def refuse_initializers(module: Module) -> None:
    """Refuses to write a whole TF1 graph as one step, since each fetch would reset its state."""
    for function in module.functions:
        names = function.attrs.array(marks.PREFIX + marks.INITIALIZERS)
        if names and _has_new_edges(function):
            raise GraphError(
                "initializers-in-step",
                "The whole graph has become one step, so fetching any output would also run its"
                " initializers and savers, and reset its variables, tables and iterators.",
                "Pass `fetches` with the GraphDef to name the step, as in fetches=loss,^train.",
                *[op for op in function.body.walk() if op.origin in names],
            )


def _has_new_edges(function: Function) -> bool:
    """Whether it was read from a GraphDef, and a pass has since rebuilt its control edges."""
    recorded = function.attrs.get(marks.PREFIX + marks.EDGES)
    is_graph = function.body.ops[0].kind == executor.GRAPH
    return is_graph and recorded is not None and recorded != marks.edges_checksum(function)


def _has_one_op_per_node(function: Function) -> bool:
    ops = function.body.ops
    if len(ops) != 2 or ops[0].kind != executor.GRAPH:
        return False
    wrapped = map(wrapped_op, ops[0].body.ops_with_regions)
    return all(op is not None and not op.regions for op in wrapped)
