"""Joins each op that sends between a TPU and its host to the op that receives."""

from collections.abc import Mapping

from partitioner.dialects import device
from partitioner.explain.made_ops import EXECUTES, RECEIVES_AT_HOST, SENDS_FROM_HOST, TRANSFERS
from partitioner.ir import Operation
from partitioner.passes.host.channel import HOST_COMPUTE
from partitioner.picture.model import NONE, Item
from partitioner.rewrite.graphs import PARALLEL_IDS

_MOST_CORES = 16
"""Of one replica, whose transfers are drawn."""

_Scope = tuple[int, str]


def connect_transfers(items: list[Item], nodes: Mapping[Operation, int]) -> None:
    """No edge of the graph says so. After compilation, an execute op is the TPU's end."""
    ends = {op: _scope(op, items, node) for op, node in nodes.items() if op.kind in TRANSFERS}
    senders: dict[tuple[_Scope, str], list[int]] = {}
    executes: dict[_Scope, list[int]] = {}
    for op, node in nodes.items() if ends else ():
        if op.kind in EXECUTES:
            executes.setdefault(_scope(op, items, node), []).append(node)
        elif op in ends and op.kind not in RECEIVES_AT_HOST:
            key = op.attrs.string("send_key" if op.kind == HOST_COMPUTE else "key")
            senders.setdefault((ends[op], key), []).append(nodes[op])
    for op, scope in ends.items():
        item, cores = items[nodes[op]], executes.get(scope, [])[:_MOST_CORES]
        if op.kind in SENDS_FROM_HOST:
            for core in cores:
                items[core].transfers.append(nodes[op])
        elif op.kind in (HOST_COMPUTE, *RECEIVES_AT_HOST):
            key = op.attrs.string("recv_key" if op.kind == HOST_COMPUTE else "key")
            item.transfers = senders.get((scope, key), cores)[:_MOST_CORES]


def _scope(op: Operation, items: list[Item], node: int) -> _Scope:
    """The parallel_execute that holds the op, or once did. Each numbers its channels from 0."""
    box = node
    while items[box].parent != NONE and items[box].op != device.PARALLEL_EXECUTE:
        box = items[box].parent
    innermost = op.attrs.string(PARALLEL_IDS).rpartition(",")[2].partition(":")[0]
    # The ends of a cluster's branches and loops may be in functions of their own.
    return (box, innermost) if innermost or items[box].parent != NONE else (NONE, "")
