// passes: make-cluster-constants
// All replicas get the same value.
func.func @main(%x: tensor<4xf32>) -> (tensor<?xf32>) {
  %a = "tf.Const"() {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %b = "tf.Const"() {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %r:2 = tf_device.replicate([%a, %b] as %n: tensor<1xi32>) {n = 2 : i32} {
    %y = "tf_device.cluster"() ({
      %t = "tf.Tile"(%x, %n) : (tensor<4xf32>, tensor<1xi32>) -> tensor<?xf32>
      "tf_device.return"(%t) : (tensor<?xf32>) -> ()
    }) : () -> tensor<?xf32>
    tf_device.return %y : tensor<?xf32>
  }
  return %r#0 : tensor<?xf32>
}
// ----- expected
func.func @main(%x: tensor<4xf32>) -> tensor<8xf32> {
  %a = "tf.Const"() <{value = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
  %b = "tf.Const"() <{value = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
  %r:2 = tf_device.replicate([%a, %b] as %n: tensor<1xi32>) {n = 2 : i32} {
    %y = "tf_device.cluster"() ({
      %t_Const = "tf.Const"() <{value = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
      %t = "tf.Tile"(%x, %t_Const) : (tensor<4xf32>, tensor<1xi32>) -> tensor<8xf32>
      tf_device.return %t : tensor<8xf32>
    }) : () -> tensor<8xf32>
    tf_device.return %y : tensor<8xf32>
  }
  return %r#0 : tensor<8xf32>
}
