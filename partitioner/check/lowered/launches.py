"""A TPU program's runs, which have the same numbers as a cluster and as the runtime's ops."""

from collections.abc import Mapping
from typing import Any, Final

from partitioner.check.lowered import assumptions
from partitioner.check.lowered.programs import Listings, Program, Programs
from partitioner.check.lowered.run import WORLD, Accesses, Fault, Run
from partitioner.check.lowered.tiles import Tiling
from partitioner.check.terms import Unmodelled
from partitioner.diagnostics import quote
from partitioner.dialects import sharding, tf
from partitioner.dialects.device_names import (
    DeviceName,
    core_alias,
    host_alias,
    is_core,
    parse_device,
)
from partitioner.dialects.protos import parse_message
from partitioner.dialects.sharding import Sharding
from partitioner.ir import Attr, Attrs, Function, Operation, attrs_of
from partitioner.ir.attributes import as_integer, string_attr
from partitioner.ops import record_of
from partitioner.topology.placement import Hosts, Placement

COMPILE: Final = "tf._TPUCompileMlir"
EXECUTE: Final = "tf.TPUExecute"
EXECUTE_AND_UPDATE: Final = "tf.TPUExecuteAndUpdateVariables"
STATUS: Final = "a compilation's status"
_SAME_DATA: Final = "mhlo.is_same_data_across_replicas"
_EXECUTING: Final = Operation(EXECUTE, [])


def is_tpu_cluster(op: Operation) -> bool:
    return tf.CLUSTER_TAG in op.attrs and op.attrs.get(tf.DEVICE_TYPE_TAG) in ("TPU", "")


class Compiled:
    """A program with what its compile op is told, apart from the shapes of its inputs."""

    def __init__(
        self, program: Program, cores: int, outputs: list[Sharding], settings: object
    ) -> None:
        self.program = program
        self.cores = cores
        self.outputs = outputs
        self.settings = settings

    def results_on(self, core: int) -> list[int]:
        return [
            index
            for index, each in enumerate(self.outputs)
            if each.kind is sharding.Kind.REPLICATED or core in each.devices
        ]


