module {
  func.func @whole_cluster(%arg0: tensor<f32>, %arg1: tensor<1x2xi32>) -> tensor<f32> {
    %0 = "tf_device.cluster"() ({
      %2 = "tf.CrossReplicaSum"(%arg0, %arg1) : (tensor<f32>, tensor<1x2xi32>) -> tensor<f32>
      tf_device.return %2 : tensor<f32>
    }) {_replication_info = "c"} : () -> tensor<f32>
    %1:2 = tf_device.replicate {n = 2 : i32} {
      tf_device.return %0 : tensor<f32>
    }
    return %1#0 : tensor<f32>
  }
}

