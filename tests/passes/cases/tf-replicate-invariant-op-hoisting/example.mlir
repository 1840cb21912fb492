// passes: tf-replicate-invariant-op-hoisting
// The shape is the same for all replicas. The noise must not be.
func.func @f(%x0: tensor<?xf32>, %x1: tensor<?xf32>) -> tensor<?xf32> {
  %noises:2 = tf_device.replicate([%x0, %x1] as %x: tensor<?xf32>) {n = 2 : i32} {
    %shape = "tf.Shape"(%x) : (tensor<?xf32>) -> tensor<1xi32>
    %noise = "tf.RandomUniform"(%shape) : (tensor<1xi32>) -> tensor<?xf32>
    tf_device.return %noise : tensor<?xf32>
  }
  return %noises#1 : tensor<?xf32>
}
// ----- expected
module {
  func.func @f(%x0: tensor<?xf32>, %x1: tensor<?xf32>) -> tensor<?xf32> {
    %shape = "tf.Shape"(%x0) : (tensor<?xf32>) -> tensor<1xi32>
    %noises:2 = tf_device.replicate([%x0, %x1] as %x: tensor<?xf32>) {n = 2 : i32} {
      %noise = "tf.RandomUniform"(%shape) : (tensor<1xi32>) -> tensor<?xf32>
      tf_device.return %noise : tensor<?xf32>
    }
    return %noises#1 : tensor<?xf32>
  }
}
