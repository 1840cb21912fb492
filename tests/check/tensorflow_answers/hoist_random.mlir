module {
  func.func @random(%arg0: tensor<1xi32>) -> (tensor<4xf32>, tensor<4xf32>) {
    %0 = "tf.RandomUniform"(%arg0) : (tensor<1xi32>) -> tensor<4xf32>
    %1:2 = tf_device.replicate {n = 2 : i32} {
      tf_device.return %0 : tensor<4xf32>
    }
    return %1#0, %1#1 : tensor<4xf32>, tensor<4xf32>
  }
}

