"""Replaces calls with copies of their callees, from the outside in, so that no copy is wasted."""

from collections.abc import Sequence
from typing import NamedTuple

from partitioner.analysis.call_graph import CallGraph
from partitioner.diagnostics import GraphError
from partitioner.dialects import device, executor, tf
from partitioner.ir import Attr, Block, Builder, Function, Operation, Value
from partitioner.ir.core import MAX_NESTING
from partitioner.ir.module import RETURN
from partitioner.ir.rewrite import clone, replace_values
from partitioner.ops import calls, traits
from partitioner.ops.resources import resource_name
from partitioner.rewrite import forms
from partitioner.rewrite.functions import splice
from partitioner.rewrite.growth import Allowance, weight_of
from partitioner.rewrite.large_constants import is_large_constant, merge_constants
from partitioner.rewrite.rewriter import Rewriter
from partitioner.rewrite.tags import untag

CALLS = frozenset(traits.CALL) - {device.CLUSTER_FUNC, device.LAUNCH_FUNC}
_TAGS = (tf.CLUSTER_TAG, tf.LEGACY_CLUSTER_TAG, tf.DEVICE_TYPE_TAG, tf.OUTSIDE_TAG)
_LONGEST_PREFIX = 200
_DEEPEST = MAX_NESTING - 8
"""Later passes wrap ops in a few more regions."""


class _CalleeFacts(NamedTuple):
    weight: int
    """Of the function with all that would be inlined into it."""
    has_host_ops: bool
    obstacle: str
    """Why no call of it can be inlined, or nothing."""


class Inliner:
    """With `opens_control_flow`, branches and loops become regions that hold their functions."""

    def __init__(
        self,
        graph: CallGraph,
        roots: Sequence[Operation],
        rewriter: Rewriter,
        opens_control_flow: bool,
    ) -> None:
        self._graph = graph
        self._rewriter = rewriter
        self.kinds = CALLS | forms.FUNCTIONAL if opens_control_flow else CALLS
        self.callees_first = graph.checked_callees(roots)
        self.inlined: dict[Function, None] = {}
        weights = {each: weight_of(each) for each in self.callees_first}
        self._allowance = Allowance(weights.values())
        self._facts: dict[Function, _CalleeFacts] = {}
        for function, weight in weights.items():
            ops = function.body.walk()
            inner = [op for op in ops if op.kind in traits.CALLER]
            has_host_ops = any(map(_needs_host, ops)) or any(
                self._facts[each].has_host_ops for op in inner for each in self._callees(op)
            )
            weight += sum(self._weight(op, opens_control_flow) for op in inner)
            self._facts[function] = _CalleeFacts(weight, has_host_ops, _obstacle(function))

    def expand(self, ops: Sequence[Operation]) -> None:
        """Inlines these ops of `kinds`, and then the ones that came with their callees."""
        for op in ops:
            self._allowance.spend(self._weight(op, _is_in_cluster(op)), op)
        pending = list(reversed(ops))
        # Users get their new values last: one op may use the results of thousands of calls.
        results: dict[Value, Value] = {}
        constants: list[Operation] = []
        while pending:
            op = pending.pop()
            functions, in_cluster = self._callees(op), _is_in_cluster(op)
            if reason := self._reason_to_keep(op, in_cluster):
                self._rewriter.decide(op, "kept", reason)
                continue
            if op.kind in CALLS:
                forms.check_fit(op, functions)
                self._rewriter.decide(op, "rewritten", f"{functions[0].label} was inlined for it")
                sites = [op]
            else:
                sites = forms.to_regions(op, functions, casts=False)
            self.inlined.update(dict.fromkeys(functions))
            copied = [
                each
                for site, function in zip(sites, functions, strict=True)
                for each in _inline_call(site, function, in_cluster, results)
            ]
            pending += [each for each in reversed(copied) if each.kind in self.kinds]
            constants += filter(is_large_constant, copied)
        _forward(_resolved(results))
        merge_constants(constants, self._rewriter)
        self._rewriter.analyses.discard(CallGraph)

    def _callees(self, op: Operation) -> list[Function]:
        return [self._graph.callee(op, name) for name in calls.callees_of(op)]

    def _weight(self, op: Operation, in_cluster: bool) -> int:
        if op.kind not in self.kinds or self._reason_to_keep(op, in_cluster or _is_in_cluster(op)):
            return 0
        return sum(self._facts[each].weight for each in self._callees(op))

    def _reason_to_keep(self, op: Operation, in_cluster: bool) -> str:
        functions = self._callees(op)
        for function in functions:
            if obstacle := self._facts[function].obstacle:
                return f"{function.label} {obstacle}"
            if in_cluster and function.body.find(device.CLUSTER):
                return f"{function.label} holds a cluster of its own"
        if executor.is_graph(op.block):
            return "it is still a node of a graph"
        if op.kind not in CALLS:
            return ""
        (function,) = functions
        # A host op can be split off only where the cluster itself holds it.
        if in_cluster and self._facts[function].has_host_ops:
            return ""
        if op.attrs.flag("_noinline") or function.attrs.flag("tf._noinline"):
            return f"it or {function.label} is marked `_noinline`"
        if op.attrs.data("_XlaSharding"):
            return "it has a sharding of its own"
        is_compiled = tf.DEVICE_TYPE_TAG in op.attrs or op.attrs.flag(
            "_XlaMustCompile", function.attrs.flag("tf._XlaMustCompile")
        )
        if is_compiled and not in_cluster and not tf.is_tagged(op.attrs):
            return f"XLA compiles {function.label} as one program"
        return ""


