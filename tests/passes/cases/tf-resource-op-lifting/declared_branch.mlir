// passes: tf-resource-op-lifting
// Nothing can be lifted through a branch with no body, so the other branch needs no copy.
!h = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%v: !h, %w: !h, %p: tensor<i1>) {
  "tf_device.cluster"() ({
    "tf.If"(%p, %v) {then_branch = @elsewhere, else_branch = @skip, is_stateless = false} : (tensor<i1>, !h) -> ()
    tf_device.return
  }) : () -> ()
  "tf.If"(%p, %w) {then_branch = @elsewhere, else_branch = @skip, is_stateless = false} : (tensor<i1>, !h) -> ()
  return
}
func.func private @elsewhere(!h)
func.func private @skip(%h: !h) {
  return
}
// ----- unchanged
