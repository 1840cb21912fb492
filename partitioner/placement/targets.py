"""The description of targets: what the option `targets` holds, and what it means."""

import difflib
import re
from collections.abc import Iterable
from typing import Annotated, NamedTuple

import msgspec

from partitioner.diagnostics import GraphError, UsageError, quote
from partitioner.dialects.device_names import canonical_device, parse_device
from partitioner.dialects.op_table import known_kinds, op_info
from partitioner.json_keys import search_keys
from partitioner.placement.groups import GROUPS

_Speed = Annotated[float, msgspec.Meta(ge=1e-9, le=1e12)]
_Cost = Annotated[float, msgspec.Meta(ge=0, le=1e18)]
_Size = Annotated[int, msgspec.Meta(ge=1)]
_MOST_TARGETS = 8
"""The proposal is tried once for each."""

DTYPES = {
    "bool": "i1",
    "half": "f16",
    "bfloat16": "bf16",
    "complex64": "complex<f32>",
    "complex128": "complex<f64>",
    **{f"float{bits}": f"f{bits}" for bits in (16, 32, 64)},
    **{f"int{bits}": f"i{bits}" for bits in (4, 8, 16, 32, 64)},
    **{f"uint{bits}": f"ui{bits}" for bits in (4, 8, 16, 32, 64)},
    **{name: name for name in ("string", "variant", "qint8", "quint8", "qint32")},
}
"""TensorFlow's names, and MLIR's for the same."""


class Target(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Costs are in the time that a device of speed 1 takes for one addition."""

    name: Annotated[str, msgspec.Meta(min_length=1, max_length=100)]
    device: str = ""
    host: bool = False
    """The host holds the inputs and the results, and runs whatever no other target does."""
    ops: tuple[str, ...] = ()
    except_ops: tuple[str, ...] = ()
    dtypes: tuple[str, ...] | None = None
    speed: _Speed = 1
    transfer_cost: _Cost = 2
    """For each byte that is copied between the target and the host."""
    transfer_latency: _Cost = 50_000
    """For each such copy."""
    min_cluster_size: _Size = 1
    max_cluster_size: _Size | None = None


BUILT_IN = {
    "tpu": Target("tpu", "/device:TPU:0", ops=("tpu",), speed=100),
    "gpu": Target("gpu", "/device:GPU:0", ops=("gpu",), speed=50),
    "cpu": Target("cpu", "/device:CPU:0", host=True),
}


class Description(NamedTuple):
    targets: list[Target]
    """The host, and then the others from the fastest to the slowest."""
    ignore_costs: bool


class _Document(msgspec.Struct, forbid_unknown_fields=True):
    targets: Annotated[
        list[str | dict[str, object]], msgspec.Meta(min_length=1, max_length=_MOST_TARGETS)
    ]
    ignore_costs: bool = False


def read_description(text: str) -> Description:
    """Reads JSON, or names of built-in targets with commas between them."""
    text = text.removeprefix("\ufeff").strip() or "tpu"
    if not text.startswith(("{", "[")):
        document = _Document([name.strip() for name in text.split(",", _MOST_TARGETS)])
    else:
        try:
            whole = text if text.startswith("{") else f'{{"targets":{text}}}'
            document = msgspec.json.decode(whole, type=_Document)
            search_keys(whole.encode())
        except GraphError as error:
            raise _bad("has a key twice", f"{error} Keep one.") from None
        except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
            fix = 'Give an object such as {"targets": ["tpu", "cpu"], "ignore_costs": false}.'
            raise _bad(f"cannot be read: {quote(str(error))}", fix) from error
    targets = [_target(entry, index) for index, entry in enumerate(document.targets)]
    if not any(each.host for each in targets):
        targets.append(BUILT_IN["cpu"])
    if sum(each.host for each in targets) > 1:
        raise _bad("has several hosts", "Set `host` on one target. The built-in `cpu` has it.")
    for what in ("name", "device"):
        values = [getattr(each, what) for each in targets]
        if twice := [each for each in values if values.count(each) > 1]:
            fix = f"Give each its own {what}. Without a host, the built-in `cpu` is added."
            raise _bad(f"has two targets with the {what} {quote(twice[0])}", fix)
    targets.sort(key=lambda each: (not each.host, -each.speed))
    return Description(targets, document.ignore_costs)


def _target(entry: str | dict[str, object], index: int) -> Target:
    if isinstance(entry, str):
        if entry.lower() not in BUILT_IN:
            fix = f"Choose from {', '.join(BUILT_IN)}, or describe the target in JSON."
            raise _bad(f"names {quote(entry)}, which is no built-in target", fix)
        return BUILT_IN[entry.lower()]
    name = entry.get("name")
    base = BUILT_IN.get(name.lower()) if isinstance(name, str) else None
    try:
        target = msgspec.convert({**(msgspec.to_builtins(base) if base else {}), **entry}, Target)
    except msgspec.ValidationError as error:
        fix = f"The fields of a target are {', '.join(Target.__struct_fields__)}."
        raise _bad(f"has a fault in target {index}: {quote(str(error))}", fix) from error
    label = quote(target.name)
    device = canonical_device(target.device or f"/device:{target.name.upper()}:0")
    parsed = parse_device(device)
    if parsed is None or parsed.type is None:
        problem = f"gives {label} the device {quote(device)}, which names no device"
        raise _bad(problem, "Set `device` to a name such as /device:GPU:1.")
    limits = (target.ops, target.except_ops, target.dtypes, target.min_cluster_size)
    if target.host and limits != ((), (), None, 1):
        fix = "Remove its ops, except_ops, dtypes and min_cluster_size."
        raise _bad(f"limits the host {label}, which must run what no other target does", fix)
    if not target.host and not target.ops:
        raise _bad(f"gives {label} no `ops`", f"List ops, or some of {', '.join(_SETS)}.")
    if target.min_cluster_size > (target.max_cluster_size or target.min_cluster_size):
        problem = f"gives {label} a min_cluster_size above its max_cluster_size"
        raise _bad(problem, "Lower the one or raise the other.")
    return msgspec.structs.replace(
        target,
        device=device,
        ops=tuple(_op_name(each, _SETS) for each in target.ops),
        except_ops=tuple(_op_name(each, GROUPS) for each in target.except_ops),
        dtypes=target.dtypes and tuple(map(_dtype, target.dtypes)),
    )


_SETS = (*GROUPS, *BUILT_IN)


def _op_name(name: str, sets: Iterable[str]) -> str:
    """A name with a dot is taken as it is, so that custom ops can be listed."""
    if (group := re.sub("[ -]", "_", name)) in sets:
        return group
    if "." in name:
        return name
    if op_info(f"tf.{name}") is not None:
        return f"tf.{name}"
    known = [*sets, *[each.removeprefix("tf.") for each in known_kinds()]]
    close = difflib.get_close_matches(name[:100], known, n=1, cutoff=0.8)
    fix = f"Name an op of TensorFlow, a custom op as tf.MyOp, or one of {', '.join(sets)}."
    fix = f"Did you mean {quote(close[0])}?" if close else fix
    raise _bad(f"lists {quote(name)}, which is no op and no group of ops", fix)


def _dtype(name: str) -> str:
    if name not in DTYPES and name not in DTYPES.values():
        raise _bad(f"lists {quote(name)}, which is no dtype", f"Choose from {', '.join(DTYPES)}.")
    return DTYPES.get(name, name)


def _bad(problem: str, fix: str) -> UsageError:
    return UsageError("bad-targets", f"The option `targets` {problem}.", fix)
