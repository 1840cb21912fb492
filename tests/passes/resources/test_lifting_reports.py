"""What lifting tells the user, and how it treats long chains of calls."""

from partitioner.dialects import tf
from tests.passes.case_files import CASES
from tests.support import kinds, refusal, run

LIFTING = "tf-resource-op-lifting"
HANDLE = "tensor<!tf_type.resource<tensor<f32>>>"


def case(name):
    text = (CASES / LIFTING / f"{name}.mlir").read_text()
    return text.split("// ----- ")[0]


def chain(length, end):
    """A cluster that calls f0, which calls f1, and so on. The last function holds `end`."""

    def call(index):
        return f'"tf.StatefulPartitionedCall"(%h) {{f = @f{index}}} : ({HANDLE}) -> ()'

    cluster = f'"tf_device.cluster"() ({{\n{call(0)}\ntf_device.return\n}}) : () -> ()'
    bodies = {"main": cluster, **{f"f{i}": call(i + 1) for i in range(length)}}
    bodies[f"f{length}"] = call(end) if isinstance(end, int) else end
    return "\n".join(f"func.func @{n}(%h: {HANDLE}) {{\n{b}\nreturn\n}}" for n, b in bodies.items())


def test_a_kept_variable_gets_a_reason_and_a_warning():
    _, context = run(case("handle_needed_by_another_op"), LIFTING)
    (warning,) = context.warnings
    assert warning.diagnostic.code == "variable-not-lifted"
    assert "r" in warning.diagnostic.nodes
    (reason,) = {each.reason for each in context.decisions if each.action == "kept"}
    assert "test.Update" in reason


def test_names_survive_a_chain_of_calls_deeper_than_the_stack():
    accesses = f"""
        %old = "tf.ReadVariableOp"(%h) : ({HANDLE}) -> tensor<f32> loc("load")
        %new = "tf.Neg"(%old) : (tensor<f32>) -> tensor<f32>
        "tf.AssignVariableOp"(%h, %new) : ({HANDLE}, tensor<f32>) -> () loc("store")"""
    module, context = run(chain(1200, accesses), LIFTING)
    body = module.functions[0].body
    assert kinds(body) == [tf.READ, "tf_device.cluster", tf.ASSIGN]
    assert (body.ops[0].name, body.ops[2].name) == ("load", "store")
    assert not context.warnings


def test_recursion_shows_the_call_chain():
    assert "`main` → `f0` → `f1` → `f2` → `f1`" in refusal(chain(2, 1), LIFTING).message


def test_a_missing_callee_shows_both_ends_of_a_long_chain():
    message = refusal(chain(50, 99), LIFTING).message
    assert "`main` → `f0`" in message
    assert "→ … →" in message
    assert message.endswith("`f50` → `f99`.")
