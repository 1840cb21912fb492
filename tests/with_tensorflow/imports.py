"""Checks that TensorFlow imports the GraphDefs that we write for traced models.

    python tests/with_tensorflow/imports.py --workloads DIR [NAME ...]

Each DIR/NAME.pb.gz and DIR/NAME.mlir.gz is converted, and lowered by `runtime`. The execute ops
must then be on the devices that TensorFlow's own `runtime` pipeline gives them. A GraphDef's feeds
and fetches are in DIR/NAME.signature.json.gz.
"""

import argparse
import collections
import gzip
import json
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import tensorflow as tf
from next_stage import HOST, Failed, tensorflow
from tensorflow.python.framework.function_def_to_graph import function_def_to_graph

from partitioner.diagnostics import PartitionError
from partitioner.driver import partition
from partitioner.options import Options


def with_devices(text):
    """Without a topology, a cluster must have as many TPUs as replicas."""
    replicas = max(map(int, re.findall(r"num_replicas = (\d+)", text)), default=1)
    cores = 8 if re.search(r'topology = "[^"]', text) else replicas
    names = ["CPU:0", "TPU_SYSTEM:0", *(f"TPU:{core}" for core in range(cores))]
    listed = ", ".join(f'"{HOST}{each}"' for each in names)
    return re.sub(r"module attributes \{", f"\\g<0>tf.devices = [{listed}], ", text, count=1)


def imported(source, pipeline):
    """The nodes, once TensorFlow has checked them and each function's."""
    body = partition(
        source.encode() if isinstance(source, str) else source, Options(pipeline, "graphdef")
    ).body
    graph = tf.compat.v1.GraphDef.FromString(body)
    with tf.Graph().as_default():
        tf.graph_util.import_graph_def(graph, name="")
        for function in graph.library.function:
            function_def_to_graph(function)
    return [*graph.node, *(node for each in graph.library.function for node in each.node_def)]


def executes(nodes):
    return collections.Counter((n.op, n.device) for n in nodes if n.op.startswith("TPUExecute"))


def step_of(path):
    """The options that name a GraphDef's step, which leaves out a TF1 graph's initializers."""
    listed = path.with_name(path.name.replace(".pb.", ".signature.json."))
    signature = json.loads(gzip.decompress(listed.read_bytes()))
    fetches = [*signature["outputs"], *(f"^{each}" for each in signature["control_outputs"])]
    feeds = [each["name"] for each in signature["inputs"]]
    return {"feeds": ",".join(feeds), "fetches": ",".join(fetches)}


def check(path):
    data = gzip.decompress(path.read_bytes())
    imported(data, "none")
    if ".mlir" not in path.name:
        data = partition(data, Options("none", "mlir", **step_of(path))).body
    text = with_devices(data.decode())
    ours = executes(imported(text, "runtime"))
    if ours and ".mlir" in path.name:
        try:
            lowered = tensorflow(text, "runtime")
        except Failed:
            return f"{ours.total()} execute ops; TensorFlow's own pipeline refuses the model"
        theirs = executes(imported(lowered, "none"))
        if ours != theirs:
            raise Failed(f"we have {dict(ours)}, and TensorFlow has {dict(theirs)}")
    return f"{ours.total()} execute ops"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--workloads", type=Path, required=True)
    parser.add_argument("names", nargs="*", default=["*"])
    args = parser.parse_args()
    patterns = [f"{name}.{form}.gz" for name in args.names for form in ("pb", "mlir")]
    paths = sorted(path for each in patterns for path in args.workloads.glob(each))
    failures = 0
    for path in paths:
        try:
            print(f"ok    {path.name}: {check(path)}", flush=True)
        except (Failed, PartitionError, ValueError, tf.errors.OpError) as error:
            failures += 1
            print(f"FAIL  {path.name}: {str(error)[:500]}", flush=True)
    return 1 if failures or not paths else 0


if __name__ == "__main__":
    sys.exit(main())
