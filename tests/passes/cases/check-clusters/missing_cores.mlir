// passes: check-clusters
// The tensor is split in two, and a replica has one core.
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %out = "tf_device.cluster"() ({
    %y = "tf.XlaSharding"(%x) {_XlaSharding = "{devices=[2]0,1}"} : (tensor<4xf32>) -> tensor<4xf32>
    tf_device.return %y : tensor<4xf32>
  }) : () -> tensor<4xf32>
  return %out : tensor<4xf32>
}
// ----- rejected: bad-sharding
