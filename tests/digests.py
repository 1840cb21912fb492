"""Prints a digest of each answer, so that `diff` shows where two installs disagree.

    python -P tests/digests.py FOLDER ...

It runs every pipeline on each graph in the folders. CI compares the plain and the compiled form.
"""

import hashlib
import sys
from pathlib import Path

from partitioner.diagnostics import PartitionError
from partitioner.driver import partition
from partitioner.options import Options
from partitioner.passes.pipelines import PIPELINES

GRAPHS = (".mlir", ".mlir.gz", ".pb", ".pb.gz", ".graphdef.json.gz")


def digest(data, options):
    try:
        return hashlib.sha256(partition(data, options).body).hexdigest()
    except PartitionError as error:
        return f"refused {hashlib.sha256(repr(error.diagnostics).encode()).hexdigest()}"


def main():
    found = (path for folder in sys.argv[1:] for path in Path(folder).rglob("*"))
    for path in sorted(path for path in found if path.name.endswith(GRAPHS)):
        data = path.read_bytes().partition(b"// ----- ")[0]  # A case's outcome follows its input.
        for pipeline in PIPELINES:
            topology = "v3-8" if pipeline == "runtime" else ""
            options = Options(pipeline=pipeline, topology=topology, full_report=True)
            print(path, pipeline, digest(data, options))


if __name__ == "__main__":
    main()
