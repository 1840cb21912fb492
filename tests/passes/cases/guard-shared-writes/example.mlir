// passes: guard-shared-writes,tf-resource-op-lifting
// Each replica decides for itself whether to write, so the cluster returns a flag.
!x = tensor<2xf32>
!var = tensor<!tf_type.resource<!x>>
func.func @main(%v: !var, %x: !x, %p0: tensor<i1>, %p1: tensor<i1>) {
  tf_device.replicate([%p0, %p1] as %p: tensor<i1>) {n = 2 : i32} {
    "tf_device.cluster"() ({
      "tf.IfRegion"(%p) ({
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
// ----- expected
module {
  func.func @main(%v: tensor<!tf_type.resource<tensor<2xf32>>>, %x: tensor<2xf32>, %p0: tensor<i1>, %p1: tensor<i1>) {
    tf_device.replicate([%p0, %p1] as %p: tensor<i1>) {n = 2 : i32} {
      %5 = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<2xf32>
      %6:2 = "tf_device.cluster"() ({
        %7 = "tf.Const"() <{value = dense<false> : tensor<i1>}> : () -> tensor<i1>
        %8:2 = "tf.IfRegion"(%p) <{is_stateless = false}> ({
          %9 = "tf.Const"() <{value = dense<true> : tensor<i1>}> : () -> tensor<i1>
          "tf.Yield"(%x, %9) : (tensor<2xf32>, tensor<i1>) -> ()
        }, {
          "tf.Yield"(%5, %7) : (tensor<2xf32>, tensor<i1>) -> ()
        }) : (tensor<i1>) -> (tensor<2xf32>, tensor<i1>)
        tf_device.return %8#0, %8#1 : tensor<2xf32>, tensor<i1>
      }) : () -> (tensor<2xf32>, tensor<i1>)
      "tf.IfRegion"(%6#1) <{is_stateless = false}> ({
        "tf.AssignVariableOp"(%v, %6#0) <{validate_shape = false}> : (tensor<!tf_type.resource<tensor<2xf32>>>, tensor<2xf32>) -> ()
        "tf.Yield"() : () -> ()
      }, {
        "tf.Yield"() : () -> ()
      }) : (tensor<i1>) -> ()
      tf_device.return
    }
    return
  }
}
