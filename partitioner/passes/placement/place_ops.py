"""place-ops"""

from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.analysis.effects import EffectAnalysis
from partitioner.dialects import device, tf
from partitioner.ir import Block, Function, Module, Operation, Value
from partitioner.ir.rewrite import captured_values, clone, replace_inside
from partitioner.ops import traits
from partitioner.passes.base import Context, Pass
from partitioner.passes.devices.form_xla_clusters import (
    cluster_all_compiled,
    is_xla_cluster,
)
from partitioner.passes.devices.grouping import needs_of
from partitioner.passes.devices.launches import apply_groups
from partitioner.placement.pins import Pins
from partitioner.placement.proposal import Proposer
from partitioner.placement.targets import read_description

_HAS_TPU_CLUSTER = "the graph's TPU clusters already say what runs on the device"
_IS_CALLED = "its function runs where its caller says"


@dataclass(frozen=True)
class PlaceOps(Pass):
    """Chooses a device for each op from the option `targets`, and groups the ops into launches.

    An op that names a device stays there, and an op that takes a variable's handle runs where the
    variable lives. The others go where compute and copies cost least. Launches are as few as the
    edges allow, and conflicting effects keep their order. Calls and control flow stay outside the
    launches, and what they run is placed in turn. A graph with a TPU cluster is left as it is.
    """

    name = "place-ops"
    request_options = ("targets",)

    def run(self, module: Module, context: Context) -> None:
        description = read_description(context.options.targets)
        if _has_tpu_cluster(module):
            for function in module.functions:
                for op in function.body.ops[:-1]:
                    if op.kind not in device.REGION_OPS:
                        context.decide(op, "kept", _HAS_TPU_CLUSTER)
            return
        graph = context.analysis(CallGraph, module)
        cluster_all_compiled(graph, context)
        analysis, host = EffectAnalysis(module), description.targets[0].device
        pins = Pins(module, analysis.aliases, host)
        proposer = Proposer(description, pins)
        bound = _bound_functions(module, graph)
        for function in module.functions:
            for op in function.body.ops[:-1] if function in bound else ():
                context.decide(op, "kept", _IS_CALLED)
        blocks = [each.body for each in module.functions if each not in bound]
        for block in blocks:  # The list grows as it is read.
            blocks += [region for op in block.ops if _is_open(op) for region in op.regions]
        proposals = [proposer.propose(block, needs_of(block, analysis)[0]) for block in blocks]

        launches = []
        for block, (groups, devices, reasons) in zip(blocks, proposals, strict=True):
            for op, name, reason in zip(block.ops, devices, reasons, strict=False):
                context.decide(op, "kept" if name in ("", host) else "moved", reason)
            launches += apply_groups(block, groups, devices)
        _repeat_constants([launch.body for launch in launches], pins, context)


def _has_tpu_cluster(module: Module) -> bool:
    clusters = module.body.find(device.CLUSTER, device.CLUSTER_FUNC)
    is_tagged = any(tf.is_tagged(attrs) for attrs in {op.attrs for op in module.body.walk()})
    return is_tagged or not all(is_xla_cluster(cluster) for cluster in clusters)


def _is_open(op: Operation) -> bool:
    """Whether the op runs other ops, and leaves their devices open."""
    runs_ops = op.kind in traits.CALLER or op.kind in traits.CONTROL_REGIONS
    return runs_ops and not op.kind.startswith("tf_device.") and not tf.device_of(op)


def _bound_functions(module: Module, graph: CallGraph) -> set[Operation]:
    """Those that are compiled whole, or that a launch, a pinned op or a dataset calls."""
    compiled = [each for each in module.functions if tf.DEVICE_TYPE_TAG in each.attrs]
    return graph.reachable_from(compiled + graph.named_by(_binds_callees))


def _binds_callees(op: Operation) -> bool:
    ancestor: Operation | None = op
    while ancestor is not None and _is_open(ancestor):
        ancestor = ancestor.parent
    return not isinstance(ancestor, Function)


def _repeat_constants(bodies: list[Block], pins: Pins, context: Context) -> None:
    originals: dict[Operation, None] = {}
    for body in bodies:
        constants = [v.op for v in captured_values(body) if v.op and pins.goes_with_users(v.op)]
        copies: dict[Value, Value] = {}
        if constants:
            body.set_ops([*[clone(op, copies) for op in constants], *body.ops])
            replace_inside(body, copies)
            originals.update(dict.fromkeys(constants))
    for op in originals:
        if not op.is_used:
            context.rewriter.erase(op)
