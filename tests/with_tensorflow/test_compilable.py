"""check-clusters against XLA on a CPU: each mistake fails in both, and each near miss in neither.

A step takes a matrix `x` and an integer `n`. XLA gets them as specs, so that they are parameters
as on a TPU. Given as tensors, `jit_compile` would turn `n` into a constant.
"""

import pytest

pytest.importorskip("tensorflow")

import tensorflow as tf
from tensorflow.compiler.tf2xla.ops import gen_xla_ops
from tensorflow.compiler.tf2xla.python import xla
from tensorflow.python.tpu import tpu

import partitioner

SPECS = tf.TensorSpec([4, 6]), tf.TensorSpec([], tf.int32)
ANY_ROWS = {"shape_invariants": [tf.TensorShape([]), tf.TensorShape([None, 6])]}
IDS = [0, 1, 1, 0]
RAW = tf.raw_ops
LENGTH = tf.Variable(3)
GENERATOR = tf.random.Generator.from_seed(1)


def loop(body, start, limit=3, **options):
    step = lambda i, carried: (i + 1, body(i, carried))  # noqa: E731
    return tf.while_loop(lambda i, _: i < limit, step, [0, start], **options)[1]


def total(x):
    return tf.reduce_sum(tf.cast(x, tf.float32))


def loop_gradient(x, **options):
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = loop(lambda i, a: a * a, x, **options)
    return tape.gradient(y, x)


def collect(x, size, limit=3, **options):
    rows = tf.TensorArray(tf.float32, size, **options)
    return loop(lambda i, rows: rows.write(i, x[0]), rows, limit).stack()


def hidden(x):
    """The tracer loses the shape, and the compiler keeps it."""
    anything = [tf.TensorShape([]), tf.TensorShape([None, None])]
    return loop(lambda i, a: a * 2.0, x, shape_invariants=anything)


def longest_row(x):
    return tf.reduce_max(tf.reduce_sum(tf.cast(x > 0, tf.int32), 1))


def update(x, at):
    return RAW.TensorStridedSliceUpdate(input=x, begin=[at], end=[at + 1], strides=[1], value=x[:1])


def slice_gradient(x, n):
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = x[n] * 2.0
    return tape.gradient(y, x)


