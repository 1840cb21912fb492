// passes: tf-device-cluster-formation
// One launch would both feed and need the host op.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %a = "tf.Neg"(%x) {device = "/gpu:0"} : (tensor<f32>) -> tensor<f32>
  %host = "tf.Abs"(%a) : (tensor<f32>) -> tensor<f32>
  %b = "tf.Exp"(%host) {device = "/gpu:0"} : (tensor<f32>) -> tensor<f32>
  return %b : tensor<f32>
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) -> tensor<f32> {
    %a_launch = "tf_device.launch"() <{device = "/gpu:0"}> ({
      %a = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
      tf_device.return %a : tensor<f32>
    }) : () -> tensor<f32>
    %host = "tf.Abs"(%a_launch) : (tensor<f32>) -> tensor<f32>
    %b_launch = "tf_device.launch"() <{device = "/gpu:0"}> ({
      %b = "tf.Exp"(%host) : (tensor<f32>) -> tensor<f32>
      tf_device.return %b : tensor<f32>
    }) : () -> tensor<f32>
    return %b_launch : tensor<f32>
  }
}
