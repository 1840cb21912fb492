"""Runs a program of `nested.py` on whole numbers, with conditions that depend on its variables.

Replicas run one after the other. The regions of a parallel_execute are coroutines that wait for
each other's transfers, so a missing, extra or misplaced transfer shows as a deadlock or a leftover.
"""

from collections import defaultdict, deque
from typing import NamedTuple

from tests.semantics.control import BRANCHES, CALLS, LOOPS, branch_of, callee_names

SENDS = ("tf._XlaSendFromHost", "tf._XlaSendFromHostV2")
RECEIVES = ("tf._XlaRecvAtHost", "tf._XlaRecvAtHostV2")
_PURE = {
    "tf.Const": lambda: [True],  # The only constants are the tokens that order host and device.
    "tf.Identity": lambda value: [value],
    "tf.IdentityN": lambda *values: values,
    "tf.Cast": lambda value: [value],
    "tf.ToBool": lambda value: [value != 0],
    "tf._XlaCompileMlirPlaceholderProgramKey": lambda: ["program"],
    "test.Mix": lambda left, right: [(left * 31 + right * 7 + 5) % 1009],
    "test.Next": lambda counter: [counter + 1],
    "test.Choose": lambda number: [number % 3 - 1],
    "test.Continue": lambda counter, seen: [counter % 3 > 0 and seen % 5 > 0],
    "test.Either": lambda number, *handles: [handles[number % 2]],
}


class Place(NamedTuple):
    replica: int = 0
    on_device: bool = False
    is_tagged: bool = False
    """Whether an op around this one asks for the host."""


class Outcome(NamedTuple):
    results: list
    variables: dict
    logs: dict
    """By replica and by whether they were meant for the device, what `test.Log` ops saw."""


class Machine:
    """With `host_first` the first region of a parallel_execute starts, and else the last."""

    def __init__(self, module, host_first=True):
        self.functions = {each.name: each for each in module.functions}
        self.host_first = host_first
        self.state = {name: 11 * number for number, name in enumerate("abcdefg", 1)}
        self.logs, self.channels = defaultdict(list), defaultdict(deque)
        self.transfers = 0
        self.misplaced = []
        """The ops that ask for the host and ran on the device."""

    def run(self, start):
        try:
            next(self._block(self.functions["main"].body, [start], {}, Place()))
        except StopIteration as end:
            assert not any(self.channels.values()), "a transfer is never received"
            return Outcome(end.value, self.state, dict(self.logs))
        raise AssertionError("a transfer waits outside any parallel_execute")

    def _block(self, block, args, values, place):
        values.update(zip(block.args, args, strict=True))
        for op in block.ops[:-1]:
            results = yield from self._op(op, [values[each] for each in op.operands], values, place)
            values.update(zip(op.results, results or (), strict=True))
        return [values[each] for each in block.terminator.operands]

    def _op(self, op, given, values, place):
        if "_xla_outside_compilation" in op.attrs and place.on_device:
            self.misplaced.append(op)
            place = place._replace(is_tagged=True)
        if op.kind in _PURE:
            return _PURE[op.kind](*given)
        if op.regions or op.kind in (*CALLS, *BRANCHES, *LOOPS):
            return (yield from self._structure(op, given, values, place))
        if op.kind.startswith(("tf.Xla", "tf._Xla")):
            return (yield from self._transfer(op, given, place))
        match op.kind:
            case "tf._TPUDeviceOrdinalPlaceholder":
                return [place.replica]
            case "tf.VarHandleOp":
                return [op.attrs.string("shared_name")]
            case "tf.ReadVariableOp":
                return [self.state[given[0]]]
            case "tf.AssignVariableOp":
                self.state[given[0]] = given[1] + 0
            case "test.Bump":
                self.state[given[0]] += 1
            case "test.Log":
                self.logs[place.replica, place.on_device and not place.is_tagged] += given
            case _:
                raise AssertionError(f"the interpreter does not know {op.kind}")
        return []

    def _structure(self, op, given, values, place):
        blocks = op.regions or [self.functions[name].body for name in callee_names(op)]
        if op.kind in BRANCHES:
            return (
                yield from self._block(blocks[branch_of(op, given[0])], given[1:], values, place)
            )
        while op.kind in LOOPS:
            goes_on, *passed = yield from self._block(blocks[0], given, values, place)
            if not goes_on:
                return passed or given
            given = yield from self._block(blocks[1], passed or given, values, place)
        if op.kind == "tf_device.parallel_execute":
            return self._in_parallel(
                [self._block(each, [], dict(values), place) for each in blocks]
            )
        if op.kind == "tf_device.replicate":
            n, returned = op.attrs.integer("n"), []
            for replica in range(n):
                own = given[replica::n]
                returned.append((yield from self._block(op.body, own, values, Place(replica))))
            return [value for column in zip(*returned, strict=True) for value in column]
        if op.kind == "tf_device.cluster":
            place = place._replace(on_device=True)
        return (yield from self._block(blocks[0], given, values, place))

    def _in_parallel(self, runs):
        returned, order = {}, runs if self.host_first else runs[::-1]
        while len(returned) < len(runs):
            progress = self.transfers, len(returned)
            for run in (each for each in order if each not in returned):
                try:
                    next(run)
                except StopIteration as end:
                    returned[run] = end.value
            assert progress != (self.transfers, len(returned)), "the regions wait for each other"
        return [value for run in runs for value in returned[run]]

    def _transfer(self, op, given, place):
        is_host_side = op.kind in SENDS + RECEIVES
        assert is_host_side != place.on_device, f"{op.kind} is on the wrong side"
        replica, key = place.replica, op.attrs.string("key")
        if is_host_side:
            is_v2 = op.kind.endswith("V2")
            replica = given.pop() if is_v2 else op.attrs.integer("device_ordinal")
            assert given.pop() == "program"
        sent = op.attrs.string("send_key") or (key if "Send" in op.kind else None)
        awaited = op.attrs.string("recv_key") or (key if "Recv" in op.kind else None)
        # A transfer of no tensors is none.
        if sent and given:
            assert not any(isinstance(each, str) for each in given), "a handle cannot be sent"
            self.channels[replica, sent].append(given)
            self.transfers += 1
        if not (awaited and op.results):
            return []
        while not self.channels[replica, awaited]:
            yield
        self.transfers += 1
        return self.channels[replica, awaited].popleft()
