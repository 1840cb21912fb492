from dataclasses import dataclass

from partitioner.dialects import device, sharding, tf
from partitioner.dialects.sharding import Encoded, Kind
from partitioner.ir import Attrs, Function, Module, Operation, Type, Value
from partitioner.ir.attributes import as_integer
from partitioner.ir.verifier import invalid
from partitioner.passes.base import Context, Pass
from partitioner.passes.outlining.callees import (
    made_by,
    outer_results,
    sole_user,
    sole_write,
)
from partitioner.passes.outlining.mark_aliases import ALIAS
from partitioner.passes.sharding.propagation import Propagation
from partitioner.passes.sharding.shards import cores_of
from partitioner.rewrite.functions import FunctionEditor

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
        editor = FunctionEditor(module, context.rewriter)
        is_annotated = bool(calls) and any(map(_annotates, {op.attrs for op in module.walk()}))
        for call in calls:
            if sharding.CORES not in call.attrs:
                fix = "Set it on the cluster's TPUReplicateMetadata."
                raise invalid(call, f"has no `{sharding.CORES}`", fix, "core-count")
            propagation = Propagation(editor.functions, cores_of(call))
            function = editor.own_callee(call)
            ports = _Ports(call, function)
            inside: _Found = [None] * len(ports.types)
            if is_annotated and not function.is_declaration:
                returned = function.body.terminator.operands[: len(ports.outputs)]
                inside = propagation.of_arguments(ports.args) + propagation.of_results(returned)
            _record(ports, _choose(ports, inside, context))


class _Ports:
    """The inputs and outputs that both a call and its function have."""

    def __init__(self, call: Operation, function: Function) -> None:
        self.call, self.function = call, function
        self.args = function.args[: len(call.operands)]
        self.inputs = call.operands[: len(self.args)]
        self.outputs = outer_results(call)[: len(function.result_types)]
        self.types = [arg.type for arg in self.args] + function.result_types[: len(self.outputs)]


def _annotates(attrs: Attrs) -> bool:
    has_sharding = sharding.SHARDING in attrs or sharding.SHARDING_V2 in attrs
    return has_sharding or tf.REPLICATED_CORE in attrs.string(tf.DEVICE)


def _choose(ports: _Ports, inside: _Found, context: Context) -> list[Encoded]:
    call = ports.call
    outside = [*map(_of_input, ports.inputs), *map(_of_output, ports.outputs)]
    pairs = zip(outside, inside, strict=True)
    chosen = _complete(ports, [inner if outer is None else outer for outer, inner in pairs])
    use_spmd = call.attrs.flag(sharding.USE_SPMD)
    for value, encoded, type in zip(ports.inputs + ports.outputs, chosen, ports.types, strict=True):
        if obstacle := _obstacle(encoded, type, use_spmd):
            context.warn(
                "sharding-ignored",
                f"In the cluster of {call.label}, {value.label} {obstacle}. SPMD is off there, and"
                " only partitioned inputs and outputs keep their shardings.",
                "Replicate that value, or split it along dimensions that it has.",
                call,
            )
            call.attrs = call.attrs.updated({sharding.USE_SPMD: False})
            return _complete(ports, outside)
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


def _complete(ports: _Ports, known: _Found) -> list[Encoded]:
    """Fills the gaps from aliases, and then with the default."""
    call, found = ports.call, list(known)
    for arg in ports.args:
        output = as_integer(arg.attrs.get(ALIAS))
        if output is None or not 0 <= output < len(ports.outputs):
            continue
        place = len(ports.inputs) + output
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


def _record(ports: _Ports, chosen: list[Encoded]) -> None:
    inputs, outputs = tuple(chosen[: len(ports.inputs)]), tuple(chosen[len(ports.inputs) :])
    ports.call.attrs = ports.call.attrs.updated(
        {sharding.INPUT_SHARDINGS: inputs, sharding.OUTPUT_SHARDINGS: outputs}
    )
    for arg, each in zip(ports.args, inputs, strict=True):
        arg.attrs = arg.attrs.updated({"mhlo.sharding": each})
    result_attrs = ports.function.result_attrs
    for index, each in enumerate(outputs):
        result_attrs[index] = result_attrs[index].updated({"mhlo.sharding": each})
