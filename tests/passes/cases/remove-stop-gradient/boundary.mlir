// passes: remove-stop-gradient
// The only op of a cluster, and a copy to another device, stay as Identity ops.
func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>) {
  %s = "tf.StopGradient"(%x) {_replication_info = "step"} : (tensor<4xf32>) -> tensor<4xf32>
  %t = "tf.StopGradient"(%s) {device = "/gpu:0"} : (tensor<4xf32>) -> tensor<4xf32>
  return %t : tensor<4xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %s = "tf.Identity"(%x) {_replication_info = "step"} : (tensor<4xf32>) -> tensor<4xf32>
    %t = "tf.Identity"(%s) {device = "/gpu:0"} : (tensor<4xf32>) -> tensor<4xf32>
    return %t : tensor<4xf32>
  }
}
