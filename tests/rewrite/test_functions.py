"""Copying callees, outlining regions and splicing them."""

from collections import Counter

import pytest

from partitioner.analysis.call_graph import CallGraph
from partitioner.ops.verify import verify
from partitioner.rewrite.functions import FunctionEditor, splice
from partitioner.rewrite.rewriter import Rewriter
from tests.support import kinds, load

SHARED = """
func.func @main() {
  "tf.PartitionedCall"() {f = @shared} : () -> ()
  "tf.PartitionedCall"() {f = @shared} : () -> ()
  return
}
func.func private @shared() attributes {tf.entry_function = {}} {
  "tf.PartitionedCall"() {f = @leaf} : () -> ()
  return
}
func.func private @leaf() { return }
"""
LAUNCH = """
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  BEFORE
  %r = "tf_device.launch"() ({
    %a = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
    %b = "tf.Abs"(%a) : (tensor<f32>) -> tensor<f32>
    tf_device.return %b : tensor<f32>
  }) {device = "/CPU:0"} : () -> tensor<f32>
  return %r : tensor<f32>
}
"""


def test_the_last_caller_keeps_the_function_and_the_others_get_copies():
    module, rewriter = load(SHARED), Rewriter()
    editor = FunctionEditor(module, rewriter)
    first, second = module.functions[0].body.ops[:2]
    copy, original = editor.own_callee(first), editor.own_callee(second)
    assert (copy.name, original.name) == ("shared_1", "shared")
    assert editor.own_callee(first) is copy
    assert not copy.is_public and not copy.attrs
    callers = rewriter.analyses.get(CallGraph, module).callers
    assert callers["shared_1"] == [first]
    assert editor.uses == Counter({name: len(ops) for name, ops in callers.items()})


def test_a_function_is_dead_once_its_callers_are_redirected():
    module, rewriter = load(SHARED), Rewriter()
    editor = FunctionEditor(module, rewriter)
    leaf = editor.functions["leaf"]
    copy = editor.copy(leaf, "_new")
    editor.redirect(module.walk(), {"leaf": copy.name})
    assert "leaf" in rewriter.analyses.get(CallGraph, module).functions
    assert editor.remove_dead([leaf, copy]) == [leaf]
    assert list(rewriter.analyses.get(CallGraph, module).functions) == [
        "main",
        "shared",
        "leaf_new",
    ]


def test_outlining_passes_what_the_region_captured_and_drops_the_call_graph():
    module, rewriter = load(LAUNCH.replace("BEFORE", "")), Rewriter()
    assert not rewriter.analyses.get(CallGraph, module).callers
    main = module.functions[0]
    call = FunctionEditor(module, rewriter).outline_as_call(
        main.body.first, "tf_device.launch_func"
    )
    verify(module)
    assert call.operands == main.args
    assert kinds(module.functions[1].body) == ["tf.Neg", "tf.Abs"]
    assert rewriter.analyses.get(CallGraph, module).callers == {"_func": [call]}


@pytest.mark.parametrize("before", [[], ["tf.NoOp"]])
def test_splicing_keeps_the_order_whether_or_not_the_anchor_is_alone(before):
    module = load(LAUNCH.replace("BEFORE", "".join(f'"{each}"() : () -> ()' for each in before)))
    body = module.functions[0].body
    launch = body.ops[-2]
    Rewriter().replace(launch, splice(launch.body, launch), "")
    verify(module)
    assert kinds(body) == [*before, "tf.Neg", "tf.Abs"]
    assert body.terminator.operands == body.ops[-2].results
