from collections import Counter
from dataclasses import dataclass

from partitioner.analysis.aliases import Aliases, Variable
from partitioner.dialects import device, executor, tf
from partitioner.ir import Block, Builder, Module, Operation, Value
from partitioner.ir.types import types_agree
from partitioner.ir.verifier import invalid
from partitioner.passes.base import Context, Pass
from partitioner.passes.outlining.callees import made_by, sole_write
from partitioner.passes.outlining.mark_aliases import may_change_shape
from partitioner.rewrite.functions import FunctionEditor


@dataclass(frozen=True)
class ReadForWrite(Pass):
    """Passes an outlined cluster the old value of each variable that it writes and does not read.

    The runtime can update a variable in place only if it is an input too. The new argument is
    unused. A variable that is written twice, or whose shape may change, is left alone.

    Reading a variable that has no value fails, so the read is added only where an earlier read or
    write shows that it has one, or where the handle is the caller's. `trust-callers=false` leaves
    out that last case, and the pipeline `bridge` sets it.
    """

    name = "tf-tpu-resource-read-for-write"
    anchors = (device.CLUSTER_FUNC,)

    trust_callers: bool = True

    def run(self, module: Module, context: Context) -> None:
        editor, aliases = FunctionEditor(module, context.rewriter), Aliases(module)
        accesses = _FirstAccesses(aliases)
        for call in module.body.find(device.CLUSTER_FUNC):
            if executor.is_graph(call.block):
                continue
            writes = []
            for write in _writes_without_read(call, aliases):
                variable = aliases.identity(write.operands[0])
                is_callers = isinstance(variable, Value) and variable.op is None
                if (self.trust_callers and is_callers) or accesses.precede(variable, call):
                    writes.append(write)
            if writes:
                function = editor.own_callee(call)
                if len(function.args) != len(call.operands):
                    problem = "has not as many inputs as its function has arguments"
                    raise invalid(call, problem, "Give both the same signature.")
                for write in writes:
                    handle, value = write.operands
                    function.body.add_argument(value.type)
                    builder = Builder.before(call, write)
                    call.add_operand(builder.value(tf.READ, [handle], value.type))
                    context.decide(write, "rewritten", "a read lets the cluster update in place")


class _FirstAccesses:
    """The first read or write of each variable in each block."""

    def __init__(self, aliases: Aliases) -> None:
        self._aliases = aliases
        self._first: dict[Block, dict[Variable, Operation]] = {}

    def precede(self, variable: Variable, op: Operation | None) -> bool:
        """Whether the variable is certainly read or written before `op` runs."""
        while op is not None:
            if op.block not in self._first:
                ops = [each for each in op.block.ops[::-1] if each.kind in (tf.READ, tf.ASSIGN)]
                self._first[op.block] = {self._aliases.identity(o.operands[0]): o for o in ops}
            first = self._first[op.block].get(variable)
            if first is not None and not executor.is_graph(op.block) and first.is_before(op):
                return True
            op = op.parent
        return False


def _writes_without_read(call: Operation, aliases: Aliases) -> list[Operation]:
    users = [user for result in call.results for user in result.users if user.kind == tf.ASSIGN]
    written = Counter(aliases.identity(each.operands[0]) for each in users)
    replicate = call.enclosing(device.REPLICATE)
    inputs = call.operands + (replicate.operands if replicate and users else [])
    reads = filter(None, [made_by(each, tf.READ) for each in inputs])
    read = {aliases.identity(each.operands[0]) for each in reads}
    found = []
    for write in filter(None, map(sole_write, call.results)):
        handle, value = write.operands
        variable = aliases.identity(handle)
        fits = all(types_agree(each, value.type) for each in handle.type.subtypes)
        is_wanted = variable not in read and written[variable] == 1
        if is_wanted and fits and not may_change_shape(handle) and _is_ready(handle, call):
            found.append(write)
    return found


def _is_ready(handle: Value, call: Operation) -> bool:
    """Whether the handle exists when the call starts."""
    holder = handle.block.ancestor_of(call)
    return holder is not None and (handle.op is None or handle.op.is_before(holder))
