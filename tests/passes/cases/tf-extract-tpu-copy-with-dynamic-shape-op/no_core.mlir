// passes: tf-extract-tpu-copy-with-dynamic-shape-op
// Nothing says which core this host copies to.
func.func @main(%x: tensor<8xi32>, %n: tensor<i32>, %key: tensor<3x!tf_type.string>) -> tensor<8xi32> {
  %host = "tf_device.launch"() ({
    %ids = "tf.Abs"(%x) : (tensor<8xi32>) -> tensor<8xi32>
    %copy = "tf.TPUCopyWithDynamicShape"(%ids, %n) {operandSegmentSizes = array<i32: 1, 1>} : (tensor<8xi32>, tensor<i32>) -> tensor<8xi32>
    tf_device.return %copy : tensor<8xi32>
  }) {device = "/task:1/device:CPU:0"} : () -> (tensor<8xi32>)
  return %host : tensor<8xi32>
}
// ----- rejected: misplaced-dynamic-copy
