"""tf-tpu-merge-variables-with-execute"""

import collections
from dataclasses import dataclass

from partitioner.analysis.access_index import AccessIndex
from partitioner.analysis.aliases import ANY, is_composite
from partitioner.analysis.call_graph import CallGraph
from partitioner.analysis.effects import EffectAnalysis
from partitioner.diagnostics import GraphError
from partitioner.dialects import device, executor, tf
from partitioner.dialects.device_names import ARGUMENT_DEVICE, canonical_device
from partitioner.ir import Argument, Block, Module, Operation, Value, attrs_of
from partitioner.passes.base import Context, Pass
from partitioner.passes.runtime import ops
from partitioner.rewrite.regions import drop_results


@dataclass(frozen=True)
class MergeVariables(Pass):
    """Lets an execute op read and update the variables on its core in place.

    `TPUExecute` becomes `TPUExecuteAndUpdateVariables`, and takes handles instead of values. A
    variable is on the core if its handle's device says so, or if it is a replica's own.

    A read is merged unless something may write the variable before the execute op ends, and a
    write unless something may touch the variable before it: through any handle, in any region or
    callee, or in a parallel branch. A variable that all replicas share is never merged.
    """

    name = "tf-tpu-merge-variables-with-execute"
    anchors = (ops.EXECUTE,)
    preserves = (CallGraph,)

    def run(self, module: Module, context: Context) -> None:
        analysis = context.analysis(EffectAnalysis, module)
        indexes: dict[Block, AccessIndex] = {}
        for execute in module.body.find(ops.EXECUTE):
            launch = ops.launch_of(execute)
            if launch is None or not any(_read_of(value) for value in execute.operands):
                continue
            parent = launch.parent
            holder = parent if parent and parent.kind == device.PARALLEL_EXECUTE else launch
            if not executor.is_graph(holder.block):
                if holder.block not in indexes:
                    indexes[holder.block] = AccessIndex.of(holder.block.ops, analysis.of, True)
                _Merger(launch, holder, analysis, indexes[holder.block], context).run()


def _read_of(value: Value) -> Operation | None:
    return value.op if value.op is not None and value.op.kind == tf.READ else None


def _device_of(handle: Value) -> str:
    if isinstance(handle, Argument):
        return handle.attrs.string(ARGUMENT_DEVICE)
    return tf.device_of(handle.op) if handle.op else ""


