// passes: tf-replicate-to-island
// The copies would not fit.
func.func @main(%x: tensor<f32>) {
  tf_executor.graph {
    %all = tf_executor.island {
      tf_device.replicate {n = 65536 : i32} {
        tf_device.replicate {n = 65536 : i32} {
          "tf.Custom"() : () -> ()
          tf_device.return
        }
        tf_device.return
      }
      tf_executor.yield
    }
    tf_executor.fetch
  }
  return
}
// ----- rejected: too-many-ops
