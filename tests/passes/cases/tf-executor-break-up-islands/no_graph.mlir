// passes: tf-executor-break-up-islands
// There is no graph.
func.func @main(%x: tensor<f32>) {
  "tf.Custom"() : () -> ()
  return
}
// ----- rejected: not-one-graph
