// passes: tf-replicate-to-island
// Each replica gets its input and its device.
func.func @main(%x: tensor<f32>, %y: tensor<f32>) {
  tf_executor.graph {
    %all = tf_executor.island {
      tf_device.replicate([%x, %y] as %each: tensor<f32>) {devices = {TPU_REPLICATED_CORE_0 = ["/device:TPU:2", "/device:TPU:3"]}, n = 2 : i32} {
        "tf_device.launch"() ({
          "tf.Custom"(%each) : (tensor<f32>) -> ()
          tf_device.return
        }) {device = "TPU_REPLICATED_CORE_0"} : () -> ()
        tf_device.return
      }
      tf_executor.yield
    }
    tf_executor.fetch
  }
  return
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>, %y: tensor<f32>) {
    tf_executor.graph {
      %2 = tf_executor.island {
        "tf_device.launch"() <{device = "/device:TPU:2"}> ({
          "tf.Custom"(%x) : (tensor<f32>) -> ()
          tf_device.return
        }) : () -> ()
        tf_executor.yield
      }
      %3 = tf_executor.island {
        "tf_device.launch"() <{device = "/device:TPU:3"}> ({
          "tf.Custom"(%y) : (tensor<f32>) -> ()
          tf_device.return
        }) : () -> ()
        tf_executor.yield
      }
      tf_executor.fetch %2, %3 : !tf_executor.control, !tf_executor.control
    }
    return
  }
}
