"""Decoding, resizing and adjusting images, and choosing among boxes."""

from partitioner.ir.types import DYNAMIC, Dims
from partitioner.ops.record import define
from partitioner.ops.shaping import Inferred, ShapeMismatchError, Site, fixed, like, spell


def _size(site: Site, index: int) -> Dims:
    size = site.as_shape(index) or (DYNAMIC, DYNAMIC)
    if len(size) != 2:
        raise ShapeMismatchError(f"needs a height and a width, and has {spell(size)}")
    return size


def _resize(site: Site, size: int = 1) -> Inferred:
    image = site.ranked(0, 4)
    return (image[0], *_size(site, size), image[3])


def _crop_and_resize(site: Site) -> Inferred:
    boxes = max(site.ranked(1, 2)[0], site.ranked(2, 1)[0])
    return (boxes, *_size(site, 3), site.ranked(0, 4)[3])


def _padded_suppression(site: Site) -> list[Inferred]:
    most = site.integer(2) if site.attr("pad_to_max_output_size") else None
    return [(DYNAMIC if most is None else most,), ()]


def _combined_suppression(site: Site) -> list[Inferred]:
    (batch, _, classes), each, most = site.ranked(1, 3), site.integer(2), site.integer(3)
    batch = max(batch, site.ranked(0, 4)[0])
    kept = DYNAMIC if most is None else most
    if site.attr("pad_per_class"):
        kept = DYNAMIC if each is None or classes == DYNAMIC else min(kept, each * classes)
    return [(batch, kept, 4), (batch, kept), (batch, kept), (batch,)]


def _decode(site: Site) -> Inferred:
    return DYNAMIC, DYNAMIC, site.attr("channels") or DYNAMIC


def _decode_any(site: Site) -> Inferred:
    """An animation has one more dimension."""
    return None if site.attr("expand_animations") else _decode(site)


define("AdjustContrastv2 AdjustHue AdjustSaturation", shape=like(0))
define("HSVToRGB RGBToHSV", shape=lambda site: (shape := site.shape(0)) and (*shape[:-1], 3))
define("DrawBoundingBoxes DrawBoundingBoxesV2", shape=like(0))
define(
    "ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighbor ResizeNearestNeighborGrad"
    " ScaleAndTranslate",
    shape=_resize,
)
define(
    "ResizeBicubicGrad ResizeBilinearGrad ScaleAndTranslateGrad",
    shape=lambda site: site.ranked(1, 4),
)
define("ImageProjectiveTransformV2 ImageProjectiveTransformV3", shape=lambda site: _resize(site, 2))
define("CropAndResize", shape=_crop_and_resize)
define("CropAndResizeGradBoxes", shape=like(2))
define("CropAndResizeGradImage", shape=lambda site: site.as_shape(3))
define(
    "NonMaxSuppression NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionWithOverlaps",
    shape=fixed(DYNAMIC),
)
define("NonMaxSuppressionV4", shape=_padded_suppression)
define("NonMaxSuppressionV5", shape=lambda site: [_padded_suppression(site)[0]] * 2 + [()])
define("CombinedNonMaxSuppression", shape=_combined_suppression)
define("DecodeAndCropJpeg DecodeBmp DecodeJpeg DecodePng", shape=_decode)
define("DecodeImage", shape=_decode_any)
define("DecodeGif", shape=fixed(DYNAMIC, DYNAMIC, DYNAMIC, 3))
define("EncodeJpeg EncodeJpegVariableQuality", shape=fixed())
define("EncodePng", shape=lambda site: (shape := site.shape(0)) and shape[:-3])
define("ExtractJpegShape", shape=fixed(3))
