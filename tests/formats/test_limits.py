"""Gzip, and the limits on size, ops and nesting."""

import gzip
import json
import tracemalloc

import pytest

from partitioner.diagnostics import GraphError, MalformedInputError, TooLargeError
from partitioner.formats.detect import read_module
from partitioner.formats.mlir.writer import write_mlir
from partitioner.limits import Limits
from tests.formats.graphdefs import binary


def as_json(ops):
    nodes = [{"name": f"n{index}", "op": "tf.NoOp"} for index in range(ops)]
    return json.dumps({"version": 1, "functions": [{"name": "f", "graph": nodes}]}).encode()


def as_mlir(ops):
    return write_mlir(read_module(as_json(ops))).encode()


def as_graphdef_json(ops):
    return json.dumps({"node": [{"name": f"n{i}", "op": "NoOp"} for i in range(ops)]}).encode()


def as_text(ops):
    return "".join(f'node {{ name: "n{index}" op: "NoOp" }}\n' for index in range(ops)).encode()


def as_binary(ops):
    return binary(as_text(ops).decode())


FORMS = [as_json, as_mlir, as_graphdef_json, as_text, as_binary]


@pytest.mark.parametrize("form", FORMS)
def test_gzip_gives_the_same_module(form):
    data = form(3)
    in_two_members = gzip.compress(data[:20]) + gzip.compress(data[20:])
    assert write_mlir(read_module(in_two_members)) == write_mlir(read_module(data))


def test_decompression_stops_at_the_limit():
    bomb = gzip.compress(b" " * (1 << 20)) * 200
    tracemalloc.start()
    with pytest.raises(TooLargeError, match="1,000 bytes"):
        read_module(bomb, limits=Limits(max_bytes=1000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 << 20


def test_truncated_gzip_is_malformed():
    with pytest.raises(MalformedInputError, match="gzip"):
        read_module(gzip.compress(as_json(3))[:-9])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("ops", [101, 1000])
def test_too_many_ops(form, ops):
    assert read_module(form(90), limits=Limits(max_ops=100)).functions
    with pytest.raises(TooLargeError, match="more than 100 ops"):
        read_module(form(ops), limits=Limits(max_ops=100))


@pytest.mark.parametrize("form", [as_json, as_graphdef_json, as_text, as_binary])
def test_too_many_ops_are_refused_before_they_are_decoded(form):
    data = form(5000)
    read_module(form(1))
    tracemalloc.start()
    with pytest.raises(TooLargeError):
        read_module(data, limits=Limits(max_ops=100))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(data) // 4


@pytest.mark.parametrize("form", FORMS)
def test_a_graph_in_a_function_is_two_levels(form):
    assert read_module(form(1), limits=Limits(max_nesting=2)).functions
    with pytest.raises(GraphError, match="nested more than 1"):
        read_module(form(1), limits=Limits(max_nesting=1))
