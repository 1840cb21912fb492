#!/usr/bin/env python3
"""Writes partitioner/dialects/op_table.json from an installed TensorFlow wheel.

Run it with a Python that has the wheel pinned in requirements/tensorflow.txt. The facts come
from the op registry, and from the headers of the MLIR dialect that the wheel ships.
"""

import json
import math
import re
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow.core.framework import op_def_pb2
from tensorflow.python.client import pywrap_tf_session
from tensorflow.python.framework import op_def_registry

TARGET = Path(__file__).resolve().parent.parent / "partitioner/dialects/op_table.json"
HEADERS = Path(tf.sysconfig.get_include()) / "tensorflow/compiler/mlir/tensorflow/ir"


def registered_op_defs(extra_names: list[str]) -> dict[str, Any]:
    """The public ops, and the internal ones that have a kernel or a class in the dialect."""
    from tensorflow.python.framework import kernels, test_ops

    buffer = pywrap_tf_session.TF_GetAllOpList()
    names = {
        op.name for op in op_def_pb2.OpList.FromString(pywrap_tf_session.TF_GetBuffer(buffer)).op
    }
    names |= {kernel.op for kernel in kernels.get_all_registered_kernels().kernel}
    # Ops of TensorFlow's own tests, with names such as `A`, are in no user's runtime.
    names -= vars(test_ops).keys()
    found = {name: op_def_registry.get(name) for name in names.union(extra_names)}
    return {name: op_def for name, op_def in found.items() if op_def is not None}


def arity(traits: str, noun: str) -> list[int]:
    """The least and the greatest number of operands or results; -1 for no limit."""
    if exact := re.search(rf"::(?:(Zero){noun}s|(One){noun}\b|N{noun}s<(\d+)>)", traits):
        return [0 if exact[1] else 1 if exact[2] else int(exact[3])] * 2
    least = re.search(rf"AtLeastN{noun}s<(\d+)>", traits)
    return [int(least[1]) if least else 0, -1]


def dialect_ops() -> dict[str, dict[str, Any]]:
    files = ["tf_all_ops.h.inc", "host_runtime/tfrt_ops.h.inc"]
    text = "".join((HEADERS / name).read_text() for name in files)
    ops = {}
    for section in re.split(r"^class \w+GenericAdaptorBase \{", text, flags=re.M)[1:]:
        name = re.search(r'StringLiteral\("tf\.([\w.]+)"\)', section)
        traits = re.search(r"^class \w+ : public ::mlir::Op<.*", section, flags=re.M)
        if name and traits:
            properties = set(re.findall(r"^    using (\w+)Ty = ", section, re.M))
            listed = re.search(r"attrNames\[\] = \{(.*)\}", section)
            attributes = set(re.findall(r'"(\w+)"', listed[1] if listed else ""))
            ops[name[1]] = {
                "operands": arity(traits[0], "Operand"),
                "results": arity(traits[0], "Result"),
                "properties": sorted(properties),
                "derived": sorted(attributes - properties),
                "pure": "AlwaysSpeculatable" in traits[0],
                "has_effect_list": "MemoryEffectOpInterface" in traits[0],
                "same_dtype": bool(re.search(r"SameOperandsAndResult\w*TypeResolveRef", traits[0])),
                "sizes_operands": "AttrSizedOperandSegments" in traits[0],
                "sizes_results": "AttrSizedResultSegments" in traits[0],
                "allocates": bool(re.search("HandleAllocator|UniqueResourceAlloc", traits[0])),
            }
    return ops


def plain(value: Any, kind: str) -> Any:
    """An attribute's default as JSON: dtypes by name, shapes as lists, floats as text."""
    if kind.startswith("list("):
        field = {"int": "i", "float": "f", "string": "s", "bool": "b"}.get(kind[5:-1], kind[5:-1])
        return [element(each, kind[5:-1]) for each in getattr(value.list, field)]
    field = value.WhichOneof("value")
    return element(getattr(value, field), kind) if field else None


def element(value: Any, kind: str) -> Any:
    if kind == "string":
        return value.decode()
    if kind == "type":
        return tf.dtypes.as_dtype(value).name if value else None
    if kind == "shape":
        return None if value.unknown_rank else [dim.size for dim in value.dim]
    if kind == "float":
        return value if math.isfinite(value) else repr(value)
    return value if kind in ("int", "bool") else None


def argument(arg: Any, op_def: Any) -> dict[str, Any]:
    allowed = [arg.type] if arg.type else []
    for attr in op_def.attr:
        if attr.name == arg.type_attr:
            allowed = list(attr.allowed_values.list.type)
    return {
        "name": arg.name,
        "dtype": element(arg.type, "type"),
        "type_attr": arg.type_attr,
        "number_attr": arg.number_attr,
        "type_list_attr": arg.type_list_attr,
        "is_ref": arg.is_ref,
        "only_integers": bool(allowed) and all(tf.as_dtype(each).is_integer for each in allowed),
    }


def attribute(attr: Any) -> dict[str, Any]:
    if not attr.HasField("default_value"):
        return {"kind": attr.type}
    return {"kind": attr.type, "optional": True, "default": plain(attr.default_value, attr.type)}


def sparse(entry: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if value}


def main() -> None:
    dialect = dialect_ops()
    op_defs = registered_op_defs(list(dialect))
    lines = []
    for name in sorted(dialect.keys() | op_defs.keys()):
        entry: dict[str, Any] = {"dialect": sparse(dialect.get(name, {}))}
        if op_def := op_defs.get(name):
            entry |= {
                "has_op_def": True,
                "stateful": op_def.is_stateful,
                "inputs": [sparse(argument(arg, op_def)) for arg in op_def.input_arg],
                "outputs": [sparse(argument(arg, op_def)) for arg in op_def.output_arg],
                "attrs": {attr.name: attribute(attr) for attr in op_def.attr},
            }
        lines.append(f'"tf.{name}":{json.dumps(sparse(entry), separators=(",", ":"))}')
    TARGET.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    print(f"{len(lines)} ops of TensorFlow {tf.__version__}")


if __name__ == "__main__":
    main()
