// passes: tf-saved-model-lower-globals-to-mlprogram
// The bound argument goes, and a value of another type is cast.
"tf_saved_model.global_tensor"() {is_mutable, sym_name = "v", type = tensor<2xf32>, value = dense<1.0> : tensor<2xf32>} : () -> ()
func.func @swap(%new: tensor<?xf32>, %v: tensor<!tf_type.resource<tensor<2xf32>>> {tf_saved_model.bound_input = @v}) -> tensor<2xf32> {
  %old = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<2xf32>
  "tf.AssignVariableOp"(%v, %new) : (tensor<!tf_type.resource<tensor<2xf32>>>, tensor<?xf32>) -> ()
  return %old : tensor<2xf32>
}
// ----- expected
module {
  "ml_program.global"() <{is_mutable, sym_name = "global_ml_v", sym_visibility = "private", type = tensor<2xf32>, value = dense<1.0> : tensor<2xf32>}> : () -> ()
  func.func @swap(%new: tensor<?xf32>) -> tensor<2xf32> {
    %old = "ml_program.global_load"() <{global = @global_ml_v}> : () -> tensor<2xf32>
    %2 = "tf.Cast"(%new) <{Truncate = false}> : (tensor<?xf32>) -> tensor<2xf32>
    "ml_program.global_store"(%2) <{global = @global_ml_v}> : (tensor<2xf32>) -> ()
    return %old : tensor<2xf32>
  }
}
