"""Writing a GraphDef. tests/with_tensorflow has TensorFlow load and run what is written."""

import gzip
import os
import re
import struct
import subprocess
import sys

import pytest
from google.protobuf import json_format, text_format

from partitioner.dialects.protos import message_class
from partitioner.driver import partition
from partitioner.formats.graphdef.attributes import read_attributes
from partitioner.options import Options
from tests.formats.graphdefs import (
    FLOAT,
    MODELS,
    as_mlir,
    contents,
    exported,
    library,
    message,
    node,
    placeholder,
)
from tests.support import answer, refusal

GraphDef = message_class("tensorflow.GraphDef")
FORMATS = ("graphdef", "graphdef-json", "graphdef-text")
BOOL = "type: DT_BOOL"
FLOATS = "list { type: DT_FLOAT }"
F = "tensor<f32>"
HANDLE = "tensor<!tf_type.resource<tensor<f32>>>"
SIGNATURE = 'input_arg { name: "a" type: DT_FLOAT } output_arg { name: "b" type: DT_FLOAT }'
RETURNS_A = 'ret { key: "b" value: "a" }'
IDENTITY = library(f'name: "f" {SIGNATURE}', RETURNS_A)
X = placeholder("x")

KEPT = {
    "controls of a placeholder": node("n", "NoOp")
    + placeholder("x", "^n")
    + node("m", "NoOp", "^x"),
    "arguments and results": node("_arg", "_Arg", T=FLOAT, index="i: 0")
    + node("n", "NoOp")
    + node("_ret", "_Retval", "_arg", "^n", T=FLOAT, index="i: 0"),
    "references": node("v", "VariableV2", dtype=FLOAT, shape="shape {}")
    + placeholder("p", dtype=BOOL)
    + node("s", "RefSwitch", "v", "p", T=FLOAT)
    + node("i", "Identity", "s:1", T=FLOAT),
    "a call by name": X + node("c", "f", "x") + IDENTITY,
    "attributes of a function's name": X
    + node(
        "c",
        "PartitionedCall",
        "x",
        Tin=FLOATS,
        Tout=FLOATS,
        f='func { name: "f" attr { key: "_k" value { i: 1 } } }',
    )
    + IDENTITY,
    "a stateless loop": X
    + node(
        "w",
        "StatelessWhile",
        "x",
        T=FLOATS,
        cond='func { name: "f" }',
        body='func { name: "f" }',
        output_shapes="list { shape { dim { size: -1 } } }",
    )
    + IDENTITY,
    "several lists": X
    + placeholder("i", dtype="type: DT_INT32")
    + node("d", "DynamicStitch", "i", "i", "x", "x", N="i: 2", T=FLOAT)
    + node(
        "l",
        "XlaLaunch",
        "i",
        "x",
        "x",
        Tconstants="list { type: DT_INT32 }",
        Targs="list { type: DT_FLOAT type: DT_FLOAT }",
        Nresources="i: 0",
        Tresults=FLOATS,
        function='func { name: "f" }',
    )
    + IDENTITY,
    "every kind of attribute": node(
        "n",
        "Custom",
        a=r's: "\377\""',
        b="f: inf",
        c="i: -9223372036854775808",
        d="list {}",
        e="",
        g='placeholder: "T"',
        h="shape { unknown_rank: true }",
        j='list { func { name: "f" } }',
        k="tensor { dtype: DT_QINT8 tensor_shape {} int_val: 3 }",
        m="type: DT_FLOAT_REF",
    )
    + IDENTITY,
    "debug information": 'node { name: "n" op: "NoOp" device: "/cpu:0"'
    ' experimental_debug_info { original_node_names: "m" }'
    " experimental_type { type_id: TFT_ANY } }",
    "a function's effects and custom ops": library(
        f'name: "f" {SIGNATURE} control_output: "done" is_stateful: true description: "Hello"',
        node("c", "Custom", "a"),
        node("unlisted", "Custom"),
        node("n", "Neg", "c:out:0", T=FLOAT),
        'ret { key: "b" value: "n:y:0" } control_ret { key: "done" value: "c" }',
    ),
    "gradients and versions": IDENTITY.removesuffix("}\n")
    + 'gradient { function_name: "f" gradient_func: "f" } }'
    + "versions { producer: 27 min_consumer: 12 bad_consumers: 3 }",
}


