// passes: tf-hoist-replicate-invariant-resource-writes
// Both arguments are bound to one global tensor, so the read must see the write.
"tf_saved_model.global_tensor"() {is_mutable, sym_name = "v", type = tensor<2xf32>, value = dense<1.0> : tensor<2xf32>} : () -> ()
func.func @main(%x: tensor<2xf32>, %a: tensor<!tf_type.resource<tensor<2xf32>>> {tf_saved_model.bound_input = @v}, %b: tensor<!tf_type.resource<tensor<2xf32>>> {tf_saved_model.bound_input = @v}) -> tensor<2xf32> {
  %r:2 = tf_device.replicate {n = 2 : i32} {
    "tf.AssignVariableOp"(%a, %x) : (tensor<!tf_type.resource<tensor<2xf32>>>, tensor<2xf32>) -> ()
    %y = "tf.ReadVariableOp"(%b) : (tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<2xf32>
    tf_device.return %y : tensor<2xf32>
  }
  return %r#0 : tensor<2xf32>
}
// ----- unchanged
