"""Each decomposition computes what TensorFlow's CPU kernel for the whole op computes."""

import itertools

import pytest

pytest.importorskip("tensorflow")

import numpy as np

from partitioner.dialects.op_table import op_info
from partitioner.passes.resources.decompose import optimizers
from partitioner.passes.resources.decompose.rules import ALL_RULES, RULES
from tests.support import load, run
from tests.with_tensorflow.evaluate import DTYPES, evaluate

EVERYWHERE = "tf-device-decompose-resource-ops"
IN_CLUSTER = "tf-device-decompose-resource-ops-in-cluster"
DTYPE_NAMES = {np.dtype(dtype.as_numpy_dtype): name for name, dtype in DTYPES.items()}
SHAPES = ["static", "dynamic", "unranked"]


def type_of(array, shapes="static"):
    dims = "".join("?x" if shapes == "dynamic" else f"{n}x" for n in array.shape)
    return f"tensor<{'*x' if shapes == 'unranked' else dims}{DTYPE_NAMES[array.dtype]}>"


def program(kind, arrays, attrs, output, shapes, wrapper):
    """One op on the function's arguments. A generator's algorithm is a constant."""
    inputs = op_info(kind).inputs
    types = [
        f"tensor<!tf_type.resource<{type_of(array, shapes)}>>"
        if declared.dtype == "resource"
        else type_of(array, shapes if array.shape else "static")
        for declared, array in zip(inputs, arrays, strict=True)
    ]
    names, prelude = [f"%a{index}" for index in range(len(types))], ""
    signature = ", ".join(f"{name}: {type}" for name, type in zip(names, types, strict=True))
    if kind.startswith(("tf.Rng", "tf.Stateful")):
        value = f"dense<{arrays[1]}> : {types[1]}"
        names[1], prelude = "%c", f'%c = "tf.Const"() {{value = {value}}} : () -> {types[1]}'
    bind, given = ("%r = ", f"%r : {output}") if output else ("", "")
    body = f'{bind}"{kind}"({", ".join(names)}) {{{attrs}}} : ({", ".join(types)}) -> ({output})'
    if wrapper:
        body = f'{bind}"{wrapper}"() ({{\n{body}\ntf_device.return {given}\n}}) : () -> ({output})'
    return f"func.func @main({signature}) -> ({output}) {{\n{prelude}\n{body}\nreturn {given}\n}}"


def check(kind, arrays, attrs="", output="", shapes="static", passes=None):
    arrays = [np.asarray(each) for each in arrays]
    for name in passes or ([IN_CLUSTER, EVERYWHERE] if kind in RULES else [IN_CLUSTER]):
        wrapper = "tf_device.cluster" if name == IN_CLUSTER else ""
        source = program(kind, arrays, attrs, output, shapes, wrapper)
        module, _ = run(source, name)
        assert not module.body.find(*ALL_RULES)
        wanted = evaluate(load(source).functions[0], arrays)
        found = evaluate(module.functions[0], arrays)
        for got, want in zip(itertools.chain(*found), itertools.chain(*wanted), strict=True):
            if want.dtype.kind in "iu":
                np.testing.assert_array_equal(got, want, strict=True)
            else:
                assert np.isfinite(want).all()
                np.testing.assert_allclose(got, want, rtol=1e-9, atol=1e-12, strict=True)


def optimizer_variants():
    for kind in optimizers.RULES | optimizers.CLUSTER_RULES:
        yield kind, ""
        for name, declared in op_info(kind).attrs.items():
            if declared.kind == "bool" and name != "use_locking":
                yield kind, f"{name} = true"
                yield kind, f"{name} = false"


def optimizer_input(name, is_variable, rng):
    if name == "global_step":
        return np.int64(rng.integers(1, 5))
    if name == "lr_power":
        return rng.choice([-0.5, -0.3])
    if name in ("l1", "l2"):
        return rng.choice([0, rng.uniform(0.1, 0.9)])
    if name in ("var", "grad", "delta", "value", "m", "mom", "linear", "gradient_accumulator"):
        return rng.normal(size=(3, 4))
    if is_variable:
        return rng.uniform(0, 0.5, (3, 4)) if name == "mg" else rng.uniform(1, 2, (3, 4))
    return rng.uniform(0.1, 0.9)