def model(name):
    return gzip.decompress((MODELS / f"{name}.pb.gz").read_bytes())


def by_name(graph):
    return {each.name: each for each in graph.node}


def ancestors(graph, name):
    nodes, found, pending = by_name(graph), set(), [name]
    while pending:
        inputs = {each.lstrip("^").partition(":")[0] for each in nodes[pending.pop()].input}
        pending += inputs - found
        found |= inputs
    return found


@pytest.mark.parametrize("name", [*KEPT, "mlp_train", "loop_train", "v1_loop_graph"])
def test_a_round_trip_keeps_everything(name):
    original = message(KEPT[name]) if name in KEPT else GraphDef.FromString(model(name))
    data = original.SerializeToString()
    for source in (data, answer(data, "none"), as_mlir(data)):
        assert contents(exported(source)) == contents(original)


@pytest.mark.parametrize("name", ["loop_train", "every kind of attribute", "debug information"])
def test_the_three_encodings_hold_one_message(name):
    source = KEPT[name].encode() if name in KEPT else model(name)
    binary, as_json, text = (partition(source, Options("none", each)).body for each in FORMATS)
    assert json_format.Parse(as_json, GraphDef()) == GraphDef.FromString(binary)
    assert text_format.Parse(text, GraphDef()) == GraphDef.FromString(binary)


def test_the_bytes_are_the_same_in_any_process():
    script = f"""
import sys
from partitioner.driver import Options, partition
for path, pipeline in [("loop_train.pb.gz", "none"), ("multi_device.mlir.gz", "partition")]:
    data = open({str(MODELS)!r} + "/" + path, "rb").read()
    for each in {FORMATS}:
        sys.stdout.buffer.write(partition(data, Options(pipeline, each)).body)
"""
    command, root = [sys.executable, "-c", script], MODELS.parents[1]
    first, second = (
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}, cwd=root)
        for seed in "12"
    )
    assert first and first == second


def constant(literal, type):
    body = f'%c = "tf.Const"() {{value = dense<{literal}> : {type}}} : () -> {type}'
    return exported(f"func.func @main() {{ {body}\n return }}").node[0].attr["value"].tensor


@pytest.mark.parametrize(
    ("literal", "type", "field", "expected"),
    [
        ("1.5", "1000000000x1000xf32", "float_val", [1.5]),
        ("[[1, - 2], [0x10, 4]]", "2x2xi32", "tensor_content", struct.pack("<4i", 1, -2, 16, 4)),
        ("255", "i8", "int_val", [-1]),
        ("18446744073709551615", "ui64", "uint64_val", [2**64 - 1]),
        ("[true, false]", "2xi1", "tensor_content", b"\1\0"),
        ("true", "3xi1", "bool_val", [True]),
        ('"0x0501"', "9xi1", "tensor_content", b"\1\0\1\0\0\0\0\0\1"),
        ('"0x0000803F"', "5xf32", "float_val", [1.0]),
        ('"0x01020304"', "2xi16", "tensor_content", b"\1\2\3\4"),
        ("[0x7FC00001, 1.0e40]", "2xf32", "tensor_content", b"\1\0\xc0\x7f\0\0\x80\x7f"),
        ("[1.0, 7.0e4]", "2xf16", "tensor_content", b"\0\x3c\0\x7c"),
        ("[0.1, -0.0, 1.0e39]", "3xbf16", "tensor_content", b"\xcd\x3d\0\x80\x80\x7f"),
        ("[1.0, -448.0, 0.001953125]", "3xf8E4M3FN", "tensor_content", b"\x38\xfe\x01"),
        ("(1.0,-2.0)", "complex<f32>", "scomplex_val", [1.0, -2.0]),
        (r'["a,]", "\FF\""]', "2x!tf_type.string", "string_val", [b"a,]", b'\xff"']),
        ("", "0x3xf32", "tensor_content", b""),
    ],
)
def test_constants(literal, type, field, expected):
    tensor = constant(literal, f"tensor<{type}>")
    assert getattr(tensor, field) == expected
    sizes = re.match(r"(?:\d+x)*", type)[0].split("x")[:-1]
    assert [each.size for each in tensor.tensor_shape.dim] == list(map(int, sizes))


