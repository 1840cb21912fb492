"""The tf dialect: the ops and attributes that passes look for, and the rules for all its ops."""

from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Final

from partitioner.diagnostics import count
from partitioner.dialects import space_batch
from partitioner.dialects.behaviour import Behaviour, behaviour_of
from partitioner.dialects.op_table import OpInfo, op_info
from partitioner.ir import Attrs, Builder, Operation, Type, Value
from partitioner.ir.attributes import Dense, Opaque
from partitioner.ir.literals import integers_of
from partitioner.ir.rewrite import replace_values
from partitioner.ir.verifier import Rule, invalid

CONST: Final = "tf.Const"
IDENTITY: Final = "tf.Identity"
IDENTITY_N: Final = "tf.IdentityN"
NO_OP: Final = "tf.NoOp"
SHAPE: Final = "tf.Shape"
YIELD: Final = "tf.Yield"
VAR_HANDLE: Final = "tf.VarHandleOp"
READ: Final = "tf.ReadVariableOp"
ASSIGN: Final = "tf.AssignVariableOp"
METADATA: Final = "tf.TPUReplicateMetadata"
REPLICATED_INPUT: Final = "tf.TPUReplicatedInput"
REPLICATED_OUTPUT: Final = "tf.TPUReplicatedOutput"
PARTITIONED_INPUT: Final = "tf.TPUPartitionedInputV2"
PARTITIONED_OUTPUT: Final = "tf.TPUPartitionedOutputV2"
COMPILATION_RESULT: Final = "tf.TPUCompilationResult"
IF_REGION: Final = "tf.IfRegion"
CASE_REGION: Final = "tf.CaseRegion"
WHILE_REGION: Final = "tf.WhileRegion"

REGION_OPS: frozenset[str] = frozenset(
    {IF_REGION, CASE_REGION, WHILE_REGION, "tf.GeneratorDatasetRegion"}
)
"""The ops whose regions end in `tf.Yield`."""

DEVICE: Final = "device"
LEGACY_CLUSTER_TAG: Final = "_tpu_replicate"
CLUSTER_TAG: Final = "_replication_info"
DEVICE_TYPE_TAG: Final = "_xla_compile_device_type"
OUTSIDE_TAG: Final = "_xla_outside_compilation"
MAP_TAG: Final = "_xla_map_outside_compilation"
"""The host op runs once for each core, on that core's shard."""
REPLICATED_CORE: Final = "TPU_REPLICATED_CORE"

ANONYMOUS_NAME: Final = "cd2c89b7-88b7-44c8-ad83-06c2a9158347"
"""The `shared_name` that asks TensorFlow for a new resource on every run."""


def kinds(names: str) -> frozenset[str]:
    """A set of ops from their names, given without `tf.` and separated by spaces."""
    return frozenset(f"tf.{name}" for name in names.split())


def device_of(op: Operation) -> str:
    return op.attrs.string(DEVICE)


def resource_name(op: Operation) -> bytes | None:
    """The name under which the op looks a resource up on its device, if it does."""
    if behaviour_of(op.kind) is not Behaviour.MAKES_HANDLE:
        return None
    name = op.attrs.data("shared_name")
    if not name and op.attrs.flag("use_node_name_sharing"):
        name = op.name.encode()
    if name == ANONYMOUS_NAME.encode() or not (name or op.kind == VAR_HANDLE):
        return None
    return name


def constant_integers(value: Value) -> list[int] | None:
    """The elements of a value that is a small integer constant."""
    if value.op is None or value.op.kind not in (CONST, "arith.constant"):
        return None
    constant = value.op.attrs.get("value")
    return integers_of(constant) if isinstance(constant, Dense) else None


def strip_identities(value: Value) -> Value:
    """The value that a chain of Identity ops passes on."""
    while value.op is not None and value.op.kind in (IDENTITY, IDENTITY_N):
        value = value.op.operands[value.index]
    return value


def forward_values(
    replacements: dict[Value, Value], where: Callable[[Operation], bool] | None = None
) -> None:
    """Like `replace_values`, for new values whose shapes may be known more or less exactly.

    tf ops take either. Other users, and terminators, get a Cast to the type that they had.
    """
    retyped = {old: new for old, new in replacements.items() if old.type is not new.type}
    for user in {user: None for old in retyped for user in old.users}:
        is_strict = not user.kind.startswith("tf.") or user.kind == YIELD
        if is_strict and (where is None or where(user)):
            builder = Builder.before(user)
            operands = list(user.operands)
            for index, old in enumerate(operands):
                if old in retyped:
                    builder.source = old.op
                    operands[index] = cast(builder, retyped[old], old.type)
            user.set_operands(operands)
    replace_values(replacements, where)


