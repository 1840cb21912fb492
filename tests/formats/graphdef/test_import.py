"""What a GraphDef becomes."""

import base64
import collections
import gzip
import json
import random
import re

import pytest
from google.protobuf import json_format

from partitioner.analysis.effects import PURE, EffectAnalysis
from partitioner.dialects.op_table import known_kinds
from partitioner.dialects.protos import parse_message
from partitioner.driver import partition
from partitioner.formats.graphdef.attributes import has_kind
from partitioner.formats.graphdef.definitions import Definitions
from partitioner.ir.attributes import Symbol
from partitioner.options import Options
from tests.formats.graphdefs import (
    FLOAT,
    MODELS,
    as_mlir,
    binary,
    imported,
    library,
    message,
    node,
    placeholder,
)
from tests.support import answer, load, named, refusal, run

X = placeholder("x")
CHAIN = X + node("a", "Relu", "x", T=FLOAT) + node("b", "Neg", "a", T=FLOAT)
SHAPE = "shape { dim { size: 2 } dim { size: -1 } }"
SPLIT = node("axis", "Placeholder", dtype="type: DT_INT32") + node(
    "split", "Split", "axis", "x", T=FLOAT, num_split="i: 2"
)
CUSTOM = X + node("c", "Mine", "x", T=FLOAT) + node("y", "Relu", "c:1", T=FLOAT)
OP_DEF = """op { name: "Mine" input_arg { name: "x" type_attr: "T" }
  output_arg { name: "a" type: DT_INT64 } output_arg { name: "b" type_attr: "T" }
  attr { name: "T" type: "type" } attr { name: "k" type: "int" default_value { i: 7 } } }"""
ONE_TO_ONE = """name: "f" input_arg { name: "p" type: DT_FLOAT }
  output_arg { name: "out" type: DT_FLOAT }"""


def model(name):
    return (MODELS / name).read_bytes()


def entry(module):
    return dict(module.functions[0].attrs["tf.entry_function"])


def types(op):
    return [each.type.text for each in op.results]


def edges(module):
    def source(value):
        return (value.op.origin, value.index) if value.op else value.name

    return {
        (function.name, op.origin, op.kind): (
            [source(each) for each in op.operands],
            [each.origin for each in op.controls],
        )
        for function in module.functions
        for op in function.body.first.body.ops[:-1]
    }


def test_it_is_what_tensorflow_imports():
    signature = json.loads(gzip.decompress(model("loop_train.signature.json.gz")))
    ours = imported(
        model("loop_train.pb.gz"),
        feeds=",".join(each["name"] for each in signature["inputs"]),
        fetches=",".join(signature["outputs"] + [f"^{n}" for n in signature["control_outputs"]]),
    )

    def census(module):
        # TensorFlow leaves the derived attributes on a StatelessIf.
        return collections.Counter(
            (op.kind, len(op.operands), len(op.controls), op.kind == "tf.If" or tuple(op.attrs))
            for function in module.functions
            for op in function.body.walk()
        )

    assert census(ours) == census(load(model("loop_train.mlir.gz")))


@pytest.mark.parametrize(
    "name",
    [
        "mlp_train.pb.gz",
        "loop_train.graphdef.json.gz",
        "export_step.pb",
        "saved_model/saved_model.pb",
        "dumps/mirrored_variables.mlir.gz",
    ],
)
def test_models_partition(name):
    text = as_mlir(model(name), pipeline="partition")
    assert text.count('"tf_device.cluster"') == 1
    assert "tf.TPUReplicateMetadata" not in text


def test_look_alike_placeholders_stay_five_variables():
    module, _ = run(model("mlp_train.pb.gz"), "partition")
    writes = module.body.find("tf.AssignVariableOp")
    assert len({op.operands[0] for op in writes}) == 5
    assert "AssignAddVariableOp/resource" in {op.operands[0].name for op in writes}


