// passes: tf-launch-to-device-attribute
// An op of another dialect gets no device, and stays in its launch's branch.
func.func @main() {
  "tf_device.launch"() ({
    "other.log"() : () -> ()
    tf_device.return
  }) {device = "/device:CPU:0", _parallel_execution_ids = "r0:1"} : () -> ()
  return
}
// ----- expected
module {
  func.func @main() {
    "other.log"() {_parallel_execution_ids = "r0:1"} : () -> ()
    return
  }
}
