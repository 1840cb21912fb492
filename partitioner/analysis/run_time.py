"""The values that surely are no constants when a program is compiled. It errs towards fewer.

XLA evaluates constants element by element, so `Pack(data, 3)[1]` is one. A fact therefore says
whether all of a value's elements vary, or only some.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from partitioner.dialects import device, tf
from partitioner.ir import Function, Operation, Value
from partitioner.ops import Effect, calls, effect_of, flow, folding, record_of, traits
from partitioner.ops.kernels import input_names
from partitioner.ops.shaping import Elements

_LONGEST_CHAIN = 40
_PICKS = (folding.moves_first, folding.moves_second)
_JOINS = (folding.moves_all, folding.moves_all_but_first, folding.moves_all_but_last)


class Varying(NamedTuple):
    is_whole: bool
    """No element is a constant."""
    source: Value | None
    """The operand that makes it vary, unless it is a root."""
    root: Value
    cause: str
    """What the root is, as a noun phrase."""


class RunTimeValues:
    """Looks backwards from the values that it is asked about, and at each value once."""

    def __init__(
        self,
        elements: Mapping[Value, Elements] | None = None,
        callers: Callable[[str], list[Operation] | None] = lambda name: None,
    ) -> None:
        """`elements` are the inferred values. A function without `callers` is given data."""
        self._elements = elements or {}
        self._callers = callers
        self._facts: dict[Value, Varying | None] = {}
        self._stores: dict[Operation, dict[Value, Operation]] = {}

    def __contains__(self, value: Value) -> bool:
        return self.of(value) is not None

    def of(self, value: Value) -> Varying | None:
        facts = self._facts
        pending: list[tuple[Value, list[Value] | None]] = [(value, None)]
        while pending:
            each, inputs = pending.pop()
            if inputs is not None:
                facts[each] = self._derive(each, inputs)
            elif each not in facts:
                facts[each] = None
                if self._may_vary(each):
                    if cause := self._cause(each):
                        facts[each] = Varying(True, None, each, cause)
                    elif inputs := self._inputs(each):
                        pending.append((each, inputs))
                        pending += [(other, None) for other in inputs]
        return facts[value]

    def chain(self, value: Value) -> list[Value]:
        """From a value that varies back to its root. A long chain skips to the root."""
        chain = [value]
        while (fact := self.of(chain[-1])) is not None and fact.source is not None:
            chain.append(fact.source if len(chain) < _LONGEST_CHAIN else fact.root)
        return chain

    def _may_vary(self, value: Value) -> bool:
        if value.type.is_resource or 0 in (value.type.shape or ()):
            return False
        return value.type.dtype == "variant" or None in self._elements.get(value, (None,))

    def _cause(self, value: Value) -> str:
        """Empty unless the value is a root."""
        op = value.op or value.block.parent
        if op is None:
            return ""
        if isinstance(op, Function):
            return "" if self._callers(op.name) else "an input"
        if op.kind == tf.WHILE_REGION:
            update = tf.strip_identities(op.regions[1].terminator.operands[value.index]).op
            is_computed = update is not None and update.kind in traits.ELEMENTWISE
            if update and is_computed and len(update.operands) == 2:
                return "a value that the loop changes" if update.block is op.regions[1] else ""
        elif op.kind == device.REPLICATE and value.op is None:
            known = {self._elements.get(each) for each in flow.incoming(value) or ()}
            if len(known) > 1 and all(each and len(each) == 1 for each in known):
                return "a value that differs among the replicas"
        elif op.kind in traits.GIVES_DATA:
            return "data"
        elif op.kind == tf.READ:
            return "" if self._may_be_forwarded(op) else "a variable"
        elif effect_of(op.kind) is Effect.NONDETERMINISTIC:
            return "a random number"
        return ""

    def _may_be_forwarded(self, read: Operation) -> bool:
        """Whether the cluster may have assigned the variable, so that lifting drops the read."""
        cluster = read.enclosing(device.CLUSTER)
        if cluster is None:
            return False
        if cluster not in self._stores:
            stores = cluster.body.find(tf.ASSIGN)[::-1]
            self._stores[cluster] = {before_loops(op.operands[0]): op for op in stores}
        store = self._stores[cluster].get(before_loops(read.operands[0]))
        if store is None:
            return False
        first, second = cluster.body.ancestor_of(store), cluster.body.ancestor_of(read)
        return first is None or second is None or not second.is_before(first)

    def _inputs(self, value: Value) -> list[Value]:
        """The values whose elements reach this one."""
        op = value.op or value.block.parent
        if op is None:
            return []
        if isinstance(op, Function):
            sites = self._callers(op.name) or []
            given = [calls.call_arguments(each) for each in sites if each.kind in traits.CALLER]
            passed = [each[value.index] for each in given if value.index < len(each)]
            return passed if len(passed) == len(sites) else []
        if op.kind == tf.WHILE_REGION:
            sees_start = value.op is None or is_invariant(op, value.index)
            return [op.operands[value.index]] if sees_start else []
        if op.regions:
            return flow.incoming(value) or []
        if op.kind in traits.IDENTITY:
            return op.operands[value.index : value.index + 1]
        return _data_operands(op, value)

    def _derive(self, value: Value, inputs: list[Value]) -> Varying | None:
        found = {each: fact for each in inputs if (fact := self._facts[each]) is not None}
        if not found:
            return None
        whole = [each for each, fact in found.items() if fact.is_whole]
        all_vary, all_whole = len(found) == len(set(inputs)), len(whole) == len(set(inputs))
        op = value.op
        if op is None or op.regions:
            # Each replica runs, but of branches and callers only one may be compiled.
            if not all_vary and device.replicate_of(value) is None:
                return None
            is_whole = all_whole
        elif op.kind in traits.ELEMENTWISE:
            if not all_vary and self._may_be_decided(op):
                return None
            is_whole = bool(whole) and (len(inputs) < 3 or all_whole)
        elif record_of(op.kind).fold in _JOINS:
            is_whole = all_whole
        elif op.kind in traits.VIEW or op.kind in traits.REDUCTION or op.kind in traits.MATMUL:
            is_whole = bool(whole)
        elif not whole:
            return None  # It may take only the constant elements.
        else:
            computes = value.type.is_float and op.kind not in traits.DATA_MOVEMENT
            is_whole = computes or record_of(op.kind).fold in _PICKS
        is_single = value.type.shape is not None and all(each == 1 for each in value.type.shape)
        source = (whole or list(found))[0]
        return found[source]._replace(is_whole=is_whole or is_single, source=source)

    def _may_be_decided(self, op: Operation) -> bool:
        """Whether a constant operand may settle a selection, a logical op or a product."""
        known = [self._elements.get(each) for each in op.operands]
        if len(known) == 3:
            is_same = op.operands[1] is op.operands[2] or (known[1] and known[1] == known[2])
            return bool(is_same) or self._facts[op.operands[0]] is None
        is_logical = op.operands[0].type.dtype == "i1"
        return is_logical or (op.kind == "tf.Mul" and any(each and 0 in each for each in known))


def _data_operands(op: Operation, result: Value) -> list[Value]:
    """The operands whose elements an op without regions surely computes that result from."""
    kind, record = op.kind, record_of(op.kind)
    if kind in traits.READS_ONLY_SHAPES or kind in traits.FILLS_LIKE or kind in traits.CALLER:
        return []
    if kind in traits.SETS_BOUND or kind in traits.PROMISES_CONSTANT:
        return []
    if kind in traits.ELEMENTWISE or kind in traits.MATMUL:
        return op.operands
    is_plain = record.effect is Effect.PER_REPLICA and not record.constants
    if record.effect is not Effect.PURE and not is_plain:
        return []
    is_unwrapping = bool(op.operands) and op.operands[0].type.dtype == "variant"
    if result.type.dtype == "variant" or not (is_unwrapping or _is_main(result, op)):
        return []
    named = zip(input_names(kind, len(op.operands)), op.operands, strict=False)
    data = [value for name, value in named if name not in record.constants]
    return data if record.fold in _JOINS else data[:1]


def _is_main(result: Value, op: Operation) -> bool:
    """A result of another dtype than the first may be a size, or the id of an algorithm."""
    return result.type.dtype == op.results[0].type.dtype


def is_invariant(loop: Operation, index: int) -> bool:
    """Whether the body of a WhileRegion hands that variable on as it got it."""
    body = loop.regions[1]
    return tf.strip_identities(body.terminator.operands[index]) is body.args[index]


def before_loops(value: Value) -> Value:
    """The value that Identity ops and the invariants of loops pass on."""
    while True:
        value = tf.strip_identities(value)
        loop = value.op or value.block.parent
        if loop is None or loop.kind != tf.WHILE_REGION or not is_invariant(loop, value.index):
            return value
        value = loop.operands[value.index]


def copies_of(value: Value) -> list[Value]:
    """What Identity ops make of the value."""
    users = [op for op in value.users if op.kind in traits.IDENTITY]
    return [
        new
        for op in users
        for old, new in zip(op.operands, op.results, strict=False)
        if old is value
    ]
