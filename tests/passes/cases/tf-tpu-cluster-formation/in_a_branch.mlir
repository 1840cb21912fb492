// passes: tf-tpu-cluster-formation
// Packed inputs come last, whatever the order of use; unequal input types are joined.
!var = tensor<!tf_type.resource>
func.func @f(%p: tensor<i1>, %v: !var, %x0: tensor<2xf32>, %x1: tensor<3xf32>) {
  "tf.IfRegion"(%p) ({
    "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 2} : () -> ()
    %var = "tf.TPUReplicatedInput"(%v) {is_packed = true, is_mirrored_variable = true} : (!var) -> !var
    %x = "tf.TPUReplicatedInput"(%x0, %x1) : (tensor<2xf32>, tensor<3xf32>) -> tensor<?xf32>
    "tf.AssignVariableOp"(%var, %x) {_replication_info = "step", _xla_compile_device_type = "TPU"} : (!var, tensor<?xf32>) -> ()
    "tf.Yield"() : () -> ()
  }, {
    "tf.Yield"() : () -> ()
  }) {is_stateless = false} : (tensor<i1>) -> ()
  return
}
// ----- expected
module {
  func.func @f(%p: tensor<i1>, %v: tensor<!tf_type.resource>, %x0: tensor<2xf32>, %x1: tensor<3xf32>) {
    "tf.IfRegion"(%p) <{is_stateless = false}> ({
      "tf_device.replicate"(%x0, %x1, %v) <{n = 2 : i32, operandSegmentSizes = array<i32: 2, 1>}> ({
      ^bb0(%x: tensor<?xf32>, %var: tensor<!tf_type.resource>):
        "tf_device.cluster"() ({
          "tf.AssignVariableOp"(%var, %x) : (tensor<!tf_type.resource>, tensor<?xf32>) -> ()
          tf_device.return
        }) {_replication_info = "step"} : () -> ()
        tf_device.return
      }) {_mirrored_variable_indices = [1]} : (tensor<2xf32>, tensor<3xf32>, tensor<!tf_type.resource>) -> ()
      "tf.Yield"() : () -> ()
    }, {
      "tf.Yield"() : () -> ()
    }) : (tensor<i1>) -> ()
    return
  }
}
