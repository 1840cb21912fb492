// passes: remove-dead-ops{only-in-clusters}
func.func @main(%x: tensor<f32>) {
  %host = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
  "tf_device.cluster"() ({
    %dead = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
    tf_device.return
  }) : () -> ()
  return
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) {
    %host = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
    "tf_device.cluster"() ({
      tf_device.return
    }) : () -> ()
    return
  }
}
