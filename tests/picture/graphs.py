"""Graphs that the picture's tests draw."""

import json
from pathlib import Path

from partitioner.driver import draw
from partitioner.options import Options
from partitioner.picture.model import Item
from tests.support import as_bytes

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "partitioner/picture/static/examples"

ODD_NAMES = [
    "</script><script>window.ran=1</script>",
    "<img src=x onerror=window.ran=1>",
    '"]; n0 -> n0 [label="x',
    "<!--<script>",
    "&lt;b&gt; \\N \\",
    "$script ${data} `x`",
    "line\nbreak\u2028\x01 ünï 🙂",
    "__proto__",
]


def example(name):
    return json.loads((EXAMPLES / f"{name}.json").read_text())


def chain(names, cluster="step", function="main"):
    """A replicated step of one Relu for each name."""
    tag, type = {"_tpu_replicate": cluster}, "tensor<4xf32>"
    nodes = [
        {"name": "meta", "op": "tf.TPUReplicateMetadata", "attrs": tag | {"num_replicas": 2}},
        {"name": "x", "op": "tf.TPUReplicatedInput", "inputs": ["x0", "x1"], "types": [type]},
    ]
    for name in names:
        inputs = [nodes[-1]["name"]]
        nodes += [{"name": name, "op": "tf.Relu", "inputs": inputs, "types": [type], "attrs": tag}]
    last = {"name": "out", "op": "tf.TPUReplicatedOutput", "inputs": [names[-1]]}
    nodes.append(last | {"types": [type, type]})
    args = [{"name": "x0", "type": type}, {"name": "x1", "type": type}]
    main = {"name": function, "args": args, "graph": nodes, "fetch": ["out:0", "out:1"]}
    return {"version": 1, "functions": [main]}


def layered_names(layers=12, blocks=30, ops=35):
    """By default 12,600 names, as many as BERT has ops."""
    return [
        f"layer{layer}/block{block}/op{op}"
        for layer in range(layers)
        for block in range(blocks)
        for op in range(ops)
    ]


def view_of(source, **options):
    """The page's data, with `before` and `after` as `Item`s."""
    view = json.loads(draw(as_bytes(source), Options(**options), even_if_refused=True).body)
    for side in ("before", "after"):
        view[side] = view[side] and [Item(*row) for row in view[side]]
    return view
