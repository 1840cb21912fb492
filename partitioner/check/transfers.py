"""Follows values between a cluster and the host ops that run beside it."""

from collections.abc import Sequence

from partitioner.check.machine import Machine
from partitioner.check.terms import Unmodelled
from partitioner.dialects import device, tf
from partitioner.ir import Block, Operation

HOST_COMPUTE = "tf._XlaHostComputeMlir"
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
        self._pending = _steps(block)
        self._mail: dict[bytes, list[int]] = {}
        self.accessed: set[int] = set()

    def transfer(self, op: Operation) -> None:
        """Runs an op of `ON_DEVICE`."""
        machine = self._machine
        self.advance()
        if op.operands:
            key = op.attrs.data("send_key" if op.kind == HOST_COMPUTE else "key")
            self._post(key, op, machine.numbers(op.operands))
        else:
            self._mail.setdefault(op.attrs.data("send_key"), [])
        self.advance()
        answer = self._mail.pop(op.attrs.data("recv_key"), None)
        if op.results and answer is None:
            raise Unmodelled(f"{op.label} waits for values that the host has not sent")
        machine.bind(op.results, answer or [])

    def _post(self, key: bytes, op: Operation, values: list[int]) -> None:
        if self._mail.get(key):
            raise Unmodelled(f"{op.label} sends on a channel that is in use")
        self._mail[key] = values

    def advance(self) -> None:
        machine, pending = self._machine, self._pending
        on_device, machine.memory.on_device = machine.memory.on_device, False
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
        machine.memory.on_device = on_device

    def take_twin(self, op: Operation) -> Operation:
        """The host's copy of a branch or loop that the device is about to enter."""
        self.advance()
        twin = self._pending.pop() if self._pending else None
        if twin is None or twin.kind != op.kind or len(twin.regions) != len(op.regions):
            raise Unmodelled(f"the host does not follow the device into {op.label}")
        selectors = [] if op.kind == tf.WHILE_REGION else self._machine.numbers(op.operands)
        if twin.results or self._machine.numbers(twin.operands) != selectors:
            raise Unmodelled(f"the host's copy of {op.label} has inputs or outputs of its own")
        return twin

    def run_together(self, own: Block, twin: Block, arguments: Sequence[int]) -> list[int]:
        """Runs a region on the device and its copy on the host."""
        outer, self._pending = self._pending, _steps(twin)
        returned = self._machine.run_block(own, arguments)
        self.finish()
        self._pending = outer
        verdict = self._machine.numbers(twin.terminator.operands)
        if verdict != returned[: len(verdict)]:
            raise Unmodelled("a loop may end at different times on the host and the device")
        return returned

    def finish(self) -> None:
        self.advance()
        if self._pending:
            raise Unmodelled(f"{self._pending[-1].label} waits for the device in vain")
        if any(self._mail.values()):
            raise Unmodelled("nothing receives what a host transfer sends")


def holds(op: Operation, kinds: frozenset[str]) -> bool:
    return any(region.find(*kinds) for region in op.regions)


def _steps(block: Block) -> list[Operation]:
    """The ops with launches opened, last first."""
    steps: list[Operation] = []
    for op in block.ops[-2::-1]:
        steps += _steps(op.body) if op.kind == device.LAUNCH else [op]
    return steps
