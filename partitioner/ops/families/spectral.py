"""Fourier transforms."""

from partitioner.ir.types import DYNAMIC
from partitioner.ops.record import define
from partitioner.ops.shaping import Inferred, ShapeMismatchError, Site, like, spell


def _real_transform(site: Site) -> Inferred:
    shape, rank = site.shape(0), int(site.kind[-2]) if site.kind.endswith("D") else 1
    if shape is None:
        return None
    if len(shape) < rank:
        raise ShapeMismatchError(f"transforms {rank} dimensions of {spell(shape)}")
    *lengths, last = site.as_shape(1) or (DYNAMIC,) * rank
    if site.kind.startswith("tf.RFFT"):  # The other half of the spectrum mirrors this one.
        last = last // 2 + 1 if last > 0 else DYNAMIC
    return (*shape[:-rank], *lengths, last)


define("FFT FFT2D FFT3D IFFT IFFT2D IFFT3D", shape=like(0))
define("IRFFT IRFFT2D IRFFT3D RFFT RFFT2D RFFT3D", shape=_real_transform)
