// Each of four replicas updates the variable on its own TPU.
module attributes {tf.versions = {producer = 2474 : i32}} {
func.func @main(%v0: tensor<!tf_type.resource<tensor<4xf32>>> {tf.device = "/job:localhost/replica:0/task:0/device:TPU:0"}, %v1: tensor<!tf_type.resource<tensor<4xf32>>> {tf.device = "/job:localhost/replica:0/task:0/device:TPU:1"}, %v2: tensor<!tf_type.resource<tensor<4xf32>>> {tf.device = "/job:localhost/replica:0/task:0/device:TPU:2"}, %v3: tensor<!tf_type.resource<tensor<4xf32>>> {tf.device = "/job:localhost/replica:0/task:0/device:TPU:3"}) {
  "tf.TPUReplicateMetadata"() {_tpu_replicate = "c", num_replicas = 4, num_cores_per_replica = 1, topology = "", device_assignment = [], padding_map = [], host_compute_core = [], computation_shape = [], use_tpu = true, step_marker_location = "STEP_MARK_AT_ENTRY", use_spmd_for_xla_partitioning = false, allow_soft_placement = false} : () -> ()
  %v = "tf.TPUReplicatedInput"(%v0, %v1, %v2, %v3) {is_mirrored_variable = true} : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>, tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<!tf_type.resource<tensor<4xf32>>>
  %old = "tf.ReadVariableOp"(%v) {_tpu_replicate = "c"} : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  %new = "tf.Neg"(%old) {_tpu_replicate = "c"} : (tensor<4xf32>) -> tensor<4xf32>
  "tf.AssignVariableOp"(%v, %new) {_tpu_replicate = "c"} : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  return
}
}
