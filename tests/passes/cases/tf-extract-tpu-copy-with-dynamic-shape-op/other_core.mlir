// passes: tf-extract-tpu-copy-with-dynamic-shape-op
// The copy goes to the core that executes, on whichever host.
func.func @main(%x: tensor<8xi32>, %n: tensor<i32>, %key: tensor<3x!tf_type.string>) -> tensor<8xi32> {
  %host = "tf_device.launch"() ({
    %ids = "tf.Abs"(%x) : (tensor<8xi32>) -> tensor<8xi32>
    %copy = "tf.TPUCopyWithDynamicShape"(%ids, %n) {operandSegmentSizes = array<i32: 1, 1>} : (tensor<8xi32>, tensor<i32>) -> tensor<8xi32>
    tf_device.return %copy : tensor<8xi32>
  }) {device = "/task:1/device:CPU:0"} : () -> (tensor<8xi32>)
  %core = "tf_device.launch"() ({
    %y = "tf.TPUExecute"(%host, %key) : (tensor<8xi32>, tensor<3x!tf_type.string>) -> tensor<8xi32>
    tf_device.return %y : tensor<8xi32>
  }) {device = "/task:1/device:TPU:6"} : () -> (tensor<8xi32>)
  return %core : tensor<8xi32>
}
// ----- expected
module {
  func.func @main(%x: tensor<8xi32>, %n: tensor<i32>, %key: tensor<3x!tf_type.string>) -> tensor<8xi32> {
    %host = "tf_device.launch"() <{device = "/task:1/device:CPU:0"}> ({
      %ids = "tf.Abs"(%x) : (tensor<8xi32>) -> tensor<8xi32>
      tf_device.return %ids : tensor<8xi32>
    }) : () -> tensor<8xi32>
    %copy_launch = "tf_device.launch"() <{device = "/task:1/device:TPU:6"}> ({
      %copy = "tf.TPUCopyWithDynamicShape"(%host, %n) <{operandSegmentSizes = array<i32: 1, 1>}> : (tensor<8xi32>, tensor<i32>) -> tensor<8xi32>
      tf_device.return %copy : tensor<8xi32>
    }) : () -> tensor<8xi32>
    %core = "tf_device.launch"() <{device = "/task:1/device:TPU:6"}> ({
      %y = "tf.TPUExecute"(%copy_launch, %key) : (tensor<8xi32>, tensor<3x!tf_type.string>) -> tensor<8xi32>
      tf_device.return %y : tensor<8xi32>
    }) : () -> tensor<8xi32>
    return %core : tensor<8xi32>
  }
}
