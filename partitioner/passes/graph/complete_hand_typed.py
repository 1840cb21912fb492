import difflib
from dataclasses import dataclass

from partitioner.diagnostics import count, quote
from partitioner.dialects import tf
from partitioner.dialects.op_table import known_kinds, op_info
from partitioner.dialects.protos import parse_message
from partitioner.formats.graphdef import marks
from partitioner.ir import Attr, Attrs, Module, Operation
from partitioner.ir.rewrite import map_attrs
from partitioner.ops import Effect, effect_of
from partitioner.passes.base import Context, Pass
from partitioner.passes.clustering.tags import NEVER_MEMBERS

_MOST_SUGGESTIONS = 10
"""Each one searches the whole op table."""


@dataclass(frozen=True)
class CompleteHandTyped(Pass):
    """Takes a graph as a person would type it.

    A TPUReplicateMetadata op gets the defaults of the attributes that it omits, so that every
    cluster states them. An op of its function that has `_replication_info` and no
    `_xla_compile_device_type` is compiled for the TPU. An op that TensorFlow does not have is kept,
    with one warning a kind, unless its OpDef came with the GraphDef.
    """

    name = "complete-hand-typed"

    def run(self, module: Module, context: Context) -> None:
        kinds = module.body.possible_kinds()
        wanted = [kind for kind in kinds if effect_of(kind) is Effect.UNREGISTERED]
        if wanted:
            defined = _custom_kinds(module)
            wanted = [kind for kind in wanted if kind not in defined]
        unknown: dict[str, list[Operation]] = {}
        for op in [op for each in module.functions for op in each.body.find(tf.METADATA, *wanted)]:
            if op.kind == tf.METADATA:
                op.attrs = op.attrs.updated({**_metadata_defaults(), **op.attrs})
            else:
                unknown.setdefault(op.kind, []).append(op)
        for function in (each for each in module.functions if each.body.find(tf.METADATA)):
            for block in function.body.blocks():
                map_attrs(
                    [op for op in block.ops if op.kind not in NEVER_MEMBERS], _with_device_type
                )
        for index, (kind, some) in enumerate(unknown.items()):
            candidates = known_kinds() if index < _MOST_SUGGESTIONS else []
            close = difflib.get_close_matches(kind[:100], candidates, n=1, cutoff=0.85)
            context.warn(
                "unknown-op",
                f"{quote(kind)} is not an op that TensorFlow has. It is kept as it is:"
                f" {count(len(some), 'node')}, starting with {some[0].label}.",
                f"Did you mean {quote(close[0])}?"
                if close
                else "If it has no effects, give it `is_stateless = true` so that it may move.",
                *some,
            )


def _with_device_type(attrs: Attrs) -> Attrs:
    if tf.CLUSTER_TAG in attrs and tf.DEVICE_TYPE_TAG not in attrs:
        return attrs.updated({tf.DEVICE_TYPE_TAG: "TPU"})
    return attrs


def _custom_kinds(module: Module) -> set[str]:
    data = module.attrs.data(marks.PREFIX + marks.OP_DEFS)
    op_list = parse_message("tensorflow.OpList", data) if data else None
    return set() if op_list is None else {f"tf.{each.name}" for each in op_list.op}


def _metadata_defaults() -> dict[str, Attr]:
    info = op_info(tf.METADATA)
    assert info is not None
    defaults = {name: each.default for name, each in info.attrs.items() if each.optional}
    return {name: tuple(v) if isinstance(v, list) else v for name, v in defaults.items()}
