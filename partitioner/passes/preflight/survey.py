"""The clusters that formation will make of one function, and what lies around them."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field

from partitioner.diagnostics import Finding, GraphError, count
from partitioner.dialects import device, tf
from partitioner.ir import Block, Function, Operation, Value
from partitioner.passes.clustering.tags import collect, host_regions, replica_count


@dataclass(eq=False)
class Cluster:
    name: str
    metadata: Operation
    members: list[Operation]
    """In the order of their block."""
    replicas: int = 0
    """0 if the metadata has no valid count."""
    exits: dict[Value, list[Operation]] = field(default_factory=dict)
    """The members' results that are used outside the cluster, and those users."""


@contextlib.contextmanager
def collecting(findings: list[Finding]) -> Iterator[None]:
    """Turns the error of one of formation's own checks into findings."""
    try:
        yield
    except GraphError as error:
        findings += error.findings


def merged(first: Finding, ops: list[Operation]) -> Finding:
    """One error for ops that share a cause, from the error of the first of them."""
    if len(ops) == 1:
        return first
    said = first.diagnostic
    message = f"{said.message} The same goes for {count(len(ops) - 1, 'more op')}."
    return Finding(said.code, message, said.fix, ops)


class Survey:
    """Apart from sorting the ops by tag, it visits only the few that are outside a cluster."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.clusters: list[Cluster] = []
        self.strays: list[Operation] = []
        """The ops whose tag has no metadata."""
        self.findings: list[Finding] = []
        self.is_complete = True
        """False if the tags of some block could not be read."""
        self.outsiders: list[Operation] = []
        """The ops that join no cluster, at any depth, less the tagged constants."""
        self._owner: dict[Operation, Cluster] = {}
        self._visit(function.body)
        if self.clusters:
            self._find_exits()

    def cluster_of(self, op: Operation) -> Cluster | None:
        """The cluster that the op, or one that holds it, will join."""
        found: Operation | None = op
        while found is not None and found not in self._owner:
            found = found.parent
        return None if found is None else self._owner[found]

    def _visit(self, block: Block) -> None:
        try:
            metadata, tagged, _ = collect(block)
        except GraphError as error:
            self.findings += error.findings
            self.is_complete = False
            return
        for name, members in tagged.items():
            if name in metadata:
                cluster = Cluster(name, metadata[name], members)
                with collecting(self.findings):
                    cluster.replicas = replica_count(cluster.metadata)
                self.clusters.append(cluster)
                self._owner.update(dict.fromkeys(members, cluster))
            elif not members[0].enclosing(device.CLUSTER):
                self.strays += [op for op in members if op.kind != device.CLUSTER_FUNC]
        owner = self._owner
        rest = [op for op in block.ops if op not in owner]
        self.outsiders += [op for op in rest if op.kind != tf.CONST or not tf.is_tagged(op.attrs)]
        for region in host_regions(block, metadata):
            self._visit(region)

    def _find_exits(self) -> None:
        owner = self._owner
        users = self.outsiders if len(self.clusters) == 1 else self.function.body.walk()
        for user in users:
            home = self.cluster_of(user)
            for value in user.operands:
                if value.op in owner and owner[value.op] is not home:
                    owner[value.op].exits.setdefault(value, []).append(user)
