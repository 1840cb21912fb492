"""The ops that call functions, and how their operands reach the callees."""

from partitioner.ir import Operation, Value
from partitioner.ir.attributes import symbols_in

CALL_ATTRIBUTE = {
    "func.call": "callee",
    "tf.PartitionedCall": "f",
    "tf.StatefulPartitionedCall": "f",
    "tf.LegacyCall": "f",
    "tf_device.cluster_func": "func",
    "tf_device.launch_func": "func",
}
"""For each op that calls one function once, the attribute that names it."""

TPU_PARTITIONED_CALL = "tf.TPUPartitionedCall"
"""Its kernel lowers its callee, so the passes do not treat it as a call."""

IFS = frozenset({"tf.If", "tf.StatelessIf"})
CASES = frozenset({"tf.Case", "tf.StatelessCase"})
WHILES = frozenset({"tf.While", "tf.StatelessWhile"})
CALLERS = frozenset(CALL_ATTRIBUTE) | IFS | CASES | WHILES


def callees_of(op: Operation) -> list[str]:
    """What an op of `CALLERS` runs: its callee, its branches in order, or condition and body."""
    if op.kind in IFS:
        return [op.attrs.symbol("then_branch"), op.attrs.symbol("else_branch")]
    if op.kind in WHILES:
        return [op.attrs.symbol("cond"), op.attrs.symbol("body")]
    if op.kind in CASES:
        return [next(iter(symbols_in(branch)), "") for branch in op.attrs.array("branches")]
    return [op.attrs.symbol(CALL_ATTRIBUTE[op.kind])]


def call_arguments(op: Operation) -> list[Value]:
    """The operands that become the callees' arguments: all but a branch's selector."""
    return op.operands[1:] if op.kind in IFS or op.kind in CASES else op.operands
