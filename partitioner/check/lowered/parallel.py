"""The layer of the tracer that runs each replica and each parallel branch, on its devices."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Final

from partitioner.check.lowered import assumptions
from partitioner.check.lowered.launches import is_tpu_cluster
from partitioner.check.lowered.leaves import Leaves
from partitioner.check.lowered.ledger import Ledger
from partitioner.check.lowered.programs import Programs
from partitioner.check.terms import Unmodelled
from partitioner.dialects import device
from partitioner.ir import Block, Function, Operation
from partitioner.ops import traits
from partitioner.topology.placement import Hosts

_MOST_COPIES: Final = 5_000_000


class Parallel(Leaves):
    def __init__(
        self,
        ledger: Ledger,
        functions: Mapping[str, Function],
        programs: Programs,
        hosts: Hosts | None,
        is_lowered: bool,
    ) -> None:
        Leaves.__init__(self, ledger, functions, programs, hosts, is_lowered)
        self._packed: set[int] = set()
        self._first_core = ""
        """Where the replica in hand reads and writes its packed variables."""
        self._has_enqueues = any(
            each.body.may_hold(traits.FEEDS_ONE_CORE)
            for each in functions.values()
            if not each.is_declaration
        )
        self._next_clusters: dict[Operation, Operation] = {}
        self._groups = 0

    @abstractmethod
    def _block(self, block: Block, arguments: list[int]) -> list[int]: ...

    @abstractmethod
    def _allow_copy(self, blocks: list[Block]) -> None:
        """The blocks are about to run for one more replica."""

    def _clusters_in(self, block: Block) -> list[Operation]:
        return [op for op in block.find(device.CLUSTER_FUNC) if self._lowers and is_tpu_cluster(op)]

    def _core_fed_by(self, launch: Operation) -> int:
        """The first core of the cluster that a launch precedes, or stands beside."""
        if launch not in self._next_clusters:
            top = launch
            while top.parent is not None and not isinstance(top, Function):
                top = top.parent
            following = launch
            for op in reversed(top.body.find(device.LAUNCH, device.CLUSTER_FUNC)):
                if op.kind == device.LAUNCH:
                    self._next_clusters[op] = following
                elif is_tpu_cluster(op) and not op.enclosing(device.REPLICATE):
                    following = op
        cluster = self._next_clusters[launch]
        if cluster.kind != device.CLUSTER_FUNC:
            return self._fed
        return self.launches.cores(cluster)[0][0].number or 0

    def _new_group(self, letter: str) -> str:
        self._groups += 1
        return f"{letter}-{self._groups}"

    def _parallel(self, op: Operation) -> None:
        lane, group = self.frame.lane, self._new_group("p")
        outer = self._key, self._served
        clusters = [each for region in op.regions for each in self._clusters_in(region)]
        cores = []
        if clusters and clusters[0].parent is op:
            self._key = self.launches.keys(clusters[0])[0]
            if len(self.launches.cores(clusters[0])) == 1:
                cores = [each.number or 0 for each in self.launches.own_cores(clusters[0])]
        results: list[int] = []
        for index, region in enumerate(op.regions):
            if cores and region is not clusters[0].block:
                self._served = cores.pop(0)
            self.enter((*lane, (group, index)))
            results += self._block(region, [])
            self._served = outer[1]
        self.enter(lane)
        self._key = outer[0]
        self.bind(op.results, results)

    def _replicate(self, op: Operation) -> None:
        view, ledger = device.Replicate(op), self.ledger
        lane, group = self.frame.lane, self._new_group("r")
        if _copies(op) > _MOST_COPIES:
            raise Unmodelled(f"{op.label} has too many replicas to follow each")
        outer = self.aliases, self.replica, self._first_core, self._fed, self._packed
        self.aliases = op.attrs.dictionary("devices")
        clusters = self._clusters_in(op.body)
        for cluster in clusters:
            self.aliases = self.aliases.updated(self.launches.aliases(cluster))
        given = [self.numbers(view.operands_for(arg)) for arg in op.body.args]
        handles = [arg.index for arg in op.body.args if arg.type.is_resource]
        first = [each[0] for each in given]
        for index in handles:
            first[index] = self.held(first[index])
        self._packed = {each[0] for each in given[view.replicated_count :]}
        if given:
            self.assumed.add(assumptions.ONE_SHAPE)
        returned, blocks = [], op.body.blocks()
        for replica in range(view.n):
            self.replica = replica
            self._allow_copy(blocks)
            self.enter((*lane, (group, replica)))
            arguments = [each[replica % len(each)] for each in given]
            for arg, number in zip(op.body.args, arguments, strict=True):
                own = self.held(number) if arg.type.is_resource else number
                ledger.make_alike(own, first[arg.index])
            cores = [str(c) for each in clusters for c in self.launches.own_cores(each)]
            ledger.homes.update([(arguments[index], core) for index in handles for core in cores])
            self._first_core = cores[0] if cores else ""
            self._fed = self._core_number(0) if self._has_enqueues else -1
            returned.append(self._block(op.body, arguments))
        self.enter(lane)
        self.aliases, self.replica, self._first_core, self._fed, self._packed = outer
        outputs = range(len(op.body.terminator.operands))
        self.bind(op.results, [each[index] for index in outputs for each in returned])


def _copies(op: Operation) -> int:
    """How many ops it holds once it is unrolled."""
    inner = [_copies(each) for region in op.regions for each in region.ops_with_regions]
    size = sum(inner) + sum([len(region.ops) for region in op.regions])
    return size * device.Replicate(op).n if op.kind == device.REPLICATE else size
