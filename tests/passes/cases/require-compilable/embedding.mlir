// passes: partition,tf-device-cluster-outlining,tf-tpu-sharding-identification,default-versions,tf-tpu-rewrite,require-compilable
// No pass has rewritten this op into one that XLA compiles.
module attributes {tf.devices = ["/job:localhost/replica:0/task:0/device:CPU:0", "/job:localhost/replica:0/task:0/device:TPU_SYSTEM:0", "/job:localhost/replica:0/task:0/device:TPU:0"]} {
func.func @main() -> tensor<4xf32> {
  "tf.TPUReplicateMetadata"() {_tpu_replicate = "step", num_replicas = 1 : i64} : () -> ()
  %rows = "tf.RecvTPUEmbeddingActivations"() {_tpu_replicate = "step", config = ""} : () -> tensor<4xf32>
  return %rows : tensor<4xf32>
}
}
// ----- rejected: op-not-lowered
