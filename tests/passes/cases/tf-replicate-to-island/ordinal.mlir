// passes: tf-replicate-to-island{legacy-graph-export=false}
// Each replica gets the number of its core, and what waited for the replicate waits for all ops.
func.func @main(%x: tensor<f32>) {
  tf_executor.graph {
    %all = tf_executor.island {
      tf_device.replicate {devices = {TPU_REPLICATED_CORE_0 = ["/device:TPU:2", "/device:TPU:3"]}, n = 2 : i32} {
        %n = "tf._TPUDeviceOrdinalPlaceholder"() {logical_core = 0} : () -> tensor<i64>
        "tf.Custom"(%n) : (tensor<i64>) -> ()
        tf_device.return
      }
      tf_executor.yield
    }
    %last = tf_executor.island(%all) wraps "tf.NoOp"() : () -> ()
    tf_executor.fetch %last : !tf_executor.control
  }
  return
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) {
    tf_executor.graph {
      %n_Const, %ctl_n_Const = tf_executor.island wraps "tf.Const"() <{value = dense<2> : tensor<i64>}> {_parallel_execution_ids = "r0:0"} : () -> tensor<i64>
      %3 = tf_executor.island wraps "tf.Custom"(%n_Const) {_parallel_execution_ids = "r0:0"} : (tensor<i64>) -> ()
      %n_Const_4, %ctl_n_Const_4 = tf_executor.island wraps "tf.Const"() <{value = dense<3> : tensor<i64>}> {_parallel_execution_ids = "r0:1"} : () -> tensor<i64>
      %6 = tf_executor.island wraps "tf.Custom"(%n_Const_4) {_parallel_execution_ids = "r0:1"} : (tensor<i64>) -> ()
      %7 = tf_executor.island(%ctl_n_Const, %3, %ctl_n_Const_4, %6) {
        tf_executor.yield
      }
      %last = tf_executor.island(%7) wraps "tf.NoOp"() : () -> ()
      tf_executor.fetch %last : !tf_executor.control
    }
    return
  }
}
