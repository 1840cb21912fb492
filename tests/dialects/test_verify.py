import pytest

from tests.support import load, refusal

ALIASES = """
!f = tensor<4xf32>
!any = tensor<*xf32>
!wide = tensor<8xf32>
!ref = tensor<4x!tf_type.f32ref>
!b = tensor<i1>
!i = tensor<i32>
!h = tensor<!tf_type.resource<!f>>
!h8 = tensor<!tf_type.resource<!wide>>
!c = !tf_executor.control
func.func private @leaf(!f) -> !f
"""
ARGS = "%f: !f, %r: !ref, %b: !b, %i: !i, %h: !h, %s: f32, %c: !c"


def in_function(text):
    return f"{ALIASES}func.func @main({ARGS}) {{\n{text}\nreturn\n}}".replace("$", "tf_executor.")


def in_graph(text):
    return in_function(f"$graph {{\n{text}\n}}")


@pytest.mark.parametrize(
    "node",
    [
        "%0:3 = $Switch %f, %b, %c : !f",
        "%0:3 = $Switch %f, %b : (!f, !b) -> (!any, !ref, !c)",
        "%0:3 = $Merge %f, %r : (!f, !ref) -> (!any, !i, !c)",
        "%0:3 = $Merge %h, %h : (!h, !h) -> (!h8, !i, !c)",
        '%0:2 = $Enter %r frame "a" parallel_iterations 10000000 : (!ref) -> (!f, !c)',
        "%0 = $island(%c) {} {note}",
    ],
)
def test_valid_node_is_taken(node):
    assert len(load(in_graph(node)).functions[0].body.first.body.ops) == 2


@pytest.mark.parametrize(
    ("node", "problem"),
    [
        ("%0:3 = $Switch %f, %b : (!f, !b) -> (!wide, !f, !c)", "cannot pass"),
        ("%0:3 = $Switch %h, %b : (!h, !b) -> (!h, !h8, !c)", "cannot pass"),
        ("%0:3 = $Switch %f, %i : (!f, !i) -> (!f, !f, !c)", "tensor of i1"),
        ("%0:3 = $Switch %f, %b, %c : (!f, !b) -> (!f, !f, !c)", "3 operands and 2 types"),
        ('%0:2 = "$_SwitchN"(%f, %i) {num_outs = 2} : (!f, !i) -> (!f, !c)', "needs 2 outputs"),
        ("%0:3 = $Merge %f, %r : (!f, !ref) -> (!ref, !i, !c)", "cannot pass"),
        ("%0:3 = $Merge %f, %c, %f : (!f, !c, !f) -> (!f, !i, !c)", "after a control"),
        ('%0:2 = "$Enter"(%f) : (!f) -> (!f, !c)', "frame_name"),
        ("%0:2 = $Exit %s : f32", "cannot pass"),
        ("%0:2 = $LoopCond %f : !f", "tensor of i1"),
        ("%0:3 = $NextIteration.Source : !f", "one sink"),
        ("%0:3 = $NextIteration.Source : !ref\n$NextIteration.Sink[%0#1] %f : !f", "sends"),
        ('%0 = "$ControlTrigger"() ({}) : () -> !c', "has a region"),
        ("%0 = $island(%f) {}", "needs 0 data inputs"),
        ('%0:2 = "$island"() ({ $yield %f : !f }) : () -> (!any, !c)', "declares output 0"),
        ("$graph {}", "node of another graph"),
        ("$yield", "is not the end"),
        ('"tf.NoOp"() : () -> ()', "directly in"),
        ('%0 = "$Jump"() : () -> !c', "no op of tf_executor"),
    ],
)
def test_invalid_node_is_refused(node, problem):
    diagnostic = refusal(in_graph(node), "none")
    assert problem in diagnostic.message
    assert diagnostic.place.line >= 14


@pytest.mark.parametrize(
    ("op", "problem"),
    [
        ("%0 = $island {}", "not a node of"),
        ('%0 = "$graph"() ({ $fetch }) : () -> !f', "is given 0 values"),
        ("call @gone() : () -> ()", "`gone`, which is not defined"),
        ("%0 = call @leaf(%i) : (!i) -> !f", "types of `leaf`"),
        ('"tf_device.cluster_func"() {func = @gone} : () -> ()', "not defined"),
        ('"tf_device.launch_func"() {func = @leaf} : () -> ()', "needs a `device`"),
        ('"tf_device.jump"() : () -> ()', "no op of tf_device"),
        ('"tf_device.launch"() ({ tf_device.return }) : () -> ()', "no `device`"),
        ('tf_device.replicate {n = 2 : i32, devices = {A = ["a"]}} {}', "1 device"),
        ("tf_device.return", "is not the end"),
        ('%0 = "arith.constant"() {value = 1 : i32} : () -> i64', "holds i32"),
        ('%0 = "tf.Const"() {value = 1} : () -> !i', "no tensor"),
        ('%0 = "tf.AddV2"(%f) : (!f) -> !f', "needs 2 inputs"),
        ('%0 = "tf.ReadVariableOp"(%f) : (!f) -> !f', "handle"),
        ('"tf.AssignSubVariableOp"(%f, %f) : (!f, !f) -> ()', "handle as input 0"),
        ('"tf.ResourceScatterAdd"(%f, %f, %f) : (!f, !f, !f) -> ()', "handle as input 0"),
        ("func.func private @inner()", "top level"),
    ],
)
def test_invalid_op_is_refused(op, problem):
    diagnostic = refusal(in_function(op), "none")
    assert problem in diagnostic.message
    assert diagnostic.place.line == 13


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("func.func private @f()\nfunc.func private @f()", "named `f`"),
        ("func.func @f()", "has no body"),
        ('func.func @f() { "my.Op"() {_replication_info = "step"} : () -> () }', "func.return"),
        ('func.func @f() { "my.Op"() {device = "/device:GPU:0"} : () -> () }', "func.return"),
        ("func.func @f() -> f32 { return }", "is given 0 values"),
        ('func.func @f() { "tf.NoOp"() : () -> () }', "does not end with"),
        ("func.func private @f(f32 {plain})", "attribute `plain`"),
        ('func.func private @f() attributes {sym_name = "g"}', "`sym_name`"),
        ("module attributes {plain} {}", "attribute `plain`"),
        ("module {}\n{-# dialect_resources: {builtin: x} #-}", "resources"),
    ],
)
def test_invalid_function_or_module_is_refused(source, problem):
    assert problem in refusal(source, "none").message


@pytest.mark.parametrize(
    ("user", "problem"),
    [({"inputs": ["late"]}, "before it is made"), ({"inputs": ["inner"]}, "cannot see")],
)
def test_value_out_of_reach_is_refused(user, problem):
    def node(name, **keys):
        return {"name": name, "op": "tf.X", "types": ["f32"], **keys}

    body = [node("holder", regions=[{"body": [node("inner")]}]), node("user", **user), node("late")]
    diagnostic = refusal({"version": 1, "functions": [{"name": "f", "body": body}]}, "none")
    assert (diagnostic.code, diagnostic.nodes) == ("out-of-scope", ["user"])
    assert problem in diagnostic.message


def test_a_replicate_of_billions_is_refused():
    text = "tf_device.replicate {n = 2147483647 : i32} { tf_device.return }"
    assert "at most" in refusal(in_function(text)).message


def test_a_replicated_output_keeps_its_dtype():
    text = '%0 = "tf.TPUReplicatedOutput"(%h) : (!h) -> !f'
    assert refusal(in_function(text)).code == "type-mismatch"
