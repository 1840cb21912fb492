// passes: preflight
// A host op makes the string, so it is never on the TPU.
func.func @main(%x: tensor<f32>) -> tensor<!tf_type.string> {
  "tf.TPUReplicateMetadata"() {_replication_info = "step", num_replicas = 1} : () -> ()
  %s = "tf.AsString"(%x) {_replication_info = "step", _xla_outside_compilation = "0"} : (tensor<f32>) -> tensor<!tf_type.string>
  %same = "tf.Identity"(%s) {_replication_info = "step"} : (tensor<!tf_type.string>) -> tensor<!tf_type.string>
  return %same : tensor<!tf_type.string>
}
// ----- unchanged
