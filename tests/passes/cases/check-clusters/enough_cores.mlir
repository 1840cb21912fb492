// passes: check-clusters
// A replica has a core for each tile.
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %out = "tf_device.cluster"() ({
    %y = "tf.XlaSharding"(%x) {_XlaSharding = "{devices=[2]0,1}"} : (tensor<4xf32>) -> tensor<4xf32>
    tf_device.return %y : tensor<4xf32>
  }) {num_cores_per_replica = 2 : i64} : () -> tensor<4xf32>
  return %out : tensor<4xf32>
}
// ----- unchanged
