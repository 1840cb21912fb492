// passes: refine-types
// TensorFlow cannot compile a loop whose list loses its element type, as it would at this sum.
!rows = tensor<!tf_type.variant<tensor<?x4xf32>>>
!columns = tensor<!tf_type.variant<tensor<2x?xf32>>>
func.func @main(%a: !rows, %b: !columns) {
  %sum = "tf.AddN"(%a, %b) : (!rows, !columns) -> tensor<*x!tf_type.variant>
  return
}
// ----- expected
!rows = tensor<!tf_type.variant<tensor<?x4xf32>>>
!columns = tensor<!tf_type.variant<tensor<2x?xf32>>>
func.func @main(%a: !rows, %b: !columns) {
  %sum = "tf.AddN"(%a, %b) : (!rows, !columns) -> tensor<!tf_type.variant<tensor<2x4xf32>>>
  return
}
