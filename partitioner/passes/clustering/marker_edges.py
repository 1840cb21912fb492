"""Routes a graph's control edges around the ops that only mark a cluster's boundary."""

from collections.abc import Iterable, Mapping, Sequence

from partitioner.dialects import tf
from partitioner.ir import Block, Operation
from partitioner.ir.core import order_of
from partitioner.ops import traits


def bypass_markers(
    block: Block,
    controls: Mapping[Operation, Sequence[Operation]],
    clusters: Sequence[list[Operation]],
) -> list[tuple[Operation, Iterable[Operation]]]:
    """Each op with the ops that it waits for, none of which is a marker or a tagged constant.

    Those run neither on the host nor in the cluster. An edge into one orders its users, and an edge
    out of one stands for all that it waits for, operands included. An edge from the metadata op
    orders nothing. Edges that no path from a cluster back into one can use are left out.
    """
    block.number()
    start = min([members[0].order for members in clusters], default=0)
    end = max([members[-1].order for members in clusters], default=0)
    inside = {op for members in clusters for op in members}
    # One of several clusters may move behind another op by op, so each of its edges counts.
    as_one = inside if len(clusters) == 1 else set()
    markers = [
        op for op in block.find(*traits.BOUNDARY_MARKER) if op.block is block and op not in inside
    ]
    markers += [op for op in controls if op.block is block and _is_tagged_constant(op)]
    for_users: dict[Operation, list[Operation]] = {}
    for_waiters: dict[Operation, list[Operation]] = {}

    def resolve(ops: Iterable[Operation]) -> list[Operation]:
        """One member stands for all of an only cluster, which keeps the lists short."""
        found: dict[Operation | None, Operation] = {}
        for op in ops:
            if op.block is block and op.order >= start and op.kind != tf.METADATA:
                for source in for_waiters.get(op, [op]):
                    found.setdefault(None if source in as_one else source, source)
        return list(found.values())

    edges: list[tuple[Operation, Iterable[Operation]]] = []
    for marker in sorted(markers, key=order_of):
        producers = [value.op for value in marker.operands if value.op is not None]
        inherited = [source for op in producers for source in for_users.get(op, [])]
        waits = for_users[marker] = resolve([*controls.get(marker, ()), *inherited])
        for_waiters[marker] = resolve(waits + producers)
    for marker, waits in for_users.items():
        if waits:
            users = [block.ancestor_of(user) for each in marker.results for user in each.users]
            edges += [(op, waits) for op in users if op is not None and op not in for_users]
    for target, listed in controls.items():
        if target.block is not block or target.order > end or target in for_users:
            continue
        if len(listed) == 1 and listed[0].block is not block:  # Usually the metadata.
            continue
        if target.kind != tf.METADATA:
            sources = [op for op in listed if op not in as_one] if target in as_one else listed
            edges.append((target, resolve(sources)))
    return edges


def _is_tagged_constant(op: Operation) -> bool:
    return op.kind == tf.CONST and tf.is_tagged(op.attrs)
