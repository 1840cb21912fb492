"""Each rewrite of `prepare` computes what TensorFlow's CPU kernel for the whole op computes."""

import pytest

pytest.importorskip("tensorflow")

import numpy as np
import tensorflow as tf

from tests.support import load, run
from tests.with_tensorflow.evaluate import DTYPES, evaluate

TOLERANCES = {"f16": 4e-3, "bf16": 3e-2}
LAYOUTS = ["NHWC", "NCHW", "NDHWC", "NCDHW"]
SIZES = {"N": 2, "D": 2, "H": 5, "W": 4, "C": 3}
BATCH_NORM = "upgrade-batch-norm,expand-batch-norm"
SPACE_BATCH = "generalize-space-batch,expand-space-batch"


@pytest.fixture(autouse=True)
def with_bfloat16(monkeypatch):
    monkeypatch.setitem(DTYPES, "bf16", tf.bfloat16)


@pytest.fixture
def draw():
    generator = np.random.default_rng(7)

    def draw(shape, dtype="f32", low=-2):
        shape = [SIZES.get(axis, axis) for axis in shape]
        values = generator.uniform(low, 2, shape)
        if dtype.startswith("complex"):
            values = values + 1j * generator.uniform(low, 2, shape)
        return values.astype(DTYPES[dtype].as_numpy_dtype)

    return draw


def dtype_of(array):
    return next(name for name, dtype in DTYPES.items() if dtype.as_numpy_dtype == array.dtype)


def type_of(array, known):
    dims = [str(size) for size in array.shape]
    dims = {"all": dims, "but-batch": ["?", *dims[1:]], "nothing": ["*"]}[known]
    return f"tensor<{'x'.join([*dims, dtype_of(array)])}>"


def program(kind, inputs, attrs, outputs, used, known):
    """A graph of one op. Arrays become arguments, and lists constants."""
    arguments, nodes, types = [], [], []
    for index, each in enumerate(inputs):
        if isinstance(each, list):
            types.append(type_of(np.array(each, np.int32), "all"))
            constant = f'"tf.Const"() {{value = dense<{each}> : {types[-1]}}} : () -> {types[-1]}'
            nodes.append(f"%in{index}, %c{index} = tf_executor.island wraps {constant}")
        else:
            types.append(type_of(each, known))
            arguments.append(f"%in{index}: {types[-1]}")
    operands = ", ".join(f"%in{index}" for index in range(len(inputs)))
    results = [f"tensor<*x{dtype}>" for dtype in outputs]
    returned = ", ".join(results[:used])
    constants = "\n".join(nodes)
    return f"""func.func @main({", ".join(arguments)}) -> ({returned}) {{
      %g:{used} = tf_executor.graph {{
        {constants}
        %out:{len(results)}, %c = tf_executor.island wraps "tf.{kind}"({operands}) {{{attrs}}}
          : ({", ".join(types)}) -> ({", ".join(results)})
        tf_executor.fetch {", ".join(f"%out#{index}" for index in range(used))} : {returned}
      }}
      return {", ".join(f"%g#{index}" for index in range(used))} : {returned}
    }}"""


def agree(pipeline, kind, inputs, attrs, outputs, used=None, known="all", stays=False):
    text = program(kind, inputs, attrs, outputs, used or len(outputs), known)
    module, context = run(text, pipeline)
    assert {each.action for each in context.decisions} == {"rewritten"}
    assert bool(module.body.find(f"tf.{kind}")) == stays
    arrays = [each for each in inputs if not isinstance(each, list)]
    wanted, _ = evaluate(load(text).functions[0], arrays)
    got, _ = evaluate(module.functions[0], arrays)
    tolerance = TOLERANCES.get(outputs[0], 2e-5)
    for index, (ours, theirs) in enumerate(zip(got, wanted, strict=True)):
        if index >= 3 and {ours.shape, theirs.shape} == {(), (0,)}:
            continue  # An output that holds nothing: oneDNN's kernels and Eigen's differ in shape.
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        ours, theirs = ours.astype(np.complex128), theirs.astype(np.complex128)
        np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance)


