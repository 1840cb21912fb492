// passes: tf-launch-to-device-attribute{legacy-graph-export=false}
// Edges between islands outlive the split.
func.func @main(%x: tensor<f32>) {
  tf_executor.graph {
    %first = tf_executor.island wraps "tf.NoOp"() : () -> ()
    %all = tf_executor.island(%first) {
      "tf_device.launch"() ({
        "tf.Custom"() : () -> ()
        "tf.Other"() : () -> ()
        tf_device.return
      }) {device = "/device:GPU:0"} : () -> ()
      tf_executor.yield
    }
    %last = tf_executor.island(%all) wraps "tf.NoOp"() : () -> ()
    tf_executor.fetch
  }
  return
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) {
    tf_executor.graph {
      %first = tf_executor.island wraps "tf.NoOp"() : () -> ()
      %2 = tf_executor.island(%first) wraps "tf.Custom"() {device = "/device:GPU:0"} : () -> ()
      %3 = tf_executor.island(%first) wraps "tf.Other"() {device = "/device:GPU:0"} : () -> ()
      %last = tf_executor.island(%2, %3) wraps "tf.NoOp"() : () -> ()
      tf_executor.fetch
    }
    return
  }
}
