// passes: flatten
// Results pass out through three levels.
func.func @main(%x: tensor<f32>, %y: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  %out:2 = "tf_device.parallel_execute"() ({
    %each:2 = tf_device.replicate([%x, %y] as %v: tensor<f32>) {n = 2 : i32} {
      %inner = "tf_device.parallel_execute"() ({
        %n = "tf.Neg"(%v) : (tensor<f32>) -> tensor<f32>
        tf_device.return %n : tensor<f32>
      }, {
        tf_device.return
      }) : () -> tensor<f32>
      tf_device.return %inner : tensor<f32>
    }
    tf_device.return %each#1 : tensor<f32>
  }, {
    tf_device.return %x : tensor<f32>
  }) : () -> (tensor<f32>, tensor<f32>)
  return %out#0, %out#1 : tensor<f32>, tensor<f32>
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>, %y: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
    %2:2 = tf_executor.graph {
      %n_replica_0, %ctl_n_replica_0 = tf_executor.island wraps "tf.Neg"(%x) {_parallel_execution_ids = "p0:0,r1:0,p2:0"} : (tensor<f32>) -> tensor<f32>
      %inner_NoOp = tf_executor.island wraps "tf.NoOp"() {_parallel_execution_ids = "p0:0,r1:0,p2:1"} : () -> ()
      %n_replica_1, %ctl_n_replica_1 = tf_executor.island wraps "tf.Neg"(%y) {_parallel_execution_ids = "p0:0,r1:1,p3:0"} : (tensor<f32>) -> tensor<f32>
      %inner_NoOp_8 = tf_executor.island wraps "tf.NoOp"() {_parallel_execution_ids = "p0:0,r1:1,p3:1"} : () -> ()
      %out_Identity, %ctl_out_Identity = tf_executor.island wraps "tf.Identity"(%x) {_parallel_execution_ids = "p0:1"} : (tensor<f32>) -> tensor<f32>
      tf_executor.fetch %n_replica_1, %out_Identity : tensor<f32>, tensor<f32>
    }
    return %2#0, %2#1 : tensor<f32>, tensor<f32>
  }
}
