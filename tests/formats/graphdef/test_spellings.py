"""Every encoding and spelling of one GraphDef gives one module."""

import array
import base64
import gzip
import json
import random
import subprocess
import sys
import tracemalloc

import pytest
from google.protobuf import json_format, text_format

from partitioner.diagnostics import PartitionError
from partitioner.dialects.protos import message_class, parse_message
from partitioner.formats.detect import read_module
from partitioner.formats.mlir.attribute_text import attribute_text
from tests.formats.graphdefs import MODELS, as_mlir, binary, imported, node
from tests.support import named, refusal

LOOP = gzip.decompress((MODELS / "loop_train.pb.gz").read_bytes())
SAVED_MODEL = (MODELS / "saved_model/saved_model.pb").read_bytes()
MESSAGES = {
    "graph": parse_message("tensorflow.GraphDef", LOOP),
    "saved model": parse_message("tensorflow.SavedModel", SAVED_MODEL),
    "meta graph": parse_message("tensorflow.SavedModel", SAVED_MODEL).meta_graphs[0],
}
JSON, TEXT, BINARY = "application/json", "text/x-protobuf", "application/x-protobuf"


def to_json(message, **how):
    return json_format.MessageToJson(message, **how)


def with_numbers(value):
    if isinstance(value, dict):
        return {
            key: int(each) if key in ("i", "size") and isinstance(each, str) else with_numbers(each)
            for key, each in reversed(value.items())
        }
    return [with_numbers(each) for each in value] if isinstance(value, list) else value


