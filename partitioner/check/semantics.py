"""What the check makes of an op, worked out once for each kind and dictionary of attributes."""

import sys
from typing import Final

from partitioner.check.constants import respelled
from partitioner.check.expansions import Expansions
from partitioner.check.terms import Terms
from partitioner.dialects import device, executor, tf
from partitioner.dialects.cluster_tags import cluster_tag
from partitioner.dialects.op_table import op_info
from partitioner.ir import NO_ATTRS, Attr, Attrs, Operation, attrs_of
from partitioner.ir.attributes import Dense, symbols_in
from partitioner.ir.types import I1, I32, tensor_type
from partitioner.ops import Effect, effect_of, traits

# Plain numbers, not an enum: the hottest loop compares them.
PURE: Final = 0
CONSTANT: Final = 1
READ: Final = 2
ASSIGN: Final = 3
ACCUMULATE: Final = 4
STRUCTURE: Final = 5
"""Holds, calls or passes on other ops, or has a meaning of its own in the evaluator."""
READS: Final = 6
WRITES: Final = 7
STATELESS: Final = 8
"""Unknown, and pure unless it is given a handle."""
COUNTED: Final = 9
"""Draws, collectives and feeds: each run counts, and their order does not."""
MAKES_HANDLE: Final = 10
WORLD: Final = 11

ARITHMETIC_OF = {"tf.AssignAddVariableOp": "tf.AddV2", "tf.AssignSubVariableOp": "tf.Sub"}
VARIABLE_SHAPE = "tf.VariableShape"
MODELLED = frozenset({*ARITHMETIC_OF, VARIABLE_SHAPE})
"""The compound ops whose meaning the check has of itself."""
IS_INITIALIZED = "tf.VarIsInitializedOp"
TRUE = Dense("true", tensor_type(I1, ()))
CAST = "tf.Cast"
TO_BOOL = "tf.ToBool"
PLUMBING = tf.kinds("_XlaCompileMlirPlaceholderProgramKey _TPUDeviceOrdinalPlaceholder")
"""What host transfers need. It depends on the replica at most."""
HANDLE_CARRIERS = tf.kinds(
    "TPUPartitionedInput TPUPartitionedInputV2 TPUPartitionedOutput TPUPartitionedOutputV2"
    " XlaSharding StopGradient"
)
MARKERS = frozenset({tf.METADATA, tf.REPLICATED_INPUT, tf.REPLICATED_OUTPUT})
_STRUCTURE = (
    {tf.IDENTITY, tf.IDENTITY_N, tf.SHAPE, VARIABLE_SHAPE, IS_INITIALIZED, CAST, TO_BOOL}
    | {tf.ANNOTATE_DYNAMIC}
    | traits.CONTROL_REGIONS
    | MARKERS
    | HANDLE_CARRIERS
    | PLUMBING
    | traits.CALLER
    | device.REGION_OPS
)
_BY_KIND = {
    tf.CONST: CONSTANT,
    "arith.constant": CONSTANT,
    tf.READ: READ,
    tf.ASSIGN: ASSIGN,
    **dict.fromkeys(ARITHMETIC_OF, ACCUMULATE),
    **dict.fromkeys(_STRUCTURE, STRUCTURE),
}
_BY_EFFECT = {
    Effect.PURE: PURE,
    Effect.PER_REPLICA: COUNTED,
    Effect.NONDETERMINISTIC: COUNTED,
    Effect.ALLOCATE: MAKES_HANDLE,
    Effect.READ: READS,
    Effect.WRITE: WRITES,
    Effect.SIDE_EFFECT: WORLD,
    Effect.UNREGISTERED: WORLD,
}


class Label:
    """A kind of op with the attributes that decide what it computes. Compare with `is`."""

    __slots__ = ("attrs", "kind")

    def __init__(self, kind: str, attrs: Attrs) -> None:
        self.kind = kind
        self.attrs = attrs


