// passes: tf-device-decompose-resource-ops
// The counter's width depends on the algorithm.
func.func @main(%state: tensor<!tf_type.resource<tensor<3xi64>>>, %algorithm: tensor<i32>, %delta: tensor<ui64>) {
  %old = "tf.RngReadAndSkip"(%state, %algorithm, %delta) : (tensor<!tf_type.resource<tensor<3xi64>>>, tensor<i32>, tensor<ui64>) -> tensor<3xi64>
  return
}
// ----- unchanged
