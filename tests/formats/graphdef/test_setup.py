"""What loads a SavedModel stays beside its step, and other signatures are named."""

import pytest

from partitioner.driver import partition
from partitioner.options import Options
from tests.formats.graphdef.test_spellings import MESSAGES, SAVED_MODEL
from tests.formats.graphdefs import FLOAT, as_mlir, contents, exported, library, node, placeholder
from tests.support import answer, refusal

META = MESSAGES["meta graph"]
RESTORE = META.saver_def.restore_op_name
TPU = {"pipeline": "runtime", "topology": "v3-8"}


def needed(graph, root):
    nodes, names = {each.name: each for each in graph.node}, [root]
    for name in names:
        names += [each.lstrip("^").partition(":")[0] for each in nodes[name].input]
    return set(names)


@pytest.mark.parametrize("options", [{}, TPU, {**TPU, "fetches": "StatefulPartitionedCall"}])
def test_the_restore_op_shares_the_variable_and_nothing_else(options):
    graph = exported(SAVED_MODEL, **options)
    assert needed(graph, RESTORE) == {RESTORE, "saver_filename", "kernel"}
    assert needed(graph, "NoOp") == {"NoOp"}
    step = needed(graph, "StatefulPartitionedCall")
    assert "kernel" in step and RESTORE not in step
    old, new = contents(META.graph_def), contents(graph)
    restoring = [key for key in old if "traced_restore" in key[0] or key == ("node", RESTORE)]
    assert len(restoring) > 3
    assert all(old[key] == new[key] for key in restoring)


def test_nothing_is_added_twice():
    graph = exported(SAVED_MODEL, fetches="StatefulPartitionedCall")
    assert len(graph.node) == len(META.graph_def.node)
    assert len(graph.library.function) == len(META.graph_def.library.function)


@pytest.mark.parametrize("between", ["json", "mlir", "graphdef-json", "graphdef-text"])
def test_it_survives_every_format(between):
    first = partition(SAVED_MODEL, Options("none", between)).body
    assert contents(exported(first)) == contents(exported(SAVED_MODEL))


def test_a_damaged_attribute_is_refused():
    text = as_mlir(SAVED_MODEL).replace('_roots = ["NoOp"', '_roots = ["gone"')
    assert refusal(text, "none", format="graphdef").code == "not-writable"


def test_signatures_that_were_left_out_are_named():
    meta = type(META).FromString(META.SerializeToString())
    meta.signature_def["other"].CopyFrom(meta.signature_def["serving_default"])
    (warning,) = answer(meta.SerializeToString(), "none")["diagnostics"]
    assert warning["code"] == "signatures-left-out"
    assert "`other`" in warning["message"] and "init_op" not in warning["message"]
    assert not answer(meta.SerializeToString(), "none", signature="other")["diagnostics"]
    assert not answer(SAVED_MODEL, "none")["diagnostics"]


def meta_graph(graph, init):
    outputs = 'outputs { key: "y" value { name: "y:0" dtype: DT_FLOAT } }'
    return f"""graph_def {{ {graph} }} signature_def {{ key: "s" value {{ {outputs} }} }}
      collection_def {{ key: "table_initializer" value {{ node_list {{ value: "{init}" }} }} }}"""


def test_a_shared_table_does_not_wait_for_the_step():
    table = {"key_dtype": FLOAT, "value_dtype": FLOAT}
    graph = placeholder("x") + node("first", "HashTableV2", **table)
    graph += node("a", "LookupTableFindV2", "first", "x", "x", Tin=FLOAT, Tout=FLOAT)
    graph += node("second", "HashTableV2", **table)
    graph += node("y", "LookupTableFindV2", "second", "a", "x", Tin=FLOAT, Tout=FLOAT)
    graph += node("init", "NoOp", "^first", "^second")
    module = answer(meta_graph(graph, "init"), "none")["graph"]
    (second,) = [each for each in module["functions"][0]["graph"] if each["name"] == "second"]
    second["inputs"] = ["^a"]  # As a pass that orders effects may leave it.
    written = exported(module)
    assert needed(written, "init") == {"init", "first", "second"}
    assert "a" in needed(written, "second/controls")
    assert "second/controls" in needed(written, "y")


def test_what_both_compute_is_copied_with_its_function():
    graph = placeholder("x") + node("y", "f", "x") + node("init", "NoOp", "^y")
    signature = f'name: "f" input_arg {{ name: "a" {FLOAT} }} output_arg {{ name: "b" {FLOAT} }}'
    graph += library(signature, 'ret { key: "b" value: "a" }')
    written = exported(meta_graph(graph, "init"))
    (copy,) = [
        each for each in written.node if each.name in needed(written, "init") - {"init", "x"}
    ]
    assert copy.name != "y" and copy.op != "f"
    assert {each.signature.name for each in written.library.function} == {"f", copy.op}
