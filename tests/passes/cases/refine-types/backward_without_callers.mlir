// passes: refine-types
// Gradients have the shapes of the forward results. Saved values do only where they line up.
func.func @main(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = "tf.PartitionedCall"(%x) {config = "", config_proto = "", executor_type = "", f = @__inference_cell_1} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}
func.func private @__inference_cell_1(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  return %x : tensor<2x3xf32>
}
func.func private @__inference___backward_cell_2_3(%g: tensor<*xf32>, %s: tensor<*xi32>) -> tensor<*xf32> attributes {tf.forward_function_name = "__forward_cell_4"} {
  return %g : tensor<*xf32>
}
func.func private @__inference___backward_cell_2_5(%g: tensor<*xf32>, %s: tensor<*xi32>, %y: tensor<*xf32>) -> tensor<*xf32> attributes {tf.forward_function_name = "__forward_cell_4"} {
  return %g : tensor<*xf32>
}
func.func private @__forward_cell_4(%x: tensor<*xf32>) -> (tensor<*xf32>, tensor<*xi32>) attributes {tf.backward_function_name = "__inference___backward_cell_2_3"} {
  %s = "tf.Shape"(%x) : (tensor<*xf32>) -> tensor<*xi32>
  return %x, %s : tensor<*xf32>, tensor<*xi32>
}
// ----- expected
func.func @main(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = "tf.PartitionedCall"(%x) {config = "", config_proto = "", executor_type = "", f = @__inference_cell_1} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}
func.func private @__inference_cell_1(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  return %x : tensor<2x3xf32>
}
func.func private @__inference___backward_cell_2_3(%g: tensor<2x3xf32>, %s: tensor<2xi32>) -> tensor<2x3xf32> attributes {tf.forward_function_name = "__forward_cell_4"} {
  return %g : tensor<2x3xf32>
}
func.func private @__inference___backward_cell_2_5(%g: tensor<2x3xf32>, %s: tensor<*xi32>, %y: tensor<*xf32>) -> tensor<2x3xf32> attributes {tf.forward_function_name = "__forward_cell_4"} {
  return %g : tensor<2x3xf32>
}
func.func private @__forward_cell_4(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2xi32>) attributes {tf.backward_function_name = "__inference___backward_cell_2_3"} {
  %s = "tf.Shape"(%x) : (tensor<2x3xf32>) -> tensor<2xi32>
  return %x, %s : tensor<2x3xf32>, tensor<2xi32>
}
