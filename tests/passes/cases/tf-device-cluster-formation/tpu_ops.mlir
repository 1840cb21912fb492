// passes: tf-device-cluster-formation
// What a TPU cluster will claim stays out of launches.
func.func @main(%x: tensor<f32>) {
  %a = "tf.TPUReplicatedInput"(%x, %x) {device = "/device:CPU:0"} : (tensor<f32>, tensor<f32>) -> tensor<f32>
  "tf.Custom"(%a) {_tpu_replicate = "step", device = "/device:CPU:0"} : (tensor<f32>) -> ()
  return
}
// ----- unchanged
