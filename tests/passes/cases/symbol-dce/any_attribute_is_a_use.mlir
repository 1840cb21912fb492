// passes: symbol-dce
func.func @main() attributes {tf.gradient = @gradient} {
  "tf.Custom"() {hooks = [{on_end = @hook}], other = #my.ref<@opaque>} : () -> ()
  return
}
func.func private @gradient()
func.func private @hook()
func.func private @opaque()
func.func private @unused()
// ----- expected
module {
  func.func @main() attributes {tf.gradient = @gradient} {
    "tf.Custom"() {hooks = [{on_end = @hook}], other = #my.ref<@opaque>} : () -> ()
    return
  }
  func.func private @gradient()
  func.func private @hook()
  func.func private @opaque()
}
