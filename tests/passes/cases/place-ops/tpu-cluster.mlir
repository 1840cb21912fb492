// passes: place-ops
// The user has chosen what the TPU runs.
!t = tensor<512x512xf32>
func.func @main(%x: !t) -> !t {
  %a = "tf.MatMul"(%x, %x) : (!t, !t) -> !t
  %c = "tf_device.cluster"() ({
    %b = "tf.Neg"(%a) : (!t) -> !t
    tf_device.return %b : !t
  }) {_replication_info = "step"} : () -> !t
  return %c : !t
}
// ----- unchanged
