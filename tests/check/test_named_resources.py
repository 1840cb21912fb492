"""One name on two devices: one resource, two, or either."""

import pytest

from partitioner.check import coverage
from partitioner.diagnostics import InternalError
from partitioner.driver import check
from tests.check.test_watcher import break_pass
from tests.support import answer, named

VAR, F32 = "tensor<!tf_type.resource<tensor<f32>>>", "tensor<f32>"
CPU, TPU = (f"/job:w/replica:0/task:0/device:{each}:0" for each in ("CPU", "TPU"))
ONE = [("", ""), (CPU, CPU), ("/cpu:0", "/device:CPU:0"), ("CPU:0", "/CPU:0")]
TWO = [(CPU, TPU), ("/gpu:0", "GPU:1"), ("/job:a", "/job:b/device:CPU:0")]
EITHER = [("", CPU), ("/cpu:0", CPU), ("/job:w", "/gpu:0"), ("TPU_REPLICATED_HOST_0", CPU)]

STEPS = {
    "write a": '"tf.AssignVariableOp"(%a, %x) : (VAR, F32) -> ()',
    "write b": '"tf.AssignVariableOp"(%b, %y) : (VAR, F32) -> ()',
    "read a": '%r = "tf.ReadVariableOp"(%a) : (VAR) -> F32',
    "read b": '%r = "tf.ReadVariableOp"(%b) : (VAR) -> F32',
    "take x": '%r = "tf.Identity"(%x) : (F32) -> F32',
    "insert a": '"tf.LookupTableInsertV2"(%a, %x, %y) : (VAR, F32, F32) -> ()',
    "find b": '%r = "tf.LookupTableFindV2"(%b, %x, %x) : (VAR, F32, F32) -> F32',
}


def program(devices, *steps, launched=False, kind="VarHandleOp"):
    lines = []
    for name, device in zip("ab", devices, strict=True):
        op = f'"tf.{kind}"() {{container = "", shared_name = "v", device = "DEVICE"}} : () -> VAR'
        if launched and device:
            lines.append(f"""%{name}_out = "tf_device.launch"() ({{
                %{name}_in = {op.replace("DEVICE", "")}
                tf_device.return %{name}_in : VAR
            }}) {{device = "{device}"}} : () -> VAR
            %{name} = "tf.Identity"(%{name}_out) : (VAR) -> VAR""")
        else:
            lines.append(f"%{name} = {op.replace('DEVICE', device)}")
    body = "\n".join([*lines, *[STEPS[each] for each in steps], "return %r : F32"])
    text = f"func.func @main(%x: F32, %y: F32) -> F32 {{\n{body}\n}}"
    return text.replace("VAR", VAR).replace("F32", F32).encode()


def outcome(devices, before, after, **options):
    return check(program(devices, *before, **options), program(devices, *after, **options)).outcome


@pytest.mark.parametrize("launched", [False, True])
@pytest.mark.parametrize("devices", ONE + TWO + EITHER)
def test_only_one_variable_may_stand_for_the_other(devices, launched):
    expected = "same" if devices in ONE else "differs"
    before = ["write a", "read b"]
    assert outcome(devices, before, ["write a", "take x"], launched=launched) == expected
    assert outcome(devices, ["read b"], ["read a"], launched=launched) == expected


@pytest.mark.parametrize("launched", [False, True])
@pytest.mark.parametrize("devices", ONE + TWO + EITHER)
@pytest.mark.parametrize(
    ("kind", "first", "second", "rest"),
    [
        ("VarHandleOp", "write a", "read b", []),
        ("VarHandleOp", "write a", "write b", ["take x"]),
        ("MutableHashTableV2", "insert a", "find b", []),
    ],
)
def test_only_two_resources_may_swap(devices, launched, kind, first, second, rest):
    before, after = [first, second, *rest], [second, first, *rest]
    found = outcome(devices, before, after, launched=launched, kind=kind)
    assert found == ("same" if devices in TWO else "differs")


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (("", ""), (CPU, CPU), "same"),
        (("", CPU), (CPU, CPU), "same"),
        (("", CPU), (TPU, CPU), "same"),
        (("", ""), (CPU, TPU), "differs"),
        ((CPU, TPU), ("", ""), "differs"),
        ((CPU, TPU), (CPU, CPU), "differs"),
    ],
)
def test_placement_may_settle_an_open_device_and_no_more(before, after, expected):
    steps = ["write a", "read b"]
    assert check(program(before, *steps), program(after, *steps)).outcome == expected


def test_a_lost_write_names_its_device():
    before, after = (program((CPU, TPU), *each, "take x") for each in (["write b"], []))
    assert f"`v` on `{TPU}` is no longer written" in check(before, after).diagnostics[0].message


def test_a_table_may_be_found_by_its_nodes_name():
    def with_node_names(*steps):
        text = program((CPU, CPU), *steps, kind="MutableHashTableV2")
        return text.replace(b'shared_name = "v"', b"use_node_name_sharing = true", 1).replace(
            b'shared_name = "v"', b'shared_name = "a"'
        )

    steps = ["insert a", "find b"]
    assert check(with_node_names(*steps), with_node_names(*steps[::-1])).outcome == "differs"


@pytest.mark.parametrize("devices", [(CPU, TPU), ("", CPU)])
def test_a_pass_that_merges_namesakes_is_caught(monkeypatch, devices):
    def merge(module):
        named(module, "r").set_operands([named(module, "a").result])
        named(module, "b").erase()

    source = program(devices, "write a", "read b")
    assert answer(source, coverage.REFINING)["report"]["verified"]
    break_pass(monkeypatch, coverage.REFINING, merge)
    with pytest.raises(InternalError, match="result 0"):
        answer(source, coverage.REFINING)
