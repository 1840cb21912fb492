"""The unfused batch norm and the quantized types give the numbers of TensorFlow's kernels."""

import re

import pytest

pytest.importorskip("tensorflow")

import numpy as np
import tensorflow as tf
from tensorflow.compiler.tf2xla.python import xla

from partitioner.formats.mlir.writer import write_mlir
from tests.support import kinds, run


@pytest.mark.parametrize(("layout", "axis"), [("NHWC", 3), ("NCHW", 1)])
@pytest.mark.parametrize("dialect", ["stablehlo", "mhlo"])
def test_xla_runs_the_unfused_batch_norm_as_the_kernel_runs_the_whole(dialect, layout, axis):
    draw = np.random.default_rng(3)
    x = draw.normal(size=(2, 3, 4, 5)).astype("float32")
    vectors = list(draw.uniform(0.01, 2, (4, x.shape[axis])).astype("float32"))
    t, v = "tensor<2x3x4x5xf32>", f"tensor<{x.shape[axis]}xf32>"
    module, _ = run(
        f"""func.func @main(%x: {t}, %s: {v}, %o: {v}, %m: {v}, %v: {v}) -> {t} {{
          %y = "{dialect}.batch_norm_inference"(%x, %s, %o, %m, %v)
            <{{epsilon = 0.01 : f32, feature_index = {axis}}}> : ({t}, {v}, {v}, {v}, {v}) -> {t}
          return %y : {t}
        }}""",
        "prepare",
    )
    assert not any("batch_norm" in kind for kind in kinds(module.functions[0].body))
    # XlaCallModule takes only StableHLO, whose ops differ just in how they list axes.
    text = write_mlir(module, locations=False).replace('"mhlo.', '"stablehlo.')
    text = re.sub(r"dense<(\d)> : tensor<1xi64>", r"array<i64: \1>", text)
    text = text.replace("dense<> : tensor<0xi64>", "array<i64>")
    found = xla.call_module(
        [x, *vectors], version=4, module=text, Tout=[tf.float32], Sout=[x.shape], platforms=["CPU"]
    )
    scale, offset, mean, variance = vectors
    wanted = tf.raw_ops.FusedBatchNormV3(
        x=x,
        scale=scale,
        offset=offset,
        mean=mean,
        variance=variance,
        epsilon=0.01,
        data_format=layout,
        is_training=False,
    )
    np.testing.assert_allclose(found[0], wanted.y, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("narrow", [False, True])
@pytest.mark.parametrize("bits", [2, 4, 8, 11, 16])
def test_the_quantized_type_has_the_levels_of_the_kernel(bits, narrow):
    draw = np.random.default_rng(bits)
    bounds = [(-1, 1), (-6, 6), (0, 6), (0.5, 2), (-3, -1), *np.sort(draw.normal(size=(20, 2)))]
    for low, high in np.array(bounds, "float32"):
        t, s = "tensor<?xf32>", "tensor<f32>"
        module, _ = run(
            f"""func.func @main(%x: {t}) -> {t} {{
              %a = "tf.Const"() {{value = dense<{low:.9e}> : {s}}} : () -> {s}
              %b = "tf.Const"() {{value = dense<{high:.9e}> : {s}}} : () -> {s}
              %y = "tf.FakeQuantWithMinMaxVars"(%x, %a, %b)
                {{num_bits = {bits}, narrow_range = {str(narrow).lower()}}} : ({t}, {s}, {s}) -> {t}
              return %y : {t}
            }}""",
            "fake-quant-to-tfl",
        )
        (quantize,) = module.body.find("tfl.quantize")
        parts = re.search(r"<u(\d+)(?:<(\d+):(\d+)>)?:f32, (\S+):(\d+)>", quantize.result.type.text)
        least, most = int(parts[2] or 0), int(parts[3] or 2 ** int(parts[1]) - 1)
        scale, zero = float(parts[4]), int(parts[5])
        # Past both ends, and clear of the ties between two levels.
        steps = draw.integers(-2 * most, 2 * most, 500) + draw.uniform(-0.45, 0.45, 500)
        x = (steps * scale).astype("float32")
        found = (np.clip(np.round(x / scale) + zero, least, most) - zero) * scale
        wanted = tf.quantization.fake_quant_with_min_max_vars(x, low, high, bits, narrow)
        np.testing.assert_allclose(found, wanted, rtol=0, atol=scale / 20)
