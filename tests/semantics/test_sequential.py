"""The interpreter of host transfers agrees with a split program, and notices a broken one."""

import pytest

from tests.semantics.sequential import Machine
from tests.support import load

HEAD = "!i = tensor<i32>\n!b = tensor<i1>\n!key = tensor<3x!tf_type.string>\n"
TAGGED = """
func.func @main(%x: !i) -> !i {
  %step = "tf_device.cluster"() ({
    %loop = "tf.WhileRegion"(%x) ({ ^bb0(%n: !i):
      %more = "test.Continue"(%n, %n) : (!i, !i) -> !b
      "tf.Yield"(%more) : (!b) -> ()
    }, { ^bb0(%n: !i):
      "test.Log"(%n) {_xla_outside_compilation = "0"} : (!i) -> ()
      %next = "test.Next"(%n) {_xla_outside_compilation = "0"} : (!i) -> !i
      "tf.Yield"(%next) : (!i) -> ()
    }) : (!i) -> !i
    tf_device.return %loop : !i
  }) : () -> !i
  return %step : !i
}"""
SPLIT = """
func.func @main(%x: !i) -> !i {
  %both = "tf_device.parallel_execute"() ({
    "tf_device.launch"() ({
      %key = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> !key
      %core = "tf._TPUDeviceOrdinalPlaceholder"() : () -> tensor<i64>
      "tf.WhileRegion"() ({
        %more = "tf._XlaRecvAtHost"(%key) {key = "more", device_ordinal = 0} : (!key) -> !b
        "tf.Yield"(%more) : (!b) -> ()
      }, {
        %n = "tf._XlaRecvAtHostV2"(%key, %core) {key = "in"} : (!key, tensor<i64>) -> !i
        "test.Log"(%n) : (!i) -> ()
        %next = "test.Next"(%n) : (!i) -> !i
        "tf._XlaSendFromHostV2"(%next, %key, %core) {key = "out"} : (!i, !key, tensor<i64>) -> ()
        "tf.Yield"() : () -> ()
      }) : () -> ()
      tf_device.return
    }) {device = "/CPU:0"} : () -> ()
    tf_device.return
  }, {
    %step = "tf_device.cluster"() ({
      %loop = "tf.WhileRegion"(%x) ({ ^bb0(%n: !i):
        %more = "test.Continue"(%n, %n) : (!i, !i) -> !b
        "tf.XlaSendToHost"(%more) {key = "more"} : (!b) -> ()
        "tf.Yield"(%more) : (!b) -> ()
      }, { ^bb0(%n: !i):
        %next = "tf._XlaHostComputeMlir"(%n) {send_key = "in", recv_key = "out"} : (!i) -> !i
        "tf.Yield"(%next) : (!i) -> ()
      }) : (!i) -> !i
      tf_device.return %loop : !i
    }) : () -> !i
    tf_device.return %step : !i
  }) : () -> !i
  return %both : !i
}"""


@pytest.mark.parametrize("host_first", [True, False])
def test_both_forms_have_one_outcome(host_first):
    tagged, split = (Machine(load(HEAD + each), host_first) for each in (TAGGED, SPLIT))
    outcome = split.run(1)
    assert outcome == tagged.run(1)
    assert (outcome.results, outcome.logs) == ([3], {(0, False): [1, 2]})
    assert tagged.misplaced
    assert not split.misplaced


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('recv_key = "out"', 'recv_key = "lost"', "wait for each other"),
        ("device_ordinal = 0", "device_ordinal = 1", "wait for each other"),
        ('"test.Log"(%n)', '"tf.XlaSendToHost"(%n) {key = "in"}', "wrong side"),
    ],
)
def test_a_broken_transfer_is_noticed(old, new, complaint):
    with pytest.raises(AssertionError, match=complaint):
        Machine(load(HEAD + SPLIT.replace(old, new))).run(1)
