"""A key that is given twice is refused, wherever it stands and however large the input is."""

import json
import random
import re
from pathlib import Path

import msgspec
import pytest

from partitioner import json_keys
from partitioner.diagnostics import GraphError
from tests.support import answer, refusal

MODELS = Path(__file__).parent / "models"
SIZES = pytest.mark.parametrize("others", [0, 5000])
NODE = "/functions/0/graph/0"


def our_graph(keys, others, top=""):
    rest = "".join(f', {{"name": "n{index}", "op": "tf.NoOp"}}' for index in range(others))
    nodes = f'{{"name": "a", "op": "tf.X", {keys}}}{rest}'
    return f'{{"version": 1, {top}"functions": [{{"name": "main", "graph": [{nodes}]}}]}}'


def graphdef(keys, others, top=""):
    rest = "".join(f', {{"name": "n{index}", "op": "NoOp"}}' for index in range(others))
    return f'{{{top}"node": [{{"name": "a", "op": "NoOp", {keys}}}{rest}]}}'


@SIZES
@pytest.mark.parametrize(
    ("make", "keys", "pointer"),
    [
        (our_graph, '"inputs": ["^n0"], "inputs": []', NODE),
        (our_graph, '"attrs": {"device": "CPU:0"}, "attrs": {}', NODE),
        (our_graph, '"attrs": {"k": 1}, "\\u0061ttrs": {"k": 1}', NODE),
        (our_graph, '"attrs": {"k": 1, "k": 2}', NODE + "/attrs"),
        (our_graph, '"regions": [{"body": [], "body": []}]', NODE + "/regions/0"),
        (graphdef, '"device": "CPU:0", "device": ""', "/node/0"),
        (graphdef, '"attr": {"_k": {"i": 1}, "_k": {"i": 2}}', "/node/0"),
        (graphdef, '"attr": {"_k": {"list": {"i": [1], "i": [2]}}}', "/node/0"),
    ],
)
def test_in_a_node(make, keys, pointer, others):
    diagnostic = refusal(make(keys, others), "none")
    assert (diagnostic.code, diagnostic.nodes) == ("duplicate-name", ["a"])
    assert diagnostic.place.pointer.startswith(pointer)


@SIZES
@pytest.mark.parametrize(
    ("make", "keys", "top", "pointer"),
    [
        (our_graph, '"types": []', '"functions": [], ', ""),
        (graphdef, '"input": []', '"node": [], ', ""),
        (graphdef, '"input": []', '"versions": {"producer": 1, "producer": 2}, ', "/versions"),
        (graphdef, '"input": []', '"library": {"function": [], "function": []}, ', "/library"),
    ],
)
def test_outside_the_nodes(make, keys, top, pointer, others):
    diagnostic = refusal(make(keys, others, top), "none")
    assert (diagnostic.code, diagnostic.place.pointer) == ("duplicate-name", pointer)


def test_in_a_whole_response():
    response = json.dumps(answer(our_graph('"attrs": {"k": 1}', 0), "none"))
    diagnostic = refusal(response.replace('"op":', '"op": "tf.Y", "op":'), "none")
    assert (diagnostic.code, diagnostic.place.pointer) == ("duplicate-name", "/graph" + NODE)


def test_in_op_defs():
    op_defs = '{"op": [{"name": "A", "name": "B"}]}'
    assert "twice" in refusal(graphdef('"input": []', 0), "none", op_defs=op_defs).message


@SIZES
def test_defaults_and_escaped_colons_are_no_repeats(others):
    spelled = our_graph('"inputs": [], "loc": "", "from": "x\\u003ay"', others)
    assert answer(spelled, "none") == answer(our_graph('"from": "x:y"', others), "none")


@pytest.mark.parametrize("name", ["mlp_train", "loop_train"])
@pytest.mark.parametrize("pipeline", ["none", "partition"])
def test_our_own_output_needs_no_search(name, pipeline, monkeypatch):
    """The search is right too, and would double the time of reading."""
    graph = answer((MODELS / f"{name}.mlir.gz").read_bytes(), pipeline)["graph"]
    monkeypatch.setattr(json_keys, "search_keys", lambda *_: pytest.fail("It searched."))
    assert answer(graph, "none")["graph"] == graph


def test_every_key_of_a_graph_with_regions_and_locations():
    graph = answer((MODELS / "loop_train.mlir.gz").read_bytes())["graph"]
    graph["members"] = [{"position": 0, "node": {"op": "tf.X", "from": "x", "loc": '"a":1:2'}}]
    text = json.dumps(graph)
    keys = list(re.finditer(r'(?<=[{ ])"\w+": ', text))
    for key in [*random.Random(0).sample(keys, 100), *keys[-6:]]:
        end = json.JSONDecoder().raw_decode(text, key.end())[1]
        twice = f"{text[:end]}, {text[key.start() :]}"
        assert refusal(twice, "none").code == "duplicate-name", key[0]


def random_json(rng, depth=0):
    """A text, and whether an object in it has a key twice."""
    strings = ['"a"', r'"\u0061"', '""', r'"\""', r'"\u0022"', r'"\u0022\u0022"', r'"\\"']
    if depth == 3 or rng.random() < 0.3:
        return rng.choice([*strings, "1", "null"]), False
    parts = [random_json(rng, depth + 1) for _ in range(rng.randrange(4))]
    repeats = any(inner for _, inner in parts)
    if rng.random() < 0.3:
        return f"[{', '.join(text for text, _ in parts)}]", repeats
    keys = rng.choices(strings, k=len(parts))
    pairs = ", ".join(f"{key}: {text}" for key, (text, _) in zip(keys, parts, strict=True))
    return f"{{{pairs}}}", repeats or len(set(map(json.loads, keys))) < len(keys)


def test_counting_quotes_finds_exactly_the_repeats():
    rng = random.Random(0)
    for _ in range(3000):
        text, repeats = random_json(rng)
        try:
            json_keys.check_keys(text.encode(), msgspec.json.decode(text))
        except GraphError:
            assert repeats, text
        else:
            assert not repeats, text
