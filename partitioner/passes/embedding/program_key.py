"""tf-embedding-program-key"""

from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.analysis.effects import EffectAnalysis
from partitioner.diagnostics import GraphError
from partitioner.dialects import device, executor, tf
from partitioner.ir import Block, Module, Operation, Value
from partitioner.ir.rewrite import post_order
from partitioner.ops import traits
from partitioner.passes.base import Context, Pass
from partitioner.passes.embedding.delaying import delay
from partitioner.passes.runtime import ops

_WRAPPERS = (device.LAUNCH, device.REPLICATE)
"""The ops through which a key can leave."""


@dataclass(frozen=True)
class PassProgramKey(Pass):
    """Gives the key of the compiled program to the host ops that split its embedding minibatches.

    They look up the program's limits on ids with it, and are traced with a constant in its place.
    Such an op has the attribute `mini_batch_splits` or `mini_batch_in_csr`. It gets the key of the
    program that takes its results or its launch's, or else of the last compile op before it, or
    else of the next. An op that stands before that compile op moves behind it, with all that must
    follow it.

    An op that no key can reach is refused. With `keep-unmatched` it stays as it is.
    """

    name = "tf-embedding-program-key"
    preserves = (CallGraph,)

    keep_unmatched: bool = False

    def run(self, module: Module, context: Context) -> None:
        for function in module.functions:
            body = function.body
            waiting = {op for block in body.blocks() for op in block.ops if _lacks_key(op)}
            for compile, users in _by_program(body, waiting).items() if waiting else ():
                if compile is not None:
                    _connect(compile, users, context.analysis(_known_effects, module), context)
                elif self.keep_unmatched:
                    for op in users:
                        context.decide(op, "kept", "no compiled program's key can reach it")
                else:
                    message = f"No compile op can give its program's key to {users[0].label}."
                    fix = "Put the op into its cluster's function, and run tf-tpu-rewrite first."
                    raise GraphError("no-program-key", message, fix, *users)


def _known_effects(module: Module) -> EffectAnalysis:
    return EffectAnalysis(module, unknown_ops_are_pure=True)


def _lacks_key(op: Operation) -> bool:
    return (
        ("mini_batch_splits" in op.attrs or "mini_batch_in_csr" in op.attrs)
        and bool(op.operands)
        and _compile_op_of(op.operands[0]) is None
        and not op.enclosing(executor.GRAPH)
    )


def _compile_op_of(value: Value) -> Operation | None:
    """The op whose key the value is, through launches and Identity ops."""
    value = tf.strip_identities(value)
    while value.op is not None and value.op.kind == device.LAUNCH:
        value = tf.strip_identities(value.op.body.terminator.operands[value.index])
    return value.op if value.op and value.op.kind == ops.COMPILE and value.index else None


def _by_program(body: Block, waiting: set[Operation]) -> dict[Operation | None, list[Operation]]:
    """The waiting ops, in order, under the compile op whose key they get."""
    order = post_order(body)
    fed = _programs_fed(order)
    nearest: dict[Operation, list[Operation]] = {op: [] for op in order if op in waiting}
    for sweep in (order, order[::-1]):
        seen: dict[Block, Operation] = {}
        for op in sweep:
            if op.kind == ops.COMPILE and len(op.results) > 1:
                seen[_scope(op)] = op
            elif op in waiting:
                nearest[op] += [seen[block] for block in _blocks_around(op) if block in seen]
    chosen: dict[Operation | None, list[Operation]] = {}
    for op, others in nearest.items():
        around, launch = _blocks_around(op), op.enclosing(device.LAUNCH)
        results = [*op.results, *(launch.results if launch else ())]
        own = (fed[each] for each in results if each in fed and _scope(fed[each]) in around)
        chosen.setdefault(next(own, others[0] if others else None), []).append(op)
    return chosen


def _programs_fed(order: list[Operation]) -> dict[Value, Operation]:
    """For each value that an execute op depends on, the compile op of the first such."""
    fed: dict[Value, Operation] = {}

    def feed(values: list[Value], compile: Operation) -> None:
        for value in values:
            if fed.get(value) is not compile:
                fed[value] = compile
                if replicate := device.replicate_of(value):
                    feed(replicate.operands_for(value), compile)

    for op in reversed(order):
        parent = op.parent
        if op.kind in (ops.EXECUTE, ops.EXECUTE_AND_UPDATE):
            if op.operands and (source := _compile_op_of(op.operands[-1])):
                feed(op.operands, source)
        elif parent and parent.kind in traits.RETURNS_REGION and op is op.block.last:
            for value, result in zip(op.operands, parent.results, strict=False):
                if result in fed:
                    feed([value], fed[result])
        elif found := next((fed[each] for each in op.results if each in fed), None):
            feed(op.operands, found)
    return fed


def _blocks_around(op: Operation) -> list[Block]:
    """The innermost first."""
    blocks = [op.block]
    while blocks[-1].parent is not None:
        blocks.append(blocks[-1].parent.block)
    return blocks


def _scope(compile: Operation) -> Block:
    """The outermost block that its key can reach."""
    block = compile.block
    while block.parent is not None and block.parent.kind in _WRAPPERS:
        block = block.parent.block
    return block


def _connect(
    compile: Operation, users: list[Operation], effects: EffectAnalysis, context: Context
) -> None:
    by_block: dict[Block, list[Operation]] = {}
    for op in users:
        shared = next(block for block in _blocks_around(op) if block.ancestor_of(compile))
        by_block.setdefault(shared, []).append(op)
    for block, group in by_block.items():
        delay(group, compile, block, effects, context.rewriter)
        key = compile.results[1]
        while key.block is not block:
            key = _returned(key)
        for op in group:
            op.set_operand(0, key)
            context.decide(op, "rewritten", f"it needs the key of the program of {compile.label}")


def _returned(value: Value) -> Value:
    """The value outside its launch or replicate. All replicas have one key."""
    holder, returned = value.block.parent, value.block.terminator.operands
    assert holder is not None
    if holder.kind == device.LAUNCH:
        is_new = value not in returned
        return device.add_output(holder, value) if is_new else holder.results[returned.index(value)]
    replicate = device.Replicate(holder)
    if value not in returned:
        return replicate.add_output(value)[0]
    return replicate.results_for(returned.index(value))[0]
