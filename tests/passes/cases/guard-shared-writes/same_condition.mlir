// passes: guard-shared-writes
// All replicas take the same branch, so the write needs no flag.
!x = tensor<2xf32>
!var = tensor<!tf_type.resource<!x>>
func.func @main(%v: !var, %x: !x, %p0: tensor<i1>, %p1: tensor<i1>) {
  tf_device.replicate([%p0, %p1] as %p: tensor<i1>) {n = 2 : i32} {
    "tf_device.cluster"() ({
      "tf.IfRegion"(%p0) ({
        "tf.AssignVariableOp"(%v, %x) : (!var, !x) -> ()
        "tf.Yield"() : () -> ()
      }, {
        "tf.Yield"() : () -> ()
      }) {is_stateless = false} : (tensor<i1>) -> ()
      tf_device.return
    }) : () -> ()
    tf_device.return
  }
  return
}
// ----- unchanged
