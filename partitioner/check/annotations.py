"""Holds the annotations of an outlined cluster against how its values come and go.

They change no value in the graph, but the compiler relies on them.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from partitioner.check.homes import name_of
from partitioner.dialects import device, sharding, tf
from partitioner.dialects.saved_model import joined_arguments
from partitioner.ir import Function, Module, Operation, Value
from partitioner.ir.attributes import as_integer
from partitioner.ops import Effect, effect_of, flow, traits

_ALIAS = "tf.aliasing_output"
_SAME_DATA = "mhlo.is_same_data_across_replicas"

Fault = tuple[str, Operation]


def _calls(module: Module) -> Iterator[tuple[Operation, Function]]:
    functions: Mapping[str, Function] = {each.name: each for each in module.functions}
    for call in module.body.find(device.CLUSTER_FUNC):
        function = functions.get(call.attrs.symbol("func"))
        if function is not None and len(function.args) == len(call.operands):
            yield call, function


def _source(value: Value, kind: str) -> Operation | None:
    op = tf.strip_identities(value).op
    return op if op is not None and op.kind == kind else None


def _users(result: Value) -> list[Operation]:
    """Those beyond the parallel_execute that the call may be in."""
    found = []
    for user in result.users:
        if user.kind == device.RETURN and user.parent and user.parent.kind != device.REPLICATE:
            outer = flow.outgoing(user, user.operands.index(result)) or []
            found += [each for value in outer for each in _users(value)]
        else:
            found.append(user)
    return found


def _may_be_one(one: Value, other: Value) -> bool:
    """False only for two variables that are plainly distinct."""
    one, other = tf.strip_identities(one), tf.strip_identities(other)
    if one is other:
        return True
    function = one.block.parent
    if one.op is None and other.op is None and isinstance(function, Function):
        joined: Mapping[Any, Value] = joined_arguments(function)
        return other.block is not one.block or joined.get(one, one) is joined.get(other, other)
    if (
        one.op
        and other.op
        and effect_of(one.op.kind) is effect_of(other.op.kind) is Effect.ALLOCATE
    ):
        return name_of(one.op) == name_of(other.op)
    return True


def wrong_aliases(module: Module) -> Iterator[Fault]:
    """An output may take an input's buffer only if it replaces that input in its variable."""
    for call, function in _calls(module):
        for arg in function.args:
            output = as_integer(arg.attrs.get(_ALIAS))
            if output is None:
                continue
            read = _source(call.operands[arg.index], tf.READ)
            users = [user for each in call.results[output : output + 1] for user in _users(each)]
            handles = [each.operands[0] for each in users if each.kind == tf.ASSIGN]
            if read is None or not any(_may_be_one(read.operands[0], each) for each in handles):
                yield f"Output {output} does not replace input {arg.index} in a variable.", call


def wrong_shardings(module: Module) -> Iterator[Fault]:
    """A value that is partitioned outside the cluster must be sharded in the same way."""
    for call, _ in _calls(module):
        inputs = zip(call.operands, call.attrs.array(sharding.INPUT_SHARDINGS), strict=False)
        outputs = zip(call.results, call.attrs.array(sharding.OUTPUT_SHARDINGS), strict=False)
        ports = [(value, _join_behind(value), chosen) for value, chosen in inputs]
        for value, chosen in outputs:
            users = _users(value)
            if len(users) == 1 and users[0].kind == tf.ASSIGN:
                ports.append((value, _join_behind(users[0].operands[0]), chosen))
            elif len(users) == 1 and users[0].kind == tf.PARTITIONED_OUTPUT:
                ports.append((value, users[0], chosen))
        for value, marker, chosen in ports:
            wanted = sharding.sharding_of(marker) if marker else None
            is_text = isinstance(chosen, str | bytes)
            if wanted is not None and not (is_text and sharding.equivalent(wanted, chosen)):  # type: ignore[arg-type]
                yield f"{value.label} is not sharded as it is partitioned.", call


def _join_behind(value: Value) -> Operation | None:
    op = value.op
    if op is not None and op.kind == tf.READ:
        op = op.operands[0].op
    return op if op is not None and op.kind == tf.PARTITIONED_INPUT else None


def wrong_replication(module: Module) -> Iterator[Fault]:
    """A parameter is the same on all replicas if it comes from outside them, or is mirrored."""
    for call, function in _calls(module):
        replicate = call.enclosing(device.REPLICATE)
        if replicate is None:
            continue
        mirrored = set(map(as_integer, replicate.attrs.array("_mirrored_variable_indices")))
        for arg in function.args:
            if not arg.attrs.flag(_SAME_DATA):
                continue
            value = call.operands[arg.index]
            while value.op and (value.op.kind == tf.READ or value.op.kind in traits.IDENTITY):
                value = value.op.operands[value.index]
            is_mirrored = value.op is None and value.index in mirrored
            if replicate.body.defines(value) and not is_mirrored:
                yield f"Input {arg.index} may differ between replicas.", call
