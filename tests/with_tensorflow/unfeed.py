"""Copies a traced program, with a signature that does not feed one of its constants.

    python unfeed.py FOLDER NAME TENSOR TARGET

The simulator feeds random numbers. A constant that must be positive, such as a variance, then makes
the original graph compute NaN, and nothing can be compared with that.
"""

import gzip
import json
import shutil
import sys
from pathlib import Path


def main(folder, name, tensor, target):
    Path(target).mkdir(exist_ok=True)
    shutil.copyfile(Path(folder, f"{name}.pb.gz"), Path(target, f"{name}.pb.gz"))
    file = f"{name}.signature.json.gz"
    signature = json.loads(gzip.decompress(Path(folder, file).read_bytes()))
    signature["inputs"] = [each for each in signature["inputs"] if each["name"] != tensor]
    Path(target, file).write_bytes(gzip.compress(json.dumps(signature).encode()))


if __name__ == "__main__":
    main(*sys.argv[1:])
