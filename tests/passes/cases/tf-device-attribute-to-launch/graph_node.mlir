// passes: tf-device-attribute-to-launch
// The launch takes over the control edges of a node.
func.func @main(%x: tensor<f32>) {
  tf_executor.graph {
    %first = tf_executor.island wraps "tf.NoOp"() : () -> ()
    %second = tf_executor.island(%first) wraps "tf.Custom"() {device = "/device:GPU:0"} : () -> ()
    tf_executor.fetch %second : !tf_executor.control
  }
  return
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) {
    tf_executor.graph {
      %first = tf_executor.island wraps "tf.NoOp"() : () -> ()
      %second_launch = tf_executor.island(%first) wraps "tf_device.launch"() <{device = "/device:GPU:0"}> ({
        "tf.Custom"() : () -> ()
        tf_device.return
      }) : () -> ()
      tf_executor.fetch %second_launch : !tf_executor.control
    }
    return
  }
}
