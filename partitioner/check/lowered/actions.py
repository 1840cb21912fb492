"""Traces the ops that hold and call nothing: what they compute, and which state they touch."""

from typing import Final

from partitioner.check.lowered.run import REFERENCES, WORLD, Accesses, Fault, Run
from partitioner.check.semantics import ARITHMETIC_OF
from partitioner.diagnostics import quote
from partitioner.dialects import tf
from partitioner.dialects.device_names import DeviceName, parse_device
from partitioner.ir import Operation
from partitioner.ir.attributes import as_integer
from partitioner.ops import Effect, Ordering, record_of, traits
from partitioner.ops.resources import resource_name

COMPOSITE: Final = "COMPOSITE"


def accesses_of(run: Run, op: Operation, seen_as: Operation, inputs: tuple[int, ...]) -> Accesses:
    """`seen_as` is the op with the device and the ordinal that it has once it is lowered."""
    record = record_of(op.kind)
    accesses: Accesses = {}
    is_free = record.ordering is Ordering.FREE
    writes = not (is_free or record.effect is Effect.READ or op.kind in traits.INSPECTS_HANDLE)
    indices = op.attrs.array("device_var_reads_indices")
    updates = zip(indices, op.attrs.array("device_var_updates_indices"), strict=False)
    only_read = {as_integer(at) for at, update in updates if as_integer(update) == -1}
    for index, value in enumerate(op.operands):
        if value.type.is_ref:
            accesses[REFERENCES] = writes
        elif value.type.is_resource and not is_free:
            run.touch(accesses, inputs[index], writes and index not in only_read)
    is_plain = record.effect in (Effect.READ, Effect.WRITE) or op.kind in ARITHMETIC_OF
    if is_free or is_plain or op.attrs.flag("is_stateless"):
        return accesses
    if record.ordering is Ordering.BARRIER:
        if record.effect in (Effect.SIDE_EFFECT, Effect.UNREGISTERED):
            accesses[WORLD] = True
    elif record.channels is not None:
        for channel, is_written in record.channels(seen_as).items():
            accesses[channel] = is_written
            if not channel.is_isolated:
                accesses[WORLD] = False
    return accesses


def access_variable(run: Run, op: Operation, allowed: str) -> int:
    """A read, an assignment or a VariableShape. Gives what the variable held."""
    handle, replica = run.values[op.operands[0]], run.around + run.frame.replica
    places = run.ledger.places
    if op.kind not in (tf.READ, tf.ASSIGN):
        pass  # A shape is the same on any component.
    elif not run.is_lowered:
        places.add((handle, replica, allowed))
        places.add((handle, run.around, run.device_of(op)))  # It may be hoisted.
    elif (handle, replica, allowed) not in places:
        where = quote(allowed) if allowed else "no device"
        message = f"{op.label} uses its variable on {where}, where nothing used it before"
        run.faults.append(Fault("variable-differs", message, [op]))
    held = run.held(handle)
    if op.kind == tf.ASSIGN:
        run.assign(op, handle, run.values[op.operands[1]], op.attrs.flag("validate_shape"))
    accesses: Accesses = {}
    run.touch(accesses, handle, op.kind == tf.ASSIGN)
    run.step(op, accesses)
    return held


class Names:
    """The resources that are found by name. Each device has its own."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.handles: set[int] = set()

    def handle(self, op: Operation) -> int:
        """0 if the op makes a new resource on each run."""
        run, shared = self._run, resource_name(op)
        if shared is None:
            return 0
        if run.frame.replica and not op.attrs.data("shared_name"):
            run.doubt = f"{op.label} is in a replicate, and names its resource after itself"
        name, where = (op.attrs.data("container"), shared), run.device_of(op)
        handle = run.ledger.of("a named resource", (name, where))
        if handle not in run.ledger.named:
            self._register(handle, name, parse_device(where) or DeviceName())
        if handle not in self.handles:
            self.handles.add(handle)
            run.variables[handle] = tuple(run.ledger.named[handle])
            place_handle(run, handle, where)
        if len(run.variables[handle]) > 1:
            run.doubt = f"the device of {op.label} leaves open which resource it names"
        return handle

    def _register(self, handle: int, name: object, device: DeviceName) -> None:
        """Each pair of handles whose devices may be one gets a variable in common."""
        ledger = self._run.ledger
        ledger.named[handle] = [handle]
        form, forms = tuple([part is None for part in device]), ledger.forms.setdefault(name, {})
        for other, rival in [pair for key, pairs in forms.items() if key != form for pair in pairs]:
            if other.meet(device) is not None:
                shared = ledger.of("a variable on an open device", 0, (rival, handle))
                ledger.named[handle].append(shared)
                ledger.named[rival].append(shared)
                ledger.is_stale = True
        forms.setdefault(form, []).append((device, handle))


def place_handle(run: Run, handle: int, where: str) -> None:
    run.handle_devices[handle] = where
    if COMPOSITE in where:
        run.composites.add(handle)
