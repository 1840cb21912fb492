// passes: colocate-variable-shapes
// The graph has chosen another component.
!var = tensor<!tf_type.resource>
func.func @main(%v: !var, %w: !var, %key: tensor<3x!tf_type.string>) -> tensor<?xi64> {
  %shape = "tf.VariableShape"(%v) {device = "/device:TPU:3"} : (!var) -> tensor<?xi64>
  tf_device.replicate(%v as %own: !var) {n = 2 : i32, devices = {TPU_REPLICATED_CORE_0 = ["/device:TPU:2", "/device:TPU:3"]}} {
    "tf_device.launch"() <{device = "TPU_REPLICATED_CORE_0"}> ({
      "tf.TPUExecuteAndUpdateVariables"(%own, %key) {device_var_reads_indices = [0], device_var_updates_indices = [-1]} : (!var, tensor<3x!tf_type.string>) -> ()
      tf_device.return
    }) : () -> ()
    tf_device.return
  }
  return %shape : tensor<?xi64>
}
// ----- unchanged
