"""Reads the command's inputs and writes its results, without costing the user a file."""

import contextlib
import io
import os
import shutil
import stat
import sys
from collections.abc import Iterable
from pathlib import Path

from partitioner.diagnostics import UsageError, quote

_GRAPHS = ("saved_model.pb", "saved_model.pbtxt")
_DEBUG = "debug/saved_model_debug_info.pb"
_SAVED_MODEL_PARTS = (
    *_GRAPHS,
    *("fingerprint.pb", "keras_metadata.pb", "variables", "assets", "assets.extra", "debug"),
)
_MOST_LINKS = 40


def read_input(name: str) -> bytes:
    """As it is: the library tells compression, archives and every format by the content."""
    if name == "-":
        return sys.stdin.buffer.read()
    path = Path(name)
    if path.is_dir():
        binary, text = (path / each for each in _GRAPHS)
        graph = text if text.exists() and not binary.exists() else binary
        return (
            _zipped(path, [graph.name, _DEBUG]) if (path / _DEBUG).is_file() else graph.read_bytes()
        )
    return path.read_bytes()


def _zipped(folder: Path, names: list[str]) -> bytes:
    """With no dates, so that equal files give equal bytes and the service's cache finds them."""
    import zipfile

    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name in names:
            archive.writestr(zipfile.ZipInfo(name), (folder / name).read_bytes())
    return output.getvalue()


class Sources:
    """The files that a command reads, with the rest of each SavedModel among them."""

    def __init__(self, names: Iterable[str]) -> None:
        self._paths: set[str] = set()
        self._files: set[tuple[int, int] | None] = set()
        for name in names:
            if name == "-":
                self._files.add(_identity(0))
                continue
            paths = [name]
            for path in (name, os.path.realpath(name)):
                if os.path.isdir(path) or os.path.basename(path) in _GRAPHS:
                    folder = path if os.path.isdir(path) else os.path.dirname(path)
                    paths += [os.path.join(folder, part) for part in _SAVED_MODEL_PARTS]
            self._files.update(map(_identity, paths))
            # Not a terminal, a pipe or the model's own folder, which a result leaves whole.
            self._paths.update(map(os.path.realpath, paths[1:]))
            if not os.path.exists(name):
                self._paths.add(os.path.realpath(name))
        self._files.discard(None)

    def protect(self, output: str, fix: str) -> None:
        """Refuses an output that is one of them, under any name."""
        if output == "-":
            return
        places = [Path(output), *Path(os.path.abspath(output)).parents]
        places += Path(os.path.realpath(output)).parents
        if _identity(output) in self._files or self._paths & set(map(os.path.realpath, places)):
            message = f"{quote(output)} would replace an input, or a part of its SavedModel."
            raise UsageError("bad-arguments", message, fix)


def _identity(file: str | int) -> tuple[int, int] | None:
    """Of a regular file."""
    with contextlib.suppress(OSError):
        found = os.stat(file)
        if stat.S_ISREG(found.st_mode):
            return found.st_dev, found.st_ino
    return None


def write_output(name: str, body: bytes) -> None:
    """`-` is standard output. A file ends up either whole or as it was."""
    descriptor = sys.stdout.fileno() if name == "-" else _descriptor(name)
    if descriptor is not None:
        # Not sys.stdout, which after a failed write would fail again when Python exits.
        with open(descriptor, "wb", closefd=False) as output:
            output.write(body)
    elif os.path.exists(name) and not os.path.isfile(name):
        Path(name).write_bytes(body)  # A rename would destroy a device or a pipe.
    else:
        try:
            _replace(Path(os.path.realpath(name)), body)
        except OSError as error:
            raise OSError(error.errno, error.strerror, name) from error


def _descriptor(name: str) -> int | None:
    """The open file that a name like /dev/stdout stands for. Opening it anew would erase it."""
    for _ in range(_MOST_LINKS):
        folder, last = os.path.split(name)
        if last.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd"):
            return sys.stderr.fileno() if last == "2" else int(last)
        if not os.path.islink(name):
            break
        name = os.path.join(folder, os.readlink(name))
    return None


def _replace(target: Path, body: bytes) -> None:
    draft = target.with_name(f".tpu-partitioner-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as output:
            if target.exists():
                shutil.copymode(target, draft)
            output.write(body)
            output.flush()
            os.fsync(output.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
