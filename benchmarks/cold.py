"""Times a cold `tpu-partitioner run` against a cold script that calls TensorFlow's bridge.

    python -m benchmarks.cold COMMAND PYTHON

COMMAND is an installed `tpu-partitioner`, and PYTHON an interpreter that has TensorFlow.
"""

import argparse
import os
import statistics
import subprocess
import time

from benchmarks.race import MODELS

RESNET = MODELS / "resnet50_train.mlir.gz"

SCRIPT = """
import gzip, sys
import tensorflow as tf
text = gzip.open(sys.argv[1], "rt").read()
print(tf.mlir.experimental.run_pass_pipeline(text, "tf-replicated-clustering-bridge-v2"))
"""


def seconds(*command: object) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command")
    parser.add_argument("python")
    args = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    runs = [
        (seconds(args.command, "run", RESNET), seconds(args.python, "-c", SCRIPT, RESNET))
        for _ in range(7)
    ]
    ours, theirs = map(statistics.median, zip(*runs, strict=True))
    print(f"ours {ours:.3f} s  TensorFlow {theirs:.3f} s  ratio {theirs / ours:.1f}")


if __name__ == "__main__":
    main()
