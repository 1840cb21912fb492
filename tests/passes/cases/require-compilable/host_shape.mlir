// passes: runtime
// The TPU must know how much the host will send, and that depends on the data.
module attributes {tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0", "/job:localhost/replica:0/task:0/device:TPU_SYSTEM:0", "/job:localhost/replica:0/task:0/device:TPU:0"]} {
func.func @main(%x: tensor<4xf32>) -> tensor<?x1xi64> {
  "tf.TPUReplicateMetadata"() {_tpu_replicate = "step", num_replicas = 1 : i64} : () -> ()
  %a = "tf.Neg"(%x) {_tpu_replicate = "step"} : (tensor<4xf32>) -> tensor<4xf32>
  %at = "tf.Where"(%a) {_tpu_replicate = "step", _xla_outside_compilation = "0"} : (tensor<4xf32>) -> tensor<?x1xi64>
  %y = "tf.Neg"(%at) {_tpu_replicate = "step"} : (tensor<?x1xi64>) -> tensor<?x1xi64>
  return %y : tensor<?x1xi64>
}
}
// ----- rejected: host-shape-unknown
