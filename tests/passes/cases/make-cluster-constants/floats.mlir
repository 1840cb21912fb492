// passes: make-cluster-constants
// Range's bounds are floats.
func.func @main() -> (tensor<?xf32>) {
  %one = "tf.Const"() {value = dense<1.5> : tensor<f32>} : () -> tensor<f32>
  %same = "tf.Identity"(%one) : (tensor<f32>) -> tensor<f32>
  %end = "tf.AddV2"(%same, %one) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %y = "tf_device.cluster"() ({
    %r = "tf.Range"(%same, %end, %same) : (tensor<f32>, tensor<f32>, tensor<f32>) -> tensor<?xf32>
    "tf_device.return"(%r) : (tensor<?xf32>) -> ()
  }) : () -> tensor<?xf32>
  return %y : tensor<?xf32>
}
// ----- expected
func.func @main() -> tensor<?xf32> {
  %one = "tf.Const"() <{value = dense<1.5> : tensor<f32>}> : () -> tensor<f32>
  %same = "tf.Identity"(%one) : (tensor<f32>) -> tensor<f32>
  %end = "tf.AddV2"(%same, %one) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %y = "tf_device.cluster"() ({
    %same_Const = "tf.Const"() <{value = dense<1.5> : tensor<f32>}> : () -> tensor<f32>
    %end_Const = "tf.Const"() <{value = dense<3.0> : tensor<f32>}> : () -> tensor<f32>
    %r = "tf.Range"(%same_Const, %end_Const, %same_Const) : (tensor<f32>, tensor<f32>, tensor<f32>) -> tensor<?xf32>
    tf_device.return %r : tensor<?xf32>
  }) : () -> tensor<?xf32>
  return %y : tensor<?xf32>
}
