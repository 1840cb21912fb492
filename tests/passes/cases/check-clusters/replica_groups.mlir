// passes: check-clusters
// The group names a third replica in place of the second.
func.func @main(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %out:2 = tf_device.replicate([%a, %b] as %x: tensor<4xf32>) {n = 2 : i32} {
    %sum = "tf_device.cluster"() ({
      %groups = "tf.Const"() {value = dense<[[0, 2]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
      %y = "tf.CrossReplicaSum"(%x, %groups) : (tensor<4xf32>, tensor<1x2xi32>) -> tensor<4xf32>
      tf_device.return %y : tensor<4xf32>
    }) : () -> tensor<4xf32>
    tf_device.return %sum : tensor<4xf32>
  }
  return %out#0 : tensor<4xf32>
}
// ----- rejected: bad-replica-groups
