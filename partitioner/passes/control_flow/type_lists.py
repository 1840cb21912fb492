from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.dialects import device, tf
from partitioner.ir import Block, Module, Operation, Value
from partitioner.ir.types import tensor_type
from partitioner.ops import flow, traits
from partitioner.passes.base import Context, Pass

_Sources = dict[Value, Value]
"""For a list, an earlier one that has the same element type."""


@dataclass(frozen=True)
class TypeTensorLists(Pass):
    """Carries the element type of a cluster's tensor lists through updates, branches and loops.

    A traced loop takes a list as a bare variant. TensorFlow's compiler puts a Cast between the two
    types, and then cannot tell which list the loop updates. A loop's variable is typed only if the
    body gives back the list that it was given, and a branch's result only if all paths give one.
    """

    name = "type-tensor-lists"
    anchors = (device.CLUSTER,)
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        for cluster in module.body.find(device.CLUSTER):
            sources: _Sources = {}
            _trace(cluster.body, sources)
            for value in list(sources):
                element = _root(value, sources).type.element
                # Only tf ops take a value of a more exact type than they declare.
                is_free = all(user.kind.startswith("tf.") for user in value.users)
                if is_free and element.subtypes and not value.type.subtypes:
                    value.type = tensor_type(element, value.type.shape)


def _root(value: Value, sources: _Sources) -> Value:
    path = []
    while value in sources:
        path.append(value)
        value = sources[value]
    sources.update(dict.fromkeys(path, value))
    return value


def _is_list(value: Value) -> bool:
    return value.type.dtype == "variant"


def _trace(block: Block, sources: _Sources) -> None:
    for op in block.ops:
        if op.kind in traits.UPDATES_LIST or op.kind in (tf.IDENTITY, "tf.Cast"):
            if op.operands and op.results and _is_list(op.operands[0]) and _is_list(op.results[0]):
                sources[op.results[0]] = op.operands[0]
        elif op.kind in traits.CONTROL_REGIONS:
            for region in op.regions:
                _trace(region, sources)
            for result in filter(_is_list, op.results):
                _trace_result(op, result.index, sources)


def _trace_result(op: Operation, index: int, sources: _Sources) -> None:
    if op.kind == tf.WHILE_REGION:
        condition, body = op.regions
        # A condition may pass values on to the body, behind its verdict.
        ends = [(body, index), (condition, index + 1)]
        if all(
            _root(end, sources) is region.args[index]
            for region, place in ends
            for end in region.terminator.operands[place : place + 1]
        ):
            for value in (condition.args[index], body.args[index], op.results[index]):
                sources[value] = op.operands[index]
    else:
        root, *others = {_root(each, sources) for each in flow.incoming(op.results[index]) or ()}
        if not others:
            sources[op.results[index]] = root
