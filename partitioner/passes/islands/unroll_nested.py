import functools
import re
from dataclasses import dataclass

from partitioner.dialects import device
from partitioner.ir import Function, Module
from partitioner.passes.base import Context, Pass
from partitioner.passes.islands.enqueues import Enqueues
from partitioner.passes.islands.unroll_parallel import expand_branches
from partitioner.passes.islands.unroll_replicas import expand_replicas
from partitioner.passes.islands.unrolling import Expand, unroll
from partitioner.passes.islands.virtual_devices import VirtualDevices
from partitioner.rewrite.graphs import PARALLEL_IDS
from partitioner.rewrite.rewriter import Rewriter

_GROUP = re.compile(r"[pr](\d{1,18}):", re.ASCII)


@dataclass(frozen=True)
class UnrollNested(Pass):
    """Unrolls the nodes that are replicates or parallel_executes, however they nest in each other.

    It repeats the work of `tf-replicate-to-island` and `tf-parallel-execute-to-islands`, with
    `legacy-graph-export=false`, for the ops that those leave because they were not yet nodes.
    """

    name = "unroll-nested"
    anchors = (device.REPLICATE, device.PARALLEL_EXECUTE)

    def run(self, module: Module, context: Context) -> None:
        enqueues = Enqueues(module, context.rewriter)
        virtual = VirtualDevices(module, context.rewriter, enqueues.editor)
        expand = functools.partial(expand_replicas, enqueues, virtual)
        for function in module.functions:
            if function.body.find(device.REPLICATE, device.PARALLEL_EXECUTE):
                _unroll_all(function, expand, context.rewriter)
        enqueues.erase_replaced()
        virtual.erase_replaced()


def _unroll_all(function: Function, replicas: Expand, rewriter: Rewriter) -> None:
    kinds = ((device.REPLICATE, "r", replicas), (device.PARALLEL_EXECUTE, "p", expand_branches))
    # Neighbours with one number would pass for one group, and lose the edges between them.
    texts = {op.attrs.string(PARALLEL_IDS) for op in function.body.walk()}
    group = 1 + max((int(each) for text in texts for each in _GROUP.findall(text)), default=-1)
    while True:
        before = group
        for kind, letter, expand in kinds:
            group += unroll(
                function, kind, letter, expand, rewriter, legacy=False, first_group=group
            )
        if group == before:
            return
