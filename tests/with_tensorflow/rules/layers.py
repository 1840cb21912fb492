from tests.with_tensorflow.cases import Cases, ones, sizes
from tests.with_tensorflow.draw import i32

CASES = Cases()
NO_CPU_KERNEL = {"CudnnRNNV3": "runs only on a GPU"}
ONLY_XLA = {
    "FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3": (
        "oneDNN's kernel alone gives scalars for the two empty placeholders"
    ),
    "MaxPool3DGradGrad XlaSharding XlaSort": "has no host kernel",
    "Conv2DBackpropFilter Conv2DBackpropInput Conv3D Conv3DBackpropFilterV2 Conv3DBackpropInputV2"
    " DepthwiseConv2dNative DepthwiseConv2dNativeBackpropFilter"
    " DepthwiseConv2dNativeBackpropInput": "the host's kernel does not dilate",
}
SAYS_LESS = {
    "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3 FusedBatchNormGrad FusedBatchNormGradV2"
    " FusedBatchNormGradV3": "the kernels take rank 5 too, whatever `data_format` spells",
    "SoftmaxCrossEntropyWithLogits": "its operands broadcast, which TensorFlow may overlook",
}


def laid_out(is_first, batch, spatial, channels):
    return [batch, channels, *spatial] if is_first else [batch, *spatial, channels]


def window(d, rank, may_dilate=False, may_pad=False):
    """An input's spatial sizes, a window's, the output's, and the attributes."""
    widths, strides = sizes(d, rank, 1, 3), sizes(d, 1, 1, 3) * rank
    rates = sizes(d, rank, 1, 2) if may_dilate and strides[0] == 1 else [1] * rank
    padding = d.choice(["SAME", "VALID", "EXPLICIT"][: 3 if may_pad else 2])
    pads = [sizes(d, 2, 0, width - 1 if padding == "EXPLICIT" else 0) for width in widths]
    image, output = sizes(d, rank, 5, 9), []
    for size, width, stride, rate, pad in zip(image, widths, strides, rates, pads, strict=True):
        reach = 0 if padding == "SAME" else (width - 1) * rate
        output.append(len(range(0, size + sum(pad) - reach, stride)))
    is_first = d.chance(0.5)
    letters = "DHW"[-rank:]
    attrs = {
        "strides": laid_out(is_first, 1, strides, 1),
        "padding": padding,
        "data_format": f"NC{letters}" if is_first else f"N{letters}C",
    }
    if may_dilate:
        attrs["dilations"] = laid_out(is_first, 1, rates, 1)
    if padding == "EXPLICIT":
        attrs["explicit_paddings"] = [
            n for p in laid_out(is_first, [0, 0], pads, [0, 0]) for n in p
        ]
    return is_first, image, widths, output, attrs


@CASES.of(
    "Conv2D Conv2DBackpropFilter Conv2DBackpropInput Conv3D Conv3DBackpropFilterV2"
    " Conv3DBackpropInputV2 DepthwiseConv2dNative DepthwiseConv2dNativeBackpropFilter"
    " DepthwiseConv2dNativeBackpropInput"
)
def convolution(d, op):
    rank = 3 if "3D" in op else 2
    is_first, spatial, widths, output, attrs = window(d, rank, True, rank == 2)
    batch, channels, depth = sizes(d, 3)
    filter = ones(*widths, channels, depth)
    groups = 2 if op == "Conv2D" and depth % 2 == 0 else 1
    image = ones(*laid_out(is_first, batch, spatial, channels * groups))
    gradient = ones(*laid_out(is_first, batch, output, depth * channels ** ("Depthwise" in op)))
    if "BackpropInput" in op:
        given = spatial if op == "Conv2DBackpropInput" and d.chance(0.5) else image.shape
        return [i32(given), filter, gradient], attrs
    return [image, i32(filter.shape), gradient] if "Backprop" in op else [image, filter], attrs