@pytest.mark.parametrize("name", ["mlp_train.pb.gz", "v1_loop_graph.pb.gz"])
def test_every_edge_is_kept_in_any_order_of_nodes(name):
    graph = parse_message("tensorflow.GraphDef", gzip.decompress(model(name)))
    nodes = list(graph.node)
    random.Random(1).shuffle(nodes)
    found = edges(imported(type(graph)(node=nodes).SerializeToString()))
    assert found == edges(imported(model(name)))
    assert {key[1] for key in found} == {n.name for n in nodes if n.op != "Placeholder"}
    kept = sum(len(data) + len(control) for data, control in found.values())
    assert kept == sum(len(n.input) + (n.op == "NextIteration") for n in nodes)


def test_without_fetches_nothing_is_dropped():
    source = X + SPLIT + node("r", "Relu", "split", T=FLOAT) + node("idle", "NoOp")
    source += node("h", "Placeholder", dtype="type: DT_RESOURCE")
    source += node("write", "AssignVariableOp", "h", "x", dtype=FLOAT)
    assert entry(imported(source)) == {
        "inputs": "x,axis,h",
        "outputs": "split:1,r",
        "control_outputs": "idle,write",
    }
    module, context = run(source, "partition,remove-dead-ops")
    assert {"split", "r", "write"} <= {op.origin for op in module.walk()}
    assert "pruned-effect" not in [each.diagnostic.code for each in context.warnings]


def test_feeds_and_fetches():
    module = imported(CHAIN + node("n", "NoOp") + node("m", "NoOp"), feeds="a:0", fetches="b, ^n,m")
    assert entry(module) == {"inputs": "a,x", "outputs": "b", "control_outputs": "n,m"}
    assert named(module, "b").operands == [module.functions[0].args[0]]


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        (CHAIN, {"fetches": "bb"}, "Did you mean `b`?"),
        (CHAIN, {"fetches": "b:1"}, "has 1 output"),
        (CHAIN, {"feeds": "x,x:0"}, "twice"),
        (CHAIN, {"signature": "s"}, "It has none"),
        (CHAIN, {"op_defs": "op { nonsense }"}, "OpList"),
        ("module {}", {"fetches": "a"}, "GraphDef"),
        (model("saved_model/saved_model.pb"), {"signature": "s"}, "`serving_default`"),
        (model("saved_model/saved_model.pb"), {"tags": "train"}, "`serve`"),
    ],
    ids=range(8),
)
def test_bad_options(source, options, words):
    diagnostic = refusal(source, **options)
    assert diagnostic.code == "bad-option"
    assert words in diagnostic.message + diagnostic.fix


def test_a_signature_leaves_out_saving_and_restoring():
    module = imported(model("saved_model/saved_model.pb"))
    assert entry(module)["inputs"] == "serving_default_x"
    assert not module.body.find("tf.SaveV2", "tf.RestoreV2")
    handle = "tensor<!tf_type.resource<tensor<16x10xf32>>>"
    assert types(named(module, "kernel")) == [handle]
    assert module.functions[1].args[1].type.subtypes[0].text == "tensor<16x10xf32>"


def test_a_placeholder_keeps_its_control_edges_and_attributes():
    source = node("a", "NoOp") + placeholder("x", "^a", _note='s: "n"') + node("b", "NoOp", "^x")
    module = imported(source)
    (holder,) = named(module, "b").controls
    assert (holder.origin, holder.controls) == ("x", [named(module, "a")])
    assert module.functions[0].args[0].attrs == {"tf._note": "n"}


def test_a_placeholder_in_a_cluster_is_no_input():
    module = imported(placeholder("x", _tpu_replicate='s: "c"'))
    assert named(module, "x").kind == "tf.Placeholder"