def test_attributes_are_derived_from_types():
    graph = exported(f"""
    func.func @main(%x: {F}) -> tensor<2xi32> {{
      %v = "tf.VarHandleOp"() {{shared_name = "v"}} : () -> {HANDLE}
      %p = "tf.Pack"(%x, %x) {{N = 7, T = i64}} : ({F}, {F}) -> tensor<2xf32>
      %c = "tf.Cast"(%p) : (tensor<2xf32>) -> tensor<2xi32>
      return %c : tensor<2xi32>
    }}""")
    attrs = {each.op: repr(read_attributes(each.attr)) for each in graph.node}
    assert attrs["Pack"] == "{'N': 2, 'T': f32, 'axis': 0}"
    assert attrs["Cast"] == "{'DstT': i32, 'SrcT': f32, 'Truncate': False}"
    assert "'dtype': f32, 'shape': Shape(dims=())" in attrs["VarHandleOp"]


def test_names_are_valid_and_unique_and_the_users_come_first():
    ops = "".join(
        f'"tf.NoOp"() : () -> () loc("{name}")\n' for name in ("a b", "a_b", "_é", "a_b", "ok/1")
    )
    names = [each.name for each in exported(f"func.func @main() {{ {ops} return }}").node]
    assert names == ["a_b_1", "a_b", "node", "a_b_2", "ok/1"]


def test_colocation_follows_names_and_forgets_nodes_that_are_gone():
    graph = exported("""func.func @main() {
      "tf.NoOp"() : () -> () loc("a b")
      "tf.NoOp"() {_class = ["loc:@a b", "loc:@gone"]} : () -> ()
      return }""")
    assert graph.node[1].attr["_class"].list.s == [b"loc:@a_b"]


@pytest.mark.parametrize("attrs", ['strtemplate = "a"', 'strtemplate = "%s", template = "a"'])
def test_the_template_of_a_string_format(attrs):
    op = f'%s = "tf.StringFormat"() {{{attrs}}} : () -> tensor<!tf_type.string>'
    written = exported(f"func.func @main() {{ {op}\n return }}").node[0].attr
    assert written["template"].s == b"a" and "strtemplate" not in written


def test_regions_become_functions_and_effects_keep_their_order():
    graph = exported(f"""
    func.func @main(%p: tensor<i1>, %v: {HANDLE}, %x: {F}) -> {F} {{
      "tf.IfRegion"(%p) ({{
        "tf.AssignVariableOp"(%v, %x) : ({HANDLE}, {F}) -> () loc("write")
        "tf.Yield"() : () -> ()
      }}, {{
        "tf.Yield"() : () -> ()
      }}) {{is_stateless = false}} : (tensor<i1>) -> () loc("if")
      %r = "tf.ReadVariableOp"(%v) : ({HANDLE}) -> {F} loc("read")
      return %r : {F}
    }}""")
    nodes = by_name(graph)
    assert nodes["if"].op == "If" and "^if" in nodes["read"].input
    functions = {each.signature.name: each for each in graph.library.function}
    then = functions[nodes["if"].attr["then_branch"].func.name]
    assert then.signature.is_stateful and dict(then.control_ret) == {"write": "write"}


