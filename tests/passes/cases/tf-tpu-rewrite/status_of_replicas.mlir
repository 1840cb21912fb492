// passes: tf-tpu-rewrite
// The status leaves the replicate, and a user that is listed too early follows it.
module attributes {tf.devices = ["/job:w/replica:0/task:0/device:CPU:0", "/job:w/replica:0/task:0/device:TPU_SYSTEM:0", "/job:w/replica:0/task:0/device:TPU:0", "/job:w/replica:0/task:0/device:TPU:1"], tf.versions = {producer = 1 : i32}} {
  func.func @run(%x: tensor<f32>) -> tensor<!tf_type.string> {
    %s = "tf.TPUCompilationResult"() {_tpu_compilation_status = "step"} : () -> tensor<!tf_type.string>
    %t = "tf.Identity"(%s) : (tensor<!tf_type.string>) -> tensor<!tf_type.string>
    %r:2 = tf_device.replicate {n = 2 : i32} {
      %y = "tf_device.cluster_func"(%x) <{func = @step}> {_replication_info = "step", _xla_compile_device_type = "TPU", num_cores_per_replica = 1, topology = "", device_assignment = [], input_sharding_configuration = [""], output_sharding_configuration = [""], step_marker_location = "", use_spmd_for_xla_partitioning = false} : (tensor<f32>) -> tensor<f32>
      tf_device.return %y : tensor<f32>
    }
    return %t : tensor<!tf_type.string>
  }
  func.func private @step(%a: tensor<f32>) -> tensor<f32> {
    %b = "tf.Neg"(%a) : (tensor<f32>) -> tensor<f32>
    return %b : tensor<f32>
  }
}
// ----- expected
module attributes {tf.devices = ["/job:w/replica:0/task:0/device:CPU:0", "/job:w/replica:0/task:0/device:TPU_SYSTEM:0", "/job:w/replica:0/task:0/device:TPU:0", "/job:w/replica:0/task:0/device:TPU:1"], tf.versions = {producer = 1 : i32}} {
  func.func @run(%x: tensor<f32>) -> tensor<!tf_type.string> {
    %r:4 = tf_device.replicate {devices = {TPU_REPLICATED_CORE_0 = ["/job:w/replica:0/task:0/device:TPU:0", "/job:w/replica:0/task:0/device:TPU:1"], TPU_REPLICATED_HOST_0 = ["/job:w/replica:0/task:0/device:CPU:0", "/job:w/replica:0/task:0/device:CPU:0"]}, n = 2 : i32} {
      %y_launch:2 = "tf_device.launch"() <{device = "/job:w/replica:0/task:0/device:CPU:0"}> ({
        %y__TPUCompileMlir:2 = "tf._TPUCompileMlir"() <{metadata = "\0A\0B\08\01\12\00\18\01\22\00b\01\00\12\02\0A\00\18\02 \01\88\01\D3\89\84\FE\CC\C7\CD\B7\89\01", mlir_module = "module @module_unknown_graph attributes {tf.versions = {producer = 1 : i32}} {\0A  func.func @main(%a: tensor<f32>) -> tensor<f32> {\0A    %b = \22tf.Neg\22(%a) : (tensor<f32>) -> tensor<f32>\0A    return %b : tensor<f32>\0A  }\0A}\0A"}> : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
        tf_device.return %y__TPUCompileMlir#0, %y__TPUCompileMlir#1 : tensor<!tf_type.string>, tensor<3x!tf_type.string>
      }) : () -> (tensor<!tf_type.string>, tensor<3x!tf_type.string>)
      %s = "tf.Identity"(%y_launch#0) {device = "/job:w/replica:0/task:0/device:CPU:0"} : (tensor<!tf_type.string>) -> tensor<!tf_type.string>
      "tf_device.launch"() <{device = "/job:w/replica:0/task:0/device:CPU:0"}> ({
        "tf.TPUCompileSucceededAssert"(%s) : (tensor<!tf_type.string>) -> ()
        tf_device.return
      }) : () -> ()
      %y_launch_5 = "tf_device.launch"() <{device = "TPU_REPLICATED_CORE_0"}> ({
        %y_TPUExecute = "tf.TPUExecute"(%x, %y_launch#1) : (tensor<f32>, tensor<3x!tf_type.string>) -> tensor<f32>
        tf_device.return %y_TPUExecute : tensor<f32>
      }) : () -> tensor<f32>
      tf_device.return %y_launch_5, %y_launch#0 : tensor<f32>, tensor<!tf_type.string>
    }
    %t = "tf.Identity"(%r#2) : (tensor<!tf_type.string>) -> tensor<!tf_type.string>
    return %t : tensor<!tf_type.string>
  }
  func.func private @step(%a: tensor<f32>) -> tensor<f32> {
    %b = "tf.Neg"(%a) : (tensor<f32>) -> tensor<f32>
    return %b : tensor<f32>
  }
}
