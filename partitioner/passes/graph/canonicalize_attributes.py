from dataclasses import dataclass

from partitioner.dialects import tf
from partitioner.dialects.device_names import parse_device
from partitioner.ir import Attrs, Module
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
    plain = attrs.without(tf.LEGACY_CLUSTER_TAG, _MUST_COMPILE)
    if tf.LEGACY_CLUSTER_TAG in attrs:
        tag = attrs[tf.LEGACY_CLUSTER_TAG]
        return plain.updated({tf.CLUSTER_TAG: tag, tf.DEVICE_TYPE_TAG: "TPU"})
    if attrs.flag(_MUST_COMPILE):
        device = parse_device(attrs.string(tf.DEVICE))
        return plain.updated({tf.DEVICE_TYPE_TAG: (device.type if device else None) or ""})
    return plain
