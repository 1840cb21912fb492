"""The decoder of nodes agrees with protobuf, however a writer has laid a node out."""

import random

import pytest

from partitioner.diagnostics import MalformedInputError
from partitioner.dialects.protos import parse_message
from partitioner.formats.detect import PROTOBUF, read_module
from partitioner.formats.graphdef.binary_nodes import AttributeDecoder, NodeDecoder
from partitioner.formats.graphdef.wire import length_delimited as field

NAME, OP, INPUT, DEVICE, ATTR = b"\x0a", b"\x12", b"\x1a", b"\x22", b"\x2a"
FLAG = field(ATTR, field(b"\x0a", b"flag") + field(b"\x12", b"\x28\x01"))


@pytest.mark.parametrize("seed", range(20))
def test_fields_may_have_any_order_and_length(seed):
    rng = random.Random(seed)
    sizes = (0, 1, 127, 128, 16383, 16384)
    texts = [("é" * (size // 2) + "x" * (size % 2)).encode() for size in sizes]
    fields = [field(NAME, rng.choice(texts)), field(OP, b"NoOp"), field(DEVICE, b"/cpu:0"), FLAG]
    fields += [field(INPUT, each) for each in texts]
    rng.shuffle(fields)
    data = b"".join(fields)
    (node,), wanted = NodeDecoder().nodes([data]), parse_message("tensorflow.NodeDef", data)
    assert (node.name, node.op, node.device) == (wanted.name, wanted.op, wanted.device)
    assert node.inputs == list(wanted.input)
    assert AttributeDecoder().attrs(node.attrs) == {"flag": True}


@pytest.mark.parametrize(
    "damage",
    [field(INPUT, b"\xff"), b"\x1a\x05ab", b"\x1a\x80", b"\x1a", field(ATTR, b"\x0a\x09"), b"\x07"],
)
def test_a_damaged_node_is_refused(damage):
    graph = field(b"\x0a", field(NAME, b"a") + field(OP, b"NoOp") + damage)
    with pytest.raises(MalformedInputError, match="not a binary GraphDef"):
        read_module(graph, PROTOBUF)
