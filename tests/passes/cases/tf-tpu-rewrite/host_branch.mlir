// passes: tf-tpu-rewrite
// The host's branch gets the program's key, and runs beside both cores.
module attributes {tf.devices = ["/job:w/replica:0/task:0/device:CPU:0", "/job:w/replica:0/task:0/device:TPU_SYSTEM:0", "/job:w/replica:0/task:0/device:TPU:0", "/job:w/replica:0/task:0/device:TPU:1"], tf.versions = {producer = 1 : i32}} {
  func.func @run(%x: tensor<f32>) -> tensor<f32> {
    %y = "tf_device.parallel_execute"() ({
      %key = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
      "tf.Serve"(%key) : (tensor<3x!tf_type.string>) -> ()
      tf_device.return
    }, {
      %t = "tf_device.cluster_func"(%x) <{func = @step}> {_replication_info = "step", _xla_compile_device_type = "TPU", num_cores_per_replica = 2, topology = "\0A\04\01\01\01\02\10\01\18\02\22\08\00\00\00\00\00\00\00\01", device_assignment = [0, 0, 0, 0, 0, 0, 0, 1], input_sharding_configuration = [""], output_sharding_configuration = [""], step_marker_location = "", use_spmd_for_xla_partitioning = true} : (tensor<f32>) -> tensor<f32>
      tf_device.return %t : tensor<f32>
    }) : () -> tensor<f32>
    return %y : tensor<f32>
  }
  func.func private @step(%a: tensor<f32>) -> tensor<f32> {
    %b = "tf.Neg"(%a) : (tensor<f32>) -> tensor<f32>
    return %b : tensor<f32>
  }
}
// ----- expected
module attributes {tf.devices = ["/job:w/replica:0/task:0/device:CPU:0", "/job:w/replica:0/task:0/device:TPU_SYSTEM:0", "/job:w/replica:0/task:0/device:TPU:0", "/job:w/replica:0/task:0/device:TPU:1"], tf.versions = {producer = 1 : i32}} {
  func.func @run(%x: tensor<f32>) -> tensor<f32> {
    %t_launch:3 = "tf_device.launch"() <{device = "/job:w/replica:0/task:0/device:CPU:0"}> ({
      %t__TPUCompileMlir:3 = "tf._TPUCompileMlir"() <{metadata = "\0A\0B\08\01\12\00\18\01\22\00b\01\00\12\02\0A\00\18\01 \02B\0E\08\01\10\02\1A\03\0A\01\00\1A\03\0A\01\01x\01\88\01\D3\89\84\FE\CC\C7\CD\B7\89\01", mlir_module = "module @module_unknown_graph attributes {tf.versions = {producer = 1 : i32}} {\0A  func.func @main(%a: tensor<f32>) -> tensor<f32> {\0A    %b = \22tf.Neg\22(%a) : (tensor<f32>) -> tensor<f32>\0A    return %b : tensor<f32>\0A  }\0A}\0A"}> : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>, tensor<3x!tf_type.string>)
      tf_device.return %t__TPUCompileMlir#0, %t__TPUCompileMlir#1, %t__TPUCompileMlir#2 : tensor<!tf_type.string>, tensor<3x!tf_type.string>, tensor<3x!tf_type.string>
    }) : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>, tensor<3x!tf_type.string>)
    "tf_device.launch"() <{device = "/job:w/replica:0/task:0/device:CPU:0"}> ({
      "tf.TPUCompileSucceededAssert"(%t_launch#0) : (tensor<!tf_type.string>) -> ()
      tf_device.return
    }) : () -> ()
    %t_parallel_execute:2 = "tf_device.parallel_execute"() ({
      "tf.Serve"(%t_launch#1) : (tensor<3x!tf_type.string>) -> ()
      tf_device.return
    }, {
      %t_launch_4 = "tf_device.launch"() <{device = "/job:w/replica:0/task:0/device:TPU:0"}> ({
        %t_TPUExecute = "tf.TPUExecute"(%x, %t_launch#1) : (tensor<f32>, tensor<3x!tf_type.string>) -> tensor<f32>
        tf_device.return %t_TPUExecute : tensor<f32>
      }) : () -> tensor<f32>
      tf_device.return %t_launch_4 : tensor<f32>
    }, {
      %t_launch_6 = "tf_device.launch"() <{device = "/job:w/replica:0/task:0/device:TPU:1"}> ({
        %t_TPUExecute_7 = "tf.TPUExecute"(%x, %t_launch#2) : (tensor<f32>, tensor<3x!tf_type.string>) -> tensor<f32>
        tf_device.return %t_TPUExecute_7 : tensor<f32>
      }) : () -> tensor<f32>
      tf_device.return %t_launch_6 : tensor<f32>
    }) : () -> (tensor<f32>, tensor<f32>)
    return %t_parallel_execute#0 : tensor<f32>
  }
  func.func private @step(%a: tensor<f32>) -> tensor<f32> {
    %b = "tf.Neg"(%a) : (tensor<f32>) -> tensor<f32>
    return %b : tensor<f32>
  }
}
