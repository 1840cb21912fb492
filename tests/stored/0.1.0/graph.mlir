module attributes {tf.versions = {producer = 1882 : i32}} {
  func.func @main(%x0: tensor<2x4xf32>, %x1: tensor<2x4xf32>, %flag: tensor<i1>, %state: tensor<!tf_type.resource<tensor<2x4xf32>>> {tf._user_specified_name = "state"}) -> tensor<2x4xf32> {
    "tf.TPUReplicateMetadata"() <{device_assignment = [], num_replicas = 2 : i64, topology = "", use_tpu = true}> {_tpu_replicate = "step"} : () -> ()
    %x = "tf.TPUReplicatedInput"(%x0, %x1) : (tensor<2x4xf32>, tensor<2x4xf32>) -> tensor<2x4xf32>
    %size = "tf.Shape"(%x) {_tpu_replicate = "step"} : (tensor<2x4xf32>) -> tensor<2xi32>
    %bias = "tf.Const"() <{value = dense<[0.5, -1.0, 2.0, 0xFF800000]> : tensor<4xf32>}> {_tpu_replicate = "step"} : () -> tensor<4xf32>
    %sum = "tf.AddV2"(%x, %bias) {_tpu_replicate = "step"} : (tensor<2x4xf32>, tensor<4xf32>) -> tensor<2x4xf32> loc("model.py":7:3)
    %y = "tf.IfRegion"(%flag) <{is_stateless = true}> ({
      %leaky = "tf.LeakyRelu"(%sum) <{alpha = 0.25 : f32}> : (tensor<2x4xf32>) -> tensor<2x4xf32>
      "tf.Yield"(%leaky) : (tensor<2x4xf32>) -> ()
    }, {
      %call = "tf.PartitionedCall"(%sum) <{config = "", config_proto = "", executor_type = "", f = @negate}> : (tensor<2x4xf32>) -> tensor<2x4xf32>
      "tf.Yield"(%call) : (tensor<2x4xf32>) -> ()
    }) {_tpu_replicate = "step"} : (tensor<i1>) -> tensor<2x4xf32>
    %out:2 = "tf.TPUReplicatedOutput"(%y) : (tensor<2x4xf32>) -> (tensor<2x4xf32>, tensor<2x4xf32>)
    %sizes:2 = "tf.TPUReplicatedOutput"(%size) : (tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>)
    "tf.AssignVariableOp"(%state, %out#0) : (tensor<!tf_type.resource<tensor<2x4xf32>>>, tensor<2x4xf32>) -> ()
    %result = "tf.Reshape"(%out#1, %sizes#1) {_array = array<i32: 1, 2>, _bytes = "\FF\00", _callee = #tf_type.func<@negate, {N = 1 : i64}>, _dict = {a = true}, _flags = dense<[true, false, true]> : tensor<3xi1>, _infinite = 0xFF800000 : f32, _narrow = 2 : i32, _shapes = [#tf_type.shape<2x?>, #tf_type.shape<*>], _splat = dense<0.0> : tensor<8xf32>, _type = bf16, _unit, _wide = 9007199254740993 : i64} : (tensor<2x4xf32>, tensor<2xi32>) -> tensor<2x4xf32>
    return %result : tensor<2x4xf32>
  }
  func.func private @negate(%a: tensor<2x4xf32>) -> tensor<2x4xf32> {
    %1 = tf_executor.graph {
      %neg, %ctl_neg = tf_executor.island wraps "tf.Neg"(%a) : (tensor<2x4xf32>) -> tensor<2x4xf32>
      tf_executor.fetch %neg, %ctl_neg : tensor<2x4xf32>, !tf_executor.control
    }
    return %1 : tensor<2x4xf32>
  }
}
