"""What many tests share."""

import json

import pytest

from partitioner.diagnostics import PartitionError
from partitioner.driver import partition
from partitioner.formats.detect import read_module
from partitioner.formats.mlir.writer import write_mlir
from partitioner.ops.verify import verify
from partitioner.options import Options
from partitioner.passes.base import Context
from partitioner.passes.manager import PassManager
from partitioner.passes.registry import parse_pipeline


def as_bytes(source):
    if isinstance(source, dict):
        source = json.dumps(source)
    return source.encode() if isinstance(source, str) else source


def load(source):
    """A verified module from MLIR text, or from a JSON graph as text or as a dict."""
    module = read_module(as_bytes(source))
    verify(module)
    return module


def run(source, pipeline, **options):
    """The module after the pipeline, and the context with its warnings and decisions."""
    module, context = load(source), Context(Options(pipeline=pipeline, **options))
    PassManager(context, {}).run(module, parse_pipeline(pipeline))
    return module, context


def answer(source, pipeline="partition", **options):
    """The decoded JSON response."""
    return json.loads(partition(as_bytes(source), Options(pipeline=pipeline, **options)).body)


def refusal(source, pipeline="partition", **options):
    """The first diagnostic of a request that must be refused."""
    with pytest.raises(PartitionError) as caught:
        partition(as_bytes(source), Options(pipeline=pipeline, **options))
    return caught.value.diagnostics[0]


def kinds(block):
    """The ops of a block by kind, without its terminator."""
    return [op.kind for op in block.ops[:-1]]


def named(module, name):
    (op,) = [op for op in module.walk() if op.name == name]
    return op


def anonymous_text(module):
    """MLIR text in which values are numbered, so that modules compare by structure."""
    for op in module.body.walk():
        if op.kind not in ("func.func", "builtin.module"):
            op.name = ""
        for arg in (arg for region in op.regions for arg in region.args):
            arg.name = ""
    return write_mlir(module, locations=False)
