module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%x0: tensor<2x4xf32>, %x1: tensor<2x4xf32>, %flag: tensor<i1>, %state: tensor<!tf_type.resource<tensor<2x4xf32>>> {tf._user_specified_name = "state"}) -> tensor<2x4xf32> {
    %size = "tf.Shape"(%x0) : (tensor<2x4xf32>) -> tensor<2xi32>
    %step_replicate:4 = tf_device.replicate([%x0, %x1] as %x: tensor<2x4xf32>) {n = 2 : i32} {
      %step_cluster = "tf_device.cluster"() ({
        %bias = "tf.Const"() <{value = dense<[0.5, -1.0, 2.0, 0xFF800000]> : tensor<4xf32>}> : () -> tensor<4xf32>
        %sum = "tf.AddV2"(%x, %bias) : (tensor<2x4xf32>, tensor<4xf32>) -> tensor<2x4xf32> loc("model.py":7:3)
        %y = "tf.IfRegion"(%flag) <{is_stateless = true}> ({
          %leaky = "tf.LeakyRelu"(%sum) <{alpha = 0.25 : f32}> : (tensor<2x4xf32>) -> tensor<2x4xf32>
          "tf.Yield"(%leaky) : (tensor<2x4xf32>) -> ()
        }, {
          %call_neg = "tf.Neg"(%sum) : (tensor<2x4xf32>) -> tensor<2x4xf32> loc("call/neg")
          "tf.Yield"(%call_neg) : (tensor<2x4xf32>) -> ()
        }) : (tensor<i1>) -> tensor<2x4xf32>
        tf_device.return %y : tensor<2x4xf32>
      }) {_replication_info = "step", _xla_compile_device_type = "TPU", allow_soft_placement = false, computation_shape = [], device_assignment = [0, 0, 0, 0, 0, 0, 0, 1], host_compute_core = [], num_cores_per_replica = 1 : i64, padding_map = [], step_marker_location = "STEP_MARK_AT_ENTRY", topology = "\0A\04\02\02\01\02\10\01\18\08\22 \00\00\00\00\00\00\00\01\01\00\00\00\01\00\00\01\00\01\00\00\00\01\00\01\01\01\00\00\01\01\00\01", tpu_compile_options_proto = "", use_shardy_partitioner = false, use_spmd_for_xla_partitioning = false, use_tpu = true} : () -> tensor<2x4xf32> loc("step/cluster")
      tf_device.return %size, %step_cluster : tensor<2xi32>, tensor<2x4xf32>
    } loc("step/replicate")
    "tf.AssignVariableOp"(%state, %step_replicate#2) : (tensor<!tf_type.resource<tensor<2x4xf32>>>, tensor<2x4xf32>) -> ()
    %result = "tf.Reshape"(%step_replicate#3, %step_replicate#1) {_array = array<i32: 1, 2>, _bytes = "\FF\00", _callee = #tf_type.func<@negate, {N = 1 : i64}>, _dict = {a = true}, _flags = dense<[true, false, true]> : tensor<3xi1>, _infinite = 0xFF800000 : f32, _narrow = 2 : i32, _shapes = [#tf_type.shape<2x?>, #tf_type.shape<*>], _splat = dense<0.0> : tensor<8xf32>, _type = bf16, _unit, _wide = 9007199254740993 : i64} : (tensor<2x4xf32>, tensor<2xi32>) -> tensor<2x4xf32>
    return %result : tensor<2x4xf32>
  }
  func.func private @negate(%a: tensor<2x4xf32>) -> tensor<2x4xf32> {
    %neg = "tf.Neg"(%a) : (tensor<2x4xf32>) -> tensor<2x4xf32>
    return %neg : tensor<2x4xf32>
  }
}
