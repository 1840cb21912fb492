module {
  func.func @unknown_op(%arg0: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
    %0 = "tf.CustomSampler"(%arg0) : (tensor<f32>) -> tensor<f32>
    %1:2 = tf_device.replicate {n = 2 : i32} {
      tf_device.return %0 : tensor<f32>
    }
    return %1#0, %1#1 : tensor<f32>, tensor<f32>
  }
}

