"""Strings, and parsing records."""

from partitioner.ir.types import DYNAMIC, Dims
from partitioner.ops import traits
from partitioner.ops.record import define
from partitioner.ops.shaping import Inferred, Site, axis_in, broadcast_all, fixed, like, merge


def _join(site: Site) -> Inferred:
    """The operands that are not scalars have one shape."""
    shape = None
    for each in site.types:
        shape = merge(shape, each.shape or None)
    return () if all(each.shape == () for each in site.types) else shape


def _reduce_join(site: Site) -> Inferred:
    shape, axes = site.shape(0), site.integers(1)
    if shape is None or axes is None:
        return shape and (DYNAMIC,) * len(shape) if site.attr("keep_dims") else None
    gone, keeps = {axis_in(each, len(shape)) for each in axes}, site.attr("keep_dims")
    return tuple([1 if i in gone else n for i, n in enumerate(shape) if keeps or i not in gone])


def _decode_raw(site: Site) -> Inferred:
    shape = site.shape(0)
    return None if shape is None else (*shape, DYNAMIC)


def _features(site: Site, batch: Dims | None, sparse: int) -> list[Inferred]:
    """Indices, values and dense shapes of the sparse features, and then the dense features."""
    rank = DYNAMIC if batch is None else len(batch) + 1
    parts: list[Dims] = [(DYNAMIC, rank), (DYNAMIC,), (rank,)]
    results: list[Inferred] = [part for part in parts for _ in range(sparse)]
    for shape in site.attr("dense_shapes"):
        results.append(None if batch is None or shape is None else batch + shape)
    return results


def _parse_example(site: Site) -> list[Inferred]:
    """Values and row splits of the ragged features come last, and are all vectors."""
    results = _features(site, site.shape(0), site.attr("num_sparse"))
    return results + [(DYNAMIC,)] * (len(site.results) - len(results))


def _parse_first_example(site: Site) -> list[Inferred]:
    sparse = (len(site.results) - len(site.attr("dense_shapes"))) // 3
    return _features(site, () if "Single" in site.kind else site.ranked(0, 1), sparse)


define("AsString StaticRegexFullMatch StringStrip", traits.SAME_SHAPE, shape=like(0))
define(
    "DecodeBase64 DecodeCSV DecodeCompressed DecodeJSONExample EncodeBase64 RegexFullMatch"
    " RegexReplace StaticRegexReplace StringLength StringLower StringToHashBucket"
    " StringToHashBucketFast StringToHashBucketStrong StringToNumber StringUpper UnicodeScript"
    " UnicodeTranscode",
    shape=like(0),
)
define("StringJoin", shape=_join)
define("Substr", shape=broadcast_all)
define("ReduceJoin", shape=_reduce_join)
define("SerializeTensor ShardedFilename ShardedFilespec StringFormat", shape=fixed())
define(
    "SparseCross SparseCrossHashed SparseCrossV2 StringSplit StringSplitV2",
    shape=lambda site: [(DYNAMIC, 2), (DYNAMIC,), (2,)],
)
define("StringNGrams", shape=lambda site: [(DYNAMIC,), site.shape(1)])
define("UnicodeDecode UnicodeDecodeWithOffsets UnicodeEncode", shape=fixed(DYNAMIC))
define("DecodePaddedRaw DecodeRaw", shape=_decode_raw)
define("ParseExampleV2", shape=_parse_example)
define("ParseExample ParseSingleExample", shape=_parse_first_example)
