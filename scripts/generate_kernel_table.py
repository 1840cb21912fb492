#!/usr/bin/env python3
"""Writes partitioner/ops/kernel_table.json from an installed TensorFlow wheel.

Run it after generate_op_table.py, with g++ and a Python that has the wheel pinned in
requirements/tensorflow.txt. partitioner/ops/kernels.py says what the table means.
"""

import ctypes
import importlib
import importlib.util
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
DIALECTS = HERE.parent / "partitioner/dialects"

# The wheel holds XLA's kernels for all targets, but registers only the CPU as a backend.
MISSING_BACKENDS = {
    "TPU": ("core/tpu/tpu_defs.h", "kTpuAllTypes"),
    "GPU": ("compiler/tf2xla/xla_op_registry.h", "kGpuAllTypes"),
}
# Only a TPU build links their kernels, or a pass replaces them before any kernel is chosen.
BEYOND_THE_WHEEL = re.compile(
    "TPU|Tpu|Xla|feed|Prelinearize|CooTensor|DedupData|GlobalIterId|GlobalCore|WorkerHeartbeat"
    "|DTensor|ToMesh|Relayout|AccumulateNV2|MlirPassthroughOp"
)


def load_probe(include: Path) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/probe.so"
        flags = ["-std=c++17", "-shared", "-fPIC", f"-I{include}", "-o", library]
        package = include.parent
        links = ["-l:libtensorflow_cc.so.2", "-l:libtensorflow_framework.so.2"]
        paths = [f"-L{package}", f"-Wl,-rpath,{package}"]
        subprocess.run(["g++", HERE / "kernel_probe.cc", *flags, *paths, *links], check=True)
        return ctypes.CDLL(library)


def add_backends(probe: ctypes.CDLL, include: Path) -> None:
    from tensorflow.core.framework import types_pb2

    for target, (header, constant) in MISSING_BACKENDS.items():
        text = (include / "tensorflow" / header).read_text()
        names = re.findall(r"DT_\w+", text.split(f"{constant} =")[1].split(";")[0])
        types = (ctypes.c_int * len(names))(*map(types_pb2.DataType.Value, names))
        probe.add_backend(f"XLA_{target}_JIT".encode(), types, len(names))


def registered_kernels() -> dict[str, dict[str, list[dict[str, str]]]]:
    """By op and target, the kernels: each lists the dtypes that its type attributes may have."""
    from tensorflow.python.framework import dtypes, kernels

    found: dict[str, dict[str, list[dict[str, str]]]] = {}
    for kernel in kernels.get_all_registered_kernels().kernel:
        if target := re.fullmatch(r"XLA_(\w+)_JIT", kernel.device_type):
            allowed = {
                each.name: " ".join(
                    sorted({dtypes.as_dtype(t).name for t in each.allowed_values.list.type})
                )
                for each in kernel.constraint
            }
            found.setdefault(f"tf.{kernel.op}", {}).setdefault(target[1], []).append(allowed)
    return found


def constant_inputs(probe: ctypes.CDLL, kind: str, info: dict[str, Any]) -> list[str]:
    """The inputs that the op's XLA kernel is registered to read at compile time."""
    probe.needs_constant.restype = ctypes.c_bool
    names = [each["name"] for each in info.get("inputs", [])]
    return [name for name in names if probe.needs_constant(kind[3:].encode(), name.encode())]


def runs_on_host() -> set[str]:
    from tensorflow.python.framework import kernels

    importlib.import_module("tensorflow.python.framework.test_ops")  # The op table has these too.
    registered = kernels.get_all_registered_kernels().kernel
    return {f"tf.{each.op}" for each in registered if each.device_type in ("CPU", "DEFAULT")}


def lowered_by_bridge(op_table: dict[str, Any]) -> set[str]:
    """The ops that TensorFlow's marking pass leaves on the device."""
    from tensorflow.python import pywrap_mlir

    ops = ""
    for kind, info in op_table.items():
        # The printer names the results that an op is declared to have, so they must exist.
        results = (
            info["dialect"]["results"][0] if "dialect" in info else len(info.get("outputs", []))
        )
        ops += f'"{kind}"() : () -> ({", ".join(["tensor<f32>"] * results)})\n'
    cluster = f'"tf_device.cluster"() ({{\n{ops}}}) {{allow_soft_placement = true}} : () -> ()'
    marked = pywrap_mlir.experimental_run_pass_pipeline(
        cluster, "tf-mark-ops-for-outside-compilation", False
    )
    return set(op_table) - set(re.findall(r'"(tf\.[^"]+)".*_xla_outside_compilation', marked))


def main() -> None:
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    spec = importlib.util.find_spec("tensorflow")
    assert spec is not None and spec.origin is not None
    include = Path(spec.origin).with_name("include")
    probe = load_probe(include)
    add_backends(probe, include)
    probe.register_kernels_and_pass()
    op_table = json.loads((DIALECTS / "op_table.json").read_text())
    kernels, lowered = registered_kernels(), lowered_by_bridge(op_table)

    dtype_sets: dict[str, int] = {}
    ops: dict[str, Any] = {}
    known = kernels.keys() | lowered | (runs_on_host() & op_table.keys())
    defined = {kind for kind, info in op_table.items() if info.get("has_op_def")}
    nowhere = {kind for kind in defined - known if not BEYOND_THE_WHEEL.search(kind)}
    for kind in sorted(known | nowhere):
        ops[kind] = {"lowered": True} if kind in lowered else {}
        if kind in nowhere:
            ops[kind]["host"] = False
        if constants := constant_inputs(probe, kind, op_table.get(kind, {})):
            ops[kind]["constants"] = constants
        for target, each in sorted(kernels.get(kind, {}).items()):
            ops[kind].setdefault("kernels", {})[target] = [
                {name: dtype_sets.setdefault(dtypes, len(dtype_sets)) for name, dtypes in kernel}
                for kernel in sorted(sorted(kernel.items()) for kernel in each)
            ]
    sets = ",\n".join(map(json.dumps, dtype_sets))
    lines = ",\n".join(f'"{k}":{json.dumps(v, separators=(",", ":"))}' for k, v in ops.items())
    text = f'{{"dtype_sets":[\n{sets}\n],"ops":{{\n{lines}\n}}}}\n'
    (DIALECTS.with_name("ops") / "kernel_table.json").write_text(text)


if __name__ == "__main__":
    main()
