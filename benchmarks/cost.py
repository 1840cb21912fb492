"""Holds each cluster's reported cost against XLA's own figures on a CPU, as a Markdown table.

python -m benchmarks.cost --jax PYTHON --cache DIR FILE...

PYTHON has jax 0.10.2. XLA compiles each file once: its figures stay in DIR, under the file's name.
"""

import argparse
import gzip
import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import partitioner
from partitioner import Options
from partitioner.formats.detect import read_module

HERE = Path(__file__).resolve().parent
_ALL_TO_ALL = re.compile(r'"tf.AllToAll"\((\S+), (\S+)\) <\{(.*?)\}>.* : \((\S+), \S+\)')
_SEND = re.compile(r'"stablehlo\.send"\(\S+, (\S+)\) .*')
_RECEIVE = re.compile(r'(%\w+):2 = "stablehlo\.recv"\((\S+)\) .*-> \((tensor<.*>), !.*')


class NotCompiledError(Exception):
    pass


def _run(command: list[str], text: str) -> str:
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode:
        raise NotCompiledError(done.stderr.strip()[-2000:])
    return done.stdout


def _tensorflow(text: str, passes: str) -> str:
    return _run([sys.executable, str(HERE / "reference/tf_reference.py"), "-", "-p", passes], text)


def _all_to_all(match: re.Match[str]) -> str:
    """TensorFlow legalizes this op with a kernel that only a TPU has."""
    value, groups, attrs, type = match.groups()
    constant = re.escape(groups) + r' = "tf.Const"\(\) <\{value = (dense<[^>]*> : tensor<\w+)xi32>'
    listed = re.findall(constant, match.string[: match.start()])[-1]
    attrs += f", replica_groups = {listed}xi64>"
    return f'"stablehlo.all_to_all"({value}) <{{{attrs}}}> : ({type})'


def _stablehlo(program: str) -> str:
    """A CPU has no host transfers, so barriers stand in for them and keep their buffers."""
    program = _ALL_TO_ALL.sub(_all_to_all, program)
    text = _tensorflow(program, "tf-shape-inference,tf-to-hlo,hlo-legalize-to-stablehlo")
    text = _SEND.sub(r"stablehlo.after_all \1 : !stablehlo.token", text)
    return _RECEIVE.sub(
        r"\1_zeros = stablehlo.constant dense<0.0> : \3\n"
        r"\1:2 = stablehlo.optimization_barrier \1_zeros, \2 : \3, !stablehlo.token",
        text,
    )


def _variable_shapes(path: Path, name: str) -> str:
    """The option `shapes` for a GraphDef, from the signature that lies beside it."""
    signature = path.with_name(f"{name}.signature.json.gz")
    if ".pb" not in path.suffixes or not signature.exists():
        return ""
    inputs = json.loads(gzip.decompress(signature.read_bytes()))["inputs"]
    shapes = {each["name"]: each["variable"]["shape"] for each in inputs if "variable" in each}
    return ",".join(f"{name}={'x'.join(map(str, shape))}" for name, shape in shapes.items())


def _first_cluster(data: bytes, options: Options) -> Any:
    return json.loads(partitioner.partition(data, options).body)["report"]["clusters"][0]


def _xla_figures(data: bytes, options: Options, jax: str) -> dict[str, Any]:
    try:
        lowering = replace(options, pipeline="runtime", format="mlir")
        lowered = partitioner.partition(data, lowering).body
        module = read_module(lowered, "", Options(), partitioner.Limits(), [])
        compiles = module.body.find("tf._TPUCompileMlir")
        if not compiles:
            raise NotCompiledError("it has no compile op")
        attrs = compiles[0].attrs
        counts = [str(_first_cluster(data, options)["replicas"]), str(len(compiles[0].results) - 1)]
        command = [jax, str(HERE / "xla_figures.py"), *counts]
        return dict(json.loads(_run(command, _stablehlo(attrs.string("mlir_module")))))
    except (NotCompiledError, partitioner.PartitionError) as error:
        return {"error": str(error)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--jax", required=True)
    parser.add_argument("--cache", required=True, type=Path)
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    print("| program | FLOPs | ÷ XLA's | XLA's bytes | lower bound ÷ XLA's | peak ÷ XLA's |")
    print("|---|--:|--:|--:|--:|--:|")
    for path in args.files:
        name, data = path.name.partition(".")[0], path.read_bytes()
        data = gzip.decompress(data) if path.suffix == ".gz" else data
        options = Options(topology="v3-8", shapes=_variable_shapes(path, name), check=False)
        kept = args.cache / f"{name}.json"
        if not kept.exists():
            kept.write_text(json.dumps(_xla_figures(data, options, args.jax)))
        xla = json.loads(kept.read_text())
        if "error" in xla:
            print(f"| {name} | not compiled | | | | |", flush=True)
            continue
        cost = _first_cluster(data, options)["cost"]
        total, memory = xla["boundary"] + xla["temporary"], cost["memory"]
        print(
            f"| {name} | {cost['flops']:,} | {cost['flops'] / max(xla['flops'], 1):.2f} | {total:,}"
            f" | {memory['lower_bound'] / total:.2f} | {memory['peak'] / total:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
