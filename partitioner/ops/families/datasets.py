"""Datasets, their iterators, and the optionals that iterators give."""

import re

from partitioner.dialects.op_table import known_kinds
from partitioner.ops import channels, traits
from partitioner.ops.declared_shapes import declared, declared_by
from partitioner.ops.record import Effect, define
from partitioner.ops.shaping import fixed

_MAKES_DATASET = re.compile(r"tf\.(?!Generator|Initialize|Reduce|Save|Register)\w+Dataset(V\d)?")

define(" ".join(filter(_MAKES_DATASET.fullmatch, known_kinds())), shape=fixed())
define("GeneratorDataset", channels=channels.shared("generator"), shape=fixed())
define("GeneratorDatasetRegion", channels=channels.shared("generator"))
define(
    "DatasetCardinality DummyMemoryCache DummySeedGenerator DummyIterationCounter", shape=fixed()
)

define("Iterator IteratorV2", effect=Effect.ALLOCATE, shape=fixed())
define(
    "AnonymousIterator AnonymousIteratorV2 AnonymousIteratorV3 AnonymousMultiDeviceIterator"
    " AnonymousMultiDeviceIteratorV3 MultiDeviceIterator OneShotIterator",
    shape=fixed(),
)
define("MakeIterator", traits.SETS_UP)
define("MultiDeviceIteratorInit", traits.SETS_UP, shape=fixed())
define(
    "IteratorFromStringHandle IteratorFromStringHandleV2 MultiDeviceIteratorFromStringHandle",
    traits.LOOKS_UP_HANDLE,
    shape=fixed(),
)
define(
    "IteratorToStringHandle MultiDeviceIteratorToStringHandle",
    traits.INSPECTS_HANDLE,
    shape=fixed(),
)
define("SerializeIterator", traits.INSPECTS_HANDLE)

define("IteratorGetNext IteratorGetNextSync", traits.GIVES_DATA, shape=declared)
define(
    "DatasetToSingleElement MultiDeviceIteratorGetNextFromShard ReduceDataset",
    traits.GIVES_DATA,
    shape=declared_by("output_shapes"),
)
define("IteratorGetNextAsOptional", traits.GIVES_DATA, shape=fixed())
