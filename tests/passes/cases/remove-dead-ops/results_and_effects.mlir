// passes: remove-dead-ops
func.func @main(%x: tensor<f32>, %groups: tensor<1x2xi32>) -> tensor<f32> {
  %r:4 = tf_device.replicate {n = 2 : i32} {
    %c:2 = "tf_device.cluster"() ({
      %dead = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
      %live = "tf.Abs"(%x) : (tensor<f32>) -> tensor<f32>
      %sum = "tf.CrossReplicaSum"(%x, %groups) : (tensor<f32>, tensor<1x2xi32>) -> tensor<f32>
      %checked = "tf.CheckNumerics"(%x) {message = "x"} : (tensor<f32>) -> tensor<f32>
      %unknown = "tf.Custom"(%x) : (tensor<f32>) -> tensor<f32>
      tf_device.return %dead, %live : tensor<f32>, tensor<f32>
    }) : () -> (tensor<f32>, tensor<f32>)
    tf_device.return %c#0, %c#1 : tensor<f32>, tensor<f32>
  }
  return %r#3 : tensor<f32>
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>, %groups: tensor<1x2xi32>) -> tensor<f32> {
    %r:2 = tf_device.replicate {n = 2 : i32} {
      %c = "tf_device.cluster"() ({
        %live = "tf.Abs"(%x) : (tensor<f32>) -> tensor<f32>
        %sum = "tf.CrossReplicaSum"(%x, %groups) : (tensor<f32>, tensor<1x2xi32>) -> tensor<f32>
        %checked = "tf.CheckNumerics"(%x) <{message = "x"}> : (tensor<f32>) -> tensor<f32>
        %unknown = "tf.Custom"(%x) : (tensor<f32>) -> tensor<f32>
        tf_device.return %live : tensor<f32>
      }) : () -> tensor<f32>
      tf_device.return %c : tensor<f32>
    }
    return %r#1 : tensor<f32>
  }
}