def test_arg_and_retval_nodes_are_the_interface():
    source = node("q", "_Arg", T=FLOAT, index="i: 1") + node("p", "_Arg", T=FLOAT, index="i: 0")
    module = imported(source + node("r", "_Retval", "q", T=FLOAT, index="i: 0"))
    assert entry(module) == {"inputs": "p,q", "outputs": "r", "control_outputs": ""}


def test_defaults_are_filled_and_derived_attributes_dropped():
    module = imported(X + node("a", "LeakyRelu", "x"))
    assert named(module, "a").attrs == {"alpha": 0.2, "device": ""}


def test_shapes():
    handle = {"_handle_dtypes": f"list {{ {FLOAT} }}", "_handle_shapes": f"list {{ {SHAPE} }}"}
    source = X + node("a", "Relu", "x", T=FLOAT, _output_shapes=f"list {{ {SHAPE} }}")
    module = imported(source + placeholder("h", dtype="type: DT_RESOURCE", **handle))
    assert types(named(module, "a")) == ["tensor<2x?xf32>"]
    assert named(module, "a").attrs["_has_output_shapes"] is True
    assert module.functions[0].args[1].type.text == "tensor<*x!tf_type.resource<tensor<2x?xf32>>>"


def test_every_default_in_the_op_table_has_its_kind():
    definitions = Definitions([], [])
    found = [definitions.of(kind.removeprefix("tf.")) for kind in known_kinds()]
    defaults = [(v, each.kinds[k]) for each in found if each for k, v in each.defaults.items()]
    assert len(defaults) > 1000
    assert all(has_kind(value, kind) for value, kind in defaults)


def test_a_new_tensor_list_says_what_it_holds():
    source = placeholder("n", dtype="type: DT_INT32")
    module = imported(source + node("l", "TensorListReserve", "n", "n", element_dtype=FLOAT))
    assert types(named(module, "l")) == ["tensor<!tf_type.variant<tensor<*xf32>>>"]


def test_several_lists_of_operands_get_their_sizes():
    lists = {"Tin": f"list {{ {FLOAT} {FLOAT} }}", "Tcaptured": "list {}", "Tout": "list {}"}
    assert "operandSegmentSizes = array<i32: 2, 0>" in as_mlir(
        X + node("b", "BatchFunction", "x", "x", **lists)
    )


def test_reference_variables():
    source = node("v", "VariableV2", dtype=FLOAT, shape=SHAPE) + X
    module = imported(source + node("set", "Assign", "v", "x", T=FLOAT))
    assert types(named(module, "v")) == ["tensor<2x?x!tf_type.f32ref>"]


def test_functions():
    functions = library(
        ONE_TO_ONE + ' control_output: "done"',
        node("i", "Identity", "u:y:0", T=FLOAT),
        node("u", "Unique", "p", T=FLOAT),
        node("j", "Identity", "u:idx:0", T="type: DT_INT32"),
        'ret { key: "out" value: "i:output:0" } control_ret { key: "done" value: "j" }',
    )
    branch = 'func { name: "f" }'
    listed = f"list {{ {FLOAT} }}"
    attrs = {"Tin": listed, "Tout": listed, "then_branch": branch, "else_branch": branch}
    source = X + node("call", "f", "x") + node("if", "StatelessIf", "x", "call", **attrs)
    module = imported(source + functions)
    assert named(module, "j").operands == [named(module, "u").results[1]]
    assert (named(module, "call").kind, named(module, "if").kind) == ("tf.LegacyCall", "tf.If")
    assert named(module, "call").attrs["f"] == Symbol("f")
    assert named(module, "if").attrs["is_stateless"] is True
    function = named(module, "f")
    assert function.attrs["tf._graphdef_control_ret"] == (("done", "j"),)
    assert function.result_attrs == [{"tf._graphdef_name": "out"}]


def test_an_effect_that_control_ret_omits_still_runs():
    body = node("print", "Assert", "c:y:0", "p", T=f"list {{ {FLOAT} }}")
    body += node("c", "Cast", "p", SrcT=FLOAT, DstT="type: DT_BOOL")
    source = X + node("call", "f", "x") + library(ONE_TO_ONE, body, 'ret {key: "out" value: "p"}')
    assert run(source, "formation")[0].body.find("tf.Assert")


