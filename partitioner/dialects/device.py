"""The tf_device dialect: clusters, launches and replicates."""

from collections.abc import Sequence
from typing import Final

from partitioner.diagnostics import count, quote
from partitioner.dialects import tf
from partitioner.dialects.executor import check_last_in
from partitioner.ir import Argument, Block, Operation, Value
from partitioner.ir.attributes import Attrs
from partitioner.ir.types import types_agree
from partitioner.ir.verifier import Verifier, invalid

CLUSTER: Final = "tf_device.cluster"
CLUSTER_FUNC: Final = "tf_device.cluster_func"
LAUNCH: Final = "tf_device.launch"
LAUNCH_FUNC: Final = "tf_device.launch_func"
PARALLEL_EXECUTE: Final = "tf_device.parallel_execute"
REPLICATE: Final = "tf_device.replicate"
RETURN: Final = "tf_device.return"

REGION_OPS: frozenset[str] = frozenset({CLUSTER, LAUNCH, PARALLEL_EXECUTE, REPLICATE})
"""The ops whose regions end in `tf_device.return`."""

BOUNDED_ARGUMENTS: Final = "_dynamic_arg_index"
"""On a cluster_func: the operands whose static sizes are only bounds."""

_LARGEST_N = 1 << 16
"""Passes add `n` results for each value that leaves a replicate, however short its text is."""


class Replicate:
    """A view of a `tf_device.replicate`, which runs its body once for each of `n` replicas.

    Operands: `n` for each replicated argument, then one for each packed argument.
    Results: `n` for each returned value.
    """

    __slots__ = ("n", "op")

    def __init__(self, op: Operation) -> None:
        self.op = op
        self.n = op.attrs.integer("n")

    @property
    def replicated_count(self) -> int:
        """How many of the arguments are not packed."""
        return (len(self.op.operands) - len(self.op.body.args)) // (self.n - 1)

    def operands_for(self, arg: Value) -> list[Value]:
        """The argument's value on each replica, or the one packed value."""
        replicated = self.replicated_count
        if arg.index < replicated:
            return self.op.operands[arg.index * self.n : (arg.index + 1) * self.n]
        return [self.op.operands[replicated * (self.n - 1) + arg.index]]

    def results_for(self, index: int) -> list[Value]:
        """What each replica gives for the returned value at `index`."""
        return self.op.results[index * self.n : (index + 1) * self.n]

    def add_output(self, value: Value) -> list[Value]:
        """Returns one more value from the body."""
        self.op.body.terminator.add_operand(value)
        return [self.op.add_result(value.type) for _ in range(self.n)]

    def is_on_virtual_device(self, op: Operation) -> bool:
        """Whether the op's device is another for each replica."""
        device = tf.device_of(op)
        return device in self.op.attrs.dictionary("devices") or "TPU_REPLICATED_" in device


def replicate_of(value: Value) -> Replicate | None:
    """The replicate that has `value` as an argument."""
    parent = value.owner.parent if isinstance(value, Argument) else None
    return Replicate(parent) if parent is not None and parent.kind == REPLICATE else None


def placement_of(op: Operation) -> str:
    """The device that the op names, or else the launch around it."""
    if name := tf.device_of(op):
        return name
    launch = op.enclosing(LAUNCH)
    return tf.device_of(launch) if launch else ""


def add_output(op: Operation, value: Value) -> Value:
    """Returns one more value from a cluster or a launch."""
    op.body.terminator.add_operand(value)
    return op.add_result(value.type)


def _returned(op: Operation, region: Block) -> list[Value]:
    if region.last is None or region.last.kind != RETURN:
        raise invalid(op, f"does not end with {RETURN}", f"End each region with {RETURN}.")
    return region.last.operands


def _check_results(op: Operation, returned: Sequence[Value], exact: bool = False) -> None:
    if len(returned) != len(op.results):
        problem = f"has {count(len(op.results), 'output')} where it returns {len(returned)}"
        fix = "List a type for each returned value; in a replicate, once for each replica."
        raise invalid(op, problem, fix)
    for value, result in zip(returned, op.results, strict=True):
        if value.type is not result.type and (exact or not types_agree(value.type, result.type)):
            problem = f"has {result.type} as output {result.index} and returns {value.type}"
            raise invalid(op, problem, "Give both the same type.", "type-mismatch")


def _verify_one_region(op: Operation) -> None:
    if len(op.regions) != 1:
        raise invalid(op, f"has {count(len(op.regions), 'region')}", "Give it exactly one.")


def _verify_wrapper(op: Operation) -> None:
    _verify_one_region(op)
    if op.operands or op.body.args:
        raise invalid(op, "has inputs or arguments", "Use outer values directly in its body.")
    if op.kind == LAUNCH and not isinstance(op.attrs.get(tf.DEVICE), str):
        raise invalid(op, "has no `device`", "Name the device that runs it.")
    _check_results(op, _returned(op, op.body))


def _verify_parallel_execute(op: Operation) -> None:
    if op.operands:
        raise invalid(op, "has inputs", "Use outer values directly in its regions.")
    if not op.regions:
        raise invalid(op, "has no region", "Give it one region for each parallel branch.")
    _check_results(op, [each for region in op.regions for each in _returned(op, region)], True)


def _verify_replicate(op: Operation) -> None:
    _verify_one_region(op)
    view = Replicate(op)
    n, args = view.n, op.body.args
    if not 2 <= n <= _LARGEST_N:
        raise invalid(
            op,
            f"needs an `n` of at least 2 and at most {_LARGEST_N}",
            "Set `n` to the number of replicas.",
        )
    if not isinstance(op.attrs.get("devices", op.attrs), Attrs):
        raise invalid(op, "has `devices` that are no dictionary", "Map each alias to its devices.")
    for alias, devices in op.attrs.dictionary("devices").items():
        names = devices if isinstance(devices, tuple) else ()
        if len(names) != n or not all(isinstance(name, str) for name in names):
            problem = f"has {n} replicas and {count(len(names), 'device')} for {quote(alias)}"
            raise invalid(op, problem, "Name one device for each replica.", "replica-count")
    replicated = view.replicated_count
    if not 0 <= replicated <= len(args) or len(op.operands) != len(args) + replicated * (n - 1):
        problem = f"has {count(len(op.operands), 'input')} for {count(len(args), 'argument')}"
        fix = f"Give {n} inputs for each replicated argument, then one for each packed argument."
        raise invalid(op, problem, fix, "replica-count")
    for arg in args:
        for operand in view.operands_for(arg):
            if not types_agree(operand.type, arg.type):
                problem = f"passes {operand.label}, which is {operand.type}, as {arg.type}"
                raise invalid(op, problem, "Give both the same type.", "type-mismatch")
    returned = _returned(op, op.body)
    if len(op.results) != n * len(returned):
        problem = f"has {count(len(op.results), 'output')}, not {n} × {len(returned)}"
        raise invalid(op, problem, "List each returned type once per replica.", "replica-count")
    _check_results(op, [returned[result.index // n] for result in op.results])


VERIFIERS: dict[str, Verifier] = {
    CLUSTER: _verify_wrapper,
    LAUNCH: _verify_wrapper,
    PARALLEL_EXECUTE: _verify_parallel_execute,
    REPLICATE: _verify_replicate,
    RETURN: lambda op: check_last_in(op, *sorted(REGION_OPS)),
}