@pytest.mark.parametrize("fetches", ["", "out,^train"])
def test_each_output_and_target_still_runs_the_step(fetches):
    source = (
        X
        + "".join(
            node(name, "VarHandleOp", dtype=FLOAT, shape="shape {}", shared_name=f's: "{name}"')
            for name in "vw"
        )
        + node("write", "AssignVariableOp", "v", "x", dtype=FLOAT)
        + node("train", "AssignVariableOp", "w", "x", "^write", dtype=FLOAT)
        + node("out", "Neg", "x", "^write", T=FLOAT)
    )
    graph = exported(source, "partition", fetches=fetches)
    assert "write" in ancestors(graph, "out") & ancestors(graph, "train")


WITH_INITIALIZER = (
    X
    + node("v", "VarHandleOp", dtype=FLOAT, shape="shape {}")
    + node("ready", "VarIsInitializedOp", "v")
    + node("init", "AssignVariableOp", "v", "x", dtype=FLOAT)
    + node("read", "ReadVariableOp", "v", dtype=FLOAT)
)


def test_a_step_that_would_reset_its_variables_is_refused():
    diagnostic = refusal(WITH_INITIALIZER, "partition", format="graphdef")
    assert (diagnostic.code, diagnostic.severity) == ("initializers-in-step", "error")
    assert "`fetches`" in diagnostic.fix


@pytest.mark.parametrize(
    ("pipeline", "fetches"), [("partition", "read"), ("partition", "read,ready"), ("none", "")]
)
def test_a_named_step_or_a_mere_conversion_resets_nothing(pipeline, fetches):
    assert "init" not in ancestors(exported(WITH_INITIALIZER, pipeline, fetches=fetches), "read")


def test_launches_become_devices():
    data = (MODELS / "multi_device.mlir.gz").read_bytes()
    before, after = (
        {(each.op, each.device) for each in exported(data, pipeline).node if each.device}
        for pipeline in ("none", "partition")
    )
    assert len({device for _, device in before}) > 2 and before == after


@pytest.mark.parametrize("pipeline", ["partition", "bridge"])
def test_a_tpu_cluster_is_refused_with_the_pipeline_to_use(pipeline):
    error = refusal(model("mlp_train"), pipeline, format="graphdef")
    assert error.code == "not-flat" and "`runtime`" in error.fix and error.nodes


@pytest.mark.parametrize(
    ("op", "words"),
    [
        ('"other.op"() : () -> ()', "no op of TensorFlow"),
        ('"tf.NoOp"() {_a = {b = 1}} : () -> ()', "no such kind"),
        ('"tf.NoOp"() {_a = [1, "b"]} : () -> ()', "mixes"),
        ('"tf.NoOp"() {_a = 18446744073709551615 : ui64} : () -> ()', "64 bits"),
        ('%0 = "tf.Placeholder"() {shape = "2"} : () -> tensor<i8>', "kind shape"),
        ('%0 = "tf.Placeholder"() : () -> tensor<i7>', "no dtype"),
        ('%0 = "tf.VarHandleOp"() : () -> tensor<!tf_type.resource>', "`dtype`"),
    ],
)
def test_what_a_graphdef_cannot_hold_is_refused(op, words):
    error = refusal(f'func.func @main() {{ {op} loc("n")\n return }}', "none", format="graphdef")
    assert (error.code, error.nodes) == ("not-writable", ["n"]) and words in error.message
    assert error.place is not None


def test_a_function_without_a_body_is_refused():
    source = "func.func private @f()\nfunc.func @main() { return }"
    assert "no body" in refusal(source, "none", format="graphdef").message


def test_an_empty_branch_passes_its_value_on():
    graph = exported(f"""
    func.func @main(%x: {F}) -> {F} {{
      %y = "tf_device.parallel_execute"() (
        {{ tf_device.return %x : {F} }}, {{ tf_device.return }}) : () -> {F}
      return %y : {F}
    }}""")
    assert "x" in ancestors(graph, "output_0")


def test_the_manuals_example():
    page = (MODELS.parents[1] / "docs/outputs.md").read_text(encoding="utf-8")
    source, expected = re.findall(r"```(?:mlir|textproto)\n(.*?)```", page, re.DOTALL)
    assert list(exported(source).node) == list(message(expected).node)
