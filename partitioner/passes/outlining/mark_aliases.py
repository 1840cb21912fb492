from collections import Counter
from dataclasses import dataclass

from partitioner.analysis.aliases import Aliases, Variable
from partitioner.dialects import device, tf
from partitioner.ir import Module, Operation, Value
from partitioner.ir.types import types_agree
from partitioner.passes.base import Context, Pass
from partitioner.passes.outlining.callees import (
    made_by,
    outer_results,
    sole_user,
    sole_write,
)
from partitioner.rewrite.functions import FunctionEditor

ALIAS = "tf.aliasing_output"


@dataclass(frozen=True)
class MarkAliases(Pass):
    """Lets an outlined cluster update a variable in place.

    If an input is a variable's value, an output is only written to that variable, and nothing else
    uses either, the argument gets `tf.aliasing_output` with the output's number. A cluster that
    reads or writes an updated variable twice, through any handles, gets no aliases. Neither does a
    variable whose shape may change. Run it before writes are sunk below the replicate.
    """

    name = "tf-device-mark-input-output-aliases"
    anchors = (device.CLUSTER_FUNC,)

    def run(self, module: Module, context: Context) -> None:
        editor, aliases = FunctionEditor(module, context.rewriter), Aliases(module)
        for call in module.body.find(device.CLUSTER_FUNC):
            if pairs := _pairs(call, aliases):
                for arg in editor.own_callee(call).args:
                    if arg.index in pairs:
                        arg.attrs = arg.attrs.updated({ALIAS: pairs[arg.index]})


def _pairs(call: Operation, aliases: Aliases) -> dict[int, int]:
    """For each input that may give up its buffer, the output that takes it."""
    outputs: dict[Variable, int] = {}
    for index, result in enumerate(outer_results(call)):
        write = sole_write(result)
        if write and outputs.setdefault(aliases.identity(write.operands[0]), index) != index:
            return {}
    pairs = {}
    seen: set[Variable] = set()
    uses = Counter(call.operands)
    for index, value in enumerate(call.operands):
        read = made_by(value, tf.READ)
        if read is None or sole_user(value) is None or uses[value] > 1:
            continue
        variable = aliases.identity(read.operands[0])
        if variable in seen:
            return {}
        if variable in outputs:
            seen.add(variable)
            result = call.results[outputs[variable]]
            if types_agree(value.type, result.type) and not may_change_shape(read.operands[0]):
                pairs[index] = result.index
    return pairs


def may_change_shape(handle: Value) -> bool:
    """Whether the variable is declared with a dimension of any size."""
    return any(each.shape is not None and not each.is_static for each in handle.type.subtypes)
