"""Which faults are certain. tests/with_tensorflow/test_compilable.py asks XLA about them."""

import random

import pytest

from partitioner.diagnostics import GraphError
from partitioner.ops import record_of
from partitioner.ops.record import defined_kinds
from tests.support import run

INT, INTS, BOOL = "tensor<i32>", "tensor<?xi32>", "tensor<i1>"
HANDLE = f"tensor<!tf_type.resource<{INT}>>"
LIST = f"tensor<!tf_type.variant<{INT}>>"


def op(name, kind, operands, types, result=INT, attrs=""):
    return f'%{name} = "tf.{kind}"({operands}) {{{attrs}}} : ({types}) -> {result}\n'


def constant(name, value, type=INT):
    return op(name, "Const", "", "", type, f"value = dense<{value}> : {type}")


def count_to(limit, name="y", attrs=""):
    return op(name, "Range", f"%zero, {limit}, %one", f"{INT}, {INT}, {INT}", INTS, attrs)


def diagnostics(body, attrs="", before="", pipeline="check-clusters"):
    source = f"""
    func.func @main(%n: {INT}, %p: {BOOL}, %v: {HANDLE}, %any: {INTS}) -> {INTS} {{
      {before}
      %out = "tf_device.cluster"() ({{
        {constant("zero", 0)} {constant("one", 1)} {body}
        tf_device.return %y : {INTS}
      }}) {{{attrs}}} : () -> {INTS}
      return %out : {INTS}
    }}"""
    try:
        return [each.diagnostic for each in run(source, pipeline)[1].warnings]
    except GraphError as error:
        return error.diagnostics


def codes(*args, **options):
    return [each.code for each in diagnostics(*args, **options)]


def test_the_message_has_the_chain_from_the_cause_to_the_op():
    body = op("read", "ReadVariableOp", "%v", HANDLE) + op("size", "Abs", "%read", INT)
    (found,) = diagnostics(body + count_to("%size"))
    assert "`limit`" in found.message
    assert found.message.endswith("a variable: `read` → `size` → `y`.")
    assert found.nodes == ["y", "size", "read"]


def test_a_variable_that_the_cluster_has_set_may_be_a_constant():
    store = f'"tf.AssignVariableOp"(%v, %one) : ({HANDLE}, {INT}) -> ()\n'
    read = op("read", "ReadVariableOp", "%v", HANDLE)
    assert codes(store + read + count_to("%read")) == []
    assert codes(read + store + count_to("%read")) == ["not-constant"]


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        (op("size", "Neg", "%n", INT), ["not-constant"]),
        (op("size", "Size", "%any", INTS), []),
        (op("size", "GuaranteeConst", "%n", INT), []),
        (op("size", "ZerosLike", "%n", INT), []),
        (op("size", "NotInTensorFlow", "%n", INT), []),
    ],
)
def test_a_size_is_followed_through_the_hosts_ops(size, expected):
    assert codes(count_to("%size"), before=size) == expected


def test_a_dead_op_a_host_op_and_another_target_are_no_errors():
    assert codes(count_to("%n", "dead") + count_to("%one")) == []
    assert codes(count_to("%n", attrs='_xla_outside_compilation = "0"')) == []
    assert codes(count_to("%n"), '_xla_compile_device_type = "CPU"') == []


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (op("c", "LogicalNot", "%p", BOOL, BOOL), ["not-constant"]),
        (constant("c", "true", BOOL), ["not-constant"]),
        (constant("c", "false", BOOL), []),
        (op("s", "Size", "%any", INTS) + op("c", "Less", "%s, %one", f"{INT}, {INT}", BOOL), []),
    ],
)
def test_a_branch_counts_only_if_it_is_surely_compiled(condition, expected):
    branch = f"""%y = "tf.IfRegion"(%c) ({{
        {count_to("%n", "r")} "tf.Yield"(%r) : ({INTS}) -> ()
      }}, {{
        "tf.Yield"(%any) : ({INTS}) -> ()
      }}) {{is_stateless = true}} : ({BOOL}) -> {INTS}"""
    assert codes(condition + branch) == expected


@pytest.mark.parametrize(
    ("second", "is_reshaped_again", "expected"),
    [("%one", False, []), ("%n", False, ["not-constant"]), ("%n", True, [])],
)
def test_a_reshape_needs_no_shape_that_the_compiler_can_do_without(
    second, is_reshaped_again, expected
):
    """TensorFlow's tf-to-hlo compiles the two that are taken."""
    pair, matrix = "tensor<2xi32>", "tensor<?x?xi32>"
    body = op("shape", "Pack", f"%n, {second}", f"{INT}, {INT}", pair)
    body += op("m", "Reshape", "%any, %shape", f"{INTS}, {pair}", matrix)
    body += constant("last", -1, "tensor<1xi32>")
    kind = "Reshape" if is_reshaped_again else "Sum"
    assert codes(body + op("y", kind, "%m, %last", f"{matrix}, tensor<1xi32>", INTS)) == expected


