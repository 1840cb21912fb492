"""Checks that a running service verifies all of each answer, in the five pipelines.

    python tests/with_tensorflow/verified.py --url URL [--pipeline NAME] DIR [DIR ...]

Each DIR/NAME.pb.gz goes to each pipeline, and DIR/NAME.signature.json.gz has its fetches. A
pipeline may refuse a program for its own reasons, but must take at least one.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

from field_forms import Failed, as_graphdef

PIPELINES = ("partition", "auto", "bridge", "runtime", "flatten")


def send(url, folder, name, pipeline):
    """A program that does not say which TPUs it runs on gets eight."""
    try:
        return as_graphdef(url, folder, name, pipeline=pipeline)
    except Failed as error:
        if "no-tpu-devices" not in str(error):
            raise
    return as_graphdef(url, folder, name, pipeline=pipeline, topology="v3-8")


def judge(url, folder, name, pipeline):
    try:
        report = send(url, folder, name, pipeline)["report"]
    except Failed as error:
        return ("refused" if str(error).startswith("status 422") else "FAIL"), str(error)
    if report["verified"] and not report["check"]["not_checked"]:
        return "ok", ""
    return "FAIL", json.dumps({key: report["check"][key] for key in ("reason", "not_checked")})


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--url", required=True)
    parser.add_argument("--pipeline", action="append", choices=PIPELINES)
    parser.add_argument("--skip", action="append", default=[], metavar="NAME")
    parser.add_argument("folders", nargs="+", type=Path)
    args = parser.parse_args()
    counts = {pipeline: Counter() for pipeline in args.pipeline or PIPELINES}
    for path in [path for folder in args.folders for path in sorted(folder.glob("*.pb.gz"))]:
        name = path.name.removesuffix(".pb.gz")
        for pipeline in counts if name not in args.skip else ():
            outcome, detail = judge(args.url, path.parent, name, pipeline)
            counts[pipeline][outcome] += 1
            print(f"{outcome:7} {name} in {pipeline} {detail[:500]}".rstrip(), flush=True)
    for pipeline, count in counts.items():
        print(f"{pipeline}: {', '.join(f'{n} {outcome}' for outcome, n in count.items())}")
    return 1 if any(count["FAIL"] or not count["ok"] for count in counts.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
