// passes: runtime
// The cluster takes the multiples as an argument, and XLA needs their value.
module attributes {tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0", "/job:localhost/replica:0/task:0/device:TPU_SYSTEM:0", "/job:localhost/replica:0/task:0/device:TPU:0"]} {
func.func @main(%x: tensor<4xf32>, %n: tensor<1xi32>) -> tensor<?xf32> {
  "tf.TPUReplicateMetadata"() {_tpu_replicate = "step", num_replicas = 1 : i64} : () -> ()
  %y = "tf.Tile"(%x, %n) {_tpu_replicate = "step"} : (tensor<4xf32>, tensor<1xi32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}
}
// ----- rejected: not-constant
