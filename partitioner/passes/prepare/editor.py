"""Replaces and removes ops without effects, in graphs and in ordered blocks alike."""

import contextlib
from collections.abc import Callable, Iterator, Sequence

from partitioner.dialects import device, executor, tf
from partitioner.dialects.op_table import op_info
from partitioner.dialects.sharding import SHARDING
from partitioner.ir import Block, Builder, Operation, Value
from partitioner.ir.rewrite import replace_values
from partitioner.ir.types import F32, types_agree
from partitioner.passes.base import Context
from partitioner.passes.prepare.waits import (
    awaited_by,
    keep_holders_waiting,
    keep_waiting,
    resolve_controls,
)
from partitioner.rewrite.formula import Formula, NotDecomposableError, Term
from partitioner.rewrite.placing import placement

Rule = Callable[..., Sequence[Term]]
"""Takes a `Formula` and the op's inputs as `Term`s, and gives one `Term` for each output."""


def check_plain(op: Operation) -> None:
    """Raises `NotDecomposableError` unless other ops could stand for this one."""
    info = op_info(op.kind)
    assert info is not None
    if len(op.operands) != len(info.inputs) or len(op.results) != len(info.outputs) or op.regions:
        raise NotDecomposableError(f"it does not have the inputs and outputs of a {op.kind}")
    for value in op.operands + op.results:
        if not value.type.is_tensor:
            raise NotDecomposableError(f"{value.label} is no tensor")
        if value.type.is_ref:
            raise NotDecomposableError(f"{value.label} is a reference, read when the op runs")
    if SHARDING in op.attrs:
        raise NotDecomposableError("its sharding describes this op alone")


class Editor:
    """Edits of one pass. Use `editing`: uses and control edges are redirected at its end."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._values: dict[Value, Value] = {}
        self._stand_ins: dict[Block, dict[Operation, Sequence[Operation]]] = {}
        """For each erased op, what those that waited for it must now wait for."""

    def rewrite(self, op: Operation, rule: Rule, reason: str) -> None:
        """Puts the rule's ops in the place of `op`, or records why it stays."""
        formula = Formula(op, op.operands[0].type.element if op.operands else F32, {})
        try:
            check_plain(op)
            terms = rule(formula, *[Term(formula, value) for value in op.operands])
            for old, new in zip(op.results, terms, strict=False):
                if (old.users or not old.index) and not types_agree(old.type, new.type):
                    raise NotDecomposableError(f"it declares {old.type} and computes {new.type}")
        except NotDecomposableError as obstacle:
            for unwanted in formula.ops:
                unwanted.erase()
            self.context.decide(op, "kept", str(obstacle))
            return
        self.context.decide(op, "rewritten", reason)
        outputs = _adopt_results(op, formula, terms)
        for new_op in formula.ops[::-1]:
            if not new_op.is_used and new_op not in outputs:
                new_op.erase()
                formula.ops.remove(new_op)
        if executor.is_graph(op.block):
            keep_waiting(op, formula.ops, outputs)
        keep_holders_waiting(op, formula.ops)
        where = placement(op.attrs)
        for new_op in formula.ops:
            new_op.attrs = new_op.attrs.updated(where) if where else new_op.attrs
        outputs[0].name = op.name
        op.block.extend(formula.ops, op)
        self.erase(op, outputs[:1])

    def bypass(self, op: Operation, reason: str) -> None:
        """Gives the users of `op` its first input. Ops must come in the order of their block."""
        source = self._values.get(op.operands[0], op.operands[0])
        if _marks_a_boundary(op, source):
            self.context.decide(op, "rewritten", f"{reason}, and an Identity keeps its place")
            attrs = {k: v for k, v in op.attrs.items() if k == tf.DEVICE or k.startswith("_")}
            identity = Builder.before(op).create(tf.IDENTITY, [source], (), attrs, op.name)
            identity.set_results([op.result])
            identity.controls = op.controls
            self.erase(op, [identity])
        else:
            self.context.decide(op, "removed", reason)
            self._values[op.result] = source
            op.set_operand(0, source)
            self.erase(op, awaited_by(op))

    def erase(self, op: Operation, stand_ins: Sequence[Operation]) -> None:
        self._stand_ins.setdefault(op.block, {})[op] = stand_ins
        op.erase()

    def finish(self) -> None:
        replace_values(self._values)
        for block, stand_ins in self._stand_ins.items():
            if executor.is_graph(block):
                erased = stand_ins.keys()
                for op in block.ops:
                    if op.controls and not erased.isdisjoint(op.controls):
                        op.controls = resolve_controls(op.controls, stand_ins)


@contextlib.contextmanager
def editing(context: Context) -> Iterator[Editor]:
    editor = Editor(context)
    yield editor
    editor.finish()


def _marks_a_boundary(op: Operation, source: Value) -> bool:
    """Whether the users of `op` would lose a wait, a place, a type or a read without it."""
    maker, result = source.op, op.result
    if op.controls or source.type.is_ref or SHARDING in op.attrs:
        return True
    if source.type is not result.type and (
        result.type.shape is not None
        or any(not user.kind.startswith("tf.") or user.kind == tf.YIELD for user in result.users)
    ):
        return True
    if maker is None or maker.block is not op.block:
        in_region = op.parent is not None and op.parent.kind in device.REGION_OPS
        return in_region or bool(placement(op.attrs))
    # A control edge from a Switch, unlike one from its output's user, is live on both branches.
    return maker.kind.startswith(executor.PREFIX) or placement(maker.attrs) != placement(op.attrs)


def _adopt_results(op: Operation, formula: Formula, terms: Sequence[Term]) -> list[Operation]:
    """Hands the first result, and those in use, to the new ops. Returns the ops that have them."""
    pairs = [
        (old, new)
        for old, new in zip(op.results, terms, strict=False)
        if old.users or not old.index
    ]
    values: dict[Value, Value] = {}
    for old, term in pairs:
        is_taken = term.value in values or term.value in op.operands
        values[term.apply(tf.IDENTITY).value if is_taken else term.value] = old
    makers = []
    for new, old in values.items():
        maker = new.op
        assert maker is not None
        if maker.kind == tf.CONST and old.type is not new.type:
            new = Term(formula, new).apply(tf.IDENTITY).value
            maker = formula.ops[-1]
        new.replace_with(old)
        maker.set_results([old if each is new else each for each in maker.results])
        makers.append(maker)
    return makers
