"""Replaces a cluster_func by an execute op for each core, beside the host's branches."""

from collections.abc import Mapping, Sequence

from partitioner.diagnostics import GraphError
from partitioner.dialects import device, sharding, tf
from partitioner.ir import Block, Builder, Operation, Type, Value
from partitioner.passes.runtime import ops
from partitioner.passes.runtime.system import Assignment
from partitioner.passes.runtime.tiles import Layout
from partitioner.rewrite.forwarder import Forwarder


class Execution:
    """A cluster_func in its place. New ops go before `anchor`, in the order made."""

    def __init__(
        self, cluster: Operation, assignment: Assignment, shapes: Mapping[Value, Value]
    ) -> None:
        """`shapes` is what `return_shapes` gives."""
        self._cluster, self._assignment, self._shapes = cluster, assignment, shapes
        self._parallel = _parallel_execute_of(cluster)
        self.anchor = self._parallel or cluster
        self.builder = Builder.before(self.anchor, cluster)
        self.inputs = self._layouts(cluster.operands, sharding.INPUT_SHARDINGS)
        self._outputs = self._layouts(cluster.results, sharding.OUTPUT_SHARDINGS)

    def _layouts(self, values: Sequence[Value], name: str) -> list[Layout]:
        cores = len(self._assignment.cores[0])
        pairs = zip(values, self._cluster.attrs.array(name), strict=True)
        return [Layout(self._cluster, value, encoded, cores) for value, encoded in pairs]

    def replace(self, keys: Sequence[Value], forwarder: Forwarder) -> None:
        """`keys` has the key of each core's compiled program."""
        for placeholder in self.anchor.walk():
            if placeholder.kind == ops.PROGRAM_KEY:
                tf.forward_values(dict.fromkeys(placeholder.results, keys[0]))
                placeholder.erase()
        launches = self._launches(keys)
        results = [iter(each) for each in self._place(launches)]
        parts = {
            layout.value: (layout, [next(results[core]) for core in layout.cores])
            for layout in self._outputs
        }
        self._connect(parts, forwarder)
        sources = {value.op: None for value in self._cluster.operands if value.op is not None}
        self.anchor.erase()
        for op in sources:
            if op.kind == tf.PARTITIONED_INPUT and not op.is_used:
                op.erase()

    def _launches(self, keys: Sequence[Value]) -> list[Operation]:
        operands: list[list[Value]] = [[] for _ in keys]
        types: list[list[Type]] = [[] for _ in keys]
        for layout in self.inputs:
            _check_source(layout.value)
            for core, part in zip(layout.cores, layout.split(self.builder), strict=True):
                operands[core].append(part)
        for layout in self._outputs:
            type = layout.tile_type
            for core in layout.cores:
                types[core].append(type)
        given = self._cluster.attrs
        attrs = {name: given[name] for name in (ops.PRODUCER_NAME,) if name in given}
        where = self._assignment.device
        return [
            ops.launch(self.builder, where(at), ops.EXECUTE, [*operands[at], key], types[at], attrs)
            for at, key in enumerate(keys)
        ]

    def _place(self, launches: Sequence[Operation]) -> list[list[Value]]:
        """Makes the launches and the host's branches run in parallel. Gives each core's results."""
        old = self._parallel.regions if self._parallel else (self._cluster.block,)
        if len(old) == len(launches) == 1:
            return [launches[0].results]
        new = self.builder.create(device.PARALLEL_EXECUTE)
        old_results = ops.branch_results(self._parallel) if self._parallel else [[]]
        of_cores: list[list[Value]] = []
        results: list[Value] = []
        for region, adopted in zip(old, old_results, strict=True):
            if region is not self._cluster.block:
                new.add_region(region)
                results += adopted
                continue
            for launch in launches:
                branch = new.add_region(Block())
                branch.insert(launch)
                Builder.at_end(branch).terminator(device.RETURN, launch.results)
                of_cores.append([Value(each.type, new, 0) for each in launch.results])
                results += of_cores[-1]
            if self._parallel:
                self._parallel.regions = (region,)
                self._parallel.set_results(adopted)
        new.set_results(results)
        return of_cores

    def _connect(
        self, parts: dict[Value, tuple[Layout, list[Value]]], forwarder: Forwarder
    ) -> None:
        """Gives each user of the cluster a whole output, or the parts that it asks for."""
        returned = self._cluster.block.terminator.operands if self._parallel else list(parts)
        replacements: dict[Value, Value] = {}
        partitions = []
        for result, value in zip(self.anchor.results, returned, strict=True):
            if value not in parts:
                replacements[result] = value
                continue
            layout, values = parts[value]
            partition = _partition_of(result)
            if partition is None:
                shape = parts[self._shapes[value]][1][0] if value in self._shapes else None
                replacements[result] = layout.join(self.builder, values, shape)
            else:
                layout.check_partition(partition, len(partition.results))
                replacements.update(zip(partition.results, values, strict=True))
                partitions.append(partition)
        forwarder.forward(replacements)
        for op in partitions:
            op.erase()


def _parallel_execute_of(cluster: Operation) -> Operation | None:
    parallel = cluster.enclosing(device.PARALLEL_EXECUTE)
    if parallel is not None and (cluster.parent is not parallel or len(cluster.block.ops) > 2):
        message = f"{cluster.label} is in a parallel_execute, and is not a whole branch of it."
        fix = "Give the cluster a region of the parallel_execute that holds nothing else."
        raise GraphError("cluster-not-a-branch", message, fix, cluster)
    if parallel is not None and sum(len(r.find(cluster.kind)) for r in parallel.regions) > 1:
        message = f"{cluster.label} shares its parallel_execute with another cluster."
        fix = "Give each cluster a parallel_execute of its own, with its host ops."
        raise GraphError("cluster-not-a-branch", message, fix, cluster)
    return parallel


def _partition_of(result: Value) -> Operation | None:
    partition = next((op for op in result.users if op.kind == tf.PARTITIONED_OUTPUT), None)
    if partition is not None and len(result.users) > 1:
        raise misplaced_partition(partition, "is not the only user of its cluster's output")
    return partition


def _check_source(value: Value) -> None:
    for operand in value.op.operands if value.op else ():
        if operand.op is not None and operand.op.kind == tf.PARTITIONED_INPUT:
            raise misplaced_partition(operand.op, "reaches its cluster only through another op")


def misplaced_partition(op: Operation, problem: str) -> GraphError:
    fix = "Connect it directly to the cluster. For variables, run tf-tpu-resource-partition first."
    return GraphError("misplaced-partition", f"{op.label} {problem}.", fix, op)