NOT_CONSTANT = {
    "range": lambda x, n: tf.range(n),
    "window": lambda x, n: tf.range(n, n + 3),
    "clipped": lambda x, n: tf.range(tf.minimum(n, 4)),
    "mask_of_longest": lambda x, n: tf.sequence_mask(tf.cast(x[:, 0], tf.int32)),
    "count": lambda x, n: tf.zeros([longest_row(x)]),
    "chosen": lambda x, n: tf.ones([tf.where(n > 0, 2, 3)]),
    "variable": lambda x, n: tf.range(LENGTH),
    "random": lambda x, n: tf.ones([tf.random.uniform([], 1, 4, tf.int32)]),
    "seeded": lambda x, n: tf.range(tf.random.stateless_uniform([], [n, n], 1, 4, tf.int32)),
    "reshape": lambda x, n: tf.reshape(x, [n, -1]),
    "tile": lambda x, n: tf.tile(x, [n, 1]),
    "pad": lambda x, n: tf.pad(x, [[0, 8 - n], [0, 0]]),
    "stride": lambda x, n: x[::n],
    "depth": lambda x, n: tf.one_hot(IDS, n),
    "axis": lambda x, n: tf.reduce_sum(x, n),
    "segments": lambda x, n: tf.math.unsorted_segment_sum(x, IDS, longest_row(x) + 1),
    "noise": lambda x, n: tf.random.normal([n]),
    "resize": lambda x, n: tf.image.resize(x[None, :, :, None], [n, n]),
    "split": lambda x, n: tf.split(x, tf.stack([n, 4 - n]))[0],
    "list_size": lambda x, n: collect(x, n),
    "counter": lambda x, n: loop(lambda i, a: a + total(tf.range(i + 1)), x),
    "one_iteration": lambda x, n: loop(lambda i, a: a + total(tf.ones([i + 1])), x, 1),
    "cache": lambda x, n: loop(lambda i, a: update(a, i), x, maximum_iterations=3),
    "captured": lambda x, n: loop(lambda i, a: a + total(tf.range(n)), x),
    "in_branch": lambda x, n: tf.cond(total(x) > 0, lambda: total(tf.range(n)), lambda: 0.0),
    "in_call": lambda x, n: tf.function(lambda k: tf.eye(k))(n),
}
MISTAKES = {name: ("not-constant", step) for name, step in NOT_CONSTANT.items()} | {
    "gradient": ("list-unbounded", lambda x, n: loop_gradient(x)),
    "grows": (
        "loop-shape-changes",
        lambda x, n: loop(lambda i, a: tf.concat([a, x], 0), x, **ANY_ROWS),
    ),
    "shrinks": ("loop-shape-changes", lambda x, n: loop(lambda i, a: a[1:], x, **ANY_ROWS)),
    "ranks": ("branch-ranks-differ", lambda x, n: tf.cond(n > 0, lambda: x, lambda: x[0])),
    "product": ("shape-mismatch", lambda x, n: hidden(x) @ x),
    "bad_reshape": ("shape-mismatch", lambda x, n: tf.reshape(hidden(x), [5, 5])),
    "broadcast": ("shape-mismatch", lambda x, n: hidden(x) + tf.ones([5])),
    "concatenation": ("shape-mismatch", lambda x, n: tf.concat([hidden(x), tf.ones([2, 5])], 0)),
}
NEAR_MISSES = {
    "slice_start": lambda x, n: tf.slice(x, [n, 0], [1, 6]),
    "slice_size": lambda x, n: tf.slice(x, [0, 0], [n, 6]),
    "prefix": lambda x, n: x[:n],
    "slice_gradient": slice_gradient,
    "dynamic_slice": lambda x, n: xla.dynamic_slice(x, [n, 0], [1, 6]),
    "top_k": lambda x, n: tf.math.top_k(x, n)[0],
    "roll": lambda x, n: tf.roll(x, n, 0),
    "bounded": lambda x, n: tf.range(gen_xla_ops.xla_set_bound(n, 4)),
    "size_of_prefix": lambda x, n: tf.ones([tf.shape(x[:n])[0]]),
    "padded_batch": lambda x, n: tf.range(tf.shape(xla.set_dynamic_dimension_size(x, 0, n))[0]),
    "masked": lambda x, n: tf.range(tf.shape(tf.boolean_mask(x, x[:, 0] > 0))[0]),
    "mask_of_fixed_length": lambda x, n: tf.sequence_mask(tf.cast(x[:, 0], tf.int32), 6),
    "constant_element": lambda x, n: tf.range(tf.stack([n, 3])[1]),
    "equal_branches": lambda x, n: tf.range(tf.cond(n > 0, lambda: 2, lambda: 2)),
    "dropout": lambda x, n: x * GENERATOR.normal(tf.shape(x)),
    "unused": lambda x, n: (tf.range(n), x)[1],
    "counter_as_index": lambda x, n: loop(lambda i, a: a + x[i] + total(x[:i]), x),
    "dynamic_update": lambda x, n: loop(lambda i, a: xla.dynamic_update_slice(a, x[:1], [i, 0]), x),
    "python_loop": lambda x, n: tf.add_n([update(x, at) for at in range(3)]),
    "invariant_size": lambda x, n: loop(lambda i, a: a + total(tf.range(tf.size(x))), x, n),
    "bounded_gradient": lambda x, n: loop_gradient(x, maximum_iterations=3),
    "large_enough": lambda x, n: collect(x, 3, dynamic_size=True),
    "loose_invariant": lambda x, n: hidden(x) @ tf.transpose(x),
    "dynamic_rows": lambda x, n: loop(lambda i, a: a[: i + 1], x, **ANY_ROWS),
    "branch_sizes": lambda x, n: tf.cond(n > 0, lambda: x, lambda: x[:2]),
}


def compile_with_xla(step):
    function = tf.function(step, jit_compile=True, autograph=False)
    return function.experimental_get_compiler_ir(*SPECS)(stage="hlo")


def diagnostics(step):
    @tf.function(autograph=False)
    def replicated(x, n):
        return tpu.replicate(lambda x, n: total(step(x, n)), [[x, n], [x, n]])

    graph = replicated.get_concrete_function(*SPECS).graph.as_graph_def(add_shapes=True)
    try:
        return partitioner.partition(graph.SerializeToString()).warnings
    except partitioner.GraphError as error:
        return error.diagnostics


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_an_error_here_and_in_xla(name):
    code, step = MISTAKES[name]
    with pytest.raises(
        ValueError, match="compile-time constant" if name in NOT_CONSTANT else "HLO"
    ):
        compile_with_xla(step)
    assert {(each.code, each.severity) for each in diagnostics(step)} == {(code, "error")}


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_a_near_miss_compiles_and_gets_no_diagnostic(name):
    assert "HloModule" in compile_with_xla(NEAR_MISSES[name])
    assert not diagnostics(NEAR_MISSES[name])


@pytest.mark.parametrize("size", [0, 2])
def test_xla_loses_the_writes_that_grow_a_list(size):
    def step(x, n):
        return collect(x, size, dynamic_size=True)

    arguments = tf.ones([4, 6]), tf.constant(0)
    assert total(tf.function(step)(*arguments)) == 18
    assert total(tf.function(step, jit_compile=True)(*arguments)) == 6 * size
    assert [(each.code, each.severity) for each in diagnostics(step)] == [("list-grows", "error")]
