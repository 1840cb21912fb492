// passes: tf-tpu-rewrite
// The program calls itself.
module attributes {tf.devices = ["/job:w/replica:0/task:0/device:CPU:0", "/job:w/replica:0/task:0/device:TPU_SYSTEM:0", "/job:w/replica:0/task:0/device:TPU:0", "/job:w/replica:0/task:0/device:TPU:1"], tf.versions = {producer = 1 : i32}} {
  func.func @run(%x: tensor<f32>) -> tensor<f32> {
    %y = "tf_device.cluster_func"(%x) <{func = @step}> {_replication_info = "step", _xla_compile_device_type = "TPU", num_cores_per_replica = 1, topology = "", device_assignment = [], input_sharding_configuration = [""], output_sharding_configuration = [""], step_marker_location = "", use_spmd_for_xla_partitioning = false} : (tensor<f32>) -> tensor<f32>
    return %y : tensor<f32>
  }
  func.func private @step(%a: tensor<f32>) -> tensor<f32> {
    %b = func.call @step(%a) : (tensor<f32>) -> tensor<f32>
    return %b : tensor<f32>
  }
}
// ----- rejected: program-calls-main
