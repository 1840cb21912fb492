"""Shapes that cannot agree: at one op, around a loop, or between branches."""

from collections.abc import Iterator

from partitioner.analysis.run_time import RunTimeValues
from partitioner.diagnostics import Finding, quote
from partitioner.dialects import device, tf
from partitioner.inference.result import Inference
from partitioner.inference.transfer import evaluate
from partitioner.ir import Block, Operation, Type, Value
from partitioner.ir.types import shapes_agree
from partitioner.ops import traits
from partitioner.ops.shaping import Site, spell
from partitioner.passes.compilability.faults import Fault, ops_of


def mismatches(cluster: Operation, inference: Inference) -> Iterator[Fault]:
    for op, problem in inference.mismatches.items():
        is_padded = any(each in inference.padded for each in op.operands)
        if op.enclosing(device.CLUSTER) is cluster and not is_padded:
            yield Fault(op, _mismatch(op, problem))


def _mismatch(op: Operation, problem: str) -> Finding:
    inputs = [tf.strip_identities(each) for each in op.operands[:4]]
    sources = ", ".join(f"{each.label} is {spell(each.type.shape)}" for each in inputs)
    message = f"The op {op.label}, a {quote(op.kind)}, {problem}. Of its inputs, {sources}."
    fix = "Correct the shapes of its inputs, or of the inputs and variables that they come from."
    return Finding("shape-mismatch", message, fix, [op, *ops_of(inputs)])


def changing_loops(body: Block, inference: Inference) -> Iterator[Fault]:
    """Inference widens such a variable, so the first iteration is inferred again by itself."""
    for loop in body.find(tf.WHILE_REGION):
        region = loop.regions[1]
        starts: dict[Value, Type] = {
            arg: start.type
            for start, arg in zip(loop.operands, region.args, strict=True)
            if start.type.shape != arg.type.shape and start not in inference.padded
        }
        if not starts:
            continue
        types = _first_iteration(region, starts, inference)
        for arg, start in starts.items():
            new = region.terminator.operands[arg.index]
            end = types.get(new, new.type)
            if not shapes_agree(start.shape, end.shape) and new not in inference.padded:
                yield Fault(loop, _changes(loop, new, start, end), loop.results[arg.index])


def _first_iteration(
    body: Block, starts: dict[Value, Type], inference: Inference
) -> dict[Value, Type]:
    types = dict(starts)
    for op in body.ops:
        if op.results and not op.regions and any(each in types for each in op.operands):
            given = [types.get(each, each.type) for each in op.operands]
            known = [inference.elements.get(each) for each in op.operands]
            site = Site(op.kind, op.attrs, given, known, [each.type for each in op.results])
            for result, fact in zip(op.results, evaluate(site).facts, strict=True):
                types[result] = fact[0]
    return types


def _changes(loop: Operation, new: Value, start: Type, end: Type) -> Finding:
    new = tf.strip_identities(new)
    message = (
        f"A variable of the loop {loop.label} starts as {spell(start.shape)}, and {new.label}"
        f" makes it {spell(end.shape)}. XLA needs one shape for all iterations."
    )
    fix = "Start with the largest shape, and write into it with XlaDynamicUpdateSlice or a mask."
    return Finding("loop-shape-changes", message, fix, [loop, *ops_of([new])])


def differing_branches(body: Block, data: RunTimeValues) -> Iterator[Fault]:
    """Sizes may differ, since XLA pads to the largest."""
    for op in body.find(*traits.CONTROL_REGIONS & traits.RETURNS_REGION):
        for result in op.results:
            if result.type.shape is not None:
                continue
            given = [region.terminator.operands[result.index] for region in op.regions]
            ranks = {len(each.type.shape): each for each in given if each.type.shape is not None}
            if len(ranks) > 1 and op.operands[0] in data:
                yield Fault(op, _ranks(op, list(ranks.values())), result)


def _ranks(op: Operation, given: list[Value]) -> Finding:
    sources = [tf.strip_identities(each) for each in given]
    spelled = " and ".join(
        f"{source.label} is {spell(each.type.shape)}"
        for source, each in zip(sources, given, strict=True)
    )
    message = f"The branches of {op.label} give different ranks, and XLA needs one: {spelled}."
    fix = "Reshape the branches' results to one rank."
    return Finding("branch-ranks-differ", message, fix, [op, *ops_of(sources)])