def test_a_custom_op_without_an_op_def():
    module = imported(CUSTOM)
    assert types(named(module, "c")) == ["tensor<*xf32>"] * 2
    assert EffectAnalysis(module).of(named(module, "c")).world
    assert [each["code"] for each in answer(CUSTOM, "none")["diagnostics"]] == ["guessed-outputs"]


@pytest.mark.parametrize(
    ("source", "op_defs"),
    [
        (CUSTOM, OP_DEF),
        (CUSTOM, json_format.MessageToJson(message(OP_DEF, "OpList"))),
        (CUSTOM, base64.b64encode(binary(OP_DEF, "OpList")).decode()),
        (f"meta_info_def {{ stripped_op_list {{ {OP_DEF} }} }} graph_def {{ {CUSTOM} }}", ""),
    ],
    ids=["text", "json", "base64", "in the file"],
)
def test_a_custom_op_with_an_op_def(source, op_defs):
    module = imported(source, op_defs=op_defs)
    op = named(module, "c")
    assert types(op) == ["tensor<*xi64>", "tensor<*xf32>"]
    assert op.attrs["k"] == 7
    assert EffectAnalysis(module).of(op) is PURE
    assert module.attrs.data("tf._graphdef_op_defs") == binary(OP_DEF, "OpList")


@pytest.mark.parametrize("op_defs", [OP_DEF, ""], ids=["with", "without"])
def test_only_a_custom_op_without_an_op_def_is_unknown(op_defs):
    result = partition(CUSTOM.encode(), Options(op_defs=op_defs))
    assert ("unknown-op" in [each.code for each in result.warnings]) == (not op_defs)


def test_a_stateful_custom_op_keeps_its_order():
    module = imported(CUSTOM, op_defs=OP_DEF.replace('"Mine"', '"Mine" is_stateful: true'))
    assert EffectAnalysis(module).of(named(module, "c")).world


@pytest.mark.parametrize(
    ("source", "code"),
    [
        (node("bad", "Relu", "nothing", T=FLOAT), "unknown-name"),
        (node("bad", "Relu", "x:1", T=FLOAT), "unknown-name"),
        (node("bad", "Relu", "x", "x", T=FLOAT), "invalid-op"),
        (node("bad", "Relu", "x", T="type: DT_INT32"), "type-mismatch"),
        (node("bad", "Relu", "x"), "invalid-attribute"),
        (node("bad", "LeakyRelu", "x", alpha="i: 1"), "invalid-attribute"),
        (node("bad", "Unpack", "x", T=FLOAT, num="i: 1000000000000"), "invalid-attribute"),
        (node("bad", "AddN", "x", T=FLOAT, N="i: 1000000"), "invalid-attribute"),
        (node("bad", "Relu", "bad", T=FLOAT), "cycle"),
        (node("bad", "PartitionedCall", Tout="list {}", f='func { name: "g" }'), "missing-callee"),
    ],
)
def test_errors_name_the_node_and_its_place(source, code):
    diagnostic = refusal(X + source, "none")
    assert (diagnostic.code, diagnostic.nodes) == (code, ["bad"])
    assert diagnostic.place.pointer == "/node/1"
    assert "`bad`" in diagnostic.message


def test_the_manual_s_example():
    page = (MODELS.parents[1] / "docs/inputs.md").read_text(encoding="utf-8")
    source, result = re.findall(r"```(?:textproto|mlir)\n(.*?)```", page, re.DOTALL)
    assert result in as_mlir(source)


def test_a_text_proto_with_no_break_spaces_is_recognised():
    assert as_mlir(f" {CHAIN}".replace(" ", "\N{NO-BREAK SPACE}")) == as_mlir(CHAIN)