def test_a_long_chain_keeps_both_ends():
    body = "".join(op(f"v{i + 1}", "Neg", f"%v{i}", INT) for i in range(3000))
    (found,) = diagnostics(op("v0", "ReadVariableOp", "%v", HANDLE) + body + count_to("%v3000"))
    assert "a variable: `v0` → " in found.message
    assert found.message.endswith("… → `v2998` → `v2999` → `v3000` → `y`.")


def test_all_mistakes_come_at_once_and_with_missing_kernels():
    body = constant("two", 0, "tensor<2xi32>") + constant("three", 0, "tensor<3xi32>")
    body += op("sum", "AddV2", "%two, %three", "tensor<2xi32>, tensor<3xi32>", INTS)
    body += count_to("%n", "r") + op("all", "NcclBroadcast", "%r", INTS, INTS)
    body += op("y", "Mul", "%all, %sum", f"{INTS}, {INTS}", INTS)
    assert codes(body) == ["not-constant", "shape-mismatch", "no-kernel"]


@pytest.mark.parametrize("attrs", ["", "allow_soft_placement = true"])
def test_an_op_that_only_a_gpu_runs_cannot_move_to_the_host(attrs):
    body = op("y", "NcclBroadcast", "%any", INTS, INTS)
    (found,) = diagnostics(body, attrs, pipeline="place-host-ops")
    assert (found.code, found.nodes) == ("no-kernel", ["y"])
    assert "CPU" in found.fix


def fill(size, start, step, limit):
    carried, shape = f"{INT}, {LIST}", "tensor<0xi32>"
    grows = "resize_if_index_out_of_bounds = true"
    return f"""
      {constant("size", size)} {constant("start", start)} {constant("step", step)}
      {constant("limit", limit or 0)} {constant("shape", "", shape)}
      {op("list", "TensorListReserve", "%shape, %size", f"{shape}, {INT}", LIST)}
      %loop:2 = "tf.WhileRegion"(%start, %list) ({{
      ^bb0(%i: {INT}, %l: {LIST}):
        {op("c", "Less", "%i, %limit" if limit else "%i, %n", f"{INT}, {INT}", BOOL)}
        "tf.Yield"(%c) : ({BOOL}) -> ()
      }}, {{
      ^bb0(%j: {INT}, %m: {LIST}):
        {op("write", "TensorListSetItem", "%m, %j, %n", f"{LIST}, {INT}, {INT}", LIST, grows)}
        {op("next", "AddV2", "%j, %step", f"{INT}, {INT}")}
        "tf.Yield"(%next, %write) : ({carried}) -> ()
      }}) {{is_stateless = true}} : ({carried}) -> ({carried})
      {op("y", "TensorListStack", "%loop#1, %shape", f"{LIST}, {shape}", INTS)}"""


@pytest.mark.parametrize("seed", range(30))
def test_a_list_is_refused_exactly_if_its_loop_writes_past_its_end(seed):
    rng = random.Random(seed)
    size, start, step, limit = (rng.randint(*each) for each in [(1, 8), (0, 3), (1, 3), (1, 9)])
    overflows = any(index >= size for index in range(start, limit, step))
    found = diagnostics(fill(size, start, step, limit))
    assert [(each.code, each.severity) for each in found] == [("list-grows", "error")] * overflows


def test_a_list_that_only_may_grow_gets_a_warning():
    assert [each.severity for each in diagnostics(fill(4, 0, 1, None))] == ["warning"]


def test_a_variable_that_the_step_makes_and_never_sets_gets_a_warning():
    made = op("made", "VarHandleOp", "", "", HANDLE, 'container = "", shared_name = "v"')
    use = op("read", "ReadVariableOp", "%made", HANDLE)
    use += op("y", "Mul", "%read, %any", f"{INT}, {INTS}", INTS)
    store = f'"tf.AssignVariableOp"(%made, %n) : ({HANDLE}, {INT}) -> ()\n'
    assert codes(made + use) == ["variable-unset"]
    assert codes(made + store + use) == codes(use, before=made) == []


def test_a_record_tolerates_only_inputs_that_the_registry_lists():
    records = [record_of(kind) for kind in defined_kinds()]
    listed = [each for each in records if each.tolerates and each.constants]
    assert listed
    assert all(set(each.tolerates) <= set(each.constants) for each in listed)