def _needs_host(op: Operation) -> bool:
    """Whether the op is marked for the host, or looks a variable up, as only the host can."""
    return tf.OUTSIDE_TAG in op.attrs or (
        op.kind == tf.VAR_HANDLE and resource_name(op) is not None
    )


def _is_in_cluster(op: Operation) -> bool:
    return op.enclosing(device.CLUSTER) is not None


def _obstacle(function: Function) -> str:
    last = function.body.last
    if last is None:
        return "has no body"
    if last.kind != RETURN:
        return "does not end with a return"
    if function.body.find(executor.GRAPH):
        return "is still a graph"
    return "has a cluster that is not formed yet" if function.body.find(tf.METADATA) else ""


def _inline_call(
    call: Operation, callee: Function, in_cluster: bool, results: dict[Value, Value]
) -> list[Operation]:
    """Replaces the call with a copy of the callee's ops, and returns those at any depth.

    `results` gains the values that the call's results stand for.
    """
    inherited: dict[str, Attr] = {key: call.attrs[key] for key in _TAGS if key in call.attrs}
    block, first = call.block, call.prev
    # Stand-ins have the arguments' types, so that users which need exactly those get a Cast.
    values: dict[Value, Value] = {arg: Value(arg.type, call, arg.index) for arg in callee.args}
    given = dict(zip(values.values(), call.operands, strict=True))
    for stand_in, operand in given.items():
        if operand.type.is_ref and not stand_in.type.is_ref:
            # A call reads a reference once, when it starts.
            given[stand_in] = tf.cast(Builder.before(call), operand, stand_in.type)
    copy = Block()
    copy.set_ops([clone(op, values) for op in callee.body.ops])
    copied = copy.walk()[:-1]
    returned = [given.get(each, each) for each in splice(copy, call)]
    _check_nesting(call, [call, *[op for op in copied if op.regions]])
    _rename(copied, call.origin)
    if in_cluster:
        untag(copied, "_class")
    _forward(given)
    for result in call.results if inherited else ():
        # A Cast in front of a later user would lack the tags, and so cut the cluster in two.
        if returned[result.index].type is not result.type and not result.type.is_resource:
            value = returned[result.index]
            returned[result.index] = tf.cast(Builder.before(call), value, result.type)
    results.update(zip(call.results, returned, strict=True))

    place = tf.device_of(call)
    op = (first.next if first else block.first) if inherited or place else None
    while op is not None and op is not call:
        default = {tf.DEVICE: place} if place and not tf.device_of(op) else {}
        op.attrs = op.attrs.updated({**inherited, **default})
        op = op.next
    call.erase()
    return copied


def _resolved(links: dict[Value, Value]) -> dict[Value, Value]:
    """Each value with the end of its chain of replacements."""
    for value in links:
        chain = []
        while value in links:
            chain.append(value)
            value = links[value]
        links.update(dict.fromkeys(chain, value))
    return links


def _forward(replacements: dict[Value, Value]) -> None:
    for old, new in replacements.items():
        if old.type is forms.PREDICATE and new.type is not old.type:
            # The one input of a tf op that must be known to be a scalar.
            for user in [each for each in old.users if each.kind == tf.IF_REGION]:
                user.set_operands([tf.cast(Builder.before(user), new, old.type)])
    handles = {old: new for old, new in replacements.items() if old.type.is_resource}
    # A region may yield a handle of a more or less exact type, and a Cast would hide it.
    replace_values(handles, lambda user: user.kind == tf.YIELD)
    tf.forward_values(replacements)


def _rename(ops: list[Operation], caller: str) -> None:
    """Puts the caller's name in front, as TensorFlow's runtime does, unless it is there."""
    if len(caller) > _LONGEST_PREFIX:
        caller = f"{caller[: _LONGEST_PREFIX // 2]}...{caller[-_LONGEST_PREFIX // 2 :]}"
    prefix = f"{caller}/"
    for op in ops if caller else ():
        if not op.origin:
            op.origin = caller
        elif not op.origin.startswith(prefix):
            op.origin = prefix + op.origin
            op.name = op.name and prefix + op.name


def _check_nesting(call: Operation, ops: list[Operation]) -> None:
    for op in ops:
        depth, ancestor = 0, op.parent
        while ancestor is not None:
            depth, ancestor = depth + 1, ancestor.parent
        if depth > _DEEPEST:
            message = f"Inlining {call.label} would nest regions more than {_DEEPEST} deep."
            raise GraphError("nesting-too-deep", message, "Nest fewer branches and loops.", call)