@dataclass
class _Merger:
    launch: Operation
    holder: Operation
    """The launch, or the parallel_execute around it: what stands among the reads and writes."""
    analysis: EffectAnalysis
    accesses: AccessIndex
    context: Context

    def run(self) -> None:
        execute = self.launch.body.ops[0]
        reads = self._reads(execute)
        outputs = self._outputs()
        writes = self._writes(outputs, {read.operands[0] for read in reads.values()})
        if reads and writes is not None:
            self._merge(execute, reads, writes, outputs)

    def _reads(self, execute: Operation) -> dict[int, Operation]:
        """The reads to merge, by operand."""
        reads = {
            index: read
            for index, value in enumerate(execute.operands)
            if (read := _read_of(value)) and read.block is self.holder.block
            if self._is_on_core(read, execute)
        }
        stray = next((value for value in execute.operands if value.type.is_resource), None)
        if reads and stray:
            message = f"{execute.label} takes the handle {stray.label} as a plain input."
            fix = "Run tf-resource-op-lifting before the cluster is outlined."
            raise GraphError("variable-not-lifted", message, fix, execute)
        handles = [read.operands[0] for read in reads.values()]
        variables = self.analysis.aliases.variables
        takers = collections.Counter(each for handle in handles for each in variables(handle))
        is_repeated = len(set(handles)) < len(handles)
        for index, read in list(reads.items()):
            own = variables(read.operands[0])
            is_unsure = ANY in takers and len(handles) > 1
            if is_repeated or is_unsure or any(takers[each] > 1 for each in own):
                reason = f"{execute.label} may take a variable twice"
            elif writer := self.accesses.first(own, True, read, self.holder):
                reason = f"{writer.label} may write the variable before {execute.label} reads it"
            else:
                continue
            self.context.decide(reads.pop(index), "kept", reason)
        return reads

    def _is_on_core(self, read: Operation, execute: Operation) -> bool:
        handle, parent = read.operands[0], self.holder.parent
        if parent is None or parent.kind != device.REPLICATE:
            where, core = _device_of(handle), tf.device_of(self.launch)
            is_there = bool(where) and canonical_device(where) == canonical_device(core)
            return is_there or ops.COMPOSITE in where
        source = tf.strip_identities(handle)
        is_on_each = ops.COMPOSITE in _device_of(source) or is_composite(source)
        # A variable lives on one core, and nothing says which if several cores take its value.
        return (is_on_each or source.block is parent.body) and not any(
            user.kind == ops.EXECUTE and user is not execute and self._holds(user)
            for user in read.result.users
        )

    def _holds(self, op: Operation) -> bool:
        return self.holder.block.ancestor_of(op) is self.holder

    def _outputs(self) -> dict[int, Value]:
        """The holder's result for each of the execute op's that has no other way out."""
        if self.holder is self.launch:
            return dict(enumerate(self.launch.results))
        branch = self.launch.block
        results = ops.branch_results(self.holder)[self.holder.regions.index(branch)]
        returned = branch.terminator.operands
        times = collections.Counter(returned)
        return {
            value.index: result
            for value, result in zip(returned, results, strict=True)
            if value.op is self.launch and times[value] == len(value.users) == 1
        }

    def _writes(self, outputs: dict[int, Value], handles: set[Value]) -> dict[Value, int] | None:
        """For each handle whose write is merged, the output. None if two outputs go to one."""
        writes: dict[Value, int] = {}
        for index, result in outputs.items():
            write = next(iter(result.users)) if len(result.users) == 1 else None
            if write is None or write.kind != tf.ASSIGN or write.operands[0] not in handles:
                continue
            if writes.setdefault(write.operands[0], index) != index:
                self.context.decide(write, "kept", "two outputs are written to its variable")
                return None
        for handle, index in list(writes.items()):
            (write,) = outputs[index].users
            variables = self.analysis.aliases.variables(handle)
            if write.block is not self.holder.block:
                reason = "it is in another region than the execute op"
            elif write.attrs.flag("validate_shape"):
                reason = "it checks the shape of its value"
            elif other := self.accesses.first(variables, False, self.holder, write, [write]):
                reason = f"{other.label} may touch the variable before it"
            else:
                continue
            self.context.decide(write, "kept", reason)
            del writes[handle]
        return writes

    def _merge(
        self,
        execute: Operation,
        reads: dict[int, Operation],
        writes: dict[Value, int],
        outputs: dict[int, Value],
    ) -> None:
        handles = {index: read.operands[0] for index, read in reads.items()}
        execute.set_kind(ops.EXECUTE_AND_UPDATE)
        execute.set_operands([handles.get(at, each) for at, each in enumerate(execute.operands)])
        execute.attrs = attrs_of(
            {
                **{name: value for name, value in execute.attrs.items() if name.startswith("_")},
                "device_var_reads_indices": tuple(handles),
                "device_var_updates_indices": tuple(writes.get(h, -1) for h in handles.values()),
            }
        )
        branch = None if self.holder is self.launch else self.launch.block
        for handle in handles.values():
            variables = self.analysis.aliases.variables(handle)
            self.accesses.record(self.launch, variables, handle in writes, self.holder, branch)
        merged = [write for index in writes.values() for write in outputs[index].users]
        for op in [*[read for read in reads.values() if not read.is_used], *merged]:
            self.accesses.forget(op)
            self.context.rewriter.erase(op, "the compiled program uses the variable in place")
        updated = set(writes.values())
        if branch:
            ops.drop_branch_results(self.holder, {outputs[index] for index in updated})
        drop_results(self.launch, {self.launch.results[index] for index in updated})
        execute.set_results([each for each in execute.results if each.index not in updated])
