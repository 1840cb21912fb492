"""Ops that advance a random generator, whose state is a counter and then a key of one word."""

import math

from partitioner.dialects import tf
from partitioner.ir import attrs_of
from partitioner.ir.types import I32, I64, named_type, tensor_type, types_agree
from partitioner.rewrite.formula import (
    Formula,
    NotDecomposableError,
    Rule,
    Term,
    Variable,
    where,
)

_U64 = named_type("ui64")
_FIRST_AXIS = attrs_of({"axis": 0})
_STATE_WORDS = {1: 3, 2: 2, 3: 3}
"""By algorithm: Philox, ThreeFry, and the device's own choice."""
_OUTPUT_WORDS = 3
_COUNTS_PER_SAMPLE = 256


def skip(f: Formula, state: Variable, algorithm: Term, delta: Term) -> None:
    _advance(f, state, _state_words(f, state, _algorithm(algorithm)), delta)


def read_and_skip(f: Formula, state: Variable, algorithm: Term, delta: Term) -> Term:
    words, type = _state_words(f, state, _algorithm(algorithm)), f.source.result.type
    if not types_agree(type, tensor_type(I64, [_OUTPUT_WORDS])):
        raise NotDecomposableError(f"its output is {type}, and no generator's state")
    old = _advance(f, state, words, delta)
    return f.call("tf.Pad", [old, f.constant([[0, _OUTPUT_WORDS - words]], I64, [1, 2])], type)


def draw(stateless: str) -> Rule:
    """The rule of an op that draws from the state as it was, and skips past what it has drawn."""

    def rule(f: Formula, state: Variable, algorithm: Term, shape: Term, *bounds: Term) -> Term:
        number = _algorithm(algorithm)
        words = _state_words(f, state, number)
        if (dims := tf.constant_integers(shape.value)) is not None:
            samples = f.constant(math.prod(dims), I64)
        else:
            samples = shape.as_dtype(I64).indexed("tf.Prod", (), [0])
        old = _advance(f, state, words, samples)
        bits = f.call("tf.Bitcast", [old], tensor_type(_U64, [words]))
        counter = bits.indexed("tf.Slice", [words - 1], [0], [words - 1])
        key = bits.indexed("tf.Slice", [1], [words - 1], [1])
        inputs = [shape, key, counter, f.constant(number, I32), *bounds]
        return f.call(stateless, inputs, f.source.result.type)

    return rule


def _algorithm(algorithm: Term) -> int:
    known = tf.constant_integers(tf.strip_identities(algorithm.value))
    if not known or known[0] not in _STATE_WORDS:
        raise NotDecomposableError("its algorithm is not a constant that names a known generator")
    return known[0]


def _state_words(f: Formula, state: Variable, algorithm: int) -> int:
    words = _STATE_WORDS[algorithm]
    wanted = tensor_type(I64, [words])
    if f.thorough and types_agree(state.type, wanted):
        state.type = wanted
    if state.type is not wanted:
        raise NotDecomposableError(f"its state is {state.type}, and not {words} 64-bit words")
    return words


def _advance(f: Formula, state: Variable, words: int, delta: Term) -> Term:
    """Adds to the counter, whose low word comes first, and gives the state as it was."""
    known = tf.constant_integers(delta.value)
    if known:
        step = f.constant(known[0] * _COUNTS_PER_SAMPLE % 2**64, _U64)
    else:
        step = (delta if delta.type.element is _U64 else delta.cast(_U64)) * _COUNTS_PER_SAMPLE
    old = state.read()
    unpack = f.emit("tf.Unpack", [old.value], [tensor_type(I64, ())] * words, _FIRST_AXIS)
    *counter, key = [Term(f, word) for word in unpack.results]
    low = counter[0].cast(_U64)
    new_low = low + step
    counter[0] = new_low.cast(I64)
    if len(counter) > 1:
        carry = where(new_low < low, f.constant(1, _U64), f.constant(0, _U64))
        counter[1] = (counter[1].cast(_U64) + carry).cast(I64)
    state.write(f.call("tf.Pack", [*counter, key], state.type, _FIRST_AXIS))
    return old


RULES: dict[str, Rule] = {"tf.RngReadAndSkip": read_and_skip}
CLUSTER_RULES: dict[str, Rule] = {
    "tf.RngSkip": skip,
    "tf.StatefulUniform": draw("tf.StatelessRandomUniformV2"),
    "tf.StatefulUniformInt": draw("tf.StatelessRandomUniformIntV2"),
    "tf.StatefulUniformFullInt": draw("tf.StatelessRandomUniformFullIntV2"),
    "tf.StatefulStandardNormalV2": draw("tf.StatelessRandomNormalV2"),
    "tf.StatefulTruncatedNormal": draw("tf.StatelessTruncatedNormalV2"),
}
