"""The tf dialect: the ops and attributes that passes look for, and the rules for all its ops."""

from collections.abc import Callable
from typing import Final

from partitioner.ir import Attrs, Builder, Operation, Type, Value
from partitioner.ir.attributes import Dense
from partitioner.ir.literals import integers_of
from partitioner.ir.rewrite import replace_values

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
TPU_PARTITIONED_CALL: Final = "tf.TPUPartitionedCall"
"""Its kernel lowers its callee, so the passes do not treat it as a call."""
PARTITIONED_INPUT: Final = "tf.TPUPartitionedInputV2"
PARTITIONED_OUTPUT: Final = "tf.TPUPartitionedOutputV2"
COMPILATION_RESULT: Final = "tf.TPUCompilationResult"
SEND_GRADIENTS: Final = "tf.SendTPUEmbeddingGradients"
ANNOTATE_DYNAMIC: Final = "tf.TPUAnnotateTensorsWithDynamicShape"
COPY_DYNAMIC: Final = "tf.TPUCopyWithDynamicShape"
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
EMBEDDING_LAYER: Final = "_tpu_embedding_layer"
"""The name that the enqueue, the receive and the send of one lookup share."""
REPLICATED_CORE: Final = "TPU_REPLICATED_CORE"

ANONYMOUS_NAME: Final = "cd2c89b7-88b7-44c8-ad83-06c2a9158347"
"""The `shared_name` that asks TensorFlow for a new resource on every run."""


def kinds(names: str) -> frozenset[str]:
    """A set of ops from their names, given without `tf.` and separated by spaces."""
    return frozenset(f"tf.{name}" for name in names.split())


def device_of(op: Operation) -> str:
    return op.attrs.string(DEVICE)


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
        if needs_exact_types(user) and (where is None or where(user)):
            builder = Builder.before(user)
            operands = list(user.operands)
            for index, old in enumerate(operands):
                if old in retyped:
                    builder.source = old.op
                    operands[index] = cast(builder, retyped[old], old.type)
            user.set_operands(operands)
    replace_values(replacements, where)


def needs_exact_types(user: Operation) -> bool:
    return not user.kind.startswith("tf.") or user.kind == YIELD


def cast(builder: Builder, value: Value, type: Type) -> Value:
    return builder.value("tf.Cast", [value], type, {"Truncate": False})


def is_tagged(attrs: Attrs) -> bool:
    """Whether the attributes ask for a TPU cluster."""
    return CLUSTER_TAG in attrs or LEGACY_CLUSTER_TAG in attrs