SPELLINGS = {
    "camelCase": (JSON, to_json),
    "snake_case": (JSON, lambda m: to_json(m, preserving_proto_field_name=True)),
    "enum numbers": (JSON, lambda m: to_json(m, use_integers_for_enums=True)),
    "defaults written": (JSON, lambda m: to_json(m, always_print_fields_with_no_presence=True)),
    "numbers, keys reversed": (JSON, lambda m: json.dumps(with_numbers(json.loads(to_json(m))))),
    "BOM and CRLF": (JSON, lambda m: to_json(m).replace("\n", "\r\n").encode("utf-8-sig")),
    "UTF-16": (JSON, lambda m: to_json(m).encode("utf-16")),
    "text": (TEXT, text_format.MessageToString),
    "text with BOM": (TEXT, lambda m: f"\ufeff# A graph.\r\n{text_format.MessageToString(m)}"),
    "gzip": (BINARY, lambda m: gzip.compress(m.SerializeToString())),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("kind", MESSAGES)
def test_one_result(kind, spelling):
    content_type, spell = SPELLINGS[spelling]
    source = spell(MESSAGES[kind])
    expected = as_mlir(MESSAGES[kind].SerializeToString())
    assert as_mlir(source) == as_mlir(source, content_type) == expected


@pytest.mark.parametrize("length", range(1, 140))
def test_binary_is_recognised_whatever_its_length_bytes_spell(length):
    name = "n" * length
    assert named(read_module(binary(node(name, "NoOp"))), name).kind == "tf.NoOp"


def with_attribute(value):
    return '{"node": [{"name": "NaN", "op": "NoOp", "attr": {"_a": ' + value + "}}]}"


def tensor(dtype, sizes, values=""):
    dims = ", ".join(f'{{"size": {size}}}' for size in sizes)
    shape = f'"tensorShape": {{"dim": [{dims}]}}'
    return f'{{"tensor": {{"dtype": "DT_{dtype}", {shape}{values and ", "}{values}}}}}'


def content(code, *values):
    return f'"tensorContent": "{base64.b64encode(array.array(code, values)).decode()}"'


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        ("9007199254740993 : i64", ['{"i": 9007199254740993}', '{"i": "9007199254740993"}']),
        ("100 : i64", ['{"i": 1e2}', '{"i": 100.0}', '{"i": "100"}']),
        ("0x7FC00000 : f32", ['{"f": NaN}', '{"f": "NaN"}']),
        ("0x7F800000 : f32", ['{"f": Infinity}', '{"f": "Infinity"}']),
        ("0xFF800000 : f32", ['{"f": -Infinity}', '{"f": "-Infinity"}']),
        ("0.1 : f32", ['{"f": 0.1}', '{"f": "0.1"}', '{"f": 0.10000000149011612}']),
        ("-0.0 : f32", ['{"f": -0.0}']),
        ("i64", ['{"type": "DT_INT64"}', '{"type": 9}']),
        ('"\\FB\\FF"', ['{"s": "+/8="}', '{"s": "-_8"}']),
        ("[]", ['{"list": {}}', '{"list": {"i": []}}', '{"list": {"s": null}}']),
        ("#tf_type.shape<0x?>", ['{"shape": {"dim": [{}, {"size": -1}]}}']),
        ("#tf_type.shape<*>", [f'{{"shape": {{"unknown{r}ank": true}}}}' for r in ("R", "_r")]),
        (
            "dense<[1, 9007199254740993]> : tensor<2xi64>",
            [
                tensor("INT64", [2], '"int64Val": [1, 9007199254740993]'),
                tensor("INT64", [2], '"int64_val": ["1", "9007199254740993"]'),
                tensor("INT64", [2], content("q", 1, 2**53 + 1)),
            ],
        ),
        (
            "dense<[[0.1, 0x7F800000], [0x7F800000, 0x7F800000]]> : tensor<2x2xf32>",
            [
                tensor("FLOAT", [2, 2], '"floatVal": [0.1, Infinity]'),
                tensor("FLOAT", [2, 2], content("f", 0.1, *[float("inf")] * 3)),
            ],
        ),
        (
            "dense<0> : tensor<3xi32>",
            [tensor("INT32", [3], each) for each in ("", '"intVal": [0]', content("i", 0, 0, 0))],
        ),
        ("dense<1.5> : tensor<bf16>", [tensor("BFLOAT16", [], '"halfVal": [16320]')]),
        ("dense<1.5> : tensor<f16>", [tensor("HALF", [], '"halfVal": [15872]')]),
        ("dense<[true, false]> : tensor<2xi1>", [tensor("BOOL", [2], '"boolVal": [true, false]')]),
        ("dense<> : tensor<0x2xf32>", [tensor("FLOAT", [0, 2])]),
        (
            'dense<["a", "", ""]> : tensor<3x!tf_type.string>',
            [tensor("STRING", [3], '"stringVal": ["YQ==", ""]')],
        ),
    ],
)
def test_attribute_values(expected, spellings):
    for spelling in spellings:
        assert (
            attribute_text(named(imported(with_attribute(spelling)), "NaN").attrs["_a"]) == expected
        )


def test_values_left_out_of_a_huge_tensor_stay_left_out():
    text = as_mlir(with_attribute(tensor("INT32", [10**12], '"intVal": [1, 2]')))
    assert "tensor_proto" in text
    assert b"int_val: 1 int_val: 2".hex().upper() in text


def test_null_is_an_omitted_field():
    spelled = {"name": "a", "op": "NoOp", "input": None, "device": None, "attr": None}
    assert as_mlir({"library": None, "node": [spelled]}) == as_mlir(node("a", "NoOp"))


