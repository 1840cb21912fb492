// passes: tf-device-decompose-resource-ops
// No read can be typed, so the op stays.
func.func @main(%var: tensor<!tf_type.resource>) -> tensor<?xi32> {
  %shape = "tf.VariableShape"(%var) : (tensor<!tf_type.resource>) -> tensor<?xi32>
  return %shape : tensor<?xi32>
}
// ----- unchanged
