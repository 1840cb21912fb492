"""The ops that mark a cluster's inputs and outputs, for its replicas and for its cores."""

from collections.abc import Callable

from partitioner.ir import Type
from partitioner.ir.types import Dims, common_type, handle_type, tensor_type
from partitioner.ops import costs, traits, verifiers
from partitioner.ops.record import Effect, define
from partitioner.ops.shaping import Inferred, Known, Site, forwarded
from partitioner.ops.windows import divided, times


def _any_operand(site: Site) -> Inferred:
    """What holds on every replica, each of which gets an operand of its own."""
    type = common_type(site.types)
    known = [each for each in site.known if each is not None]
    if len(known) < len(site.known) or type.shape is None or not type.is_static:
        return type
    columns = zip(*known, strict=True)
    return Known(type.shape, tuple([c[0] if len(set(c)) == 1 else None for c in columns]))


def _tiled(site: Site, tiles: int, resize: Callable[[int, int], int]) -> Inferred:
    """The operands' type, with the size of each partitioned dimension changed."""
    axis, counts = site.attr("partition_dim"), site.attr("partition_dims")
    if axis == -1 or (axis is None and not counts):
        return _any_operand(site)

    def resized(type: Type) -> Type:
        shape: Dims | None = type.shape
        if shape is None:
            return type
        parts = counts or [tiles if each == axis else 1 for each in range(len(shape))]
        dims = [resize(size, part) for size, part in zip(shape, parts, strict=True)]
        return tensor_type(type.element, dims)

    type = common_type(site.types)
    if type.is_resource:
        return tensor_type(handle_type("resource", list(map(resized, type.subtypes))), type.shape)
    return resized(type)


_MARKER = (traits.BOUNDARY_MARKER, traits.FORWARDS_HANDLES)

define(
    "TPUPartitionedInput TPUPartitionedInputV2",
    *_MARKER,
    shape=lambda site: _tiled(site, len(site.types), times),
)
define(
    "TPUPartitionedOutput TPUPartitionedOutputV2",
    *_MARKER,
    shape=lambda site: _tiled(site, len(site.results), divided),
)
define("TPUReplicatedInput", *_MARKER, effect=Effect.PER_REPLICA, shape=_any_operand)
define(
    "TPUReplicatedOutput",
    *_MARKER,
    effect=Effect.PER_REPLICA,
    verify=verifiers.verify_replicated_output,
    shape=forwarded,
)
define("TPUReplicateMetadata", effect=Effect.PER_REPLICA)
define(
    "XlaSharding", traits.FORWARDS_HANDLES, traits.GUIDES_PASSES, shape=forwarded, cost=costs.free
)
