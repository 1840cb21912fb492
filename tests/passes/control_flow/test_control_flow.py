"""What the passes over calls and control flow refuse, and how far they go."""

import pytest

from tests.support import kinds, named, refusal, run

INLINERS = ["inline", "inline-in-clusters"]
COPIERS = [*INLINERS, "tf-guarantee-all-funcs-one-use"]
TO_REGIONS = "tf-functional-control-flow-to-regions"
TO_FUNCTIONS = "tf-region-control-flow-to-functional"


def call(name):
    return f'"tf.PartitionedCall"() {{f = @{name}}} : () -> ()\n'


def module(cluster, host="", **functions):
    head = "func.func @main(%p: tensor<i1>, %x: tensor<f32>) {"
    step = f'"tf_device.cluster"() ({{ {cluster} tf_device.return }}) : () -> ()'
    rest = [f"func.func private @{name}() {{ {body} return }}" for name, body in functions.items()]
    return "\n".join([head, host, step, "return }", *rest])


def chain(length, body, last=""):
    functions = {f"f{n}": body(f"f{n + 1}") for n in range(length)}
    return module(call("f0"), **functions, **{f"f{length}": last})


@pytest.mark.parametrize("pipeline", COPIERS)
def test_recursion_shows_the_chain(pipeline):
    found = refusal(module(call("a"), a=call("b"), b=call("a")), pipeline)
    assert found.code == "recursive-call"
    assert "`main` → `a` → `b` → `a`" in found.message


@pytest.mark.parametrize("pipeline", COPIERS)
def test_a_missing_callee_shows_the_chain(pipeline):
    found = refusal(module(call("a"), a=call("lost")), pipeline)
    assert found.code == "missing-callee"
    assert "`main` → `a` → `lost`" in found.message


def test_recursion_through_any_attribute_stops_the_copying():
    source = module(call("a"), a='"tf.Custom"() {hook = @a} : () -> ()')
    assert refusal(source, "tf-guarantee-all-funcs-one-use").code == "recursive-call"


def test_the_host_may_recurse_and_call_what_is_defined_elsewhere():
    source = module(call("b"), call("a"), a=call("a") + call("lost"), b="")
    after, _ = run(source, "inline-in-clusters,partition")
    assert [each.name for each in after.functions] == ["main", "a"]


@pytest.mark.parametrize("pipeline", COPIERS)
def test_an_exponential_call_tree_is_refused(pipeline):
    source = chain(100, lambda name: call(name) * 2)
    assert refusal(source, pipeline).code == "call-tree-too-large"


@pytest.mark.parametrize("pipeline", INLINERS)
def test_a_long_chain_is_inlined(pipeline):
    after, _ = run(chain(2000, call, '"tf.Custom"() : () -> ()'), pipeline)
    (main,) = after.functions
    assert kinds(main.body.first.body) == ["tf.Custom"]


def test_regions_cannot_nest_without_end():
    def loop(name):
        return f'"tf.While"() {{cond = @test, body = @{name}}} : () -> ()'

    test = """func.func private @test() -> tensor<i1> {
      %more = "tf.Custom"() : () -> tensor<i1>
      return %more : tensor<i1> }"""
    assert refusal(chain(100, loop) + test, "inline-in-clusters").code == "nesting-too-deep"


@pytest.mark.parametrize(
    ("op", "pipeline"),
    [
        ('"tf.PartitionedCall"(%x) {f = @a} : (tensor<f32>) -> ()', "inline"),
        ('%y = "tf.PartitionedCall"() {f = @a} : () -> tensor<f32>', "inline-in-clusters"),
        ('"tf.While"() {cond = @a, body = @a} : () -> ()', TO_REGIONS),
        ('"tf.Case"(%p, %x) {branches = [@a]} : (tensor<i1>, tensor<f32>) -> ()', TO_REGIONS),
    ],
)
def test_a_function_must_fit_its_op(op, pipeline):
    assert refusal(module(op, a=""), pipeline).code == "type-mismatch"


def test_an_inlined_op_is_named_after_its_calls():
    inner = '"tf.PartitionedCall"() {f = @b} : () -> () loc("dense")'
    outer = '"tf.PartitionedCall"() {f = @a} : () -> () loc("block")'
    after, _ = run(module(outer, a=inner, b='"tf.Custom"() : () -> () loc("bias")'), "inline")
    assert named(after, "block/dense/bias").origin == "block/dense/bias"


def test_a_branch_in_a_graph_keeps_its_control_edges():
    source = """
    func.func private @a()
    func.func @main(%n: tensor<i32>) {
      tf_executor.graph {
        %first = tf_executor.island wraps "tf.NoOp"() : () -> ()
        %if = tf_executor.island(%first) wraps "tf.If"(%n)
          {then_branch = @a, else_branch = @a} : (tensor<i32>) -> ()
        tf_executor.fetch %if : !tf_executor.control
      }
      return
    }"""
    after, _ = run(source, f"{TO_REGIONS},{TO_FUNCTIONS}")
    (branch,), (fetch,) = after.body.find("tf.If"), after.body.find("tf_executor.fetch")
    assert [each.kind for each in branch.controls] == ["tf.NoOp"]
    assert list(fetch.controls) == [branch]
