// passes: tf-resource-op-lifting
// An Identity that declares another dtype than it gets does more than pass a value on.
func.func @f(%x: tensor<f32>) -> tensor<i32> {
  %out = "tf_device.cluster"() ({
    %y = "tf.Identity"(%x) : (tensor<f32>) -> tensor<i32>
    tf_device.return %y : tensor<i32>
  }) : () -> tensor<i32>
  return %out : tensor<i32>
}
// ----- unchanged
