// passes: tf-device-mark-input-output-aliases
// The new value may not fit the old buffer.
func.func @main(%v: tensor<!tf_type.resource<tensor<?xf32>>>) {
  %old = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<?xf32>>>) -> tensor<?xf32>
  %new = "tf_device.cluster_func"(%old) {func = @step} : (tensor<?xf32>) -> tensor<?xf32>
  "tf.AssignVariableOp"(%v, %new) : (tensor<!tf_type.resource<tensor<?xf32>>>, tensor<?xf32>) -> ()
  return
}
func.func private @step(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = "tf.Neg"(%x) : (tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}
// ----- unchanged
