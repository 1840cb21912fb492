"""Seeded faults, such as a pass could make. Each changes a module in place, if it finds a spot."""

from partitioner.dialects import device, tf
from partitioner.ir.rewrite import clone, inputs_of
from partitioner.ops import Effect, effect_of


def _ops(module):
    """Those of the first function, without terminators."""
    return [op for op in module.functions[0].body.walk() if op.next is not None]


def _acts(op):
    return any(effect_of(each.kind) is not Effect.PURE for each in op.walk())


def _pick(random, items):
    if not items:
        raise LookupError
    return random.choice(items)


def _replicate(module, random):
    return device.Replicate(_pick(random, module.body.find(device.REPLICATE)))


def swap_replica_inputs(module, random):
    replicate = _replicate(module, random)
    start = _pick(random, range(replicate.replicated_count)) * replicate.n
    operands = list(replicate.op.operands)
    operands[start : start + 2] = operands[start + 1], operands[start]
    replicate.op.set_operands(operands)


def swap_replica_outputs(module, random):
    replicate = _replicate(module, random)
    results = list(replicate.op.results)
    start = _pick(random, range(0, len(results), replicate.n))
    results[start : start + 2] = results[start + 1], results[start]
    replicate.op.set_results(results)


def drop_effect(module, random):
    _pick(random, [op for op in _ops(module) if _acts(op) and not op.is_used]).erase()


def repeat_effect(module, random):
    op = _pick(random, [op for op in _ops(module) if _acts(op) and not op.regions])
    clone(op, {}).move_after(op)


def move_past_effect(module, random):
    """Such as a read past a write."""
    op = _pick(random, [op for op in _ops(module) if _acts(op)])
    passed = []
    for other in op.block.ops[op.block.ops.index(op) + 1 : -1]:
        if any(value.op is op for value in inputs_of(other)):
            break
        passed += [other] if _acts(other) else []
    op.move_after(_pick(random, passed))


def _hoist(op):
    """Out of all that holds it, and with the pure ops that it needs."""
    top = op.enclosing(device.REPLICATE)
    needed = [op]
    for each in needed:
        for value in inputs_of(each):
            if top.body.defines(value):
                if value.op is None or _acts(value.op):
                    raise LookupError
                needed.append(value.op)
    for each in [each for each in top.body.walk() if each in needed]:
        each.move_before(top)


def hoist_effect(module, random):
    """Such as a random op, or a read of a variable that the replicate has written."""
    body = _replicate(module, random).op.body
    _hoist(_pick(random, [op for op in body.walk() if _acts(op) and op.next is not None]))


def sink_effect(module, random):
    replicate = _replicate(module, random)
    body = replicate.op.body
    op = _pick(random, [op for op in body.ops[:-1] if _acts(op) and not op.results])
    if op.regions:
        raise LookupError
    for index, value in enumerate(op.operands):
        if body.defines(value):
            op.set_operand(index, random.choice(replicate.add_output(value)))
    op.move_after(replicate.op)


def pull_into_replicate(module, random):
    replicate = _replicate(module, random).op
    earlier = replicate.block.ops[: replicate.block.ops.index(replicate)]
    inside = set(replicate.body.walk())
    movable = [op for op in earlier if all(inside.issuperset(each.users) for each in op.results)]
    op = _pick(random, [op for op in movable if _acts(op) and op.kind != device.REPLICATE])
    op.move_before(replicate.body.first)


def use_other_value(module, random):
    op = _pick(random, [op for op in module.functions[0].body.walk() if op.operands])
    index = random.randrange(len(op.operands))
    earlier = op.block.ops[: op.block.ops.index(op)]
    values = [*op.block.args, *[result for each in earlier for result in each.results]]
    old = op.operands[index]
    if old.type.is_integer or op.kind == tf.YIELD:  # Axes and trip counts must stay in range.
        raise LookupError
    op.set_operand(index, _pick(random, [v for v in values if v.type is old.type and v is not old]))


MUTATIONS = [
    swap_replica_inputs,
    swap_replica_outputs,
    drop_effect,
    repeat_effect,
    move_past_effect,
    hoist_effect,
    sink_effect,
    pull_into_replicate,
    use_other_value,
]
