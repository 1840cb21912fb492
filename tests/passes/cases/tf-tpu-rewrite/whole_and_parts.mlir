// passes: tf-tpu-rewrite
// An output is wanted both whole and in parts.
module attributes {tf.devices = ["/job:w/replica:0/task:0/device:CPU:0", "/job:w/replica:0/task:0/device:TPU_SYSTEM:0", "/job:w/replica:0/task:0/device:TPU:0", "/job:w/replica:0/task:0/device:TPU:1"], tf.versions = {producer = 1 : i32}} {
  func.func @run(%x: tensor<f32>) -> tensor<f32> {
    %y = "tf_device.cluster_func"(%x) <{func = @step}> {_replication_info = "step", _xla_compile_device_type = "TPU", num_cores_per_replica = 2, topology = "\0A\04\01\01\01\02\10\01\18\02\22\08\00\00\00\00\00\00\00\01", device_assignment = [0, 0, 0, 0, 0, 0, 0, 1], input_sharding_configuration = [""], output_sharding_configuration = [""], step_marker_location = "", use_spmd_for_xla_partitioning = true} : (tensor<f32>) -> tensor<f32>
    %p:2 = "tf.TPUPartitionedOutputV2"(%y) {partition_dims = []} : (tensor<f32>) -> (tensor<f32>, tensor<f32>)
    return %y : tensor<f32>
  }
  func.func private @step(%a: tensor<f32>) -> tensor<f32> {
    %b = "tf.Neg"(%a) : (tensor<f32>) -> tensor<f32>
    return %b : tensor<f32>
  }
}
// ----- rejected: misplaced-partition
