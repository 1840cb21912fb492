// passes: tf-replicate-to-island
// Each replica calls a copy that names its own device.
func.func @main() {
  tf_executor.graph {
    %done = tf_executor.island {
      tf_device.replicate {n = 2 : i32, devices = {CORE = ["/device:TPU:0", "/device:TPU:1"]}} {
        "func.call"() {callee = @act} : () -> ()
        tf_device.return
      }
      tf_executor.yield
    }
    tf_executor.fetch %done : !tf_executor.control
  }
  return
}
func.func private @act() {
  "tf.Act"() {device = "CORE"} : () -> ()
  return
}
// ----- expected
module {
  func.func @main() {
    tf_executor.graph {
      %0 = tf_executor.island {
        "func.call"() <{callee = @act_replica_0}> : () -> ()
        tf_executor.yield
      }
      %1 = tf_executor.island {
        "func.call"() <{callee = @act_replica_1}> : () -> ()
        tf_executor.yield
      }
      %2 = tf_executor.island(%0, %1) {
        tf_executor.yield
      }
      tf_executor.fetch %2 : !tf_executor.control
    }
    return
  }
  func.func private @act_replica_0() {
    "tf.Act"() {device = "/device:TPU:0"} : () -> ()
    return
  }
  func.func private @act_replica_1() {
    "tf.Act"() {device = "/device:TPU:1"} : () -> ()
    return
  }
}
