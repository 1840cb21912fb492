"""Which host ops share one round trip, and what that trip must carry."""

from collections.abc import Iterable, Iterator

from partitioner.dialects import device, tf
from partitioner.ir import Block, Operation, Value
from partitioner.ir.rewrite import inputs_of, post_order
from partitioner.passes.host.channel import small_constant
from partitioner.passes.host.tags import is_marked, on_host
from partitioner.passes.host.transferable import can_transfer, has_dynamic_result, is_dynamic


def is_device_user(user: Operation, cluster: Operation) -> bool:
    """Whether the op needs its operands on the TPU. The host can return a result itself."""
    return user is not cluster.body.last and not on_host(user)


def groups_in(block: Block, cluster: Operation) -> Iterator[list[Operation]]:
    """The block's host ops, in order. Each group must have moved before the next is asked for.

    An op is a group of its own, unless a result of unknown shape goes on to other host ops: to
    infer what comes back to the TPU, the compiler must see these together. A string cannot visit
    the TPU, so its group stays open until it has all the string's users.
    """
    ops = block.ops
    place = {op: index for index, op in enumerate(ops)}
    group: list[Operation] = []
    deadline = len(ops)
    """Where the TPU first uses a result of the group."""
    waiting: dict[Value, int] = {}
    """The group's dynamic results, with how many of their users are not in it yet."""
    for op in [op for op in ops[:-1] if is_marked(op)]:
        takes_dynamic = any(is_dynamic(v.type) for each in op.walk() for v in each.operands)
        if group and (not (takes_dynamic or _has_string(waiting)) or deadline < place[op]):
            yield group
            group, deadline, waiting = [], len(ops), {}
        group.append(op)
        for value in [each for user in op.walk() for each in waiting.keys() & user.operands]:
            waiting[value] -= 1
            if not waiting[value]:
                del waiting[value]
        is_due = False
        for result in [each for each in op.results if can_transfer(each.type)]:
            on_device = [user for user in result.users if is_device_user(user, cluster)]
            for user in on_device:
                deadline = min(deadline, place.get(block.ancestor_of(user) or op, 0))
            if is_dynamic(result.type):
                is_due = is_due or bool(on_device)
                if later := sum(map(on_host, result.users)):
                    waiting[result] = later
        for result in [each for each in op.results if each.type.dtype == "string"]:
            if is_dynamic(result.type) and (later := sum(map(on_host, result.users))):
                waiting[result] = later
        if not waiting or (is_due and not _has_string(waiting)):
            yield group
            group, deadline, waiting = [], len(ops), {}
    if group:
        yield group


def _has_string(values: Iterable[Value]) -> bool:
    return any(each.type.dtype == "string" for each in values)


def _gives_dynamic(group: list[Operation]) -> bool:
    inside = {each for op in group for each in op.walk()}
    dynamic = [result for op in group for result in op.results if is_dynamic(result.type)]
    return not all(inside.issuperset(result.users) for result in dynamic)


def outputs_of(group: list[Operation], cluster: Operation) -> list[Value]:
    """The results that go to the TPU: for its own ops, or to infer later host ops' shapes."""
    inside = {each for op in group for each in op.walk()}
    gives_dynamic = _gives_dynamic(group)
    found: dict[Value, None] = {}
    for op in group:
        # Only the TPU can join the shards of a mapped op.
        is_mapped = tf.MAP_TAG in op.attrs
        users = {user: None for result in op.results for user in reversed(result.users)}
        for user in users:
            if user not in inside and (
                is_device_user(user, cluster)
                or has_dynamic_result(user)
                or (gives_dynamic and on_host(user))
                or (is_mapped and user.kind == device.RETURN)
            ):
                found.update({v: None for v in user.operands if v.op is op})
    return [value for value in found if can_transfer(value.type)]


def inputs_for(group: list[Operation], cluster: Operation) -> list[Value]:
    """What the TPU sends: its own values or, if shapes are unknown, all that inference reads."""
    if _gives_dynamic(group):
        members = set(group)
        used = [value for op in group for value in inputs_of(op) if value.op not in members]
        used = [each for each in used if cluster.body.defines(each) or not small_constant(each)]
    else:
        used = [value for op in group for value in _device_inputs(op, cluster)]
    return [value for value in dict.fromkeys(used) if can_transfer(value.type)]


def _device_inputs(op: Operation, cluster: Operation) -> Iterator[Value]:
    for user in [each for region in op.regions for each in post_order(region)] + [op]:
        for value in user.operands:
            if value.op is None:
                # An outer loop's variable is sent when that loop's counterpart moves.
                if value.block is op.block:
                    yield value
            elif cluster.body.defines(value) and not on_host(value.op):
                yield value
