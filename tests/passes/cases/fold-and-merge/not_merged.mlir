// passes: fold-and-merge
// Random ops, collectives, and ops that differ in device, sharding or side all stay.
func.func @main(%x: tensor<4xf32>, %s: tensor<1xi32>, %g: tensor<1x2xi32>) -> (tensor<?xf32>, tensor<?xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %a = "tf.RandomUniform"(%s) : (tensor<1xi32>) -> tensor<?xf32>
  %b = "tf.RandomUniform"(%s) : (tensor<1xi32>) -> tensor<?xf32>
  %c = "tf.CrossReplicaSum"(%x, %g) : (tensor<4xf32>, tensor<1x2xi32>) -> tensor<4xf32>
  %d = "tf.CrossReplicaSum"(%x, %g) : (tensor<4xf32>, tensor<1x2xi32>) -> tensor<4xf32>
  %e = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %f = "tf.Neg"(%x) {device = "/device:GPU:0"} : (tensor<4xf32>) -> tensor<4xf32>
  %h = "tf.Neg"(%x) {_XlaSharding = ""} : (tensor<4xf32>) -> tensor<4xf32>
  %i = "tf.Neg"(%x) {_xla_outside_compilation = "0"} : (tensor<4xf32>) -> tensor<4xf32>
  %j = "tf.Identity"(%e) {device = "/device:GPU:0"} : (tensor<4xf32>) -> tensor<4xf32>
  %k = "tf.Identity"(%i) : (tensor<4xf32>) -> tensor<4xf32>
  return %a, %b, %c, %d, %f, %h, %j, %k : tensor<?xf32>, tensor<?xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}
// ----- unchanged
