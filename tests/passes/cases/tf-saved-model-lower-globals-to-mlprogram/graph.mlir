// passes: tf-saved-model-lower-globals-to-mlprogram
// The load still waits for the store, and both lose the Identity.
"tf_saved_model.global_tensor"() {is_mutable, sym_name = "v", tf_saved_model.exported_names = ["weights"], type = tensor<2xf32>, value = dense<1.0> : tensor<2xf32>} : () -> ()
func.func @set(%new: tensor<2xf32>, %v: tensor<!tf_type.resource<tensor<2xf32>>> {tf_saved_model.bound_input = @v}) -> tensor<*xf32> {
  %out = tf_executor.graph {
    %h, %h_done = tf_executor.island wraps "tf.Identity"(%v) : (tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<!tf_type.resource<tensor<2xf32>>>
    %write = tf_executor.island wraps "tf.AssignVariableOp"(%h, %new) : (tensor<!tf_type.resource<tensor<2xf32>>>, tensor<2xf32>) -> ()
    %read, %read_done = tf_executor.island(%write) wraps "tf.ReadVariableOp"(%h) : (tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<*xf32>
    tf_executor.fetch %read : tensor<*xf32>
  }
  return %out : tensor<*xf32>
}
// ----- expected
module {
  "ml_program.global"() <{is_mutable, sym_name = "weights", sym_visibility = "private", type = tensor<2xf32>, value = dense<1.0> : tensor<2xf32>}> : () -> ()
  func.func @set(%new: tensor<2xf32>) -> tensor<*xf32> {
    %out = tf_executor.graph {
      %write = tf_executor.island wraps "ml_program.global_store"(%new) <{global = @weights}> : (tensor<2xf32>) -> ()
      %read_global_load, %ctl_read_global_load = tf_executor.island(%write) wraps "ml_program.global_load"() <{global = @weights}> : () -> tensor<2xf32> loc("read")
      %read, %ctl_read = tf_executor.island wraps "tf.Cast"(%read_global_load) <{Truncate = false}> : (tensor<2xf32>) -> tensor<*xf32>
      tf_executor.fetch %read : tensor<*xf32>
    }
    return %out : tensor<*xf32>
  }
}
