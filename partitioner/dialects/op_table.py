"""Facts about every TensorFlow op. scripts/generate_op_table.py writes op_table.json."""

import functools
from pathlib import Path
from typing import Any

import msgspec


class ArgumentInfo(msgspec.Struct, frozen=True):
    """An input or output of an OpDef. The `_attr` fields name attributes of the op."""

    name: str
    dtype: str = ""
    type_attr: str = ""
    number_attr: str = ""
    type_list_attr: str = ""
    is_ref: bool = False
    only_integers: bool = False


class AttributeInfo(msgspec.Struct, frozen=True):
    kind: str
    """As in an OpDef: `int`, `float`, `list(shape)` and so on."""
    optional: bool = False
    default: Any = None


class DialectInfo(msgspec.Struct, frozen=True):
    """What TensorFlow's MLIR dialect declares, for the ops that it has a class for."""

    operands: tuple[int, int]
    """The least and the greatest number; -1 for no limit."""
    results: tuple[int, int]
    properties: frozenset[str] = frozenset()
    derived: frozenset[str] = frozenset()
    """Attributes of the OpDef that follow from the operands and results, so MLIR omits them."""
    pure: bool = False
    has_effect_list: bool = False
    same_dtype: bool = False
    allocates: bool = False
    sizes_operands: bool = False
    sizes_results: bool = False
    """Whether the op needs `operandSegmentSizes`, or `resultSegmentSizes`."""


class OpInfo(msgspec.Struct, frozen=True):
    dialect: DialectInfo | None = None
    has_op_def: bool = False
    stateful: bool = False
    inputs: tuple[ArgumentInfo, ...] = ()
    outputs: tuple[ArgumentInfo, ...] = ()
    attrs: dict[str, AttributeInfo] = {}


@functools.cache
def _undecoded() -> dict[str, msgspec.Raw]:
    data = Path(__file__).with_name("op_table.json").read_bytes()
    return msgspec.json.decode(data, type=dict[str, msgspec.Raw])


@functools.lru_cache(maxsize=4096)
def op_info(kind: str) -> OpInfo | None:
    """The entry for an op such as `tf.MatMul`. Entries are decoded on first use."""
    entry = _undecoded().get(kind)
    return None if entry is None else msgspec.json.decode(entry, type=OpInfo)


def known_kinds() -> list[str]:
    return list(_undecoded())