def cast(builder: Builder, value: Value, type: Type) -> Value:
    return builder.value("tf.Cast", [value], type, {"Truncate": False})


def _check_count(op: Operation, found: int, limits: Sequence[int], noun: str, fix: str) -> None:
    least, most = limits
    if found < least or 0 <= most < found:
        wanted = count(least, noun) if least == most else f"at least {count(least, noun)}"
        raise invalid(op, f"needs {wanted} and has {found}", fix)


def _verify_const(op: Operation) -> None:
    value, type = op.attrs.get("value"), op.results[0].type
    if isinstance(value, Dense):
        if value.type.dtype != type.dtype:
            raise invalid(op, f"is {type} and holds {value.type}", "Give both the same type.")
    elif value is None:
        raise invalid(op, "has no `value`", "Give the constant a `value` attribute.")
    elif not isinstance(value, Opaque):
        raise invalid(op, "has a `value` that is no tensor", "Give its elements and its type.")


def verify_same_dtype(op: Operation) -> None:
    dtype = op.results[0].type.dtype
    for operand in op.operands:
        if operand.type.dtype != dtype:
            problem = f"makes {op.results[0].type} from {operand.label}, which is {operand.type}"
            raise invalid(op, problem, "Use one dtype, or add a tf.Cast.", "type-mismatch")


def _verify_replicated_output(op: Operation) -> None:
    if op.results:
        verify_same_dtype(op)


def _verify_identity_n(op: Operation) -> None:
    _check_count(op, len(op.results), [len(op.operands)] * 2, "output", "List one type per input.")


def _handle_inputs(info: OpInfo) -> list[int]:
    """The positions of the op's handles. Those behind a list of inputs vary, and are left out."""
    single = takewhile(lambda each: not (each.number_attr or each.type_list_attr), info.inputs)
    return [index for index, each in enumerate(single) if each.dtype == "resource"]


def _check_handle(op: Operation, index: int) -> None:
    handle = op.operands[index]
    if handle.type.dtype != "resource":
        problem = f"needs a handle as input {index}, and {handle.label} is {handle.type}"
        raise invalid(op, problem, "Pass a tensor<!tf_type.resource>.", "type-mismatch")


_REGION_COUNTS = {IF_REGION: (2, 2), WHILE_REGION: (2, 2), CASE_REGION: (1, -1)}


def _verify_regions(op: Operation) -> None:
    fix = "Give it one region for each branch, or a condition and a body."
    _check_count(op, len(op.regions), _REGION_COUNTS[op.kind], "region", fix)
    is_loop = op.kind == WHILE_REGION
    for index, region in enumerate(op.regions):
        if region.last is None or region.last.kind != YIELD:
            raise invalid(op, f"does not end region {index} with tf.Yield", "Add the tf.Yield.")
        given, is_condition = len(region.last.operands), is_loop and index == 0
        if given not in ((1, 1 + len(op.results)) if is_condition else (len(op.results),)):
            problem = f"has {count(len(op.results), 'output')}, and region {index} yields {given}"
            raise invalid(op, problem, "Yield one value for each output, or a loop's condition.")
        if is_loop and not len(region.args) == len(op.operands) == len(op.results):
            problem = "differs in its numbers of inputs, outputs and region arguments"
            raise invalid(op, problem, "List every loop variable in each of them.")


_RULES: dict[str, Rule] = {
    CONST: _verify_const,
    IDENTITY_N: _verify_identity_n,
    REPLICATED_OUTPUT: _verify_replicated_output,
    **dict.fromkeys(_REGION_COUNTS, _verify_regions),
    **space_batch.rules(constant_integers),
}


def rule_for(kind: str) -> Rule | None:
    """Ops that TensorFlow's dialect has no class for are taken as they come, as it takes them."""
    info = op_info(kind)
    if info is None or info.dialect is None:
        return None
    operands, results = info.dialect.operands, info.dialect.results
    more = _RULES.get(kind, verify_same_dtype if info.dialect.same_dtype else None)
    usual_operands, usual_results = operands[0], results[0]
    handles = [index for index in _handle_inputs(info) if index < usual_operands]

    def rule(op: Operation) -> None:
        if len(op.operands) != usual_operands or len(op.results) != usual_results:
            _check_count(op, len(op.operands), operands, "input", "Correct its inputs.")
            _check_count(op, len(op.results), results, "output", "List one type for each output.")
        for index in handles:
            _check_handle(op, index)
        if more is not None:
            more(op)

    return rule


def is_tagged(attrs: Attrs) -> bool:
    """Whether the attributes ask for a TPU cluster."""
    return CLUSTER_TAG in attrs or LEGACY_CLUSTER_TAG in attrs
