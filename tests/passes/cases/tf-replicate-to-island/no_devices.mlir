// passes: tf-replicate-to-island
// Without devices there is no ordinal.
func.func @main(%x: tensor<f32>) {
  tf_executor.graph {
    %all = tf_executor.island {
      tf_device.replicate {n = 2 : i32} {
        %n = "tf._TPUDeviceOrdinalPlaceholder"() {logical_core = 0} : () -> tensor<i64>
        "tf.Custom"(%n) : (tensor<i64>) -> ()
        tf_device.return
      }
      tf_executor.yield
    }
    tf_executor.fetch
  }
  return
}
// ----- rejected: missing-device
