"""What a module says about the GPUs that its ops could run on."""

import re

from partitioner.dialects import device, tf
from partitioner.dialects.device_names import DEVICES, listed_names, parse_device
from partitioner.ir import Attr, Module, Operation
from partitioner.ir.attributes import Opaque

_MAJOR_VERSION = re.compile(r"\bcc_major\s*=\s*(\d{1,9})")


def gpu_generations(module: Module) -> list[int]:
    """The major compute capability of each GPU in `tf.devices`, or 0 if it is not given."""
    facts = module.attrs.dictionary(DEVICES)
    names = dict.fromkeys(listed_names(module))
    return [_generation(facts.get(name, "")) for name in names if _type_of(name) == "GPU"]


def device_type(op: Operation) -> str | None:
    """The type of device that the op, or a cluster or launch around it, is bound to."""
    holder: Operation | None = op
    while holder is not None:
        attrs = holder.attrs
        if tf.OUTSIDE_TAG in attrs:
            return "CPU"
        if tf.is_tagged(attrs) or tf.DEVICE_TYPE_TAG in attrs:
            return attrs.string(tf.DEVICE_TYPE_TAG) or "TPU"
        if found := _type_of(tf.device_of(holder)):
            return found
        holder = holder.enclosing(*device.REGION_OPS)
    return None


def _type_of(name: str) -> str | None:
    parsed = parse_device(name)
    return parsed.type if parsed else None


def _generation(facts: Attr) -> int:
    found = _MAJOR_VERSION.search(facts.text) if isinstance(facts, Opaque) else None
    return int(found[1]) if found else 0
