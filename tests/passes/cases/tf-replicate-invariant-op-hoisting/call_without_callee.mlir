// passes: tf-replicate-invariant-op-hoisting
// A call that names no function may do anything, so each replica makes it and reads after it.
func.func @f(%v: tensor<!tf_type.resource>) {
  tf_device.replicate {n = 2 : i32} {
    "tf.StatefulPartitionedCall"(%v) : (tensor<!tf_type.resource>) -> ()
    %now = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> tensor<f32>
    tf_device.return
  }
  return
}
// ----- unchanged
