// passes: tf-device-cluster-formation
// Both spellings share a launch, and the op in between moves behind it.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %a = "tf.Neg"(%x) {device = "/gpu:0"} : (tensor<f32>) -> tensor<f32>
  %host = "tf.Abs"(%a) : (tensor<f32>) -> tensor<f32>
  %b = "tf.Exp"(%a) {device = "/device:GPU:0"} : (tensor<f32>) -> tensor<f32>
  %c = "tf.AddV2"(%host, %b) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %c : tensor<f32>
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) -> tensor<f32> {
    %a_launch:2 = "tf_device.launch"() <{device = "/gpu:0"}> ({
      %a = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
      %b = "tf.Exp"(%a) : (tensor<f32>) -> tensor<f32>
      tf_device.return %a, %b : tensor<f32>, tensor<f32>
    }) : () -> (tensor<f32>, tensor<f32>)
    %host = "tf.Abs"(%a_launch#0) : (tensor<f32>) -> tensor<f32>
    %c = "tf.AddV2"(%host, %a_launch#1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    return %c : tensor<f32>
  }
}
