// passes: tf-extract-tpu-copy-with-dynamic-shape-op
// The copy is on a TPU already.
func.func @main(%x: tensor<8xi32>, %n: tensor<i32>, %key: tensor<3x!tf_type.string>) -> tensor<8xi32> {
  %core = "tf_device.launch"() ({
    %ids = "tf.Abs"(%x) : (tensor<8xi32>) -> tensor<8xi32>
    %copy = "tf.TPUCopyWithDynamicShape"(%ids, %n) {operandSegmentSizes = array<i32: 1, 1>} : (tensor<8xi32>, tensor<i32>) -> tensor<8xi32>
    tf_device.return %copy : tensor<8xi32>
  }) {device = "/device:TPU:1"} : () -> (tensor<8xi32>)
  return %core : tensor<8xi32>
}
// ----- unchanged
