// passes: tf-extract-tpu-copy-with-dynamic-shape-op
// The copy leaves the replica's host for its core.
func.func @main(%x: tensor<8xi32>, %n: tensor<i32>, %key: tensor<3x!tf_type.string>) -> tensor<8xi32> {
  %host = "tf_device.launch"() ({
    %ids = "tf.Abs"(%x) : (tensor<8xi32>) -> tensor<8xi32>
    %copy = "tf.TPUCopyWithDynamicShape"(%ids, %n) {operandSegmentSizes = array<i32: 1, 1>} : (tensor<8xi32>, tensor<i32>) -> tensor<8xi32>
    tf_device.return %copy : tensor<8xi32>
  }) {device = "TPU_REPLICATED_HOST_0"} : () -> (tensor<8xi32>)
  return %host : tensor<8xi32>
}
// ----- expected
module {
  func.func @main(%x: tensor<8xi32>, %n: tensor<i32>, %key: tensor<3x!tf_type.string>) -> tensor<8xi32> {
    %host = "tf_device.launch"() <{device = "TPU_REPLICATED_HOST_0"}> ({
      %ids = "tf.Abs"(%x) : (tensor<8xi32>) -> tensor<8xi32>
      tf_device.return %ids : tensor<8xi32>
    }) : () -> tensor<8xi32>
    %copy_launch = "tf_device.launch"() <{device = "TPU_REPLICATED_CORE_0"}> ({
      %copy = "tf.TPUCopyWithDynamicShape"(%host, %n) <{operandSegmentSizes = array<i32: 1, 1>}> : (tensor<8xi32>, tensor<i32>) -> tensor<8xi32>
      tf_device.return %copy : tensor<8xi32>
    }) : () -> tensor<8xi32>
    return %copy_launch : tensor<8xi32>
  }
}
