"""tf-decompose-reduce-dataset"""

from collections.abc import Sequence
from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.dialects import executor, tf
from partitioner.ir import Attr, Builder, Function, Module, Operation, Value
from partitioner.ir.attributes import UNIT, Shape, Symbol
from partitioner.ir.types import I1, common_type, handle_type, tensor_type, types_agree
from partitioner.ir.verifier import invalid
from partitioner.passes.base import Context, Pass

_REDUCE = "tf.ReduceDataset"
_FLAG = tensor_type(I1, ())
_LOWERED: dict[str, Attr] = {"is_stateless": False, "_lower_using_switch_merge": True}


@dataclass(frozen=True)
class DecomposeReduceDataset(Pass):
    """Turns a `ReduceDataset` that is to be compiled into a loop over an iterator.

    XLA cannot read a dataset. So the loop runs on the host, and only its call of the reducing
    function keeps `_xla_compile_device_type`. An op that is tagged for a replicated cluster is left
    alone, and so are the nodes of a `tf_executor.graph`.
    """

    name = "tf-decompose-reduce-dataset"
    anchors = (_REDUCE,)

    def run(self, module: Module, context: Context) -> None:
        calls = context.analysis(CallGraph, module)
        for op in module.body.find(_REDUCE):
            is_alone = tf.DEVICE_TYPE_TAG in op.attrs and not tf.is_tagged(op.attrs)
            if is_alone and not executor.is_graph(op.block):
                results = _Reduction(op, calls.callee(op, op.attrs.symbol("f"))).loop()
                reason = "only its function can be compiled, in a loop on the host"
                context.rewriter.replace(op, results, reason, "rewritten")


class _Reduction:
    """The function takes the state, then an element, then the values that it captures."""

    def __init__(self, op: Operation, function: Function) -> None:
        self._op, self._function = op, function
        self._states = len(op.results)
        captured = len(op.operands) - 1 - self._states
        args = function.args
        self._element = [arg.type for arg in args[self._states : len(args) - captured]]
        returned = function.result_types
        if (
            captured < 0
            or len(args) <= self._states + captured
            or len(returned) != self._states
            or not all(types_agree(a.type, b) for a, b in zip(op.results, returned, strict=True))
        ):
            problem = "has a function that does not map its state and an element to its state"
            fix = "Give the function the state, an element and the other arguments, in that order."
            raise invalid(op, problem, fix, "type-mismatch")
        self._spec: dict[str, Attr] = {
            "output_shapes": tuple(Shape(each.shape) for each in self._element),
            "output_types": tuple(each.element for each in self._element),
        }

    def loop(self) -> list[Value]:
        """The final state. The loop carries a flag, the state and the captured values."""
        dataset, *carried = self._op.operands
        builder = Builder.before(self._op)
        handle = tensor_type(handle_type("resource"), ())
        iterator = builder.value("tf.AnonymousIteratorV3", (), handle, self._spec)
        builder.create("tf.MakeIterator", [dataset, iterator])
        # The state may change its shape, so its types cover the first value and the later ones.
        states = zip(carried, self._function.result_types, strict=False)
        types = [_FLAG, *(common_type([a.type, b]) for a, b in states)]
        types += [each.type for each in carried[self._states :]]
        attrs = {**_LOWERED, "parallel_iterations": 10}
        if any(a.type is not b for a, b in zip(carried, types[1:], strict=True)):
            attrs["shape_invariant"] = UNIT
        loop = builder.create(
            tf.WHILE_REGION, [builder.constant(True, _FLAG), *carried], types, attrs
        )
        condition, body = loop.add_region(), loop.add_region()
        for type in types:
            condition.add_argument(type)
            body.add_argument(type)
        Builder.at_end(condition).terminator(tf.YIELD, condition.args[:1])
        self._step(Builder.at_end(body, self._op), iterator, body.args[1:])
        return loop.results[1 : 1 + self._states]

    def _step(self, builder: Builder, iterator: Value, carried: Sequence[Value]) -> None:
        state, captured = carried[: self._states], carried[self._states :]
        variant = tensor_type(handle_type("variant"), ())
        optional = builder.value("tf.IteratorGetNextAsOptional", [iterator], variant, self._spec)
        has_value = builder.value("tf.OptionalHasValue", [optional], _FLAG)
        branch = builder.create(tf.IF_REGION, [has_value], [each.type for each in state], _LOWERED)
        then = Builder.at_end(branch.add_region(), self._op)
        element = then.create("tf.OptionalGetValue", [optional], self._element).results
        then.terminator(tf.YIELD, self._call(then, [*state, *element, *captured]))
        Builder.at_end(branch.add_region()).terminator(tf.YIELD, state)
        builder.terminator(tf.YIELD, [has_value, *branch.results, *captured])

    def _call(self, builder: Builder, values: list[Value]) -> list[Value]:
        given, function = self._op.attrs, self._function
        attrs = {name: given[name] for name in (tf.DEVICE_TYPE_TAG, tf.DEVICE) if name in given}
        attrs["callee"] = Symbol(function.name)
        operands = [
            value if value.type is arg.type else tf.cast(builder, value, arg.type)
            for value, arg in zip(values, function.args, strict=True)
        ]
        return builder.create("func.call", operands, function.result_types, attrs).results
