// passes: runtime
// An op needs the handle itself, so its variable cannot be lifted.
module attributes {tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0", "/job:localhost/replica:0/task:0/device:TPU_SYSTEM:0", "/job:localhost/replica:0/task:0/device:TPU:0"]} {
func.func @main(%v: tensor<!tf_type.resource>) -> tensor<1xi32> {
  "tf.TPUReplicateMetadata"() {_tpu_replicate = "step", num_replicas = 1 : i64} : () -> ()
  %s = "tf.MyOwnOp"(%v) {_tpu_replicate = "step"} : (tensor<!tf_type.resource>) -> tensor<1xi32>
  return %s : tensor<1xi32>
}
}
// ----- rejected: handle-in-program
