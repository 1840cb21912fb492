"""Convolutions and their gradients."""

from partitioner.ir.types import DYNAMIC, Dims
from partitioner.ops import costs, traits
from partitioner.ops.record import define
from partitioner.ops.shaping import Inferred, ShapeMismatchError, Site, like, size_of, spell
from partitioner.ops.windows import channel_axis, slide, spatial_axes, times, with_size


def _rank(site: Site) -> int:
    return 5 if "3D" in site.kind else 4


def _check_channels(image: Dims, axis: int, filter: Dims, may_group: bool) -> None:
    have, taken = image[axis], filter[-2]
    if have > 0 and taken > 0 and (have % taken if may_group else have != taken):
        raise ShapeMismatchError(
            f"applies the filter {spell(filter)}, which takes {taken} channels,"
            f" to {spell(image)}, which has {have}"
        )


def _convolution(site: Site) -> Inferred:
    rank, is_depthwise = _rank(site), "Depthwise" in site.kind
    image, filter, axis = site.ranked(0, rank), site.ranked(1, rank), channel_axis(site, rank)
    _check_channels(image, axis, filter, may_group=not is_depthwise)
    depth = times(max(image[axis], filter[-2]), filter[-1]) if is_depthwise else filter[-1]
    axes, strides = spatial_axes(axis, rank), site.attr("strides")
    shape = slide(site, image, axes, filter[:-2], strides, site.attr("dilations"))
    return with_size(shape, axis, depth)


def _batched_convolution(site: Site) -> Inferred:
    """Conv has any number of batch dimensions, and its attributes count them as one."""
    image, filter, batch = site.shape(0), site.shape(1), site.attr("batch_dims")
    if image is None:
        return None
    flat = (DYNAMIC, *image[batch:])
    rank, strides = len(flat), site.attr("strides")
    if filter is None or len(filter) != rank or len(strides) != rank:
        return (*image[:batch], *(DYNAMIC,) * (rank - 1))
    axis = 1 if site.attr("data_format") == "CHANNELS_FIRST" else rank - 1
    shape = slide(
        site, flat, spatial_axes(axis, rank), filter[:-2], strides, site.attr("dilations")
    )
    return (*image[:batch], *with_size(shape, axis, filter[-1])[1:])


def _input_gradient(site: Site) -> Inferred:
    rank = _rank(site)
    sizes, axis = site.as_shape(0) or (DYNAMIC,) * rank, channel_axis(site, rank)
    filter, gradient = site.ranked(1, rank), site.ranked(2, rank)
    if len(sizes) == 2 and rank == 4:  # Only the height and the width are given.
        sizes = (DYNAMIC, filter[2], *sizes) if axis == 1 else (DYNAMIC, *sizes, filter[2])
    if len(sizes) != rank:
        raise ShapeMismatchError(f"needs the sizes of an input of rank {rank}, not {spell(sizes)}")
    return sizes if sizes[0] != DYNAMIC else with_size(sizes, 0, gradient[0])


def _filter_gradient(site: Site) -> Inferred:
    return site.as_shape(1) or (DYNAMIC,) * _rank(site)


def _dilation(site: Site) -> Inferred:
    image, filter = site.ranked(0, 4), site.ranked(1, 3)
    shape = slide(site, image, (1, 2), filter[:2], site.attr("strides"), site.attr("rates"))
    return with_size(shape, 3, max(image[3], filter[2]))


def _patches(site: Site) -> Inferred:
    sizes = site.attr("ksizes")
    image, last = site.ranked(0, len(sizes)), len(sizes) - 1
    shape = slide(
        site, image, range(1, last), sizes[1:-1], site.attr("strides"), site.attr("rates")
    )
    return with_size(shape, last, times(image[last], size_of(sizes)))


for _names, _rule in (
    ("Conv", _batched_convolution),
    ("Conv2D Conv3D DepthwiseConv2dNative", _convolution),
    ("Conv2DBackpropInput Conv3DBackpropInputV2", _input_gradient),
    ("DepthwiseConv2dNativeBackpropInput", _input_gradient),
    ("Conv2DBackpropFilter Conv3DBackpropFilterV2", _filter_gradient),
    ("DepthwiseConv2dNativeBackpropFilter", _filter_gradient),
):
    define(_names, traits.CONVOLUTION, shape=_rule, cost=costs.convolution)
define("_FusedConv2D", shape=_convolution, cost=costs.convolution)
define("Conv2DBackpropInputV2 Conv3DBackpropInput Dilation2DBackpropInput", shape=like(0))
define("Conv2DBackpropFilterV2 Conv3DBackpropFilter Dilation2DBackpropFilter", shape=like(1))
define("Dilation2D", shape=_dilation)
define("ExtractImagePatches ExtractVolumePatches", shape=_patches)
