"""The sizes that a sliding window gives, for convolutions, pooling and patches."""

from collections.abc import Sequence

from partitioner.ir.types import DYNAMIC, Dims
from partitioner.ops.shaping import ShapeMismatchError, Site, spell


def channel_axis(site: Site, rank: int) -> int:
    """By `data_format`. An op that has none keeps its channels last."""
    return 1 if (site.attr("data_format") or "").startswith("NC") else rank - 1


def spatial_axes(channels: int, rank: int) -> range:
    return range(2, rank) if channels == 1 else range(1, rank - 1)


def with_size(shape: Dims, axis: int, size: int) -> Dims:
    return (*shape[:axis], size, *shape[axis + 1 :])


def times(left: int, right: int) -> int:
    return DYNAMIC if left < 0 or right < 0 else left * right


def divided(size: int, parts: int) -> int:
    """The size of each of some equal parts, if there are such."""
    return size // parts if size >= 0 and parts > 0 and size % parts == 0 else DYNAMIC


def dilated(size: int, rate: int) -> int:
    return size if size <= 0 else (size - 1) * rate + 1


def slide(
    site: Site,
    shape: Dims,
    axes: Sequence[int],
    window: Sequence[int],
    strides: Sequence[int],
    rates: Sequence[int] | None = None,
) -> Dims:
    """`shape` after a window has moved along `axes`, with the op's `padding`.

    `window` has a size for each of `axes`; `strides` and `rates` have one for each dimension.
    """
    padding, dims = site.attr("padding"), list(shape)
    pads = site.attr("explicit_paddings") if padding == "EXPLICIT" else (0, 0) * len(shape)
    for axis, width in zip(axes, window, strict=True):
        size, stride = shape[axis], strides[axis]
        if size == DYNAMIC or stride < 1 or (width < 1 and padding != "SAME"):
            dims[axis] = DYNAMIC
        elif padding == "SAME":
            dims[axis] = -(-size // stride)
        else:
            reach = dilated(width, rates[axis] if rates else 1)
            room = size + pads[2 * axis] + pads[2 * axis + 1] - reach
            # A window that is only a little too wide may run, and kernels differ on the size.
            if room <= -2 * stride:
                raise ShapeMismatchError(
                    f"slides a window of {reach} along dimension {axis} of {spell(shape)}"
                )
            dims[axis] = room // stride + 1 if room >= 0 else DYNAMIC
    return tuple(dims)
