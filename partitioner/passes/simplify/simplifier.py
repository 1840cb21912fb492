"""One walk in which each op is folded, bypassed, merged into an earlier one, or left."""

from collections.abc import Collection
from typing import Final

from partitioner.dialects import executor, tf
from partitioner.inference.lattice import meet
from partitioner.inference.result import Inference
from partitioner.ir import Attr, Attrs, Block, Builder, Operation, Type, Value, attrs_of
from partitioner.ir.attributes import Dense, symbols_in
from partitioner.ir.literals import integers_of
from partitioner.ops import Effect, calls, effect_of, traits
from partitioner.ops.shaping import Elements
from partitioner.passes.simplify.constants import Folder, constant_of, from_elements, is_exact
from partitioner.passes.simplify.no_ops import NO_OP_RULES
from partitioner.rewrite.functions import splice
from partitioner.rewrite.rewriter import Rewriter, awaited_by

_ASSERT: Final = "tf.Assert"
_RESHAPE: Final = "tf.Reshape"
_NOTES: Final = ("_output_shapes", "_user_specified_name", "_gradient_op_type")
"""Attributes that change neither what an op computes nor where."""
_SIDES: Final = (tf.CLUSTER_TAG, tf.LEGACY_CLUSTER_TAG, tf.OUTSIDE_TAG)
_OBJECTS: Final = ("resource", "variant")
"""Two equal datasets, lists or handles may still be two things."""
_MOST_EDGES: Final = 8
"""A node that waits for more is not bypassed, since each of its users would get those edges."""


class _Profile:
    """What the walk needs of a dictionary of attributes."""

    __slots__ = ("essence", "has_callees", "placement")

    def __init__(self, attrs: Attrs) -> None:
        unset = [tf.DEVICE] if attrs.get(tf.DEVICE) == "" else []
        self.essence = attrs.without(*_NOTES, *unset)
        self.placement: dict[str, Attr] = {
            key: value for key, value in self.essence.items() if _is_placement(key)
        }
        self.has_callees = bool(symbols_in(attrs))


