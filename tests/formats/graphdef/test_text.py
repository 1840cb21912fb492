"""The fast way through a text proto agrees with protobuf's own parser."""

import random
import tracemalloc

import pytest
from google.protobuf import text_encoding, text_format

from partitioner.dialects.protos import message_class
from partitioner.formats.detect import read_module
from partitioner.formats.graphdef.proto_text import parse_text
from partitioner.formats.graphdef.text_to_wire import UnusualTextError, text_to_wire
from tests.formats.graphdef.test_spellings import MESSAGES
from tests.formats.graphdefs import FLOAT, as_mlir, binary, message, node
from tests.formats.test_fuzz import TOKEN
from tests.support import refusal

GRAPH = message_class("tensorflow.GraphDef")
SAMPLE = r"""# A comment with { and ".
node { name: "a" op: "Const", device: "" input: "b" input: "^c";
  attr { key: "s" value { s: "\000\377\n\\\"é}#" } } attr { key: "e" value { s: "" } }
  attr: { key: "l" value { list { i: 1 i: -2 i: 0x3 f: [1.5, -inf] } } }  # }
  attr { key: "t" value { tensor { dtype: DT_FLOAT tensor_shape { dim { size: 2 } } } } }
  attr { key: "u" value { s: 'x' "\x7\1" } } attr { key: "v" value < b: true > } }
versions { producer: 27 }
"""
ODD = [*"{}<>[]:,;#\"'\\\n ", "\\400", "\\u00e9", "name", 'op: "A"', "i: 1", "1", "producer: 2"]


def fast(text, kind=GRAPH):
    return kind.FromString(text_to_wire(text.encode(), kind.DESCRIPTOR))


def frozen(size):
    content = text_encoding.CEscape(random.Random(0).randbytes(size), as_utf8=False)
    shape = f"tensor_shape {{ dim {{ size: {size // 4} }} }}"
    tensor = f'tensor {{ dtype: DT_FLOAT {shape} tensor_content: "{content}" }}'
    return node("w", "Const", dtype=FLOAT, value=tensor)


@pytest.mark.parametrize("one_line", [False, True])
@pytest.mark.parametrize("kind", MESSAGES)
def test_printed_text_takes_the_fast_way(kind, one_line):
    text = text_format.MessageToString(MESSAGES[kind], as_one_line=one_line)
    assert fast(text, type(MESSAGES[kind])) == MESSAGES[kind]


def test_what_the_fast_way_takes_protobuf_reads_alike():
    rng, taken = random.Random(0), 0
    assert fast(SAMPLE) == message(SAMPLE)
    for _ in range(1500):
        tokens = TOKEN.findall(SAMPLE)
        at = rng.randrange(len(tokens))
        tokens[at : at + rng.choice([0, 1])] = [rng.choice(rng.choice([ODD, tokens, [""]]))]
        text = "".join(tokens)
        try:
            read = fast(text)
        except UnusualTextError:
            continue
        assert read == message(text), text
        taken += 1
    assert taken > 200


def test_a_long_run_of_values():
    values = " ".join(f"float_val: {each}" for each in range(2500))
    text = node("w", "Const", value=f"tensor {{ {values} }}")
    assert fast(text) == message(text)


@pytest.mark.parametrize("rest", ["", "versions < producer: 30 >"])
def test_weights_take_memory_in_step_with_their_text(rest):
    text = frozen(1 << 18) + rest
    data = text.encode()
    assert as_mlir(data) == as_mlir(binary(text))
    tracemalloc.start()
    read_module(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(data)


def test_a_long_string_is_split_between_its_escapes():
    text = node("w", "NoOp", a='s: "' + r"\\\"\1x\x41\\" * 3000 + '"')
    assert parse_text("tensorflow.GraphDef", text) == message(text)


def test_an_error_behind_weights_has_its_place():
    text = frozen(1 << 15).rstrip() + " node { 7 }"
    place = refusal("\n" + text).place
    assert (place.line, place.column) == (2, len(text) - 2)
