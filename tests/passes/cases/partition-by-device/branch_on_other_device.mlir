// passes: partition-by-device
// A launch may not hold an op of another device, so the branches get their own.
func.func @main(%p: tensor<i1>) {
  "tf.IfRegion"(%p) ({
    "tf.Custom"() {device = "/device:GPU:0"} : () -> ()
    "tf.Yield"() : () -> ()
  }, {
    "tf.Yield"() : () -> ()
  }) {is_stateless = false, device = "/device:CPU:0"} : (tensor<i1>) -> ()
  return
}
// ----- expected
module {
  func.func @main(%p: tensor<i1>) {
    "tf.IfRegion"(%p) <{is_stateless = false}> ({
      "tf_device.launch"() <{device = "/device:GPU:0"}> ({
        "tf.Custom"() : () -> ()
        tf_device.return
      }) : () -> ()
      "tf.Yield"() : () -> ()
    }, {
      "tf.Yield"() : () -> ()
    }) {device = "/device:CPU:0"} : (tensor<i1>) -> ()
    return
  }
}
