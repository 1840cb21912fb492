// passes: partition-by-device
// One launch for each device, under the canonical spelling of its name.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  "tf.Custom"() {device = "/gpu:0"} : () -> ()
  %a = "tf.Neg"(%x) {device = "/device:CPU:0"} : (tensor<f32>) -> tensor<f32>
  %b = "tf.Exp"(%a) {device = "/device:GPU:0"} : (tensor<f32>) -> tensor<f32>
  return %b : tensor<f32>
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) -> tensor<f32> {
    %a_launch = "tf_device.launch"() <{device = "/device:CPU:0"}> ({
      %a = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
      tf_device.return %a : tensor<f32>
    }) : () -> tensor<f32>
    %3 = "tf_device.launch"() <{device = "/device:GPU:0"}> ({
      "tf.Custom"() : () -> ()
      %b = "tf.Exp"(%a_launch) : (tensor<f32>) -> tensor<f32>
      tf_device.return %b : tensor<f32>
    }) : () -> tensor<f32>
    return %3 : tensor<f32>
  }
}