class Simplifier:
    def __init__(self, inference: Inference, padded: Collection[Value], rewriter: Rewriter) -> None:
        self._facts = {
            value: elements
            for value, elements in inference.elements.items()
            if is_exact(value.type) and value not in padded
        }
        self._failing = inference.mismatches
        self._padded = padded
        self._rewriter = rewriter
        self._folder = Folder()
        self._profiles: dict[Attrs, _Profile] = {}
        self._constant_attrs: dict[tuple[Attrs, Dense], Attrs] = {}
        self._literals: dict[tuple[Elements | None, Type], Dense | None] = {}
        self._is_pure: dict[str, bool] = {}
        self.named: set[Operation] = set()
        """The ops that callers ask for by name. They may be folded, but must stay."""
        self.knows_more = False
        """Whether inference would now find more than it did."""

    def visit(self, block: Block) -> None:
        """Each block merges only its own ops, so no value crosses into a region that it did not."""
        seen: dict[tuple[object, ...], Operation] = {}
        is_graph = executor.is_graph(block)
        op = block.first
        while op is not None:
            before = op.prev
            if self._rewrite(op, is_graph):  # What took its place is visited next.
                op = block.first if before is None else before.next
                continue
            following = op.next
            if op.regions:
                for region in op.regions:
                    self.visit(region)
            elif self._is_plain(op, is_graph):
                self._merge(op, seen)
            op = following

    def _profile(self, op: Operation) -> _Profile:
        profile = self._profiles.get(op.attrs)
        if profile is None:
            profile = self._profiles[op.attrs] = _Profile(op.attrs)
        return profile

    def _is_plain(self, op: Operation, is_graph: bool) -> bool:
        """Whether the op is nothing but a function of its operands."""
        is_pure = self._is_pure.get(op.kind)
        if is_pure is None:
            is_pure = self._is_pure[op.kind] = _is_pure(op.kind)
        if not is_pure or not op.results or op.regions or self._profile(op).has_callees:
            return False
        for operand in op.operands:
            if operand.type.is_ref:
                return False
        return not (is_graph and _meets_v1_control_flow(op))

    def _rewrite(self, op: Operation, is_graph: bool) -> bool:
        if not op.operands or op in self._failing:
            return False
        if self._is_plain(op, is_graph):
            return self._bypass(op, is_graph) or self._fold(op, is_graph)
        if is_graph and _meets_v1_control_flow(op):
            return False
        if op.kind == _ASSERT:
            return self._drop_assert(op)
        if op.kind in traits.IF or op.kind in traits.CASE:
            return self._call_branch(op)
        if op.kind in traits.CONTROL_REGIONS and op.kind in traits.RETURNS_REGION:
            return not is_graph and self._inline_branch(op)
        return False

    def _merge(self, op: Operation, seen: dict[tuple[object, ...], Operation]) -> None:
        key: list[object] = [op.kind, self._profile(op).essence]
        key.extend(op.operands)
        for result in op.results:
            if result.type.dtype in _OBJECTS:
                return
            key.append(result.type)
        if op.controls:
            key.append(frozenset(op.controls))
        first = seen.setdefault(tuple(key), op)
        if first is not op and op not in self.named:
            for index, result in enumerate(op.results):
                self._rewriter.replace_uses(result, first.results[index])
            reason = f"it computes the same as {first.label}, which takes its place"
            self._rewriter.erase(op, reason, stand_ins=[first])

    def _bypass(self, op: Operation, is_graph: bool) -> bool:
        if op.kind == tf.IDENTITY_N and not is_graph:  # In a graph it also joins its inputs.
            sources = list(op.operands)
        else:
            rule = NO_OP_RULES.get(op.kind)
            if rule is None or len(op.results) != 1:
                return False
            if op.result in self._padded and op.kind != tf.IDENTITY:
                return False
            if op.kind == _RESHAPE and not is_graph:
                self._skip_inner_reshape(op)
            source = rule(op, self._facts)
            if source is None:
                return False
            sources = [source]
        if op in self.named or len(sources) != len(op.results) or _is_marked(op):
            return False
        if is_graph and len(awaited_by(op)) > _MOST_EDGES:
            return False
        for index, result in enumerate(op.results):
            if not (_can_stand_for(sources[index], result) and self._is_beside(op, sources[index])):
                return False
        self._rewriter.replace(op, sources, f"it only passes on {sources[0].label}")
        return True

    def _skip_inner_reshape(self, op: Operation) -> None:
        inner = op.operands[0].op
        if inner is None or inner.kind != _RESHAPE or inner.block is not op.block:
            return
        is_alike = self._profile(inner).placement == self._profile(op).placement
        if is_alike and inner not in self._failing and self._is_plain(inner, False):
            op.set_operands([*inner.operands[:1], *op.operands[1:]])

    def _is_beside(self, op: Operation, source: Value) -> bool:
        """Whether the op takes its operand to no other device, cluster, side or sharding."""
        own = self._profile(op).placement
        other = {} if source.op is None else self._profile(source.op).placement
        if not own and not other:
            return True
        is_same_side = all(own.get(key) == other.get(key) for key in _SIDES)
        return is_same_side and all(other.get(key) == value for key, value in own.items())

    def _fold(self, op: Operation, is_graph: bool) -> bool:
        constants = self._constants_of(op)
        if constants is None or (op in self.named and len(constants) > 1) or _is_marked(op):
            return False
        awaited = awaited_by(op) if is_graph else []
        builder, made = Builder.before(op), []
        for index, constant in enumerate(constants):
            result = op.results[index]
            name = None if index else op.name
            new = builder.create(tf.CONST, (), [constant.type], self._attrs_for(op, constant), name)
            new.controls = awaited
            made.append(new)
            if result in self._facts:
                self._facts[new.result] = self._facts[result]
            elif (integers := _integers(constant)) is not None:
                self._facts[new.result] = integers
                self.knows_more = True
            self._rewriter.replace_uses(result, new.result)
        if op in self.named:
            self.named.add(made[0])
        reason = f"it was folded into {_spelled(constants)}"
        self._rewriter.erase(op, reason, "rewritten", stand_ins=made)
        return True

    def _constants_of(self, op: Operation) -> list[Dense] | None:
        if op.results[0] in self._facts:
            inferred = [self._inferred(each) for each in op.results]
            if None not in inferred:
                return [each for each in inferred if each is not None]
        operands: list[Dense] = []
        for operand in op.operands:
            constant = constant_of(operand)
            if constant is None:
                return None
            operands.append(constant)
        return None if op.results[0] in self._padded else self._folder.fold(op, operands)

    def _inferred(self, value: Value) -> Dense | None:
        key = self._facts.get(value), value.type
        if key not in self._literals:
            self._literals[key] = from_elements(key[0], key[1])
        return self._literals[key]

    def _attrs_for(self, op: Operation, constant: Dense) -> Attrs:
        attrs = self._constant_attrs.get((op.attrs, constant))
        if attrs is None:
            attrs = attrs_of({**self._profile(op).placement, "value": constant})
            self._constant_attrs[op.attrs, constant] = attrs
        return attrs

    def _drop_assert(self, op: Operation) -> bool:
        if op in self.named or op.results or self._facts.get(op.operands[0]) != (1,):
            return False
        self._rewriter.erase(op, "its condition always holds")
        return True

    def _taken(self, op: Operation, branches: int, is_if: bool) -> int:
        """The branch that always runs, or -1."""
        elements = self._facts.get(op.operands[0])
        if op.operands[0].type.shape != () or not elements or elements[0] is None:
            return -1
        index = elements[0]
        return int(index == 0) if is_if else index if 0 <= index < branches else branches - 1

    def _inline_branch(self, op: Operation) -> bool:
        taken = self._taken(op, len(op.regions), op.kind == tf.IF_REGION)
        if taken < 0 or self._profile(op).placement or op in self.named:
            return False
        self._rewriter.replace(op, splice(op.regions[taken], op), _ONE_BRANCH, "rewritten")
        self.knows_more = True
        return True

    def _call_branch(self, op: Operation) -> bool:
        callees = calls.callees_of(op)
        taken = self._taken(op, len(callees), op.kind in traits.IF)
        if taken < 0 or not callees[taken]:
            return False
        symbols = op.attrs.array("branches") or (op.attrs["then_branch"], op.attrs["else_branch"])
        attrs = dict(self._profile(op).placement)
        attrs.update({"f": symbols[taken], "config": "", "config_proto": "", "executor_type": ""})
        source = op.operands[0].op
        if executor.is_graph(op.block) and source is not None and source in awaited_by(op):
            op.controls = list(dict.fromkeys([*op.controls, source]))
        self._rewriter.decide(op, "rewritten", _ONE_BRANCH)
        op.set_operands(op.operands[1:])
        op.set_kind("tf.StatefulPartitionedCall")
        op.attrs = attrs_of(attrs)
        self.knows_more = True
        return True


