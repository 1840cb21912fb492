"""A whole TF1 graph holds nodes that must not run with each step."""

import pytest

from partitioner.driver import partition
from partitioner.options import Options
from tests.formats.graphdefs import FLOAT, exported, library, node, placeholder
from tests.support import refusal

STRING = "type: DT_STRING"
FLOATS = "list { type: DT_FLOAT }"


def constant(name, dtype="DT_FLOAT", *inputs):
    value = f"tensor {{ dtype: {dtype} tensor_shape {{}} }}"
    return node(name, "Const", *inputs, dtype=f"type: {dtype}", value=value)


INPUTS = placeholder("x") + constant("zero") + constant("text", "DT_STRING")
REFERENCE = (
    INPUTS
    + node("v", "VariableV2", dtype=FLOAT, shape="shape {}")
    + node("read", "Identity", "v", T=FLOAT)
    + node("out", "Mul", "read", "x", T=FLOAT)
    + node("train", "AssignAdd", "v", "out", T=FLOAT)
)
RESOURCE = (
    INPUTS
    + node("v", "VarHandleOp", dtype=FLOAT, shape="shape {}")
    + node("out", "ReadVariableOp", "v", dtype=FLOAT)
    + node("train", "AssignAddVariableOp", "v", "x", "^out", dtype=FLOAT)
)
TABLE = (
    INPUTS
    + node("t", "HashTableV2", key_dtype=STRING, value_dtype=FLOAT)
    + node("out", "LookupTableFindV2", "t", "text", "x", Tin=STRING, Tout=FLOAT)
)
ITEMS = {"output_types": FLOATS, "output_shapes": "list { shape {} }"}
ITERATOR = (
    INPUTS
    + node("data", "TensorDataset", "zero", Toutput_types=FLOATS, output_shapes="list { shape {} }")
    + node("it", "IteratorV2", container='s: ""', shared_name='s: ""', **ITEMS)
    + node("out", "IteratorGetNext", "it", **ITEMS)
)
SAVES = library(
    'name: "saves" is_stateful: true input_arg { name: "s" type: DT_STRING }',
    node("save", "SaveV2", "s", "s", "s", "s", dtypes="list { type: DT_STRING }").replace(
        "node {", "node_def {"
    ),
)

SET_UP = {
    "reference": (REFERENCE + node("it", "Assign", "v", "zero", T=FLOAT), "it"),
    "grouped": (
        REFERENCE + node("it", "Assign", "v", "zero", T=FLOAT) + node("init", "NoOp", "^it"),
        "it",
    ),
    "fed initial value": (REFERENCE + node("v/Assign", "Assign", "v", "x", T=FLOAT), "v/Assign"),
    "no probe": (RESOURCE + node("it", "AssignVariableOp", "v", "zero", dtype=FLOAT), "it"),
    "restorer": (
        REFERENCE
        + node("restore", "RestoreV2", "text", "text", "text", dtypes=FLOATS)
        + node("it", "Assign", "v", "restore", T=FLOAT),
        "it",
    ),
    "saver": (
        REFERENCE
        + node("it", "SaveV2", "text", "text", "text", "v", dtypes=FLOATS)
        + node("saved", "Identity", "text", "^it", T=STRING),
        "it",
    ),
    "saver in a function": (RESOURCE + node("it", "saves", "text") + SAVES, "it"),
    "table": (
        TABLE + node("it", "InitializeTableV2", "t", "text", "zero", Tkey=STRING, Tval=FLOAT),
        "it",
    ),
    "imported table": (
        TABLE + node("it", "LookupTableImportV2", "t", "text", "zero", Tin=STRING, Tout=FLOAT),
        "it",
    ),
    "iterator": (ITERATOR + node("start", "MakeIterator", "data", "it"), "start"),
}

STEPS = {
    "no initializer": REFERENCE,
    "stores a result": REFERENCE + node("it", "Assign", "v", "out", T=FLOAT),
    "stores an input": RESOURCE + node("it", "AssignVariableOp", "v", "x", dtype=FLOAT),
    "clears after use": REFERENCE + node("it", "Assign", "v", "zero", "^train", T=FLOAT),
    "clears before use": RESOURCE.replace('op: "ReadVariableOp"', 'op: "ReadVariableOp" @').replace(
        '@ input: "v"', 'input: "v" input: "^it"'
    )
    + node("it", "AssignVariableOp", "v", "zero", dtype=FLOAT),
    "saves its input": INPUTS + node("it", "SaveV2", "text", "text", "text", "x", dtypes=FLOATS),
}


@pytest.mark.parametrize("case", SET_UP)
def test_they_are_refused_until_the_step_is_named(case):
    source, name = SET_UP[case]
    error = refusal(source, "partition", format="graphdef")
    assert error.code == "initializers-in-step" and name in error.nodes
    assert name not in {each.name for each in exported(source, "partition", fetches="out").node}
    assert name in {each.name for each in exported(source, "none").node}


@pytest.mark.parametrize("case", STEPS)
def test_the_steps_own_effects_are_written(case):
    names = {each.name for each in exported(STEPS[case], "partition").node}
    assert "all_effects" in names or "it" in names


@pytest.mark.parametrize("format", ["json", "mlir"])
def test_they_are_remembered_through_another_format(format):
    between = partition(SET_UP["reference"][0].encode(), Options("partition", format)).body
    assert refusal(between, "none", format="graphdef").code == "initializers-in-step"
