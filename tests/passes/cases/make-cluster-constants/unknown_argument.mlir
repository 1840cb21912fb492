// passes: make-cluster-constants
// The argument of a public function may be anything.
func.func @main(%x: tensor<4xf32>, %n: tensor<1xi32>) -> (tensor<?xf32>) {
  %a = "tf.PartitionedCall"(%x, %n) {f = @step} : (tensor<4xf32>, tensor<1xi32>) -> tensor<?xf32>
  return %a : tensor<?xf32>
}
func.func private @step(%x: tensor<4xf32>, %n: tensor<1xi32>) -> (tensor<?xf32>) {
  %y = "tf_device.cluster"() ({
    %t = "tf.Tile"(%x, %n) : (tensor<4xf32>, tensor<1xi32>) -> tensor<?xf32>
    "tf_device.return"(%t) : (tensor<?xf32>) -> ()
  }) : () -> tensor<?xf32>
  return %y : tensor<?xf32>
}
// ----- unchanged
