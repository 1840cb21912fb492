"""Writes the graph after each pass into a folder on this machine."""

import argparse
import os
import re
from collections.abc import Iterable
from pathlib import Path

import msgspec

from partitioner.diagnostics import UsageError
from service.client.batch import Run, run_batch
from service.client.files import Sources, write_output
from service.client.flags import chosen_options, files_read
from service.client.outcomes import Outcome
from service.client.progress import Progress
from service.client.runner import Runner
from service.operations import Operation


class _Dump(msgspec.Struct):
    after: str
    mlir: str | None


class _Dumped(msgspec.Struct):
    dumps: list[_Dump]


def run_with_dumps(operation: Operation, arguments: argparse.Namespace) -> Iterable[Outcome]:
    """The dumps are a request of their own, so the result is what it is without them."""
    if len(arguments.inputs) > 1:
        message = "Several inputs cannot share one --dump-dir."
        raise UsageError("bad-arguments", message, "Give one input.")
    options = chosen_options(operation, arguments)
    options.update(format="json", dump=True)
    dumper = Runner(operation, options, arguments, Progress(1))
    earlier, sources = (
        _dumps_in(Path(arguments.dump_dir)),
        Sources(files_read(operation, arguments)),
    )
    for path in earlier:
        sources.protect(str(path), "Use another --dump-dir.")

    def work(run: Run, source: str, inputs: list[bytes]) -> Outcome:
        for path in earlier:  # Also if this run fails, or they would pass for its own.
            path.unlink(missing_ok=True)
        dumped = dumper.run(source, inputs)
        if dumped.body is None:
            return dumped
        os.makedirs(arguments.dump_dir, exist_ok=True)
        text = ""
        for index, dump in enumerate(msgspec.json.decode(dumped.body, type=_Dumped).dumps):
            text = dump.mlir or text
            name = re.sub(r"[^\w-]", "_", dump.after)  # A server must not choose the folder.
            write_output(os.path.join(arguments.dump_dir, f"{index:02}-{name}.mlir"), text.encode())
        return run(source, inputs)

    return run_batch(operation, arguments, work)


def _dumps_in(folder: Path) -> list[Path]:
    """Only files that are named after a pass, since the folder may also hold the user's own."""
    numbered = {
        path: match[1]
        for path in sorted(folder.glob("*.mlir"))
        if (match := re.fullmatch(r"[0-9]{2,}-(.+)", path.stem))
    }
    if not numbered:
        return []
    from partitioner.passes.registry import all_passes  # Slow, and a remote run needs it only here.

    return [path for path, name in numbered.items() if name == "input" or name in all_passes()]
