// passes: tf-extract-tpu-copy-with-dynamic-shape-op
// A later op in the launch needs the copy.
func.func @main(%x: tensor<8xi32>, %n: tensor<i32>, %key: tensor<3x!tf_type.string>) -> tensor<8xi32> {
  %host = "tf_device.launch"() ({
    %ids = "tf.Abs"(%x) : (tensor<8xi32>) -> tensor<8xi32>
    %copy = "tf.TPUCopyWithDynamicShape"(%ids, %n) {operandSegmentSizes = array<i32: 1, 1>} : (tensor<8xi32>, tensor<i32>) -> tensor<8xi32>
    %y = "tf.Neg"(%copy) : (tensor<8xi32>) -> tensor<8xi32>
    tf_device.return %y : tensor<8xi32>
  }) {device = "TPU_REPLICATED_HOST_0"} : () -> (tensor<8xi32>)
  return %host : tensor<8xi32>
}
// ----- unchanged
