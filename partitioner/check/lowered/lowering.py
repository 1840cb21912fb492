"""Holds a lowered module against what its outlined form meant."""

from collections.abc import Mapping, Sequence

from partitioner.check.compare import Comparison, Difference
from partitioner.check.lowered import assumptions
from partitioner.check.lowered.ledger import Ledger
from partitioner.check.lowered.programs import Listings, Programs, Reader
from partitioner.check.lowered.run import WORLD, Fault
from partitioner.check.lowered.tracer import Tracer
from partitioner.check.terms import Unmodelled
from partitioner.diagnostics import quote
from partitioner.dialects import device, tf
from partitioner.ir import Function, Module
from partitioner.ir.attributes import symbols_in
from partitioner.topology.placement import Hosts, tpu_hosts

_MOST_TRACES = 4
_MOST_DIFFERENCES = 10


class Lowering:
    """Traces the module at once, so that the passes may then change it."""

    def __init__(self, module: Module, read: Reader, compiles: bool, is_pair: bool = False) -> None:
        """With `compiles`, the TPU clusters are to become compile and execute ops."""
        self._ledger = Ledger(is_pair)
        self._ledger.of("the start")
        self._programs = Programs(self._ledger, read)
        self._hosts: Hosts | None = tpu_hosts(module) if compiles else None
        self._reason = ""
        self.assumed: list[str] = []
        functions = functions_of(module)
        self._optional = {name for name, each in functions.items() if not each.is_public}
        self._roots = _roots(functions)
        for _ in range(_MOST_TRACES):
            self._ledger.is_stale = False
            self._tracer, self._numbers = self._trace(functions, False)
            if not self._ledger.is_stale:
                break
        else:
            self._tracer.doubt = "the shapes of replicated inputs depend on one another"

    def learn_programs(self, sources: Mapping[str, Sequence[Function]]) -> None:
        """Saves reading these texts. Call it before a pass changes what they were printed from."""
        for text, functions in sources.items():
            self._programs.learn(text, functions)

    def _trace(
        self, functions: Mapping[str, Function], is_lowered: bool
    ) -> tuple[Tracer, dict[str, int]]:
        tracer = Tracer(self._ledger, functions, self._programs, self._hosts, is_lowered)
        numbers = {}
        for name in self._roots:
            try:
                if name in functions and not self._reason:
                    numbers[name] = tracer.trace(functions[name]).number
            except Unmodelled as error:
                self._reason = f"in the function {quote(name)}, {error}"
            except RecursionError:
                self._reason = f"the calls of {quote(name)} are too deeply nested"
        return tracer, numbers

    def compare_with(self, module: Module) -> Comparison:
        old, (new, numbers) = self._tracer, self._trace(functions_of(module), True)
        self.assumed = sorted(old.assumed | new.assumed)
        if self._ledger.is_pair:
            self.assumed = [each for each in self.assumed if each != assumptions.PRINTED]
        if self._reason:
            return Comparison(reason=self._reason)
        if self._ledger.is_pair and not new.launches.bodies <= old.launches.bodies:
            return Comparison(reason="a TPU program is not the one that this release compiles")
        faults = []
        for name, number in self._numbers.items():
            if name not in numbers and name not in self._optional:
                faults.append(Fault("function-differs", f"the function {quote(name)} is gone", []))
            elif numbers.get(name, number) != number:
                clause, op = self._ledger.explain(number, numbers[name])
                code = "effect-differs" if op else "result-differs"
                faults.append(Fault(code, f"in {quote(name)}, {clause}", [op] if op else []))
        if any(isinstance(each, int) or each == WORLD for each in new.raced - old.raced):
            faults.append(Fault("new-race", "ops that conflict have become parallel", []))
        faults += new.faults
        if faults and (doubt := old.doubt or new.doubt or (old.faults and old.faults[0].message)):
            return Comparison(reason=doubt)
        differences = [
            Difference(each.code, f"{each.message[0].upper()}{each.message[1:]}.", each.ops)
            for each in faults[:_MOST_DIFFERENCES]
        ]
        return Comparison(differences, "" if faults else new.obstacle)


class CalleeListings:
    """The functions that TPUPartitionedCalls run, which must come back as they were."""

    def __init__(self, module: Module) -> None:
        self._ledger = Ledger(False)
        self._before = self._list(module)

    def _list(self, module: Module) -> set[tuple[int, ...]]:
        calls = module.body.find(tf.TPU_PARTITIONED_CALL)
        functions = functions_of(module) if calls else {}
        listings = Listings(self._ledger, functions)
        callees = [functions.get(name) for name in {op.attrs.symbol("f") for op in calls}]
        programs = [listings.program(each) for each in callees if each and not each.is_declaration]
        return {(each.body, *each.outputs) for each in programs}

    def compare_with(self, module: Module) -> Comparison:
        """A call may have been pruned, and its callee may have another name."""
        if self._list(module) <= self._before:
            return Comparison()
        message = "The function of a TPUPartitionedCall is no longer as it was traced."
        calls = module.body.find(tf.TPU_PARTITIONED_CALL)
        return Comparison([Difference("function-differs", message, calls)])


def functions_of(module: Module) -> dict[str, Function]:
    return {each.name: each for each in module.functions}


def _roots(functions: Mapping[str, Function]) -> list[str]:
    """The public functions, and those that no op names. A cluster's is only a program."""
    bodies = {name: each for name, each in functions.items() if not each.is_declaration}
    named: set[str] = set()
    if not all(each.is_public for each in bodies.values()):
        distinct = {
            op.attrs for each in bodies.values() for b in each.body.blocks() for op in b.ops
        }
        named.update(name for attrs in distinct for name in symbols_in(attrs))
    programs = {
        op.attrs.symbol("f" if op.kind == tf.TPU_PARTITIONED_CALL else "func")
        for each in bodies.values()
        for op in each.body.find(device.CLUSTER_FUNC, tf.TPU_PARTITIONED_CALL)
    }
    roots = [name for name, each in bodies.items() if each.is_public or name not in named]
    return [name for name in roots if name not in programs]