class Launches:
    def __init__(
        self, run: Run, functions: Mapping[str, Function], programs: Programs, hosts: Hosts | None
    ) -> None:
        self._run = run
        self._functions = functions
        self._programs = programs
        self._hosts, self._compiles = hosts or (), hosts is not None
        self._listings = Listings(run.ledger, functions)
        self._listed: dict[Function, Program] = {}
        self._cores: dict[Operation, list[list[DeviceName]]] = {}
        self._clusters: dict[Operation, Compiled] = {}
        self._compile_ops: dict[Attrs, Compiled] = {}
        self._keys: dict[int, tuple[Compiled, int]] = {}
        self._copied: dict[int, int] = {}
        """For each result of a copy to a core, the copy."""
        self.bodies: set[int] = set()
        """Those of the programs that have been met."""
        self.parts: dict[int, list[int]] = {}
        """The value of each core, for a cluster's output."""

    def cores(self, cluster: Operation) -> list[list[DeviceName]]:
        """Each replica's: those of the assignment, or else replica i has the i-th."""
        if cluster not in self._cores:
            placement, hosts = Placement(cluster), self._hosts
            if not hosts or any(placement.findings(hosts)):
                raise Unmodelled(f"it is not clear which cores run {cluster.label}")
            found = [[hosts[c.task][c.device] for c in each] for each in placement.cores()]
            in_order = [[name] for host in hosts for name in host]
            self._cores[cluster] = found or in_order[: placement.replicas]
            if len(self._cores[cluster]) != placement.replicas:
                raise Unmodelled(f"{cluster.label} has more replicas than there are cores")
        return self._cores[cluster]

    def own_cores(self, cluster: Operation) -> list[DeviceName]:
        cores = self.cores(cluster)
        return cores[self._run.which_replica() if len(cores) > 1 else 0]

    def aliases(self, cluster: Operation) -> Attrs:
        """The virtual devices of the replicate around a cluster."""
        found: dict[str, Attr] = {}
        replicas = self.cores(cluster)
        for core in range(len(replicas[0])):
            found[core_alias(core)] = tuple([str(each[core]) for each in replicas])
            found[host_alias(core)] = tuple([each[core].host for each in replicas])
        return attrs_of(found)

    def _of_cluster(self, op: Operation) -> Compiled:
        if op not in self._clusters:
            entry = self._functions.get(op.attrs.symbol("func"))
            if entry is None:
                raise Unmodelled(f"the function of {op.label} is missing")
            if entry not in self._listed:
                self._listed[entry] = self._listings.program(entry)
            cores, outputs = self.cores(op), _shardings(op, sharding.OUTPUT_SHARDINGS)
            inputs = _shardings(op, sharding.INPUT_SHARDINGS)
            if not len(inputs) == len(op.operands) == len(entry.args):
                raise Unmodelled(f"{op.label} does not have a sharding for each input")
            arguments = [
                (inputs[arg.index], op.operands[arg.index].type.shape, arg.attrs.flag(_SAME_DATA))
                for arg in entry.args
            ]
            spmd, host = op.attrs.flag(sharding.USE_SPMD), self._hosts[0][0].host
            self.bodies.add(self._listed[entry].body)
            if self._run.ledger.is_pair and Placement(op).topology is None:
                self._run.ledger.lacks_topology = True
            settings = (len(cores), _xla_ids(op), spmd, tuple(arguments), host)
            self._clusters[op] = Compiled(self._listed[entry], len(cores[0]), outputs, settings)
        return self._clusters[op]

    def _of_compile_op(self, op: Operation) -> Compiled | None:
        if op.attrs not in self._compile_ops:
            program = self._programs.of(op.attrs.string("mlir_module"))
            told = parse_message(
                "tensorflow.tpu.TPUCompileMetadataProto", op.attrs.data("metadata")
            )
            if program is None or told is None or len(told.retvals) != len(program.outputs):
                return None
            arguments = [
                (_decoded(arg.sharding), _dims(arg.shape), arg.is_same_data_across_replicas)
                for arg in told.args
            ]
            self.bodies.add(program.body)
            is_open = self._run.ledger.lacks_topology
            devices = [] if is_open else told.device_assignment.computation_devices
            ids = tuple([tuple(each.replica_device_ids) for each in devices])
            spmd, host = told.use_spmd_for_xla_partitioning, self._run.device_of(op)
            settings = (told.num_replicas, ids, spmd, tuple(arguments), host)
            outputs = [_decoded(each.sharding) for each in told.retvals]
            cores = told.num_cores_per_replica
            self._compile_ops[op.attrs] = Compiled(program, cores, outputs, settings)
        return self._compile_ops[op.attrs]

    def _make_keys(self, compiled: Compiled, shapes: tuple[int, ...]) -> list[int]:
        of = self._run.ledger.of
        whole = of("a compilation", compiled.settings, (compiled.program.body, *shapes))
        return [of("a program's key", (i, compiled.cores), (whole,)) for i in range(compiled.cores)]

    def compile(self, op: Operation) -> bool:
        """It only fills a cache, so its order and count are free. False if it cannot be read."""
        run, compiled = self._run, self._of_compile_op(op)
        if compiled is None:
            if self._compiles and (run.ledger.is_pair or not run.is_lowered):
                run.doubt = f"the program of {op.label} cannot be read"
            return False
        keys = self._make_keys(compiled, run.numbers(op.operands))
        for core, key in enumerate(keys):
            self._keys[key] = compiled, core
        run.bind(op.results, [run.ledger.of(STATUS), *keys])
        return True

    def _tilings(self, op: Operation) -> list[Tiling]:
        cores, inputs = self._of_cluster(op).cores, _shardings(op, sharding.INPUT_SHARDINGS)
        return [Tiling(self._run, inputs[i], v.type, cores) for i, v in enumerate(op.operands)]

    def keys(self, cluster: Operation, tilings: list[Tiling] | None = None) -> list[int]:
        """The compiler is told each shape that the types leave open."""
        run, shapes = self._run, []
        for value, tiling in zip(cluster.operands, tilings or self._tilings(cluster), strict=True):
            source = value.op
            if value.type.is_static:
                continue
            if source is not None and source.kind == tf.PARTITIONED_INPUT:
                rank = len(source.attrs.array("partition_dims"))
                shapes.append(tiling.whole_shape(run.values[source.operands[0]], rank))
            else:
                shapes.append(run.ledger.shape(run.values[value], "i64"))
        return self._make_keys(self._of_cluster(cluster), tuple(shapes))

    def run_cluster(self, op: Operation) -> None:
        run, compiled, tilings = self._run, self._of_cluster(op), self._tilings(op)
        cores = [str(each) for each in self.own_cores(op)]
        inputs: list[list[int]] = [[] for _ in cores]
        for value, tiling in zip(op.operands, tilings, strict=True):
            if value.type.is_resource:
                run.doubt = f"{op.label} takes a handle"
            if value.op is not None and value.op.kind == tf.PARTITIONED_INPUT:
                parts = list(run.numbers(value.op.operands))
            else:
                parts = tiling.split(run.values[value])
            for index, core in enumerate(tiling.cores):
                inputs[core].append(parts[index % len(parts)])
        keys = self.keys(op, tilings)
        events = [self._launch(op, keys[i], core, inputs[i]) for i, core in enumerate(cores)]
        run.step(op, _ordering())
        program = compiled.program
        if not len(op.results) == len(program.outputs) == len(compiled.outputs):
            raise Unmodelled(f"{op.label} does not have a sharding for each output")
        everywhere = Sharding(sharding.Kind.REPLICATED)
        for result, layout in zip(op.results, compiled.outputs, strict=True):
            tiling, output = (
                Tiling(run, layout, result.type, len(cores)),
                program.outputs[result.index],
            )
            parts = [self._output(events[core], output, layout) for core in tiling.cores]
            measured = self._output(events[0], program.shapes[result.index], everywhere)
            run.values[result] = tiling.join(parts, measured)
            self.parts[run.values[result]] = parts

    def _launch(self, op: Operation, key: int, core: str, inputs: list[int]) -> int:
        if self._copied and not self._run.is_lowered:
            for each in self._copied.keys() & inputs:
                self._run.ledger.readers.setdefault(self._copied[each], set()).add(core)
        action = self._run.ledger.of("a program's run", core, (key, *inputs))
        return self._run.perform(op, action, _ordering(), True)

    def _output(self, event: int, output: int, layout: Sharding) -> int:
        return self._run.ledger.of("a program's output", layout, (output, event))

    def execute(self, op: Operation) -> bool:
        """False if its key is not straight from a compile op, so that its program is not known."""
        run = self._run
        inputs, core = list(run.numbers(op.operands)), run.device_of(op)
        if self._compiles and not run.is_lowered:
            run.doubt = f"{op.label} was in the input, and the passes may move its variables"
        if not inputs or inputs[-1] not in self._keys:
            return False
        key = inputs.pop()
        compiled, index = self._keys[key]
        results = compiled.results_on(index)
        reads = [as_integer(each) for each in op.attrs.array("device_var_reads_indices")]
        updates = [as_integer(each) for each in op.attrs.array("device_var_updates_indices")]
        taken = [at for at, value in enumerate(op.operands) if value.type.is_resource]
        updated = {each for each in updates if each is not None and 0 <= each < len(results)}
        if op.kind == EXECUTE_AND_UPDATE and (
            sorted(reads, key=str) != sorted(taken, key=str)
            or len(updates) != len(reads)
            or len(updated) != len(updates) - updates.count(-1)
        ):
            return self._refuse(op, "has variable indices that do not fit its operands")
        if len(op.results) + len(updated) != len(results):
            return self._refuse(op, "does not have the results of its program")
        accesses, handles = _ordering(), []
        for at, update in zip(reads, updates, strict=True):
            handle = inputs[at or 0]
            handles.append(handle)
            self._check_home(op, handle, core)
            inputs[at or 0] = run.held(handle)
            run.touch(accesses, handle, update != -1)
        event = self._launch(op, key, core, inputs)
        outputs = [
            self._output(event, compiled.program.outputs[at], compiled.outputs[at])
            for at in results
        ]
        for handle, update in zip(handles, updates, strict=True):
            if update is not None and update != -1:
                run.assign(op, handle, outputs[update], False)
        run.step(op, accesses)
        run.bind(op.results, [each for at, each in enumerate(outputs) if at not in updated])
        return True

    def copy(self, op: Operation, number: int) -> None:
        """A copy of dynamic size stays where it is, or goes to a core that executes with it."""
        run, where = self._run, self._run.device_of(op)
        self._copied.update(dict.fromkeys(run.numbers(op.results), number))
        if not run.is_lowered:
            run.ledger.places.add((number, (), where))
            return
        is_fed = is_core(where) and where in run.ledger.readers.get(number, {where})
        if not is_fed and (number, (), where) not in run.ledger.places:
            self._refuse(op, f"copies to {quote(where)}, which does not execute with it")

    def look_up(self, op: Operation, traced: int, rest: tuple[int, ...]) -> None:
        """An op that looks a program up was traced with a constant for the program's key."""
        run = self._run
        place = run.ledger.of("a look-up", op.kind, rest), (), str(traced)
        run.doubt = f"{op.label} may have moved behind its compile op"
        if not run.is_lowered:
            run.ledger.places.add(place)
        elif traced in self._keys:
            run.assumed.add(assumptions.PROGRAM_KEYS)
        elif place not in run.ledger.places:
            self._refuse(op, "is not given the key of a program")

    def _refuse(self, op: Operation, problem: str) -> bool:
        self._run.faults.append(Fault("effect-differs", f"{op.label} {problem}", [op]))
        return False

    def _check_home(self, op: Operation, handle: int, core: str) -> None:
        """A program can use a variable in place only on the variable's own core."""
        run = self._run
        home = run.handle_devices.get(handle, "")
        if not run.is_lowered:
            run.ledger.homes.add((handle, core))
        if handle in run.composites or home == core:
            return
        if (handle, core) not in run.ledger.homes:
            self._refuse(op, f"uses a variable in place that is not on {quote(core)}")
            return
        name, there = parse_device(home) or DeviceName(), parse_device(core) or DeviceName()
        if DeviceName(type=name.type, number=name.number).meet(there) is None:
            run.obstacle = f"{op.label} runs on {quote(core)}, and its variable is on {quote(home)}"


