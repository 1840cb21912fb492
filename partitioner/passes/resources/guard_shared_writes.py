from dataclasses import dataclass

from partitioner.analysis.aliases import ANY, Variable
from partitioner.analysis.call_graph import CallGraph
from partitioner.analysis.divergence import divergent_ops
from partitioner.analysis.effects import EffectAnalysis
from partitioner.dialects import device, tf
from partitioner.ir import Builder, Module, Operation, Type, Value
from partitioner.ir.types import I1, handle_type, tensor_type, types_agree
from partitioner.ops import traits
from partitioner.passes.base import Context, Pass
from partitioner.passes.resources.hoist_handles import hoist_handles
from partitioner.passes.resources.lifting.usage import VARIABLE_SHAPE, held_type

_FLAG = tensor_type(I1, ())
_ACCESSES = (tf.READ, tf.ASSIGN, VARIABLE_SHAPE)


@dataclass(frozen=True)
class GuardSharedWrites(Pass):
    """Lets a shared variable leave a cluster in which only some replicas may write it.

    If its write were lifted as it is, a replica that skips it would store the old value over
    another replica's. So the cluster works on a private copy, and returns the copy's last value
    with a flag that says whether it wrote. A branch behind the cluster assigns the value if the
    flag is set. Lifting then dissolves the copy and the flag into values.

    A variable stays as it is if the cluster does more with it than read it, assign it and ask for
    its shape, if a function accesses it, or if another handle may be the same variable.
    """

    name = "guard-shared-writes"
    anchors = traits.CONTROL_REGIONS
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        clusters = [
            cluster
            for cluster in module.body.find(device.CLUSTER)
            if cluster.enclosing(device.REPLICATE)
            and any(op.block is not cluster.body for op in cluster.body.find(tf.ASSIGN))
        ]
        if not clusters:
            return
        for cluster in clusters:
            hoist_handles(cluster, context.rewriter)
        effects = EffectAnalysis(module)
        # Aliases hold for the module as it is, so choose everywhere first.
        chosen = [(cluster, _skippable(cluster, effects)) for cluster in clusters]
        for cluster, variables in chosen:
            for handle, accesses in variables.items():
                _guard(cluster, handle, accesses, context)


def _skippable(cluster: Operation, effects: EffectAnalysis) -> dict[Value, list[Operation]]:
    """For each shared variable that needs a flag and can have one, a handle and all accesses."""
    replicate, aliases = cluster.enclosing(device.REPLICATE), effects.aliases
    assert replicate is not None
    wanted = {
        aliases.identity(write.operands[0])
        for op in divergent_ops(replicate, effects)
        if cluster.body.ancestor_of(op)
        for region in op.regions
        for write in region.find(tf.ASSIGN)
    }
    handles: dict[Variable, Value] = {}
    accesses: dict[Variable, list[Operation]] = {}
    users: dict[Variable, set[Variable | None]] = {}
    """For a variable, the identities through which it is accessed. None is any other use."""
    for op in cluster.body.walk() if wanted else ():
        identity = aliases.identity(op.operands[0]) if op.kind in _ACCESSES else None
        if identity is not None:
            accesses.setdefault(identity, []).append(op)
        for variable in () if op.regions else effects.of(op).touches:
            users.setdefault(variable, set()).add(identity)
        for value in op.operands:
            if value.type.is_resource and not cluster.body.defines(value):
                handles.setdefault(aliases.identity(value), value)
    found = {}
    for identity, handle in handles.items():
        if identity in wanted and aliases.is_shared(handle):
            variables = aliases.variables(handle)
            keys = users if ANY in variables else (ANY, *variables)
            is_alone = all(users.get(key, {identity}) == {identity} for key in keys)
            if is_alone and _can_copy(accesses[identity]):
                found[handle] = accesses[identity]
    return found


def _can_copy(accesses: list[Operation]) -> bool:
    """Whether lifting will dissolve a copy that is accessed in this way."""
    types = {op.operands[1].type for op in accesses if op.kind == tf.ASSIGN}
    types.update(op.result.type for op in accesses if op.kind == tf.READ)
    if len({each.dtype for each in types}) > 1 or any(each.is_resource for each in types):
        return False
    is_checked = any(op.attrs.flag("validate_shape") for op in accesses)
    return not is_checked or all(types_agree(one, other) for one in types for other in types)


def _guard(cluster: Operation, handle: Value, accesses: list[Operation], context: Context) -> None:
    writes = [op for op in accesses if op.kind == tf.ASSIGN]
    last = writes[-1]
    type = held_type(handle) or tensor_type(last.operands[1].type.element)
    start = Builder.before(cluster.body.ops[0], last)
    copy = _private_variable(start, start.value(tf.READ, [handle], type))
    flag = _private_variable(start, start.constant(False, _FLAG))
    for op in accesses:
        op.set_operands([copy, *op.operands[1:]])
    for write in writes:
        builder = Builder.after(write)
        _assign(builder, flag, builder.constant(True, _FLAG))
        reason = "replicas share its variable, and only those that reach it may write it"
        context.decide(write, "rewritten", reason)

    end = cluster.body.terminator
    for variable, held in ((copy, type), (flag, _FLAG)):
        end.add_operand(Builder.before(end, last).value(tf.READ, [variable], held))
    value, is_written = cluster.add_result(type), cluster.add_result(_FLAG)
    branch = Builder.after(cluster, last).create(
        tf.IF_REGION, [is_written], attrs={"is_stateless": False}
    )
    then, otherwise = [Builder.at_end(branch.add_region(), last) for _ in range(2)]
    _assign(then, handle, value, all(op.attrs.flag("validate_shape") for op in writes))
    then.terminator(tf.YIELD)
    otherwise.terminator(tf.YIELD)


def _private_variable(builder: Builder, first: Value) -> Value:
    attrs = {"container": "", "shared_name": tf.ANONYMOUS_NAME}
    handle = builder.value(tf.VAR_HANDLE, [], _handle_of(first.type), attrs)
    _assign(builder, handle, first)
    return handle


def _handle_of(held: Type) -> Type:
    return tensor_type(handle_type("resource", [held]), ())


def _assign(builder: Builder, handle: Value, value: Value, is_checked: bool = False) -> None:
    builder.create(tf.ASSIGN, [handle, value], attrs={"validate_shape": is_checked})
