// passes: tf-extract-head-tail-outside-compilation
// One host op can run before the cluster, and one after it.
func.func @main(%x: tensor<!tf_type.string>) -> tensor<!tf_type.string> {
  %out = "tf_device.cluster"() ({
    %n = "tf.StringToNumber"(%x) {_xla_outside_compilation = "0"} : (tensor<!tf_type.string>) -> tensor<f32>
    %y = "tf.Tanh"(%n) : (tensor<f32>) -> tensor<f32>
    %text = "tf.AsString"(%y) {_xla_outside_compilation = "0"} : (tensor<f32>) -> tensor<!tf_type.string>
    tf_device.return %text : tensor<!tf_type.string>
  }) : () -> tensor<!tf_type.string>
  return %out : tensor<!tf_type.string>
}
// ----- expected
module {
  func.func @main(%x: tensor<!tf_type.string>) -> tensor<!tf_type.string> {
    %n_launch = "tf_device.launch"() <{device = "/device:CPU:0"}> ({
      %n = "tf.StringToNumber"(%x) : (tensor<!tf_type.string>) -> tensor<f32>
      tf_device.return %n : tensor<f32>
    }) : () -> tensor<f32>
    %out = "tf_device.cluster"() ({
      %y = "tf.Tanh"(%n_launch) : (tensor<f32>) -> tensor<f32>
      tf_device.return %y : tensor<f32>
    }) : () -> tensor<f32>
    %text_launch = "tf_device.launch"() <{device = "/device:CPU:0"}> ({
      %text = "tf.AsString"(%out) : (tensor<f32>) -> tensor<!tf_type.string>
      tf_device.return %text : tensor<!tf_type.string>
    }) : () -> tensor<!tf_type.string>
    return %text_launch : tensor<!tf_type.string>
  }
}
