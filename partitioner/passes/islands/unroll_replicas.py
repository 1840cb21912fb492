"""tf-replicate-to-island"""

import functools
from dataclasses import dataclass

from partitioner.diagnostics import GraphError, quote
from partitioner.dialects import device, tf
from partitioner.dialects.device_names import core_alias, parse_device
from partitioner.ir import Attrs, Block, Builder, Module, Operation, Value
from partitioner.ir.rewrite import clone_block
from partitioner.ir.types import I64, tensor_type
from partitioner.ops import traits
from partitioner.passes.base import Context, Pass
from partitioner.passes.islands.device_ordinals import REPLICA_ID
from partitioner.passes.islands.enqueues import Enqueues
from partitioner.passes.islands.unrolling import unroll
from partitioner.passes.islands.virtual_devices import VirtualDevices
from partitioner.rewrite.graphs import typed_island

_ORDINAL_PLACEHOLDER = "tf._TPUDeviceOrdinalPlaceholder"
_ORDINAL = tensor_type(I64, ())
MOST_UNROLLED_OPS = 5_000_000


@dataclass(frozen=True)
class ReplicateToIslands(Pass):
    """Replaces each node of a graph that is a `tf_device.replicate` by a copy for each replica.

    In a copy, virtual devices become that replica's devices, `_TPUDeviceOrdinalPlaceholder` becomes
    the number of its core, and embedding enqueues get its `_xla_replica_id`. If the replicate lists
    its cores, an enqueue that names none gets the replica's first, in a copy of its function if it
    is in a callee. A callee that names a virtual device is copied for each replica too.

    Each copy is an island, and the fetch waits for those that nothing else does. With
    `legacy-graph-export=false` each op becomes a node instead, with its replica in
    `_parallel_execution_ids`, for tf-executor-update-control-dependencies to put in order.
    """

    name = "tf-replicate-to-island"
    anchors = (device.REPLICATE,)

    legacy_graph_export: bool = True

    def run(self, module: Module, context: Context) -> None:
        enqueues = Enqueues(module, context.rewriter)
        virtual = VirtualDevices(module, context.rewriter, enqueues.editor)
        expand = functools.partial(expand_replicas, enqueues, virtual)
        for function in module.functions:
            unroll(
                function, device.REPLICATE, "r", expand, context.rewriter, self.legacy_graph_export
            )
        enqueues.erase_replaced()
        virtual.erase_replaced()


def expand_replicas(
    enqueues: Enqueues, virtual: VirtualDevices, op: Operation
) -> tuple[list[Operation], list[Value]]:
    view = device.Replicate(op)
    if _unrolled_size(op) > MOST_UNROLLED_OPS:
        message = f"Unrolling {op.label} would make more than {MOST_UNROLLED_OPS:,} ops."
        raise GraphError("too-many-ops", message, "Outline its clusters first.", op)
    inputs = {arg: view.operands_for(arg) for arg in op.body.args}
    islands = []
    for replica in range(view.n):
        body = Block()
        given: dict[Value, Value] = {arg: each[replica % len(each)] for arg, each in inputs.items()}
        clone_block(op.body, body, given)
        _specialize(body, op.attrs.dictionary("devices"), replica, enqueues, virtual)
        *ops, end = body.ops
        islands.append(typed_island(ops, end.operands, op.results[replica :: view.n], op))
        end.set_operands([])
    outputs = range(len(op.body.terminator.operands))
    return islands, [island.results[index] for index in outputs for island in islands]


def _unrolled_size(op: Operation) -> int:
    """How many ops its regions hold once it and the replicates in it are unrolled."""
    size = sum(
        len(region.ops) + sum(_unrolled_size(each) for each in region.ops_with_regions)
        for region in op.regions
    )
    return size * device.Replicate(op).n if op.kind == device.REPLICATE else size


def _specialize(
    body: Block, devices: Attrs, replica: int, enqueues: Enqueues, virtual: VirtualDevices
) -> None:
    fed = _core_number(devices, core_alias(0), replica)
    pending = body.walk()
    for op in pending:
        pending += virtual.bind(op, devices, replica)
        if fed is not None and enqueues.is_open(op):
            enqueues.bind(op, fed)
        if op.name:
            op.name = f"{op.name}/replica_{replica}"
        if op.kind in traits.ENQUEUES_EMBEDDING:
            op.attrs = op.attrs.updated({REPLICA_ID: replica})
        if op.kind == _ORDINAL_PLACEHOLDER and len(op.results) == 1:
            ordinal = Builder.before(op).constant(_ordinal(op, devices, replica), _ORDINAL)
            tf.forward_values({op.result: ordinal})
            op.erase()
        elif names := devices.array(tf.device_of(op)):
            op.attrs = op.attrs.updated({tf.DEVICE: names[replica]})


def _core_number(devices: Attrs, alias: str, replica: int) -> int | None:
    names = devices.array(alias)
    name = parse_device(str(names[replica])) if names else None
    return name.number if name else None


def _ordinal(placeholder: Operation, devices: Attrs, replica: int) -> int:
    alias = core_alias(placeholder.attrs.integer("logical_core"))
    number = _core_number(devices, alias, replica)
    if number is None:
        raise GraphError(
            "missing-device",
            f"The replicate names no numbered device as {quote(alias)} for replica {replica},"
            f" which {placeholder.label} needs.",
            "Run tf-tpu-rewrite first, or list the cores in the replicate's `devices`.",
            placeholder,
        )
    return number
