"""The rules for compound variable ops, and the pattern that applies them."""

from collections.abc import Sequence

from partitioner.check.expansions import Expansion
from partitioner.check.semantics import MODELLED
from partitioner.dialects import device
from partitioner.dialects.op_table import op_info
from partitioner.ir import Block, Operation, Type, Value
from partitioner.ir.types import F32, I64, named_type
from partitioner.passes.base import Context
from partitioner.passes.resources.decompose import generators, indexing, optimizers
from partitioner.rewrite.expand import check_arity, expand
from partitioner.rewrite.formula import (
    Formula,
    NotDecomposableError,
    Term,
    Variable,
)
from partitioner.rewrite.patterns import apply_patterns
from partitioner.rewrite.rewriter import Rewriter

RULES = optimizers.RULES | indexing.RULES | generators.RULES
"""The ops that TensorFlow decomposes too."""
ALL_RULES = RULES | optimizers.CLUSTER_RULES | indexing.CLUSTER_RULES | generators.CLUSTER_RULES

_DATA_TYPE_ATTRS = ("T", "dtype")


def decompose(ops: Sequence[Operation], context: Context, *, in_cluster: bool) -> None:
    """Rewrites ops that have a rule. Those of one block must be given in its order."""
    constants: dict[Block, dict[tuple[str, Type], Value]] = {}

    def pattern(op: Operation, rewriter: Rewriter) -> bool:
        on_device = in_cluster or op.enclosing(device.CLUSTER) is not None
        shared = constants.setdefault(op.block, {})
        formula = Formula(op, F32, shared, on_device=on_device, thorough=in_cluster)
        return expand(formula, spell, rewriter, "only plain reads and writes can leave a cluster")

    def spell(formula: Formula) -> list[Term]:
        op, terms = formula.source, _spell(formula)
        if op.kind not in MODELLED:
            results = [each.value for each in terms]
            context.expansions.append(Expansion(op, list(op.operands), formula.ops, results))
        return terms

    apply_patterns(ops, dict.fromkeys(ALL_RULES, pattern), context.rewriter, once=True)


def _element_type(op: Operation) -> Type:
    """The one dtype of the op's variables and data. It also checks what the rules assume."""
    check_arity(op)
    info = op_info(op.kind)
    assert info is not None
    data: list[Type] = []
    for declared, value in zip(
        (*info.inputs, *info.outputs), op.operands + op.results, strict=True
    ):
        type = value.type
        if (
            not type.is_tensor
            or type.is_resource != (declared.dtype == "resource")
            or len(type.subtypes) > 1
            or (declared.only_integers and not type.is_integer)
        ):
            raise NotDecomposableError(f"its `{declared.name}` cannot be {type}")
        if type.is_resource:
            data += type.subtypes
        elif declared.type_attr in _DATA_TYPE_ATTRS:
            data.append(type)
    if op.kind in generators.RULES or op.kind in generators.CLUSTER_RULES:
        return I64  # What a generator draws says nothing of its state.
    if not data:
        raise NotDecomposableError("its handle's type does not say what the variable holds")
    first = data[0]
    for type in data:
        if type.dtype != first.dtype or not type.is_tensor:
            raise NotDecomposableError(f"it combines {first} with {type}")
    is_number = first.is_float or first.is_integer or first.dtype.startswith("complex")
    if not is_number and op.kind.startswith(("tf.Assign", "tf.ResourceApply")):
        raise NotDecomposableError(f"there is no arithmetic on {first}")
    return named_type(first.dtype) if first.is_ref else first.element


def _spell(formula: Formula) -> list[Term]:
    op = formula.source
    formula.element = _element_type(op)
    inputs = [
        Variable(formula, value) if value.type.is_resource else Term(formula, value)
        for value in op.operands
    ]
    output = ALL_RULES[op.kind](formula, *inputs)
    return [] if output is None else [output]
