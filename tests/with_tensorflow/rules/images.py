import numpy as np
import tensorflow as tf

from tests.with_tensorflow.cases import Cases, ones, sizes
from tests.with_tensorflow.draw import i32

CASES = Cases()


@CASES.of("AdjustContrastv2 AdjustHue AdjustSaturation")
def adjustment(d, op):
    return [ones(*sizes(d, d.randint(2, 3)), 3), ones()], {}


@CASES.of(
    "FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsGradient FakeQuantWithMinMaxVarsPerChannel"
    " FakeQuantWithMinMaxVarsPerChannelGradient QuantizeAndDequantizeV2 QuantizeAndDequantizeV4"
)
def simulated_quantization(d, op):
    values = ones(*sizes(d, 2))
    bound = ones(*values.shape[1:] * ("PerChannel" in op))
    return [values] * (2 if "Gradient" in op else 1) + [bound * 0, bound], {}


@CASES.of(
    "ResizeArea ResizeBicubic ResizeBilinear ResizeBilinearGrad ResizeNearestNeighbor"
    " ResizeNearestNeighborGrad"
)
def resize(d, op):
    image, size = ones(*sizes(d, 4)), sizes(d, 2)
    if op == "ResizeBilinearGrad":
        return [ones(image.shape[0], *size, image.shape[3]), image], {}
    return [image, i32(size)], {}


@CASES.of("CropAndResize")
def crop(d, op):
    boxes = d.randint(1, 3)
    return [ones(*sizes(d, 4)), ones(boxes, 4), i32([0] * boxes), i32(sizes(d, 2))], {}


@CASES.of("NonMaxSuppressionV3 NonMaxSuppressionV4 NonMaxSuppressionV5")
def suppression(d, op):
    boxes, most = sizes(d, 2)
    operands = [ones(boxes, 4), ones(boxes), i32(most), ones(), ones()]
    attrs = {} if "V3" in op else {"pad_to_max_output_size": d.chance(0.5)}
    return operands + [ones()] * ("V5" in op), attrs


@CASES.of("CombinedNonMaxSuppression")
def combined_suppression(d, op):
    batch, boxes, classes, each = sizes(d, 4)
    operands = [ones(batch, boxes, 1, 4), ones(batch, boxes, classes), i32(each)]
    return [*operands, i32(d.randint(1, 9)), ones(), ones()], {"pad_per_class": d.chance(0.5)}


@CASES.of("DecodeImage DecodeJpeg DecodePng EncodePng")
def coding(d, op):
    image = ones(*sizes(d, 2), 3, dtype=np.uint8)
    if op == "EncodePng":
        return [image], {}
    attrs = {"expand_animations": d.chance(0.5)} if op == "DecodeImage" else {}
    encoded = np.array(tf.io.encode_jpeg(image).numpy(), object)
    return [encoded], attrs | {"channels": d.choice([0, 1, 3])}
