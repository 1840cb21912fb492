module {
  func.func @cycle(%arg0: tensor<!tf_type.resource<tensor<f32>>>, %arg1: tensor<f32>) -> tensor<f32> {
    %0 = "tf.ReadVariableOp"(%arg0) : (tensor<!tf_type.resource<tensor<f32>>>) -> tensor<f32>
    %1 = "tf_device.cluster"() ({
      "tf.AssignVariableOp"(%arg0, %arg1) : (tensor<!tf_type.resource<tensor<f32>>>, tensor<f32>) -> ()
      %2 = "tf.Neg"(%0) : (tensor<f32>) -> tensor<f32>
      tf_device.return %2 : tensor<f32>
    }) {_replication_info = "c", _xla_compile_device_type = "TPU", topology = ""} : () -> tensor<f32>
    return %1 : tensor<f32>
  }
}

