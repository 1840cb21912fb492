"""Checks that TensorFlow's next stage takes what a running service makes of traced models.

    python tests/with_tensorflow/next_stage.py --url URL --workloads DIR [NAME ...]

For each DIR/NAME.mlir.gz that has a TPU cluster, TensorFlow must lower our output to compile and
execute ops. If a replica has several cores, the shardings must also equal those of its own bridge.
"""

import argparse
import re
import subprocess
import sys
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from benchmarks.reference import tf_reference

NEXT_STAGE = "tfrt-lower-cluster-to-runtime-ops-tpu"
HOST = "/job:localhost/replica:0/task:0/device:"
STRING = r'"(?:[^"\\]|\\.)*"'


class Failed(Exception):
    pass


def post(url, source, pipeline):
    query = urllib.parse.urlencode({"pipeline": pipeline, "format": "mlir"})
    headers = {"Content-Type": "text/x-mlir"}
    request = urllib.request.Request(f"{url}/v1/partition?{query}", source.encode(), headers)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(request, timeout=300) as response:
            return response.read().decode()
    except urllib.error.HTTPError as error:
        raise Failed(f"status {error.code}: {error.read().decode(errors='replace')}") from None


def tensorflow(text, passes):
    """Runs in a child process, because TensorFlow aborts on some inputs."""
    command = [sys.executable, tf_reference.__file__, "-", "-p", passes]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode:
        raise Failed(f"TensorFlow's {passes} ends with {done.returncode}: {done.stderr}")
    return done.stdout


def with_devices(text, source):
    """Adds one host with eight cores, or with one for each replica if there is no topology."""
    replicas = int(re.search(r"num_replicas = (\d+)", source)[1])
    cores = range(replicas if 'topology = ""' in source else 8)
    devices = ["CPU:0", "TPU_SYSTEM:0", *[f"TPU:{core}" for core in cores]]
    names = ", ".join(f'"{HOST}{each}"' for each in devices)
    return text.replace("module attributes {", f"module attributes {{tf.devices = [{names}], ", 1)


def shardings(printed):
    """The shardings of each cluster's inputs and outputs, as TensorFlow printed them.

    The two bridges order a cluster's values differently, so a variable is known by its handle. The
    other values are compared as a sorted list.
    """
    handles = dict(re.findall(r'(%\w+) = "tf.ReadVariableOp"\((%arg\d+)\)', printed))
    found = []
    for call in re.finditer(r'"tf_device.cluster_func"\(([^)]*)\)(.*)', printed):
        inputs, outputs = (
            re.findall(STRING, re.search(rf"{side}_configuration = \[({STRING}|, )*\]", call[2])[0])
            for side in ("input_sharding", "output_sharding")
        )
        names = [handles.get(each, "") for each in call[1].split(", ")]
        is_spmd = "use_spmd_for_xla_partitioning = true" in call[2]
        found.append((sorted(zip(names, inputs, strict=False)), sorted(outputs), is_spmd))
    return found


def check(url, source, pipeline):
    ours = post(url, source, pipeline)
    lowered = tensorflow(with_devices(ours, source), NEXT_STAGE)
    if "tf_device.cluster" in lowered or '"tf.TPUExecute' not in lowered:
        raise Failed("the next stage left a cluster, or made no execute op")
    if re.search(r"num_cores_per_replica = (?!1\b)", source):
        got, wanted = shardings(tensorflow(ours, "none")), shardings(tensorflow(source, "bridge"))
        if got != wanted:
            raise Failed(f"the shardings are {got}, and TensorFlow's are {wanted}")


def parser_for(description):
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--url", required=True)
    parser.add_argument("--workloads", required=True, type=Path)
    parser.add_argument("names", nargs="*")
    return parser


def check_each(args, check_one):
    """The exit status, once each TPU model is checked. A check may return a summary."""
    named = [args.workloads / f"{name}.mlir.gz" for name in args.names]
    passed = failed = 0
    for path in named or sorted(args.workloads.glob("*.mlir.gz")):
        source = tf_reference.read(path)
        # TensorFlow's bridge, which some checks compare with, does not take TF1's control flow.
        if "tf.TPUReplicateMetadata" not in source or "tf_executor.Merge" in source:
            continue
        try:
            summary = check_one(source)
        except Failed as error:
            failed += 1
            print(f"FAIL {path.name}: {str(error)[:1000]}", flush=True)
        else:
            passed += 1
            print(f"ok   {path.name}" + (f": {summary}" if summary else ""), flush=True)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--pipeline", default="bridge")
    args = parser.parse_args()
    return check_each(args, lambda source: check(args.url, source, args.pipeline))


if __name__ == "__main__":
    sys.exit(main())