@CASES.of("Conv")
def batched_convolution(d, op):
    batch, (channels, depth) = sizes(d, d.randint(1, 2)), sizes(d, 2)
    attrs = {"strides": [1, *sizes(d, 2), 1], "padding": d.choice(["SAME", "VALID"])}
    operands = [ones(*batch, 7, 6, channels), ones(*sizes(d, 2), channels, depth)]
    return operands, attrs | {"batch_dims": len(batch)}


@CASES.of("Dilation2D ExtractImagePatches")
def patches(d, op):
    widths, image = sizes(d, 2, 1, 3), ones(2, *sizes(d, 2, 5, 9), 3)
    attrs = {name: [1, *sizes(d, 2, 1, 2), 1] for name in ("strides", "rates")}
    attrs["padding"] = d.choice(["SAME", "VALID"])
    if op == "Dilation2D":
        return [image, ones(*widths, 3)], attrs
    return [image], attrs | {"ksizes": [1, *widths, 1]}


@CASES.of(
    "AvgPool AvgPool3D AvgPool3DGrad AvgPoolGrad MaxPool MaxPool3D MaxPool3DGrad MaxPool3DGradGrad"
    " MaxPoolGrad MaxPoolGradGrad MaxPoolGradGradV2 MaxPoolGradV2 MaxPoolV2"
)
def pooling(d, op):
    rank = 3 if "3D" in op else 2
    is_first, spatial, widths, output, attrs = window(d, rank, may_pad=op == "MaxPool")
    batch, channels = sizes(d, 2)
    image, pooled = (ones(*laid_out(is_first, batch, s, channels)) for s in (spatial, output))
    attrs["ksize"] = laid_out(is_first, 1, widths, 1)
    operands = [image]
    if "Grad" in op:
        maximum = [image, pooled, image if "GradGrad" in op else pooled]
        operands = [i32(image.shape), pooled] if "Avg" in op else maximum
    if "V2" in op:
        operands += [i32(attrs.pop("ksize")), i32(attrs.pop("strides"))]
    return operands, attrs


@CASES.of("BiasAdd BiasAddGrad BiasAddV1")
def bias(d, op):
    shape, is_first = sizes(d, d.randint(2, 5)), op != "BiasAddV1" and d.chance(0.5)
    operands = [ones(*shape), ones(shape[1 if is_first else -1])]
    return operands[: 1 if "Grad" in op else 2], {"data_format": "NCHW"} if is_first else {}


@CASES.of(
    "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3 FusedBatchNormGrad FusedBatchNormGradV2"
    " FusedBatchNormGradV3"
)
def batch_norm(d, op):
    shape, is_first = sizes(d, 4), d.chance(0.5)
    image, vector = ones(*shape), ones(shape[1 if is_first else -1])
    attrs = {"data_format": "NCHW" if is_first else "NHWC", "is_training": d.chance(0.5)}
    if "Grad" in op:
        return [image, image] + [vector] * (4 if "V3" in op else 3), attrs
    return [image] + [vector] * 4, attrs


@CASES.of("SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits")
def cross_entropy(d, op):
    batch, classes = sizes(d, 2)
    labels = i32([0] * batch) if "Sparse" in op else ones(d.choice([1, batch]), classes)
    return [ones(batch, classes), labels], {}


@CASES.of(
    "L2Loss LRN LogSoftmax Softmax HSVToRGB RGBToHSV RandomShuffle"
    " FakeQuantWithMinMaxArgs XlaSort XlaSharding"
)
def one_image(d, op):
    return [ones(*sizes(d, 3), 3)], {}


@CASES.of("LRNGrad FakeQuantWithMinMaxArgsGradient")
def equal_images(d, op):
    return [ones(*sizes(d, 4))] * (3 if op == "LRNGrad" else 2), {}


@CASES.of("CudnnRNNV3")
def recurrent(d, op):
    (steps, batch, width, units), directions = sizes(d, 4), d.randint(1, 2)
    state = ones(directions, batch, units)
    operands = [ones(steps, batch, width), state, state, ones(9), i32([steps] * batch)]
    return operands, {"direction": ["unidirectional", "bidirectional"][directions - 1]}
