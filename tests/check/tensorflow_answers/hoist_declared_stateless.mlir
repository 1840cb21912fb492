module {
  func.func @declared_stateless(%arg0: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
    %0 = "tf.CustomScale"(%arg0) {is_stateless = true} : (tensor<f32>) -> tensor<f32>
    %1:2 = tf_device.replicate {n = 2 : i32} {
      tf_device.return %0 : tensor<f32>
    }
    return %1#0, %1#1 : tensor<f32>, tensor<f32>
  }
}