@pytest.mark.parametrize(
    ("source", "code", "words"),
    [
        (with_attribute('{"s": "plain text!"}'), "schema", "base64"),
        (with_attribute('{"i": 1.5}'), "schema", "`_a`"),
        (with_attribute('{"type": "DT_NONE"}'), "schema", "DT_NONE"),
        (with_attribute('{"type": 77}'), "invalid-attribute", "77"),
        (with_attribute(tensor("FLOAT", [2], content("f", 1))), "invalid-attribute", "8 bytes"),
        (with_attribute(tensor("INT8", [1], '"intVal": [300]')), "invalid-attribute", "range"),
        ('{"node": [{"name": "a", "op": "NoOp", "inputs": []}]}', "schema", "inputs"),
        ('{"node": [], "node": []}', "duplicate-name", "twice"),
        ('{"graphDef": {}, "graph_def": {}}', "schema", "second spelling"),
        ('{"node": [', "malformed-json", "truncated"),
        ('{"node": []}', "empty-graph", "no node"),
        ('node { nome: "a" }', "malformed-protobuf", "nome"),
        (LOOP[:-5], "malformed-protobuf", "binary"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "binary",
)
def test_refusals(source, code, words):
    diagnostic = refusal(source, "none")
    assert diagnostic.code == code
    assert words in diagnostic.message


@pytest.mark.parametrize("encode", [lambda m: m.SerializeToString(), lambda m: to_json(m).encode()])
def test_a_large_constant_is_carried_once_and_undecoded(encode):
    graph = message_class("tensorflow.GraphDef").FromString(
        gzip.decompress((MODELS / "mlp_train.pb.gz").read_bytes())
    )
    data = random.Random(0).randbytes(4 << 20)
    constant = graph.node.add(name="table", op="Const", input=["^TPUReplicateMetadata"])
    constant.attr["_tpu_replicate"].s = b"cluster_step"
    constant.attr["dtype"].type = constant.attr["value"].tensor.dtype = 1
    for size in (8, len(data) // 4 // 8):
        constant.attr["value"].tensor.tensor_shape.dim.add(size=size)
    constant.attr["value"].tensor.tensor_content = data
    next(each for each in graph.node if each.op == "Relu").input[0] = "table"
    source = encode(graph)
    read_module(b'{"node": [{"name": "a", "op": "NoOp"}]}')
    tracemalloc.start()
    read_module(source)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 7 * len(data)
    assert as_mlir(source, pipeline="partition").count(data.hex()) == 1


def test_other_formats_do_not_import_protobuf():
    code = (
        "import sys; from partitioner.formats.detect import read_module;"
        "read_module(b'module {}'); read_module(b'{\"version\": 1, \"functions\": []}');"
        "sys.exit('google.protobuf' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=MODELS.parents[1])


def mutated(rng, value, pool):
    """A copy of a JSON value with one part dropped, or swapped for another."""
    if not isinstance(value, dict | list) or not value or rng.random() < 0.05:
        return rng.choice(pool)
    key = rng.choice(list(value)) if isinstance(value, dict) else rng.randrange(len(value))
    copy = value.copy()
    if rng.random() < 0.08:
        del copy[key]
    else:
        copy[key] = mutated(rng, value[key], pool)
    return copy


def parts_of(value):
    yield value
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from parts_of(each)


def damaged_inputs(seed, number):
    rng = random.Random(seed)
    v1_loop = gzip.decompress((MODELS / "v1_loop_graph.pb.gz").read_bytes())
    message = [*MESSAGES.values(), parse_message("tensorflow.GraphDef", v1_loop)][seed % 4]
    document = json_format.MessageToDict(message)
    pool = [None, -1, 2**40, 1.5, "", "^", "a:b:c", "Custom", [], {}, True] * 40
    pool += parts_of(document)
    encodings = [message.SerializeToString(), text_format.MessageToString(message).encode()]
    for index in range(number):
        yield json.dumps(mutated(rng, document, pool)).encode()
        data = bytearray(encodings[index % 8 == 0])
        data[rng.randrange(len(data))] = rng.randrange(128)
        yield bytes(data)


@pytest.mark.parametrize("seed", range(4))
def test_damaged_input_is_read_or_refused(seed):
    for data in damaged_inputs(seed, 20):
        try:
            text = as_mlir(data)
        except PartitionError as error:
            assert error.diagnostics[0].fix
        else:
            assert read_module(text.encode()).functions
