// passes: tf-extract-outside-compilation
// The call is not inlined yet, so the callee's op must keep asking for the host.
func.func @main(%x: tensor<i32>) {
  "tf_device.cluster"() ({
    "tf.StatefulPartitionedCall"(%x) {f = @log} : (tensor<i32>) -> ()
    tf_device.return
  }) : () -> ()
  return
}
func.func private @log(%x: tensor<i32>) {
  "tf.MyLog"(%x) {_xla_outside_compilation = "0"} : (tensor<i32>) -> ()
  return
}
// ----- unchanged
