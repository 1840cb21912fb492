// passes: remove-dead-values
// Random ops, collectives, checks and unknown ops stay.
func.func @main(%x: tensor<4xf32>, %s: tensor<1xi32>, %g: tensor<1x2xi32>) -> (tensor<4xf32>) {
  %a = "tf.RandomUniform"(%s) : (tensor<1xi32>) -> tensor<?xf32>
  %b = "tf.CrossReplicaSum"(%x, %g) : (tensor<4xf32>, tensor<1x2xi32>) -> tensor<4xf32>
  %c = "tf.CheckNumerics"(%x) {message = "x"} : (tensor<4xf32>) -> tensor<4xf32>
  %d = "tf.Mystery"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %x : tensor<4xf32>
}
// ----- unchanged
