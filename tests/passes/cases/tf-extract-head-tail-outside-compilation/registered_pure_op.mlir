// passes: tf-extract-head-tail-outside-compilation
// An op that only the registry knows, and calls stateless, holds no host op back.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %y = "tf_device.cluster"() ({
    %b = "tf.BesselJ0"(%x) : (tensor<f32>) -> tensor<f32>
    %c = "tf.BesselJ1"(%x) {_xla_outside_compilation = "0"} : (tensor<f32>) -> tensor<f32>
    %d = "tf.AddV2"(%b, %c) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    tf_device.return %d : tensor<f32>
  }) {num_cores_per_replica = 1, topology = "", device_assignment = []} : () -> tensor<f32>
  return %y : tensor<f32>
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) -> tensor<f32> {
    %c_launch = "tf_device.launch"() <{device = "/device:CPU:0"}> ({
      %c = "tf.BesselJ1"(%x) : (tensor<f32>) -> tensor<f32>
      tf_device.return %c : tensor<f32>
    }) : () -> tensor<f32>
    %y = "tf_device.cluster"() ({
      %b = "tf.BesselJ0"(%x) : (tensor<f32>) -> tensor<f32>
      %d = "tf.AddV2"(%b, %c_launch) : (tensor<f32>, tensor<f32>) -> tensor<f32>
      tf_device.return %d : tensor<f32>
    }) {device_assignment = [], num_cores_per_replica = 1 : i64, topology = ""} : () -> tensor<f32>
    return %y : tensor<f32>
  }
}
