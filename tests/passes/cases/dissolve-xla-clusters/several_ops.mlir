// passes: dissolve-xla-clusters
// Any other body becomes a function first.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %out = "tf_device.cluster"() ({
    %a = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
    %b = "tf.Abs"(%a) : (tensor<f32>) -> tensor<f32>
    tf_device.return %b : tensor<f32>
  }) {_xla_compile_device_type = "GPU"} : () -> tensor<f32>
  return %out : tensor<f32>
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) -> tensor<f32> {
    %out = "tf.StatefulPartitionedCall"(%x) <{config = "", config_proto = "", executor_type = "", f = @_func}> {_XlaMustCompile = true} : (tensor<f32>) -> tensor<f32>
    return %out : tensor<f32>
  }
  func.func private @_func(%arg0: tensor<f32>) -> tensor<f32> {
    %a = "tf.Neg"(%arg0) : (tensor<f32>) -> tensor<f32>
    %b = "tf.Abs"(%a) : (tensor<f32>) -> tensor<f32>
    return %b : tensor<f32>
  }
}
