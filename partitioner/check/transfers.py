"""Follows values between a cluster and the host ops that run beside it."""

from collections.abc import Sequence

from partitioner.check.machine import Machine
from partitioner.check.semantics import PLUMBING, SemanticsTable
from partitioner.check.terms import MAPPED, Unmodelled
from partitioner.dialects import device, tf
from partitioner.ir import Block, Operation, Value

HOST_COMPUTE = "tf._XlaHostComputeMlir"
_CUT = "tf.XlaSpmdFullToShardShape"
_SEND_TO_HOST = "tf.XlaSendToHost"
_RECEIVES = tf.kinds("_XlaRecvAtHost _XlaRecvAtHostV2")
_SENDS = {"tf._XlaSendFromHost": 1, "tf._XlaSendFromHostV2": 2}
"""How many of the last operands only say where to send."""
ON_DEVICE = frozenset({HOST_COMPUTE, _SEND_TO_HOST})
ON_HOST = _RECEIVES | frozenset(_SENDS)


class Host:
    """The host's side of a parallel_execute. It runs until it must wait for the device."""

    def __init__(self, machine: Machine, block: Block) -> None:
        self._machine = machine
        self._frame = machine.frame
        """The device's side has another, once it is outlined."""
        self._pending = _steps(block)
        self._mail: dict[bytes, list[int]] = {}
        self.accessed: set[int] = set()

    def transfer(self, op: Operation) -> None:
        """Runs an op of `ON_DEVICE`."""
        machine = self._machine
        self.advance()
        layout, sent = b"", op.operands
        if op.attrs.flag("manual_sharding"):
            layout, sent = _whole_values(op)
        if sent:
            key = op.attrs.data("send_key" if op.kind == HOST_COMPUTE else "key")
            self._post(key, op, machine.numbers(sent))
        else:
            self._mail.setdefault(op.attrs.data("send_key"), [])
        self.advance()
        answer = self._mail.pop(op.attrs.data("recv_key"), None)
        if op.results and answer is None:
            raise Unmodelled(f"{op.label} waits for values that the host has not sent")
        if answer and op.attrs.flag("manual_sharding"):
            answer = [machine.terms.of(MAPPED, layout, [each]) for each in answer]
        machine.bind(op.results, answer or [])

    def _post(self, key: bytes, op: Operation, values: list[int]) -> None:
        if self._mail.get(key):
            raise Unmodelled(f"{op.label} sends on a channel that is in use")
        self._mail[key] = values

    def advance(self) -> None:
        machine, pending = self._machine, self._pending
        on_device, machine.memory.on_device = machine.memory.on_device, False
        frame, machine.frame = machine.frame, self._frame
        start = len(machine.memory.accesses)
        while pending:
            op = pending[-1]
            if op.kind in _RECEIVES:
                if op.attrs.data("key") not in self._mail:
                    break
                machine.bind(op.results, self._mail.pop(op.attrs.data("key")))
            elif op.kind in _SENDS:
                values = machine.numbers(op.operands[: -_SENDS[op.kind]])
                self._post(op.attrs.data("key"), op, values)
            elif holds(op, ON_HOST):
                break
            else:
                machine.run_ops([op])
            pending.pop()
        self.accessed.update(machine.memory.accesses[start:])
        del machine.memory.accesses[start:]
        machine.frame, machine.memory.on_device = frame, on_device

    def _numbers(self, values: Sequence[Value]) -> list[int]:
        machine = self._machine
        frame, machine.frame = machine.frame, self._frame
        numbers = machine.numbers(values)
        machine.frame = frame
        return numbers

    def take_twin(self, op: Operation) -> Operation:
        """The host's copy of a branch or loop that the device is about to enter."""
        self.advance()
        twin = self._pending.pop() if self._pending else None
        if twin is None or twin.kind != op.kind or len(twin.regions) != len(op.regions):
            raise Unmodelled(f"the host does not follow the device into {op.label}")
        selectors = [] if op.kind == tf.WHILE_REGION else self._machine.numbers(op.operands)
        if twin.results or self._numbers(twin.operands) != selectors:
            raise Unmodelled(f"the host's copy of {op.label} has inputs or outputs of its own")
        return twin

    def run_together(self, own: Block, twin: Block, arguments: Sequence[int]) -> list[int]:
        """Runs a region on the device and its copy on the host."""
        outer, self._pending = self._pending, _steps(twin)
        returned = self._machine.run_block(own, arguments)
        self.finish()
        self._pending = outer
        verdict = self._numbers(twin.terminator.operands)
        if verdict != returned[: len(verdict)]:
            raise Unmodelled("a loop may end at different times on the host and the device")
        return returned

    def finish(self) -> None:
        self.advance()
        if self._pending:
            raise Unmodelled(f"{self._pending[-1].label} waits for the device in vain")
        if any(self._mail.values()):
            raise Unmodelled("nothing receives what a host transfer sends")


def _whole_values(transfer: Operation) -> tuple[bytes, list[Value]]:
    """A mapped op means "this op on each shard", so the host is run once, on the whole values."""
    cuts = [each.op for each in transfer.operands if each.op and each.op.kind == _CUT]
    ends = cuts + [user for each in transfer.results for user in each.users]
    layouts = {each.attrs.data("manual_sharding") for each in ends}
    if len(cuts) < len(transfer.operands) or len(layouts) != 1:
        raise Unmodelled(f"{transfer.label} does not send shards of one layout")
    return layouts.pop(), [each.operands[0] for each in cuts]


def distinct_regions(parallel: Operation, table: SemanticsTable) -> Sequence[Block]:
    """Without the hosts of further cores, if each repeats the first one's mapped ops."""
    hosts = parallel.regions[:-1]
    if len(hosts) < 2 or any(each.terminator.operands for each in hosts[1:]):
        return parallel.regions
    first, *others = [_program(each, table) for each in hosts]
    if not any(others):
        return parallel.regions
    # Only the first core's host sends the results that come from no shard.
    whole = {
        op.attrs.data("recv_key")
        for op in parallel.regions[-1].find(HOST_COMPUTE)
        if not op.attrs.flag("manual_sharding")
    }
    wanted = [step for step in first if step[0] not in whole]
    if any(each != wanted for each in others):
        raise Unmodelled(f"the hosts of {parallel.label} do not run the same ops")
    return hosts[0], parallel.regions[-1]


def _program(block: Block, table: SemanticsTable) -> list[tuple[object, ...]]:
    """Each step of a host, without its core. A send starts with its key."""
    places: dict[Value, object] = {}
    program: list[tuple[object, ...]] = []
    for op in [each for step in _steps(block)[::-1] for each in step.walk()]:
        if op.kind in PLUMBING:
            places.update(dict.fromkeys(op.results, op.kind))
            continue
        for value in [*op.results, *[arg for region in op.regions for arg in region.args]]:
            places[value] = len(places)
        key = op.attrs.data("key") if op.kind in ON_HOST else None
        label = (op.kind, key) if key is not None else table.of(op)
        inputs = [places.get(each, each) for each in op.operands]
        program.append((key if op.kind in _SENDS else None, label, *inputs))
    return program


def holds(op: Operation, kinds: frozenset[str]) -> bool:
    return any(region.find(*kinds) for region in op.regions)


def _steps(block: Block) -> list[Operation]:
    """The ops with launches opened, last first."""
    steps: list[Operation] = []
    for op in block.ops[-2::-1]:
        steps += _steps(op.body) if op.kind == device.LAUNCH else [op]
    return steps
