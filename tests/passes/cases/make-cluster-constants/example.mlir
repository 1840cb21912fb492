// passes: make-cluster-constants
// Tile's multiples are computed on the host, from constants.
func.func @main(%x: tensor<4xf32>) -> (tensor<?xf32>) {
  %one = "tf.Const"() {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %n = "tf.AddV2"(%one, %one) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  %y = "tf_device.cluster"() ({
    %t = "tf.Tile"(%x, %n) : (tensor<4xf32>, tensor<1xi32>) -> tensor<?xf32>
    "tf_device.return"(%t) : (tensor<?xf32>) -> ()
  }) : () -> tensor<?xf32>
  return %y : tensor<?xf32>
}
// ----- expected
func.func @main(%x: tensor<4xf32>) -> tensor<8xf32> {
  %one = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %n = "tf.AddV2"(%one, %one) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  %y = "tf_device.cluster"() ({
    %n_Const = "tf.Const"() <{value = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
    %t = "tf.Tile"(%x, %n_Const) : (tensor<4xf32>, tensor<1xi32>) -> tensor<8xf32>
    tf_device.return %t : tensor<8xf32>
  }) : () -> tensor<8xf32>
  return %y : tensor<8xf32>
}