def norm_attrs(layout, training):
    return f'data_format = "{layout}", epsilon = 0.01 : f32, is_training = {training}'


VERSIONS = [
    *[("V3", layout, dtype) for layout in LAYOUTS for dtype in ("f32", "f16", "bf16")],
    *[("V2", layout, dtype) for layout in LAYOUTS[:2] for dtype in ("f32", "f16")],
    *[("", layout, "f32") for layout in LAYOUTS[:2]],
]


@pytest.mark.parametrize("known", ["all", "nothing"])
@pytest.mark.parametrize(("version", "layout", "dtype"), VERSIONS)
def test_inference(draw, version, layout, dtype, known):
    inputs = [draw(layout, dtype), draw("C"), draw("C"), draw("C"), draw("C", low=0.5)]
    outputs = [dtype] + ["f32"] * (5 if version == "V3" else 4)
    attrs = norm_attrs(layout, "false")
    agree(BATCH_NORM, f"FusedBatchNorm{version}", inputs, attrs, outputs, 1, known)


@pytest.mark.parametrize("factor", [1.0, 0.25])
@pytest.mark.parametrize(("version", "layout", "dtype"), VERSIONS)
def test_training(draw, version, layout, dtype, factor):
    running = "C" if factor != 1 else [0]
    inputs = [draw(layout, dtype), draw("C"), draw("C"), draw(running), draw(running, low=0.5)]
    outputs = [dtype] + ["f32"] * (5 if version == "V3" else 4)
    attrs = f"{norm_attrs(layout, 'true')}, exponential_avg_factor = {factor} : f32"
    agree(BATCH_NORM, f"FusedBatchNorm{version}", inputs, attrs, outputs)


def test_training_on_one_sample(draw):
    inputs = [draw([1, 1, 1, 3]), draw("C"), draw("C"), draw("C"), draw("C")]
    agree(BATCH_NORM, "FusedBatchNormV3", inputs, norm_attrs("NHWC", "true"), ["f32"] * 6)


@pytest.mark.parametrize("training", ["true", "false"])
@pytest.mark.parametrize(("version", "layout", "dtype"), VERSIONS)
def test_batch_norm_gradient(draw, version, layout, dtype, training, monkeypatch):
    kind = f"FusedBatchNormGrad{version}"
    if training == "false" and layout.startswith("NC"):
        monkeypatch.setattr(tf.raw_ops, kind, with_channels_last(getattr(tf.raw_ops, kind)))
    inputs = [draw(layout, dtype), draw(layout, dtype), draw("C"), draw("C"), draw("C", low=0.5)]
    inputs += [draw([])] * (version == "V3")
    outputs = [dtype] + ["f32"] * 4
    agree(BATCH_NORM, kind, inputs, norm_attrs(layout, training), outputs)


def with_channels_last(kernel):
    """The CPU's gradient for inference takes no other layout."""

    def call(y_backprop, x, data_format, **others):
        dy, x = (tf.constant(np.moveaxis(each.numpy(), 1, -1)) for each in (y_backprop, x))
        dx, *rest = kernel(y_backprop=dy, x=x, data_format=f"N{data_format[2:]}C", **others)
        return [tf.constant(np.moveaxis(dx.numpy(), -1, 1)), *rest]

    call.__wrapped__ = kernel
    return call


@pytest.mark.parametrize("dtype", ["f32", "f16", "bf16", "i32"])
@pytest.mark.parametrize("shape", [[4, 3], [2, 3, 4], [20, 3, 40, 5], [2, 3, 4, 5, 6]])
@pytest.mark.parametrize("layout", LAYOUTS[:2])
def test_bias_add_grad(draw, layout, shape, dtype, monkeypatch):
    if dtype == "bf16":
        # The kernel sums this type without widening it, so it drifts on long sums.
        shape = [min(size, 2) for size in shape]
    monkeypatch.setitem(TOLERANCES, "f32", 2e-4)
    attrs = f'data_format = "{layout}"'
    inputs = [draw(shape, dtype)]
    agree("expand-gradients", "BiasAddGrad", inputs, attrs, [dtype], known="but-batch")