_ONE_BRANCH: Final = "its condition is a constant, so only one branch is left"
_BRANCH_NOTES: Final = ("_func_name", "_switch_merge", "_read_only_resource_inputs")
_BRANCH_HINTS: Final = ("_xla_propagate_compile_time_consts",)


def _is_placement(key: str) -> bool:
    """Notes on a branch say nothing of where an op runs. Its predicate's ToBool has them too."""
    is_note = key.endswith(_BRANCH_NOTES) or key in _BRANCH_HINTS
    return key == tf.DEVICE or (key[:1] == "_" and not is_note)


def _is_pure(kind: str) -> bool:
    special = (traits.MUST_RUN, traits.GUIDES_PASSES, traits.BOUNDARY_MARKER, traits.CALLER)
    if not kind.startswith("tf.") or any(kind in trait for trait in special):
        return False
    return effect_of(kind) is Effect.PURE


def _is_marked(op: Operation) -> bool:
    """Whether it is the output of a cluster that is not yet formed, which no constant can be."""
    if not tf.is_tagged(op.attrs):
        return False
    return any(user.kind in traits.BOUNDARY_MARKER for each in op.results for user in each.users)


def _meets_v1_control_flow(op: Operation) -> bool:
    """A control edge cannot name one output of a Switch, and means something else to a Merge."""
    for operand in op.operands:
        if operand.op is not None and _is_v1(operand.op):
            return True
    return any(_is_v1(user) for result in op.results for user in result.users)


def _is_v1(op: Operation) -> bool:
    is_structure = op.kind in traits.TERMINATOR or op.kind in traits.TRANSPARENT
    return op.kind.startswith(executor.PREFIX) and not is_structure


def _can_stand_for(source: Value, result: Value) -> bool:
    """Whether the users lose nothing that the result's type says, and need no Cast."""
    if source.type is result.type:
        return True
    if result.type.is_ref or meet(result.type, source.type) is not source.type:
        return False
    return not any(tf.needs_exact_types(user) for user in result.users)


def _integers(constant: Dense) -> tuple[int, ...] | None:
    if constant.type.dtype == "i1" and constant.type.shape == ():
        return (int(constant.literal == "true"),)
    integers = integers_of(constant)
    return None if integers is None else tuple(integers)


def _spelled(constants: list[Dense]) -> str:
    if len(constants) > 1:
        return "constants"
    literal = constants[0].literal
    return f"the constant {literal}" if 0 < len(literal) <= 40 else "a constant"
