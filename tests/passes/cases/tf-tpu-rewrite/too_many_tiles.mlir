// passes: tf-tpu-rewrite
// Four tiles do not fit two cores.
module attributes {tf.devices = ["/job:w/replica:0/task:0/device:CPU:0", "/job:w/replica:0/task:0/device:TPU_SYSTEM:0", "/job:w/replica:0/task:0/device:TPU:0", "/job:w/replica:0/task:0/device:TPU:1"], tf.versions = {producer = 1 : i32}} {
  func.func @run(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
    %y = "tf_device.cluster_func"(%x) <{func = @step}> {_replication_info = "step", _xla_compile_device_type = "TPU", num_cores_per_replica = 2, topology = "\0A\04\01\01\01\02\10\01\18\02\22\08\00\00\00\00\00\00\00\01", device_assignment = [0, 0, 0, 0, 0, 0, 0, 1], input_sharding_configuration = ["{devices=[2,2]0,1,2,3}"], output_sharding_configuration = ["{devices=[2,2]0,1,2,3}"], step_marker_location = "", use_spmd_for_xla_partitioning = true} : (tensor<3x2xf32>) -> tensor<3x2xf32>
    return %y : tensor<3x2xf32>
  }
  func.func private @step(%a: tensor<3x2xf32>) -> tensor<3x2xf32> {
    %b = "tf.Neg"(%a) : (tensor<3x2xf32>) -> tensor<3x2xf32>
    return %b : tensor<3x2xf32>
  }
}
// ----- rejected: bad-sharding