class OpSemantics:
    __slots__ = ("constant", "is_outside", "label", "role", "symbols", "tag")

    def __init__(self, role: int, label: Label, tag: str, is_outside: bool) -> None:
        self.role = role
        self.label = label
        self.tag = tag
        """The cluster that the op asks for, interned, or ""."""
        self.is_outside = is_outside
        self.constant = 0
        self.symbols: list[str] = []
        """The functions that it names, if it is no call that the evaluator follows."""


class SemanticsTable:
    def __init__(self, terms: Terms, unknown_ops_are_pure: bool, respell: bool = False) -> None:
        """`respell` is for graphs from two texts. Passes leave constants as they are spelled."""
        self._respell = respell
        self.terms = terms
        self.unknown_ops_are_pure = unknown_ops_are_pure
        self.modes: dict[Label, dict[int, None]] = {}
        """For an embedding enqueue, the constants that may have replaced its mode."""
        self.expansions = Expansions(terms)
        self.known: dict[Attrs, dict[str, OpSemantics]] = {}
        self._labels: dict[tuple[str, Attrs], Label] = {}

    def of(self, op: Operation) -> OpSemantics:
        by_kind = self.known.setdefault(op.attrs, {})
        model = by_kind.get(op.kind)
        if model is None:
            model = by_kind[op.kind] = self._make(op.kind, op.attrs)
        return model

    def label(self, kind: str, attrs: Attrs = NO_ATTRS) -> Label:
        key = attrs
        if self._respell and attrs:
            key = attrs_of({name: respelled(value) for name, value in attrs.items()})
        label = self._labels.get((kind, key))
        if label is None:
            label = self._labels[kind, key] = Label(kind, attrs)
        return label

    def constant(self, value: Attr) -> int:
        return self.terms.of(self.label(tf.CONST, attrs_of({"value": value})))

    def integer(self, value: int) -> int:
        return self.constant(Dense(str(value), tensor_type(I32, ())))

    def _make(self, kind: str, attrs: Attrs) -> OpSemantics:
        role = self._role(kind, attrs)
        kept = {} if role == CONSTANT else _meaningful(kind, attrs)
        label = self.label(kind, attrs_of(kept) if kept else NO_ATTRS)
        is_member = kind not in MARKERS and kind != device.CLUSTER
        model = OpSemantics(
            role, label, tag_of(attrs) if is_member else "", tf.OUTSIDE_TAG in attrs
        )
        if role == CONSTANT:
            model.constant = self.constant(attrs.get("value", ()))
        elif role != STRUCTURE:
            model.symbols = symbols_in(attrs)
            if model.symbols and role == PURE:
                model.role = STATELESS
        return model

    def _role(self, kind: str, attrs: Attrs) -> int:
        if kind in _BY_KIND:
            return _BY_KIND[kind]
        if kind in traits.EMBEDDING_STEP:
            return COUNTED
        if kind.startswith(executor.PREFIX):
            return STRUCTURE
        effect = effect_of(kind)
        if effect is Effect.UNREGISTERED and self.unknown_ops_are_pure:
            return PURE
        if effect is Effect.UNREGISTERED and attrs.flag("is_stateless"):
            return STATELESS
        return _BY_EFFECT[effect]


def tag_of(attrs: Attrs) -> str:
    if attrs.get(tf.DEVICE_TYPE_TAG, "TPU") != "TPU":
        return ""
    return sys.intern(cluster_tag(attrs))


def declared_tag(metadata: Operation, ops: list[Operation]) -> str:
    """The TPU cluster that the metadata describes. Its members' device type outranks its own."""
    name = sys.intern(cluster_tag(metadata.attrs))
    is_tpu = tag_of(metadata.attrs) or any(tag_of(op.attrs) == name for op in ops)
    return name if is_tpu else ""


def _meaningful(kind: str, attrs: Attrs) -> dict[str, Attr]:
    """Without placement, annotations, what the types repeat, and what has its default value."""
    info = op_info(kind)
    known = info.attrs if info else {}
    kept: dict[str, Attr] = {}
    for name, value in attrs.items():
        if name.startswith("_") or name in (tf.DEVICE, "is_stateless", "T", "Nordering_token"):
            continue
        if name not in known or not known[name].optional or known[name].default != value:
            kept[name] = value
    return kept
