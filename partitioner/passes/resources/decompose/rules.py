"""Puts each op's formula in its place."""

from collections.abc import Sequence

from partitioner.dialects import device, executor, tf
from partitioner.dialects.op_table import OpInfo, op_info
from partitioner.ir import Block, Operation, Type, Value
from partitioner.ir.types import I64, named_type
from partitioner.passes.base import Context
from partitioner.passes.resources.decompose import generators, indexing, optimizers
from partitioner.rewrite.formula import (
    Formula,
    NotDecomposableError,
    Term,
    Variable,
)
from partitioner.rewrite.graphs import typed_island

RULES = optimizers.RULES | indexing.RULES | generators.RULES
"""The ops that TensorFlow decomposes too."""
ALL_RULES = RULES | optimizers.CLUSTER_RULES | indexing.CLUSTER_RULES | generators.CLUSTER_RULES

_DATA_TYPE_ATTRS = ("T", "dtype")


def decompose(ops: Sequence[Operation], context: Context, *, in_cluster: bool) -> None:
    """Rewrites ops that have a rule. Those of one block must be given in its order."""
    by_block: dict[Block, list[Operation]] = {}
    for op in ops:
        by_block.setdefault(op.block, []).append(op)
    outputs: dict[Value, Value] = {}
    for block, members in by_block.items():
        on_device = in_cluster or members[0].enclosing(device.CLUSTER) is not None
        is_graph = executor.is_graph(block)
        constants: dict[tuple[str, Type], Value] = {}
        expansions: dict[Operation, list[Operation]] = {}
        for op in members:
            formula = None
            try:
                formula = Formula(
                    op, _element_type(op), constants, on_device=on_device, thorough=in_cluster
                )
                output = _evaluate(formula)
            except NotDecomposableError as reason:
                for unwanted in formula.ops if formula else ():
                    unwanted.erase()
                constants.clear()
                context.decide(op, "kept", str(reason))
                continue
            context.decide(op, "rewritten", "only plain reads and writes can leave a cluster")
            if is_graph:
                island = typed_island(formula.ops, [output] if output else [], op.results, op)
                island.name, island.controls = op.name, op.controls
                block.insert(island, op)
                island.set_results(op.results)
                op.results = []
                context.rewriter.erase(op, stand_ins=[island])
                constants.clear()
            else:
                expansions[op] = formula.ops
                if output is not None:
                    outputs[op.result] = output
        if expansions:
            expanded = [new for op in block.ops for new in expansions.get(op, (op,))]
            for op in expansions:
                op.erase()
            block.set_ops(expanded)
    context.rewriter.commit()
    tf.forward_values(outputs)


def _info(op: Operation) -> OpInfo:
    info = op_info(op.kind)
    assert info is not None
    return info


def _element_type(op: Operation) -> Type:
    """The one dtype of the op's variables and data. It also checks what the rules assume."""
    info = _info(op)
    if len(op.operands) != len(info.inputs) or len(op.results) != len(info.outputs) or op.regions:
        raise NotDecomposableError(f"it does not have the inputs and outputs of a {op.kind}")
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


def _evaluate(formula: Formula) -> Value | None:
    op = formula.source
    inputs = [
        Variable(formula, value) if value.type.is_resource else Term(formula, value)
        for value in op.operands
    ]
    output = ALL_RULES[op.kind](formula, *inputs)
    return None if output is None else output.value
