// passes: make-cluster-constants
// The calls pass different constants, so each gets its own function.
func.func @main(%x: tensor<4xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %two = "tf.Const"() {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %three = "tf.Const"() {value = dense<3> : tensor<1xi32>} : () -> tensor<1xi32>
  %a = "tf.PartitionedCall"(%x, %two) {f = @step} : (tensor<4xf32>, tensor<1xi32>) -> tensor<?xf32>
  %b = "tf.PartitionedCall"(%x, %three) {f = @step} : (tensor<4xf32>, tensor<1xi32>) -> tensor<?xf32>
  return %a, %b : tensor<?xf32>, tensor<?xf32>
}
func.func private @step(%x: tensor<4xf32>, %n: tensor<1xi32>) -> (tensor<?xf32>) {
  %y = "tf_device.cluster"() ({
    %t = "tf.Tile"(%x, %n) : (tensor<4xf32>, tensor<1xi32>) -> tensor<?xf32>
    "tf_device.return"(%t) : (tensor<?xf32>) -> ()
  }) : () -> tensor<?xf32>
  return %y : tensor<?xf32>
}
// ----- expected
func.func @main(%x: tensor<4xf32>) -> (tensor<8xf32>, tensor<12xf32>) {
  %two = "tf.Const"() <{value = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
  %three = "tf.Const"() <{value = dense<3> : tensor<1xi32>}> : () -> tensor<1xi32>
  %a = "tf.PartitionedCall"(%x, %two) <{f = @step}> : (tensor<4xf32>, tensor<1xi32>) -> tensor<8xf32>
  %b = "tf.PartitionedCall"(%x, %three) <{f = @step_1}> : (tensor<4xf32>, tensor<1xi32>) -> tensor<12xf32>
  return %a, %b : tensor<8xf32>, tensor<12xf32>
}
func.func private @step(%x: tensor<4xf32>, %n: tensor<1xi32>) -> tensor<8xf32> {
  %y = "tf_device.cluster"() ({
    %t_Const = "tf.Const"() <{value = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
    %t = "tf.Tile"(%x, %t_Const) : (tensor<4xf32>, tensor<1xi32>) -> tensor<8xf32>
    tf_device.return %t : tensor<8xf32>
  }) : () -> tensor<8xf32>
  return %y : tensor<8xf32>
}
func.func private @step_1(%x: tensor<4xf32>, %n: tensor<1xi32>) -> tensor<12xf32> {
  %y = "tf_device.cluster"() ({
    %t_Const = "tf.Const"() <{value = dense<3> : tensor<1xi32>}> : () -> tensor<1xi32>
    %t = "tf.Tile"(%x, %t_Const) : (tensor<4xf32>, tensor<1xi32>) -> tensor<12xf32>
    tf_device.return %t : tensor<12xf32>
  }) : () -> tensor<12xf32>
  return %y : tensor<12xf32>
}
