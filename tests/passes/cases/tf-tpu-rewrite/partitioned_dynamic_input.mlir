// passes: tf-tpu-rewrite
// An input that exists only as parts gets its shape from the first of them.
module attributes {tf.devices = ["/job:w/replica:0/task:0/device:CPU:0", "/job:w/replica:0/task:0/device:TPU_SYSTEM:0", "/job:w/replica:0/task:0/device:TPU:0", "/job:w/replica:0/task:0/device:TPU:1"], tf.versions = {producer = 1 : i32}} {
  func.func @run(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
    %p = "tf.TPUPartitionedInputV2"(%x, %x) {partition_dims = [2, 1]} : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
    %y = "tf_device.cluster_func"(%p) <{func = @step}> {_replication_info = "step", _xla_compile_device_type = "TPU", num_cores_per_replica = 2, topology = "\0A\04\01\01\01\02\10\01\18\02\22\08\00\00\00\00\00\00\00\01", device_assignment = [0, 0, 0, 0, 0, 0, 0, 1], input_sharding_configuration = ["{devices=[2,1]0,1}"], output_sharding_configuration = [""], step_marker_location = "", use_spmd_for_xla_partitioning = true} : (tensor<?x2xf32>) -> tensor<?x2xf32>
    return %y : tensor<?x2xf32>
  }
  func.func private @step(%a: tensor<?x2xf32>) -> tensor<?x2xf32> {
    %b = "tf.Neg"(%a) : (tensor<?x2xf32>) -> tensor<?x2xf32>
    return %b : tensor<?x2xf32>
  }
}
// ----- expected
module attributes {tf.devices = ["/job:w/replica:0/task:0/device:CPU:0", "/job:w/replica:0/task:0/device:TPU_SYSTEM:0", "/job:w/replica:0/task:0/device:TPU:0", "/job:w/replica:0/task:0/device:TPU:1"], tf.versions = {producer = 1 : i32}} {
  func.func @run(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
    %y_Shape = "tf.Shape"(%x) : (tensor<?x2xf32>) -> tensor<?xi64>
    %y_Const = "tf.Const"() <{value = dense<[2, 1]> : tensor<2xi64>}> : () -> tensor<2xi64>
    %y_Mul = "tf.Mul"(%y_Shape, %y_Const) : (tensor<?xi64>, tensor<2xi64>) -> tensor<?xi64>
    %y_launch:3 = "tf_device.launch"() <{device = "/job:w/replica:0/task:0/device:CPU:0"}> ({
      %y__TPUCompileMlir:3 = "tf._TPUCompileMlir"(%y_Mul) <{metadata = "\0A&\08\01\12\11\12\0B\08\FF\FF\FF\FF\FF\FF\FF\FF\FF\01\12\02\08\02\18\01\22\0A\08\03\1A\02\02\01\22\02\00\01b\01\00\12\02\0A\00\18\01 \02B\0E\08\01\10\02\1A\03\0A\01\00\1A\03\0A\01\01x\01\88\01\FB\AE\C3\95\B7\98\D6\A5D", mlir_module = "module @module_unknown_graph attributes {tf.versions = {producer = 1 : i32}} {\0A  func.func @main(%a: tensor<?x2xf32>) -> tensor<?x2xf32> {\0A    %b = \22tf.Neg\22(%a) : (tensor<?x2xf32>) -> tensor<?x2xf32>\0A    return %b : tensor<?x2xf32>\0A  }\0A}\0A"}> : (tensor<?xi64>) -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>, tensor<3x!tf_type.string>)
      tf_device.return %y__TPUCompileMlir#0, %y__TPUCompileMlir#1, %y__TPUCompileMlir#2 : tensor<!tf_type.string>, tensor<3x!tf_type.string>, tensor<3x!tf_type.string>
    }) : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>, tensor<3x!tf_type.string>)
    "tf_device.launch"() <{device = "/job:w/replica:0/task:0/device:CPU:0"}> ({
      "tf.TPUCompileSucceededAssert"(%y_launch#0) : (tensor<!tf_type.string>) -> ()
      tf_device.return
    }) : () -> ()
    %y_parallel_execute:2 = "tf_device.parallel_execute"() ({
      %y_launch_7 = "tf_device.launch"() <{device = "/job:w/replica:0/task:0/device:TPU:0"}> ({
        %y_TPUExecute = "tf.TPUExecute"(%x, %y_launch#1) : (tensor<?x2xf32>, tensor<3x!tf_type.string>) -> tensor<?x2xf32>
        tf_device.return %y_TPUExecute : tensor<?x2xf32>
      }) : () -> tensor<?x2xf32>
      tf_device.return %y_launch_7 : tensor<?x2xf32>
    }, {
      %y_launch_9 = "tf_device.launch"() <{device = "/job:w/replica:0/task:0/device:TPU:1"}> ({
        %y_TPUExecute_10 = "tf.TPUExecute"(%x, %y_launch#2) : (tensor<?x2xf32>, tensor<3x!tf_type.string>) -> tensor<?x2xf32>
        tf_device.return %y_TPUExecute_10 : tensor<?x2xf32>
      }) : () -> tensor<?x2xf32>
      tf_device.return %y_launch_9 : tensor<?x2xf32>
    }) : () -> (tensor<?x2xf32>, tensor<?x2xf32>)
    return %y_parallel_execute#0 : tensor<?x2xf32>
  }
  func.func private @step(%a: tensor<?x2xf32>) -> tensor<?x2xf32> {
    %b = "tf.Neg"(%a) : (tensor<?x2xf32>) -> tensor<?x2xf32>
    return %b : tensor<?x2xf32>
  }
}