def _ordering() -> Accesses:
    rule = record_of(EXECUTE).channels
    accesses: Accesses = {WORLD: False}
    for channel, writes in rule(_EXECUTING).items() if rule else ():
        accesses[channel] = writes
    return accesses


def _shardings(cluster: Operation, name: str) -> list[Sharding]:
    listed = [each for each in cluster.attrs.array(name) if isinstance(each, str | bytes)]
    return [_known(sharding.decode(each)) for each in listed]


def _decoded(message: Any) -> Sharding:
    return _known(sharding.decode(string_attr(message.SerializeToString())))


def _known(found: Sharding | None) -> Sharding:
    if found is None:
        raise Unmodelled("a sharding cannot be read")
    return found


def _dims(shape: Any) -> tuple[int, ...] | None:
    return None if shape.unknown_rank else tuple([each.size for each in shape.dim])


def _xla_ids(cluster: Operation) -> tuple[tuple[int, ...], ...]:
    """For each logical core, XLA's number for it on each replica. It counts along x first."""
    placement = Placement(cluster)
    topology, replicas = placement.topology, placement.cores()
    if topology is None or not replicas:
        return ()

    def number(at: tuple[int, ...]) -> int:
        width, depth, _, per_chip = topology.shape
        return at[3] + per_chip * (at[0] + width * (at[1] + depth * at[2]))

    cores = range(len(replicas[0]))
    return tuple([tuple([number(each[i].coordinates) for each in replicas]) for i in cores])
