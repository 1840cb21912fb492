// passes: tf-tpu-rewrite
// Three rows go to two cores, the first tile to core 1: they are padded, and the padding is cut off.
module attributes {tf.devices = ["/job:w/replica:0/task:0/device:CPU:0", "/job:w/replica:0/task:0/device:TPU_SYSTEM:0", "/job:w/replica:0/task:0/device:TPU:0", "/job:w/replica:0/task:0/device:TPU:1"], tf.versions = {producer = 1 : i32}} {
  func.func @run(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
    %y = "tf_device.cluster_func"(%x) <{func = @step}> {_replication_info = "step", _xla_compile_device_type = "TPU", num_cores_per_replica = 2, topology = "\0A\04\01\01\01\02\10\01\18\02\22\08\00\00\00\00\00\00\00\01", device_assignment = [0, 0, 0, 0, 0, 0, 0, 1], input_sharding_configuration = ["{devices=[2,1]1,0}"], output_sharding_configuration = ["{devices=[2,1]1,0}"], step_marker_location = "", use_spmd_for_xla_partitioning = true} : (tensor<3x2xf32>) -> tensor<3x2xf32>
    return %y : tensor<3x2xf32>
  }
  func.func private @step(%a: tensor<3x2xf32>) -> tensor<3x2xf32> {
    %b = "tf.Neg"(%a) : (tensor<3x2xf32>) -> tensor<3x2xf32>
    return %b : tensor<3x2xf32>
  }
}
// ----- expected
module attributes {tf.devices = ["/job:w/replica:0/task:0/device:CPU:0", "/job:w/replica:0/task:0/device:TPU_SYSTEM:0", "/job:w/replica:0/task:0/device:TPU:0", "/job:w/replica:0/task:0/device:TPU:1"], tf.versions = {producer = 1 : i32}} {
  func.func @run(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
    %y_launch:3 = "tf_device.launch"() <{device = "/job:w/replica:0/task:0/device:CPU:0"}> ({
      %y__TPUCompileMlir:3 = "tf._TPUCompileMlir"() <{metadata = "\0A\1D\08\01\12\08\12\02\08\03\12\02\08\02\18\01\22\0A\08\03\1A\02\02\01\22\02\01\00b\01\00\12\0C\0A\0A\08\03\1A\02\02\01\22\02\01\00\18\01 \02B\0E\08\01\10\02\1A\03\0A\01\00\1A\03\0A\01\01x\01\88\01\92\E9\BE\B8\DD\C7\F7\C1f", mlir_module = "module @module_unknown_graph attributes {tf.versions = {producer = 1 : i32}} {\0A  func.func @main(%a: tensor<3x2xf32>) -> tensor<3x2xf32> {\0A    %b = \22tf.Neg\22(%a) : (tensor<3x2xf32>) -> tensor<3x2xf32>\0A    return %b : tensor<3x2xf32>\0A  }\0A}\0A"}> : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>, tensor<3x!tf_type.string>)
      tf_device.return %y__TPUCompileMlir#0, %y__TPUCompileMlir#1, %y__TPUCompileMlir#2 : tensor<!tf_type.string>, tensor<3x!tf_type.string>, tensor<3x!tf_type.string>
    }) : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>, tensor<3x!tf_type.string>)
    "tf_device.launch"() <{device = "/job:w/replica:0/task:0/device:CPU:0"}> ({
      "tf.TPUCompileSucceededAssert"(%y_launch#0) : (tensor<!tf_type.string>) -> ()
      tf_device.return
    }) : () -> ()
    %y_Const = "tf.Const"() <{value = dense<[[0, 1], [0, 0]]> : tensor<2x2xi64>}> : () -> tensor<2x2xi64>
    %y_Pad = "tf.Pad"(%x, %y_Const) : (tensor<3x2xf32>, tensor<2x2xi64>) -> tensor<4x2xf32>
    %y_Const_5 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %y_Split:2 = "tf.Split"(%y_Const_5, %y_Pad) {num_split = 2 : i32} : (tensor<i32>, tensor<4x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xf32>)
    %y_parallel_execute:2 = "tf_device.parallel_execute"() ({
      %y_launch_8 = "tf_device.launch"() <{device = "/job:w/replica:0/task:0/device:TPU:0"}> ({
        %y_TPUExecute = "tf.TPUExecute"(%y_Split#1, %y_launch#1) : (tensor<2x2xf32>, tensor<3x!tf_type.string>) -> tensor<2x2xf32>
        tf_device.return %y_TPUExecute : tensor<2x2xf32>
      }) : () -> tensor<2x2xf32>
      tf_device.return %y_launch_8 : tensor<2x2xf32>
    }, {
      %y_launch_10 = "tf_device.launch"() <{device = "/job:w/replica:0/task:0/device:TPU:1"}> ({
        %y_TPUExecute_11 = "tf.TPUExecute"(%y_Split#0, %y_launch#2) : (tensor<2x2xf32>, tensor<3x!tf_type.string>) -> tensor<2x2xf32>
        tf_device.return %y_TPUExecute_11 : tensor<2x2xf32>
      }) : () -> tensor<2x2xf32>
      tf_device.return %y_launch_10 : tensor<2x2xf32>
    }) : () -> (tensor<2x2xf32>, tensor<2x2xf32>)
    %y_Const_12 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %y_Concat = "tf.Concat"(%y_Const_12, %y_parallel_execute#1, %y_parallel_execute#0) : (tensor<i32>, tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<4x2xf32>
    %y_Const_14 = "tf.Const"() <{value = dense<0> : tensor<2xi64>}> : () -> tensor<2xi64>
    %y_Const_15 = "tf.Const"() <{value = dense<[3, 2]> : tensor<2xi64>}> : () -> tensor<2xi64>
    %y_Slice = "tf.Slice"(%y_Concat, %y_Const_14, %y_Const_15) : (tensor<4x2xf32>, tensor<2xi64>, tensor<2xi64>) -> tensor<3x2xf32>
    return %y_Slice : tensor<3x2xf32>
  }
  func.func private @step(%a: tensor<3x2xf32>) -> tensor<3x2xf32> {
    %b = "tf.Neg"(%a) : (tensor<3x2xf32>) -> tensor<3x2xf32>
    return %b : tensor<3x2xf32>
  }
}
