import json

import pytest

from partitioner.formats.mlir.writer import write_mlir
from tests.support import answer, load, refusal

F32 = "tensor<f32>"
FIRST = "/functions/0/graph/0"


def graph(*nodes):
    return {"version": 1, "functions": [{"name": "main", "graph": list(nodes)}]}


def node(name, *inputs, **keys):
    return {"name": name, "op": "tf.X", "inputs": list(inputs), "types": [F32], **keys}


@pytest.mark.parametrize(
    ("nodes", "code", "pointer"),
    [
        ([node("a", "b")], "unknown-name", FIRST + "/inputs/0"),
        ([node("a", "b:1"), node("b")], "unknown-name", FIRST + "/inputs/0"),
        ([node("a"), node("a")], "duplicate-name", "/functions/0/graph/1/name"),
        ([node("a", "a")], "cycle", FIRST),
        ([node("a", op="Relu")], "invalid-op", FIRST + "/op"),
        ([node("a", op="tf.Relu")], "invalid-op", FIRST),
        ([node("a", types=F32)], "schema", FIRST + "/types"),
        ([node("a", types=None)], "schema", FIRST + "/types"),
        ([node("a", types=[F32, 1])], "schema", FIRST + "/types/1"),
        ([node("a", types=["float"])], "syntax", FIRST + "/types/0"),
        ([node("a", attrs={"n": 2**64})], "invalid-attribute", FIRST + "/attrs"),
        ([node("a", attrs={"<properties>": 1})], "invalid-attribute", FIRST + "/attrs"),
        ([node("a", op="tf.Const", attrs={"value": [1]})], "invalid-attribute", FIRST + "/attrs"),
        ([node("a", loc="model.py")], "syntax", FIRST + "/loc"),
    ],
)
def test_diagnostic_names_the_node_and_its_place(nodes, code, pointer):
    diagnostic = refusal(graph(*nodes), "none")
    assert (diagnostic.code, diagnostic.nodes, diagnostic.place.pointer) == (code, ["a"], pointer)


def test_cycle_shows_its_path():
    message = refusal(graph(node("a", "c"), node("b", "a"), node("c", "^b")), "none").message
    assert "`a` -data-> `b` -control-> `c` -data-> `a`" in message


def test_malformed_json_has_a_line():
    diagnostic = refusal('{"version": 1,\n "functions": [,]}', "none")
    assert (diagnostic.code, diagnostic.place.line) == ("malformed-json", 2)


def test_json_behind_a_comment_is_not_taken_for_mlir():
    assert "no comments" in refusal("// mine\n" + json.dumps(graph()), "none").fix


def test_other_version_is_named():
    assert refusal({"version": 2, "modules": []}, "none").code == "unknown-version"


@pytest.mark.parametrize("depth", [100, 100_000])
@pytest.mark.parametrize(
    ("template", "opener", "closer"),
    [
        ("%s", '"regions": [{"body": [{"op": "tf.X", ', "}]}]"),
        ('"attrs": {%s}', '"k": {"dict": {', "}}"),
    ],
)
def test_deep_nesting_is_refused(template, opener, closer, depth):
    keys = template % (opener * depth + '"name": "z"' + closer * depth)
    diagnostic = refusal(json.dumps(graph(node("a"))).replace('"inputs": []', keys), "none")
    assert diagnostic.code == "too-deep"
    assert diagnostic.place is not None


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_file_from_windows_reads_the_same(encoding):
    source = graph(node("é"))
    saved = json.dumps(source, indent=2, ensure_ascii=False, sort_keys=True).replace("\n", "\r\n")
    assert answer(saved.encode(encoding), "none") == answer(source, "none")


@pytest.mark.parametrize(
    "text", ['"} : () -> ()\n"tf.Evil"() {a = "', "\\", "a // b", "\0\r\x0b", "%1"]
)
def test_names_and_strings_stay_text_in_mlir(text):
    source = graph(node(text, attrs={text: text, "f": {"symbol": text}}))
    source["functions"][0]["name"] = source["name"] = text
    module = load(write_mlir(load(source)))
    (op,) = module.body.find("tf.X")
    assert op.origin == op.attrs[text] == op.attrs.symbol("f") == text
    assert module.name == module.functions[0].name == text


@pytest.mark.parametrize(
    "keys",
    [
        {"op": 'tf.X"()\n"tf.Evil'},
        {"loc": 'unknown) "tf.Evil"() : () -> () loc(unknown'},
        {"loc": "fused[unknown // ]\n]"},
        {"loc": "#alias"},
        {"types": ["f32) -> (f32"]},
        {"types": ["!a.b<x // >\n>"]},
        {"attrs": {"a": {"mlir": "1, evil = 2"}}},
        {"attrs": {"a": {"mlir": '#a.b<"\\">, evil = #a.b<"">'}}},
        {"attrs": {"a": {"type": "f32}"}}},
    ],
)
def test_mlir_fragments_cannot_break_out(keys):
    assert refusal(graph(node("a", **keys)), "none").nodes == ["a"]
