// passes: default-versions
// The module has no versions.
func.func @main() {
  "tf_device.cluster_func"() <{func = @step}> : () -> ()
  return
}
func.func private @step() {
  return
}
// ----- expected
module attributes {tf.versions = {producer = 2474 : i32}} {
  func.func @main() {
    "tf_device.cluster_func"() <{func = @step}> : () -> ()
    return
  }
  func.func private @step() {
    return
  }
}
