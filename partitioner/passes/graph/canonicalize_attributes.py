from dataclasses import dataclass

from partitioner.dialects import tf
from partitioner.dialects.device_names import parse_device
from partitioner.ir import Attrs, Module, attrs_of
from partitioner.ir.rewrite import map_attrs
from partitioner.passes.base import Context, Pass

_MUST_COMPILE = "_XlaMustCompile"


@dataclass(frozen=True)
class CanonicalizeAttributes(Pass):
    """Spells the requests for replication and compilation in one way.

    `_tpu_replicate`, which is all that traced graphs carry, becomes `_replication_info` and
    `_xla_compile_device_type = "TPU"`. `_XlaMustCompile = true` becomes
    `_xla_compile_device_type`, with the type of the op's device.
    """

    name = "tf-canonicalize-compile-and-replicate-attributes"

    def run(self, module: Module, context: Context) -> None:
        for function in module.functions:
            function.attrs = _canonical(function.attrs)
            for block in function.body.blocks():
                map_attrs(block.ops, _canonical)


def _canonical(attrs: Attrs) -> Attrs:
    if tf.LEGACY_CLUSTER_TAG not in attrs and _MUST_COMPILE not in attrs:
        return attrs
    entries = dict(attrs)
    entries.pop(_MUST_COMPILE, None)
    if tf.LEGACY_CLUSTER_TAG in attrs:
        entries[tf.CLUSTER_TAG] = entries.pop(tf.LEGACY_CLUSTER_TAG)
        entries[tf.DEVICE_TYPE_TAG] = "TPU"
    elif attrs.flag(_MUST_COMPILE):
        device = parse_device(attrs.string(tf.DEVICE))
        entries[tf.DEVICE_TYPE_TAG] = (device.type if device else None) or ""
    return attrs_of(entries)
