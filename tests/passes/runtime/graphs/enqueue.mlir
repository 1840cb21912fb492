// Each of four replicas enqueues the ids whose rows it receives.
module attributes {tf.versions = {producer = 2474 : i32}} {
func.func @main(%i0: tensor<4xi32>, %i1: tensor<4xi32>, %i2: tensor<4xi32>, %i3: tensor<4xi32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  "tf.TPUReplicateMetadata"() {_tpu_replicate = "c", num_replicas = 4, num_cores_per_replica = 1, topology = "", device_assignment = [], padding_map = [], host_compute_core = [], computation_shape = [], use_tpu = true, step_marker_location = "STEP_MARK_AT_ENTRY", use_spmd_for_xla_partitioning = false, allow_soft_placement = false} : () -> ()
  %ids = "tf.TPUReplicatedInput"(%i0, %i1, %i2, %i3) : (tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %mode = "tf.Const"() {value = dense<"inference"> : tensor<!tf_type.string>} : () -> tensor<!tf_type.string>
  %weights = "tf.Const"() {value = dense<1.0> : tensor<4xf32>} : () -> tensor<4xf32>
  "tf.EnqueueTPUEmbeddingArbitraryTensorBatch"(%ids, %ids, %weights, %mode) {_tpu_replicate = "c", _xla_outside_compilation = "0", device_ordinal = -1 : i64, combiners = []} : (tensor<4xi32>, tensor<4xi32>, tensor<4xf32>, tensor<!tf_type.string>) -> ()
  %rows = "tf.RecvTPUEmbeddingActivations"() {_tpu_replicate = "c", config = ""} : () -> tensor<4xf32>
  %out:4 = "tf.TPUReplicatedOutput"(%rows) : (tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>)
  return %out#0, %out#1, %out#2, %out#3 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}
}
