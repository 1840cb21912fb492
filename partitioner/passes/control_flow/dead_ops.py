from dataclasses import dataclass

from partitioner.analysis.effects import EffectAnalysis
from partitioner.dialects import device, executor, tf
from partitioner.dialects.entry_points import entry_names
from partitioner.ir import Block, Function, Module, Operation
from partitioner.ops import Effect, effect_of, traits
from partitioner.passes.base import Context, Pass
from partitioner.rewrite.regions import drop_results


@dataclass(frozen=True)
class RemoveDeadOps(Pass):
    """Removes the ops whose results nothing uses and that do nothing else, or only read.

    Clusters, launches and replicates stop returning what nothing uses. These stay: writes, ops
    with unknown effects, collectives, random ops, checks, XlaSharding, clusters, replicates, the
    function's `control_outputs`, and the nodes of a graph, which are left to graph pruning.

    With `only-in-clusters`, only ops inside a cluster are removed.
    """

    name = "remove-dead-ops"

    only_in_clusters: bool = False

    def run(self, module: Module, context: Context) -> None:
        sweeper = _Sweeper(module, context)
        for function in module.functions:
            sweeper.keep_control_outputs(function)
            if self.only_in_clusters:
                for cluster in function.body.find(device.CLUSTER)[::-1]:
                    sweeper.sweep_inside(cluster)
            else:
                sweeper.sweep(function.body)


class _Sweeper:
    def __init__(self, module: Module, context: Context) -> None:
        self._effects = context.analysis(EffectAnalysis, module)
        self._context = context
        self._named: set[Operation] = set()
        must_run = module.body.possible_kinds() & traits.MUST_RUN
        self._protected = must_run | traits.GUIDES_PASSES
        self._has_checks = any(effect_of(kind) is Effect.PURE for kind in must_run)

    def keep_control_outputs(self, function: Function) -> None:
        """Callers run these by name, whatever they do. What holds one stays with it."""
        names = set(entry_names(function, "control_outputs"))
        for op in function.body.walk() if names else ():
            ancestor = op if op.name in names or op.origin in names else None
            while ancestor is not None and ancestor not in self._named:
                self._named.add(ancestor)
                ancestor = ancestor.parent

    def sweep(self, block: Block) -> None:
        """Goes backwards, so that what only dead ops used is seen to be dead in the same sweep."""
        is_graph = executor.is_graph(block)
        for op in block.ops[-2::-1]:
            for result in op.results:
                if result.users:
                    break
            else:
                if not is_graph and self._is_trivially_dead(op):
                    self._remove(op)
                    continue
            if op.regions:
                self.sweep_inside(op)

    def sweep_inside(self, op: Operation) -> None:
        if op.kind == device.REPLICATE:
            _drop_replicated_results(device.Replicate(op))
        elif op.kind in (device.CLUSTER, device.LAUNCH):
            drop_results(op, {result for result in op.results if not result.users})
        for region in op.regions:
            self.sweep(region)

    def _is_trivially_dead(self, op: Operation) -> bool:
        if op.kind in self._protected or op in self._named:
            return False
        if effect_of(op.kind) is Effect.UNREGISTERED and not op.results:
            return False
        if (op.regions or op.kind in traits.CALLER) and self._has_checks:
            return False
        if any(region.find(device.CLUSTER, device.CLUSTER_FUNC) for region in op.regions):
            return False
        effects = self._effects.of(op)
        return not (effects.writes or effects.world or effects.varies)

    def _remove(self, op: Operation) -> None:
        is_silent = op.kind in (tf.CONST, tf.NO_OP)
        reason = "" if is_silent else "nothing uses its results, and it changes nothing"
        self._context.rewriter.erase(op, reason)


def _drop_replicated_results(replicate: device.Replicate) -> None:
    end = replicate.op.body.terminator
    groups = [replicate.results_for(index) for index in range(len(end.operands))]
    kept = [index for index, group in enumerate(groups) if any(each.users for each in group)]
    if len(kept) < len(groups):
        end.set_operands([end.operands[index] for index in kept])
        replicate.op.set_results([each for index in kept for each in groups[index]])