@pytest.mark.parametrize("dtype", ["f32", "f64", "f16", "complex<f32>"])
def test_rsqrt_grad(draw, dtype):
    y, dy = draw([37], dtype), draw([37], dtype)
    y[[0, 36]], dy[[0, 36]] = np.inf, 0
    agree("expand-gradients", "RsqrtGrad", [y, dy], "", [dtype], known="nothing")


@pytest.mark.parametrize("known", ["all", "but-batch"])
@pytest.mark.parametrize("seed", range(20))
def test_space_and_batch(draw, seed, known):
    pick = np.random.default_rng(seed).integers
    block = pick(1, 4, pick(1, 4))
    margins = pick(0, 2, (len(block), 2)) * (seed % 4 > 0)
    tiles, rest = pick(3, 5, len(block)), pick(1, 4, pick(0, 3))
    shapes = {
        "BatchToSpaceND": [2 * block.prod(), *tiles, *rest],
        "SpaceToBatchND": [2, *(tiles * block - margins.sum(1)), *rest],
    }
    for kind, shape in shapes.items():
        inputs = [draw(shape), block.tolist(), margins.tolist()]
        agree(SPACE_BATCH, kind, inputs, "", ["f32"], known=known)


@pytest.mark.parametrize("kind", ["BatchToSpace", "SpaceToBatch"])
def test_square_blocks(draw, kind):
    agree(SPACE_BATCH, kind, [draw([8, 3, 4, 2]), [[1, 0], [0, 2]]], "block_size = 2", ["f32"])


def layout_cases(draw, layout):
    def arranged(**sizes):
        return [sizes.get(axis, 1) for axis in layout]

    x, dy, window = draw(layout), draw(arranged(N=2, H=3, W=4, C=6)), draw([2, 3, 3, 6])
    steps = f'strides = {arranged(H=2)}, padding = "SAME"'
    pads = [amount for axis in layout for amount in {"H": (1, 0), "W": (2, 1)}.get(axis, (0, 0))]
    padded = f'strides = {arranged(H=2)}, padding = "EXPLICIT", explicit_paddings = {pads}'
    vectors = [draw("C", low=0.5) for _ in range(4)]
    return [
        ("BiasAdd", [x, draw("C")], 'device = ""', 1),
        ("Conv2D", [x, window], padded, 1),
        ("Conv2DBackpropInput", [list(x.shape), window, dy], steps, 1),
        ("Conv2DBackpropFilter", [x, list(window.shape), dy], steps, 1),
        ("MaxPool", [x], f"{steps}, ksize = {arranged(H=3, W=2)}", 1),
        ("FusedBatchNormV3", [x, *vectors], "is_training = true", 6),
        ("FusedBatchNormGradV3", [draw(layout), x, *vectors], "is_training = true", 5),
    ]


@pytest.mark.parametrize("index", range(7))
@pytest.mark.parametrize(("layout", "target"), [("NHWC", "NCHW"), ("NCHW", "NHWC")])
def test_layout(draw, layout, target, index, monkeypatch):
    kind, inputs, attrs, outputs = layout_cases(draw, layout)[index]
    if kind.startswith(("Conv", "MaxPool")):
        # A CPU runs these in NCHW only through XLA.
        monkeypatch.setattr(tf.raw_ops, kind, compiled(getattr(tf.raw_ops, kind)))
    pipeline = f"tf-layout-assignment{{force-data-format={target}}}"
    attrs = f'{attrs}, data_format = "{layout}"'
    agree(pipeline, kind, inputs, attrs, ["f32"] * outputs, stays=True)


def compiled(kernel):
    def call(**keywords):
        if keywords["data_format"] == "NHWC":
            return kernel(**keywords)
        return tf.function(lambda: kernel(**keywords), jit_compile=True, autograph=False)()

    call.__wrapped__ = kernel
    return call
