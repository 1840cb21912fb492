"""What each op computes. To teach the interpreter an op without regions, add a row to `OPS`."""

import json
import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Call(NamedTuple):
    """One run of an op: the `count`th of its node on this replica. The host is replica 0."""

    op: object
    replica: int
    count: int


class Meaning(NamedTuple):
    """`compute` takes a `Call` and arrays. A handle operand arrives as its variable's content.

    An op that `writes` stores what it computes. Its result, if it has one, is that value too.
    """

    compute: Callable
    reads: bool = False
    writes: bool = False
    logs: bool = False
    """Whether the run, with what it computed, goes into the log of effects."""
    collective: bool = False
    """Whether `compute` takes the first operand of every replica."""


def node_of(op):
    """The op's name in its own function, whatever calls it was inlined through."""
    return op.origin.rpartition("/")[2]


def noise(shape, *key):
    """Whole numbers that only the key determines, so that sums are exact."""
    size = int(np.prod(shape))
    numbers = [zlib.crc32(repr((key, index)).encode()) % 9973 for index in range(size)]
    return np.array(numbers, float).reshape(shape)


def _pure(function):
    return Meaning(lambda call, *arrays: function(*arrays))


def _constant(call):
    value = call.op.attrs["value"]
    return np.broadcast_to(json.loads(value.literal), value.type.shape)


def _draw(call, shape):
    return noise(shape.astype(int), node_of(call.op), call.replica, call.count)


def _unknown(call, *arrays):
    return sum(arrays) + _draw(call, np.array([]))


OPS = {
    "tf.Const": Meaning(_constant),
    "tf.AddV2": _pure(np.add),
    "tf.Sub": _pure(np.subtract),
    "tf.Mul": _pure(np.multiply),
    "tf.Neg": _pure(np.negative),
    "tf.Less": _pure(np.less),
    "tf.FloorMod": _pure(np.mod),
    "tf.ToBool": _pure(lambda x: x != 0),
    "tf.Sum": _pure(lambda x, axis: x.sum(int(axis))),
    "tf.Fill": _pure(lambda shape, x: np.full(shape.astype(int), x)),
    "tf.Shape": _pure(np.shape),
    "tf.RandomUniform": Meaning(_draw),
    "tf.XlaReplicaId": Meaning(lambda call: call.replica),
    "tf.CrossReplicaSum": Meaning(lambda call, *each: sum(each), collective=True),
    "tf.ReadVariableOp": Meaning(lambda call, held: held, reads=True),
    "tf.VariableShape": Meaning(lambda call, held: held.shape, reads=True),
    "tf.AssignVariableOp": Meaning(lambda call, held, x: x, writes=True),
    "tf.AssignAddVariableOp": Meaning(lambda call, held, x: held + x, reads=True, writes=True),
    "tf.AssignSubVariableOp": Meaning(lambda call, held, x: held - x, reads=True, writes=True),
    "tf.Assign": Meaning(lambda call, held, x: x, writes=True),
    "tf.AssignAdd": Meaning(lambda call, held, x: held + x, reads=True, writes=True),
    "tf.ResourceApplyGradientDescent": Meaning(
        lambda call, held, rate, x: held - rate * x, reads=True, writes=True
    ),
    "tf.OutfeedEnqueue": Meaning(lambda call, x: x, logs=True),
    # The product knows none of these three. The first is marked `is_stateless`.
    "tf.UnknownPure": _pure(lambda x: 3 * x + 1),
    "tf.UnknownEffect": Meaning(_unknown, logs=True),
    "tf.UnknownUpdate": Meaning(_unknown, reads=True, writes=True, logs=True),
}
