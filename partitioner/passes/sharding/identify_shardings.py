from dataclasses import dataclass

from partitioner.diagnostics import quote
from partitioner.dialects import device, sharding, tf
from partitioner.dialects.sharding import Encoded, Kind
from partitioner.ir import Attrs, Function, Module, Operation, Type, Value
from partitioner.ir.attributes import as_integer
from partitioner.ir.verifier import invalid
from partitioner.passes.base import Context, Pass
from partitioner.passes.outlining.callees import (
    Callees,
    made_by,
    outer_results,
    sole_user,
    sole_write,
)
from partitioner.passes.outlining.mark_aliases import ALIAS
from partitioner.passes.sharding.propagation import Propagation
from partitioner.passes.sharding.shards import cores_of

_Found = list[Encoded | None]
"""A sharding for each input and then for each output, where one is known."""


@dataclass(frozen=True)
class IdentifyShardings(Pass):
    """Records how each input and output of an outlined cluster is spread over a replica's cores.

    The call gets `input_sharding_configuration` and `output_sharding_configuration`, and the
    function's arguments and results get `mhlo.sharding`. The first of these decides:

    1. the TPUPartitionedInputV2 or TPUPartitionedOutputV2 that the value passes outside;
    2. an XlaSharding op, or an op on `TPU_REPLICATED_CORE:n`, that the value reaches inside,
       through elementwise ops, calls and loops;
    3. the input or output that it is aliased with;
    4. a copy on each core with `use_spmd_for_xla_partitioning`, and core 0 without.

    SPMD cannot keep a value on one core, and no value can be split in more dimensions than it has.
    In either case SPMD is turned off and rule 2 is left out, with a warning.
    """

    name = "tf-tpu-sharding-identification"

    def run(self, module: Module, context: Context) -> None:
        calls = module.body.find(device.CLUSTER_FUNC)
        callees = Callees(module)
        is_annotated = bool(calls) and any(map(_annotates, {op.attrs for op in module.walk()}))
        for call in calls:
            if sharding.CORES not in call.attrs:
                fix = "Set it on the cluster's TPUReplicateMetadata."
                raise invalid(call, f"has no `{sharding.CORES}`", fix, "core-count")
            propagation = Propagation(callees.functions, cores_of(call))
            function = callees.own(call)
            inside: _Found = [None] * (len(call.operands) + len(call.results))
            if is_annotated and not function.is_declaration:
                returned = function.body.terminator.operands
                inside = propagation.of_arguments(function.args) + propagation.of_results(returned)
            _record(call, function, _choose(call, function, inside, context))


def _annotates(attrs: Attrs) -> bool:
    has_sharding = sharding.SHARDING in attrs or sharding.SHARDING_V2 in attrs
    return has_sharding or tf.REPLICATED_CORE in attrs.string(tf.DEVICE)


def _choose(call: Operation, function: Function, inside: _Found, context: Context) -> list[Encoded]:
    outside = [*map(_of_input, call.operands), *map(_of_output, outer_results(call))]
    found = [
        inner if outer is None else outer for outer, inner in zip(outside, inside, strict=True)
    ]
    chosen = _complete(call, function, found)
    types = [arg.type for arg in function.args] + function.result_types
    for index, (encoded, type) in enumerate(zip(chosen, types, strict=True)):
        if found[index] is None:
            continue
        if obstacle := _obstacle(encoded, type, call.attrs.flag(sharding.USE_SPMD)):
            is_input = index < len(call.operands)
            what = (
                call.operands[index].label if is_input else f"output {index - len(call.operands)}"
            )
            context.warn(
                "sharding-ignored",
                f"In {quote(function.name)}, {what} {obstacle}. SPMD is off for the cluster, and"
                " only partitioned inputs and outputs keep their shardings.",
                "Replicate that value, or split it along dimensions that it has.",
                call,
            )
            call.attrs = call.attrs.updated({sharding.USE_SPMD: False})
            return _complete(call, function, outside)
    return chosen


def _of_input(value: Value) -> Encoded | None:
    read = made_by(value, tf.READ)
    join = made_by(read.operands[0] if read else value, tf.PARTITIONED_INPUT)
    return sharding.sharding_of(join) if join else None


def _of_output(value: Value) -> Encoded | None:
    if write := sole_write(value):
        return _of_input(write.operands[0])
    user = sole_user(value)
    return sharding.sharding_of(user) if user and user.kind == tf.PARTITIONED_OUTPUT else None


def _complete(call: Operation, function: Function, known: _Found) -> list[Encoded]:
    """Fills the gaps from aliases, and then with the default."""
    found = list(known)
    for arg in function.args:
        output = as_integer(arg.attrs.get(ALIAS))
        if output is None or not 0 <= output < len(call.results):
            continue
        place = len(call.operands) + output
        before, after = found[arg.index], found[place]
        if before is None or after is None:
            found[arg.index] = found[place] = after if before is None else before
        elif not sharding.equivalent(before, after):
            problem = f"updates {call.operands[arg.index].label} in place with another sharding"
            fix = "Give a variable's old and new value the same sharding."
            raise invalid(call, problem, fix, "sharding-mismatch")
    default = sharding.REPLICATED if call.attrs.flag(sharding.USE_SPMD) else sharding.on_core(0)
    return [default if each is None else each for each in found]


def _obstacle(encoded: Encoded, type: Type, use_spmd: bool) -> str:
    """Why a value cannot have this sharding, or "". What is no OpSharding is left to XLA."""
    decoded = sharding.decode(encoded)
    if decoded is None:
        return ""
    if use_spmd and decoded.kind is Kind.MAXIMAL:
        return "is kept on one core"
    if type.shape is not None and len(decoded.splits) > len(type.shape):
        return f"is {type} and is split in {len(decoded.splits)} dimensions"
    return ""


def _record(call: Operation, function: Function, chosen: list[Encoded]) -> None:
    inputs, outputs = tuple(chosen[: len(call.operands)]), tuple(chosen[len(call.operands) :])
    call.attrs = call.attrs.updated(
        {sharding.INPUT_SHARDINGS: inputs, sharding.OUTPUT_SHARDINGS: outputs}
    )
    for arg, each in zip(function.args, inputs, strict=True):
        arg.attrs = arg.attrs.updated({"mhlo.sharding": each})
    pairs = zip(function.result_attrs, outputs, strict=True)
    function.result_attrs = [attrs.updated({"mhlo.sharding": each}) for attrs, each in pairs]
