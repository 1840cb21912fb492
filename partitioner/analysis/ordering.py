"""The order that effects impose on the ops of a block."""

from collections.abc import Callable, Iterable

from partitioner.analysis.aliases import ANY, Variable
from partitioner.analysis.effects import Effects
from partitioner.ir import Operation

Edges = dict[Operation, list[Operation]]


def effect_predecessors(
    ops: Iterable[Operation],
    effects_of: Callable[[Operation], Effects],
    world_touches_all: bool = False,
) -> Edges:
    """For each op, earlier ops that it must follow. Every conflict is a path of these edges.

    With `world_touches_all`, an op that acts on the world conflicts with every variable, as
    TensorFlow assumes.
    """
    writer: dict[Variable, Operation] = {}
    readers: dict[Variable, list[Operation]] = {}
    last_world: Operation | None = None
    edges: Edges = {}
    for op in ops:
        effects = effects_of(op)
        if not effects.is_ordered:
            continue
        before: list[Operation | None] = []
        if effects.world:
            before.append(last_world)
            last_world = op
        if ANY in effects.touches or (effects.world and world_touches_all):
            # Taking a read of anything as a write of everything keeps the edges linear in number.
            before += [*writer.values(), *[each for some in readers.values() for each in some]]
            writer, readers = {ANY: op}, {}
        else:
            for variable in effects.writes:
                before += readers.pop(variable, ())
                before.append(writer.get(variable) or writer.get(ANY))
                writer[variable] = op
            for variable in effects.reads - effects.writes:
                before.append(writer.get(variable) or writer.get(ANY))
                readers.setdefault(variable, []).append(op)
        op.block.number()
        edges[op] = sorted({each for each in before if each}, key=lambda each: each.order)
    return edges
