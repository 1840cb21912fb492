// passes: refine-types
// A bound handle holds what its global tensor does.
"tf_saved_model.global_tensor"() {is_mutable, sym_name = "v", type = tensor<2xf32>, value = dense<1.0> : tensor<2xf32>} : () -> ()
func.func @get(%v: tensor<!tf_type.resource> {tf_saved_model.bound_input = @v}) -> tensor<*xf32> {
  %y = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}
// ----- expected
module {
  "tf_saved_model.global_tensor"() {is_mutable, sym_name = "v", type = tensor<2xf32>, value = dense<1.0> : tensor<2xf32>} : () -> ()
  func.func @get(%v: tensor<!tf_type.resource<tensor<2xf32>>> {tf_saved_model.bound_input = @v}) -> tensor<2xf32> {
    %y = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<2xf32>
    return %y : tensor<2xf32>
  }
}