@pytest.mark.parametrize(("kind", "attrs"), list(optimizer_variants()))
def test_optimizer(kind, attrs):
    passes = [IN_CLUSTER] if attrs == "update_slots = false" else None
    for seed in range(6):
        rng = np.random.default_rng(seed)
        inputs = op_info(kind).inputs
        arrays = [optimizer_input(each.name, each.dtype == "resource", rng) for each in inputs]
        check(kind, arrays, attrs, shapes=SHAPES[seed % 3], passes=passes)


def test_ftrl_gives_zero_for_a_weight_without_gradients():
    zeros = np.zeros(3)
    arrays = [np.ones(3), zeros, zeros, zeros, 0.1, 0.0, 0.0, -0.5]
    check("tf.ResourceApplyFtrl", arrays)


@pytest.mark.parametrize("shapes", SHAPES)
@pytest.mark.parametrize("name", ["Add", "Sub", "Mul", "Div", "Min", "Max", "Update"])
@pytest.mark.parametrize("indices", [[3, 0], [1, 1, 4], [[0, 2], [4, 1]], 2], ids=str)
def test_scatter(name, indices, shapes):
    rng, indices = np.random.default_rng(0), np.array(indices, np.int32)
    kind, table = f"tf.ResourceScatter{name}", rng.normal(size=(5, 3))
    # In a cluster these two leave scalars to XLA, and the CPU's pure kernels refuse scalars.
    with_scalars = [EVERYWHERE] if name in ("Add", "Update") else None
    rows = rng.normal(size=(*indices.shape, 3))
    check(
        kind, [table, indices, rows], shapes=shapes, passes=None if indices.ndim else with_scalars
    )
    check(kind, [table, indices, 1.5], shapes=shapes, passes=with_scalars)


@pytest.mark.parametrize("name", ["Add", "Sub", "Min", "Max", "Update"])
def test_scatter_nd(name):
    rng = np.random.default_rng(0)
    arrays = [rng.normal(size=(4, 3, 2)), [[0, 1], [3, 2], [1, 0]], rng.normal(size=(3, 2))]
    check(f"tf.ResourceScatterNd{name}", arrays)


@pytest.mark.parametrize("attrs", ["", "batch_dims = 1 : i64"])
def test_gather(attrs):
    table = np.random.default_rng(0).normal(size=(2, 4, 3))
    check("tf.ResourceGather", [table, [[1, 0, 1], [0, 0, 1]]], attrs, "tensor<*xf64>")


def test_gather_nd():
    table = np.random.default_rng(0).normal(size=(2, 4, 3))
    check("tf.ResourceGatherNd", [table, [[1, 3], [0, 2]]], output="tensor<2x3xf64>")


def test_strided_slice_assign():
    rng = np.random.default_rng(0)
    arrays = [rng.normal(size=(4, 6)), [1, 3], [2, 6], [1, 2], rng.normal(size=3)]
    check("tf.ResourceStridedSliceAssign", arrays, "begin_mask = 2, shrink_axis_mask = 1")


@pytest.mark.parametrize("shapes", SHAPES)
@pytest.mark.parametrize("dims", [(), (2, 3)])
def test_variable_shape(dims, shapes):
    check("tf.VariableShape", [np.ones(dims)], output="tensor<?xi64>", shapes=shapes)


@pytest.mark.parametrize("low_word", [7, -1, -300, 2**63 - 1])
def test_generator_carries_into_its_high_word(low_word):
    state = np.array([low_word, 5, 99])
    check("tf.RngReadAndSkip", [state, np.int32(1), np.uint64(10)], output="tensor<3xi64>")
    check("tf.RngSkip", [state, np.int64(1), np.int64(10)])


@pytest.mark.parametrize(
    ("kind", "dtype", "bounds"),
    [
        ("tf.StatefulUniform", "f32", []),
        ("tf.StatefulStandardNormalV2", "f32", []),
        ("tf.StatefulTruncatedNormal", "f64", []),
        ("tf.StatefulUniformFullInt", "i64", []),
        ("tf.StatefulUniformInt", "i32", [np.int32(-3), np.int32(40)]),
    ],
)
@pytest.mark.parametrize("shapes", ["static", "unranked"])
def test_generator_draws_the_same_numbers(kind, dtype, bounds, shapes):
    arrays = [np.array([-300, 5, -99]), np.int64(1), np.array([3, 5], np.int32), *bounds]
    check(kind, arrays, output=f"tensor<?x?x{dtype}>", shapes=shapes)
