// passes: symbol-dce
func.func @main() {
  "tf.PartitionedCall"() {f = @used} : () -> ()
  return
}
func.func private @used() {
  return
}
func.func private @unused() {
  func.call @unused() : () -> ()
  return
}
// ----- expected
module {
  func.func @main() {
    "tf.PartitionedCall"() <{f = @used}> : () -> ()
    return
  }
  func.func private @used() {
    return
  }
}
