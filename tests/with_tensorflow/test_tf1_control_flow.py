"""TF1's loops, conditionals and gradients give the same numbers once they are partitioned."""

import random

import pytest

pytest.importorskip("tensorflow")

import numpy as np
import tensorflow as tf

from partitioner.driver import partition
from partitioner.options import Options

v1 = tf.compat.v1
CPUS = [f"/job:localhost/replica:0/task:0/device:CPU:{index}" for index in range(3)]
FEEDS = [[0.5, -1.0], [-0.7, 0.2], [1.5, 2.0]]


@pytest.fixture(autouse=True)
def _tf1():
    v1.disable_control_flow_v2()
    yield
    v1.enable_control_flow_v2()


def run(graph_def, fetches, setup):
    """Three steps of one session, whose variables the original graph initializes."""
    config = v1.ConfigProto(device_count={"CPU": len(CPUS)}, operation_timeout_in_ms=20_000)
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with tf.Graph().as_default() as graph:
        tf.graph_util.import_graph_def(graph_def, name="")
        if setup:
            tf.graph_util.import_graph_def(setup, name="setup")
        with v1.Session(graph=graph, config=config) as session:
            if setup:
                session.run("setup/init")
            return [session.run(fetches, {"x:0": each}) for each in FEEDS]


def compare(build, is_structured=True):
    with tf.Graph().as_default() as graph:
        outputs = build(v1.placeholder(tf.float32, [2], name="x"))
        fetches = [tf.identity(each, name="out").name for each in outputs]
        has_variables = bool(v1.global_variables())
        v1.variables_initializer(v1.global_variables(), name="init")
    original = graph.as_graph_def()
    for node in original.node:
        if node.op == "VariableV2":
            node.attr["shared_name"].s = node.name.encode()
    assert {"Merge", "RefMerge"} & {node.op for node in original.node}
    options = Options("partition", "graphdef", feeds="x", fetches=",".join(fetches))
    written = v1.GraphDef.FromString(partition(original.SerializeToString(), options).body)
    nodes = [*written.node, *(n for each in written.library.function for n in each.node_def)]
    assert any(node.op.endswith(("Merge", "Switch")) for node in nodes) != is_structured
    setup = original if has_variables else None
    for ours, theirs in zip(
        run(written, fetches, setup), run(original, fetches, setup), strict=True
    ):
        for found, wanted in zip(ours, theirs, strict=True):
            np.testing.assert_allclose(found, wanted, rtol=1e-4, atol=1e-6)


def expression(rng, values, depth):
    """A random function of `values`, which are all vectors of two floats."""
    seed, a, b = rng.random(), rng.choice(values), values[-1]

    def inner(number, *more):
        return expression(random.Random(seed + number), [*values, *more], depth - 1)

    kind = rng.choice(["cond", "while", "while", "case", "scan", "chain"]) if depth else "leaf"
    if kind == "cond":
        return tf.cond(a[0] > b[1], lambda: inner(1), lambda: b if seed < 0.3 else inner(2))
    if kind == "case":
        pairs = [(a[0] > 0.6, lambda: inner(1)), (b[1] > 0, lambda: a * b)]
        return v1.case(pairs, lambda: tf.constant([1.0, 2.0]))
    if kind == "while":
        limit = rng.choice([2, 3, tf.cast(a[0] > 0, tf.int32) * 2])
        return v1.while_loop(lambda i, y: i < limit, lambda i, y: (i + 1, inner(1, y)), [0, b])[1]
    if kind == "scan":
        return tf.scan(lambda y, row: inner(1, row, y), tf.stack([a, b]), b)[-1]
    if kind == "chain":
        return inner(2, inner(1))
    if seed < 0.3:
        with tf.device(rng.choice(CPUS)):
            return tf.tanh(a + b)
    return tf.sin(a * b + seed)


@pytest.mark.parametrize("seed", range(10))
def test_random_nests_and_their_gradients(seed):
    def build(x):
        rng = random.Random(seed)
        start = tf.cond(x[0] > 0, lambda: tf.exp(x) * x, lambda: x * x)
        y = expression(rng, [x, start], 1 + seed % 3) + x
        return [y, *tf.gradients(tf.reduce_sum(y * y), x)]

    compare(build)


def test_effects_keep_the_order_of_their_edges():
    def build(x):
        total = v1.get_variable("total", initializer=[1.0, 2.0], use_resource=True)

        def body(i):
            step = tf.cond(x[0] > 0, lambda: total.assign_add(x), lambda: total.assign(total * 2))
            with tf.control_dependencies([step]):
                return i + 1

        with tf.control_dependencies([total.assign_sub([0.25, 0.5])]):
            done = v1.while_loop(lambda i: i < 3, body, [0], parallel_iterations=1)
        with tf.control_dependencies([done]):
            return [total.read_value()]

    compare(build)


def test_a_gradient_that_is_taken_inside_a_branch():
    def build(x):
        def step():
            y = tf.cond(x[1] > 0, lambda: tf.exp(x) * x, lambda: x * x)
            return tf.gradients(y, x)[0]

        return [tf.cond(x[0] > 0, step, lambda: x)]

    compare(build)


def test_a_value_of_the_condition_serves_the_body():
    def build(x):
        shared = []

        def condition(y):
            shared.append(tf.abs(y) + 1)
            return tf.reduce_sum(shared[0]) < 30

        return [v1.while_loop(condition, lambda y: shared[0] * 2, [x])]

    compare(build)


def test_an_indexed_case_and_the_index_of_its_merge():
    def build(x):
        index = tf.cast(x[0] * 2, tf.int32)
        op = v1.get_default_graph().create_op(
            "_SwitchN",
            [x, index],
            name="switch",
            attrs={"num_outs": v1.AttrValue(i=3), "T": v1.AttrValue(type=1)},
        )
        first, second, third = op.outputs
        return tf.raw_ops.Merge(inputs=[third * 3, first + 1, -second])

    compare(build)


def test_a_reference_that_is_only_read():
    def build(x):
        weight = v1.get_variable("weight", initializer=[1.0, 2.0], use_resource=False)
        with tf.control_dependencies([v1.assign_add(weight, x)]):
            y = tf.cond(x[0] > 0, lambda: weight.read_value() * x, lambda: x)
            return [v1.while_loop(lambda y: y[1] < 9, lambda y: y + weight.read_value(), [y])]

    compare(build)


def test_references_that_are_written_stay_in_order():
    def build(x):
        weight = v1.get_variable("weight", initializer=[1.0, 2.0], use_resource=False)

        def body(i):
            with tf.control_dependencies([v1.assign_add(weight, y)]):
                return i + 1

        with tf.device(CPUS[1]):
            y = tf.cond(x[1] > 0, lambda: x * 2, lambda: x - 1)
        with tf.control_dependencies([v1.assign_sub(weight, [0.5, 0.5])]):
            done = v1.while_loop(lambda i: i < 3, body, [0], parallel_iterations=1)
        with tf.control_dependencies([done]):
            reset = tf.cond(x[0] > 1, lambda: v1.assign(weight, x) + 0, lambda: x)
        with tf.control_dependencies([reset]):
            return [weight.read_value() + 0]

    compare(build, is_structured=False)
