"""Which op XLA can compile for which target. scripts/generate_kernel_table.py writes the table.

The kernels are those of TensorFlow's registry for `XLA_TPU_JIT`, `XLA_GPU_JIT` and `XLA_CPU_JIT`.
The CPU wheel registers only the last, so the script registers the other two backends with the
dtypes that the wheel's headers give them. Kernels that only a TPU build links (collectives, feeds,
embeddings) are not in that registry. For those, and for ops that the bridge rewrites or folds, the
table holds the verdict of TensorFlow's own marking pass, which knows no dtypes.

Every op that TensorFlow defines is in the table, except those that only a TPU build can judge.
"""

import functools
from pathlib import Path
from typing import Literal

import msgspec

from partitioner.dialects import tf
from partitioner.dialects.op_table import ArgumentInfo, op_info
from partitioner.ir import Operation, Type
from partitioner.ir.types import named_type
from partitioner.ops import traits

Target = Literal["TPU", "GPU", "CPU"]

_STRUCTURE = traits.CALLER | {tf.IF_REGION, tf.CASE_REGION, tf.WHILE_REGION, tf.YIELD}
_TAKE_STRINGS = (tf.CONST, "tf.Assert")
"""The compiler drops an Assert, and with it the constants of its message."""
_REWRITTEN = ("resource", "variant")
"""Handles and lists are rewritten into tensors before a kernel is chosen."""


class _Entry(msgspec.Struct, frozen=True):
    lowered: bool = False
    kernels: dict[str, list[dict[str, int]]] = {}
    """By target. A kernel gives each type attribute an index into `dtype_sets`."""
    constants: tuple[str, ...] = ()
    host: bool = True


class _Table(msgspec.Struct, frozen=True):
    dtype_sets: list[str]
    ops: dict[str, msgspec.Raw]


@functools.cache
def _table() -> _Table:
    data = Path(__file__).with_name("kernel_table.json").read_bytes()
    return msgspec.json.decode(data, type=_Table)


@functools.lru_cache(maxsize=4096)
def _entry(kind: str) -> _Entry | None:
    entry = _table().ops.get(kind)
    return None if entry is None else msgspec.json.decode(entry, type=_Entry)


@functools.cache
def _dtypes(index: int) -> frozenset[str]:
    """As `Type.dtype` spells them, in lower case."""
    names = _table().dtype_sets[index].replace("float", "f").replace("_", "").split()
    return frozenset(named_type(f"!tf_type.{name}").dtype for name in names)


def is_lowered(kind: str) -> bool:
    """Whether TensorFlow's marking pass leaves the op on the device, strings aside."""
    entry = _entry(kind)
    return entry is not None and entry.lowered


def constant_inputs(kind: str) -> tuple[str, ...]:
    """The names of the inputs that XLA's registry lists as compile-time constants."""
    entry = _entry(kind)
    return () if entry is None else entry.constants


def lacks_host_kernel(kind: str) -> bool:
    """Whether moving the op to the host cannot help, as for one that only a GPU runs."""
    entry = _entry(kind)
    return entry is not None and not entry.host


def holds_string(type: Type) -> bool:
    return type.dtype == "string" or any(each.dtype == "string" for each in type.subtypes)


def has_kernel(op: Operation, target: Target = "TPU") -> bool | None:
    """Whether XLA compiles the op, apart from its regions and callees. None if it is not known."""
    obstacle = missing_kernel(op, target)
    return None if obstacle is None else not obstacle


def missing_kernel(op: Operation, target: Target = "TPU") -> str | None:
    """Like `has_kernel`, as a phrase such as `no TPU kernel for f64`; empty if there is one."""
    operands, results = (
        tuple([v.type.element for v in each]) for each in (op.operands, op.results)
    )
    return _missing(op.kind, operands, results, target)


@functools.lru_cache(maxsize=4096)
def _missing(
    kind: str, operands: tuple[Type, ...], results: tuple[Type, ...], target: Target
) -> str | None:
    entry = _entry(kind)
    if kind in traits.CALLER or kind == tf.YIELD:
        return ""
    if entry is None:
        return None
    kernels = entry.kernels.get(target, [])
    if not kernels and kind not in _STRUCTURE and not (entry.lowered and target == "TPU"):
        return f"no {target} kernel"
    if kind not in _TAKE_STRINGS and any(map(holds_string, operands + results)):
        return f"no {target} kernel for strings"
    info = op_info(kind)
    if info is None or not kernels:
        return ""
    bound = _bind(info.inputs, operands) + _bind(info.outputs, results)
    refused = [
        [
            dtype
            for name, dtype in bound
            if name in each and dtype.lower() not in _dtypes(each[name])
        ]
        for each in kernels
    ]
    return f"no {target} kernel for {min(refused, key=len)[0]}" if all(refused) else ""


@functools.lru_cache(maxsize=4096)
def input_names(kind: str, operands: int) -> tuple[str, ...]:
    """The name of the input that each operand is, or is part of. Empty if that is not known."""
    info = op_info(kind)
    return () if info is None else tuple([each.name for each in _spread(info.inputs, operands)])


def _spread(declared: tuple[ArgumentInfo, ...], count: int) -> list[ArgumentInfo]:
    """One for each of `count` values, or none. Lists are taken to be equally long."""
    is_list = [bool(each.number_attr or each.type_list_attr) for each in declared]
    length = (count - is_list.count(False)) // (sum(is_list) or 1)
    pairs = zip(declared, is_list, strict=True)
    spread = [each for each, many in pairs for _ in range(length if many else 1)]
    return spread if len(spread) == count else []


def _bind(declared: tuple[ArgumentInfo, ...], types: tuple[Type, ...]) -> list[tuple[str, str]]:
    """Pairs of a type attribute and a dtype that it has."""
    names = [each.type_attr or each.type_list_attr for each in _spread(declared, len(types))]
    pairs = zip(names, types, strict=False)
    return [(name, t.dtype) for name, t in pairs if t.dtype not in (*_REWRITTEN, "string")]
