// passes: remove-dead-ops
// A caller runs `probe` by name, so it stays, with its input and its launch. `idle` goes.
func.func @main(%x: tensor<f32>) attributes {tf.entry_function = {control_outputs = "probe", inputs = "x", outputs = ""}} {
  %a = "tf.Abs"(%x) : (tensor<f32>) -> tensor<f32>
  "tf_device.launch"() ({
    %b = "tf.Neg"(%a) : (tensor<f32>) -> tensor<f32> loc("probe")
    tf_device.return
  }) {device = "/device:CPU:0"} : () -> ()
  %c = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32> loc("idle")
  return
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) attributes {tf.entry_function = {control_outputs = "probe", inputs = "x", outputs = ""}} {
    %a = "tf.Abs"(%x) : (tensor<f32>) -> tensor<f32>
    "tf_device.launch"() <{device = "/device:CPU:0"}> ({
      %probe = "tf.Neg"(%a) : (tensor<f32>) -> tensor<f32>
      tf_device.return
    }) : () -> ()
    return
  }
}
