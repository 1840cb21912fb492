// passes: tf-device-cluster-outlining
// What waited for the cluster waits for the call.
func.func @main() {
  tf_executor.graph {
    %a = tf_executor.island wraps "tf.NoOp"() : () -> ()
    %b = tf_executor.island(%a) wraps "tf_device.cluster"() ({
      tf_device.return
    }) : () -> ()
    tf_executor.fetch %b : !tf_executor.control
  }
  return
}
// ----- expected
module {
  func.func @main() {
    tf_executor.graph {
      %a = tf_executor.island wraps "tf.NoOp"() : () -> ()
      %b = tf_executor.island(%a) wraps "tf_device.cluster_func"() <{func = @_func}> : () -> ()
      tf_executor.fetch %b : !tf_executor.control
    }
    return
  }
  func.func private @_func() {
    return
  }
}
