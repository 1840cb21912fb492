// passes: flatten
// Nested replicates multiply, and are refused before any copy is made.
func.func @main() {
  tf_device.replicate {n = 1000 : i32} {
    tf_device.replicate {n = 1000 : i32} {
      tf_device.replicate {n = 1000 : i32} {
        "tf.Step"() : () -> ()
        tf_device.return
      }
      tf_device.return
    }
    tf_device.return
  }
  return
}
// ----- rejected: too-many-ops
