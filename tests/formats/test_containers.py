"""Compression, archives and text encodings, and files that hold no graph."""

import gzip
import io
import sys
import tarfile
import tracemalloc
import zipfile

import pytest

from partitioner.diagnostics import TooLargeError
from partitioner.formats.detect import read_module
from partitioner.limits import Limits
from tests.formats.graphdefs import MODELS, as_mlir
from tests.formats.test_limits import FORMS, as_binary, as_text
from tests.support import refusal

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SAVED_MODEL = (MODELS / "saved_model/saved_model.pb").read_bytes()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return output.getvalue()


def tarred(files, format=tarfile.PAX_FORMAT):
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode="w", format=format) as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return output.getvalue()


def folder(data):
    return {"m/1/._saved_model.pb": b"x", "m/1/saved_model.pb": data, "m/1/fingerprint.pb": b"x"}


PACKINGS = {
    "zstd": zstd.compress,
    "zip": lambda data: zipped(folder(data)),
    "stored zip": lambda data: zipped({"saved_model.pb": data}, zipfile.ZIP_STORED),
    "zip from Windows": lambda data: zipped({"m\\saved_model.pb": data}),
    "tar": lambda data: tarred(folder(data)),
    "tar.gz": lambda data: gzip.compress(tarred(folder(data), tarfile.GNU_FORMAT), mtime=0),
    "tar.zst": lambda data: zstd.compress(tarred({"./saved_model.pb": data})),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_packed_saved_model_is_the_same(packing):
    assert as_mlir(PACKINGS[packing](SAVED_MODEL)) == as_mlir(SAVED_MODEL)


def test_an_archive_may_hold_text_and_state_its_type():
    assert as_mlir(zipped({"saved_model.pbtxt": as_text(2)}), "application/zip") == as_mlir(
        as_text(2)
    )


@pytest.mark.parametrize("form", FORMS)
def test_zstd_in_two_frames(form):
    data = form(3)
    assert as_mlir(zstd.compress(data[:20]) + zstd.compress(data[20:])) == as_mlir(data)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("form", [each for each in FORMS if each is not as_binary])
def test_utf_16(form, encoding):
    wide = ("\ufeff" + form(3).decode().replace("\n", "\r\n")).encode(encoding)
    assert as_mlir(wide) == as_mlir(gzip.compress(wide)) == as_mlir(form(3))
    assert refusal(wide[:-1]).code == "not-text"


@pytest.mark.parametrize("packing", ["zstd", "zip", "tar.gz", "tar.zst"])
def test_a_bomb_stops_at_the_limit(packing):
    bomb = PACKINGS[packing](bytes(30 << 20))
    assert len(bomb) < 100_000
    tracemalloc.start()
    with pytest.raises(TooLargeError):
        read_module(bomb, limits=Limits(max_bytes=100_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 << 20


def test_the_variables_in_a_zip_are_not_unpacked():
    data = zipped({"saved_model.pb": SAVED_MODEL, "variables/variables.data": bytes(1 << 20)})
    assert read_module(data, limits=Limits(max_bytes=100_000)).functions


@pytest.mark.parametrize("packing", ["zstd", "zip", "tar"])
def test_a_cut_archive_is_malformed(packing):
    assert refusal(PACKINGS[packing](SAVED_MODEL)[:2000]).code == "malformed-archive"


def test_a_zip_method_that_cannot_be_bounded_is_refused():
    assert refusal(zipped(folder(SAVED_MODEL), zipfile.ZIP_BZIP2)).code == "malformed-archive"


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_two_saved_models_are_named(pack):
    said = refusal(pack({"1/saved_model.pb": SAVED_MODEL, "2/saved_model.pb": SAVED_MODEL}))
    assert said.code == "several-inputs"
    assert "`1/saved_model.pb` and `2/saved_model.pb`" in said.message


@pytest.mark.parametrize(
    ("data", "what"),
    [
        (b"", "empty"),
        (b" \r\n", "empty"),
        (gzip.compress(b"", mtime=0), "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", "an image"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF", "an image"),
        (b"\x89HDF\r\n\x1a\n\0", ".h5"),
        (zipped({"config.json": b"{}", "model.weights.h5": b""}), ".keras"),
        (zipped({"inner.zip": zipped(folder(SAVED_MODEL))}), "without a saved_model.pb"),
        (b'{"class_name": "Sequential"}', "Keras"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", "Git LFS"),
        (b"<!DOCTYPE html><title>Sign in</title>", "HTML"),
        (b"\x1c\0\0\0TFL3", "Lite"),
        (b"ML\xefR\x0d", "bytecode"),
        (b"\x7fELF\x02\0\0\xfe", "binary data"),
        (b"Here is the model that you asked for.\n", "none of the known"),
        (b"# My model\n\nIt has two layers.\n", "none of the known"),
        ("Voilà le modèle.".encode("latin-1"), "none of the known"),
        (b'```json\n{"version": 1}\n```', "Markdown"),
        (b"import tensorflow as tf\n", "none of the known"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_is_no_graph_is_told_so(data, what):
    said = refusal(data)
    assert said.code == "not-a-graph"
    assert what in said.message
    assert "GraphDef" in said.fix and "MLIR" in said.fix


def test_mlir_with_a_mistake_is_still_told_where():
    assert refusal("fun.func @f(%x: tensor<f32>) {}").place.line == 1


@pytest.mark.parametrize("marker", ["// -----", "// -----\r", "// -----// IR Dump After X //-----"])
def test_split_mlir_is_several_inputs(marker):
    one, two = (f"func.func @{name}() {{\n  return\n}}\n" for name in "fg")
    said = refusal(f"{one}\n{marker}\n\n{two}")
    assert (said.code, said.place.line) == ("several-inputs", 5)
    assert as_mlir(f"{marker}\n{one}{marker}\n") == as_mlir(one)
    assert as_mlir(f"module {{\n{one}{marker}\n{two}}}") == as_mlir(f"{one}// --------\n{two}")
