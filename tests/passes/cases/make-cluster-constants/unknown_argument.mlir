// passes: make-cluster-constants
// One call passes a value that is not known.
func.func @main(%x: tensor<4xf32>, %n: tensor<1xi32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %two = "tf.Const"() {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %a = "tf.PartitionedCall"(%x, %two) {f = @step} : (tensor<4xf32>, tensor<1xi32>) -> tensor<?xf32>
  %b = "tf.PartitionedCall"(%x, %n) {f = @step} : (tensor<4xf32>, tensor<1xi32>) -> tensor<?xf32>
  return %a, %b : tensor<?xf32>, tensor<?xf32>
}
func.func private @step(%x: tensor<4xf32>, %n: tensor<1xi32>) -> (tensor<?xf32>) {
  %y = "tf_device.cluster"() ({
    %t = "tf.Tile"(%x, %n) : (tensor<4xf32>, tensor<1xi32>) -> tensor<?xf32>
    "tf_device.return"(%t) : (tensor<?xf32>) -> ()
  }) : () -> tensor<?xf32>
  return %y : tensor<?xf32>
}
// ----- unchanged
