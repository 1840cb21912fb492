// passes: tf-replicate-invariant-op-hoisting
// Each of these has only invariant operands, or is a Shape, and must stay.
!var = tensor<!tf_type.resource>
func.func @f(%v: !var, %x: tensor<f32>, %g: tensor<1x2xi32>, %a: tensor<2xf32>, %b: tensor<3xf32>) {
  "tf_device.replicate"(%a, %b, %v, %v) ({
  ^bb0(%uneven: tensor<?xf32>, %shared: !var):
    %0 = "tf.Shape"(%uneven) : (tensor<?xf32>) -> tensor<1xi32>
    %1 = "tf.XlaReplicaId"() : () -> tensor<i32>
    %2 = "tf.CrossReplicaSum"(%x, %g) : (tensor<f32>, tensor<1x2xi32>) -> tensor<f32>
    %3 = "tf.InfeedDequeue"() {shape = #tf_type.shape<>} : () -> tensor<f32>
    %4 = "tf.Neg"(%x) {device = "/device:TPU_REPLICATED_CORE:0"} : (tensor<f32>) -> tensor<f32>
    %5 = "tf.PartitionedCall"() {f = @draws} : () -> tensor<?xf32>
    %6 = "tf.VarHandleOp"() {shared_name = "cd2c89b7-88b7-44c8-ad83-06c2a9158347"} : () -> !var
    %7 = "tf.ReadVariableOp"(%shared) : (!var) -> tensor<?xf32>
    %8 = "tf.Shape"(%7) : (tensor<?xf32>) -> tensor<1xi32>
    "tf.AssignVariableOp"(%shared, %uneven) : (!var, tensor<?xf32>) -> ()
    tf_device.return
  }) {n = 2 : i32} : (tensor<2xf32>, tensor<3xf32>, !var, !var) -> ()
  return
}
func.func private @draws() -> tensor<?xf32> {
  %size = "tf.Const"() {value = dense<4> : tensor<1xi32>} : () -> tensor<1xi32>
  %noise = "tf.TruncatedNormal"(%size) : (tensor<1xi32>) -> tensor<?xf32>
  return %noise : tensor<?xf32>
}
// ----- unchanged
