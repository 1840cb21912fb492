// passes: expand-gradients
// Every new node gets the tags and the device, and control edges are kept.
func.func @main(%y: tensor<*xf32>, %dy: tensor<*xf32>) -> (tensor<*xf32>) {
  %graph:1 = tf_executor.graph {
    %a, %a_done = tf_executor.island wraps "tf.Abs"(%y) : (tensor<*xf32>) -> tensor<*xf32>
    %dx, %dx_done = tf_executor.island(%a_done) wraps "tf.RsqrtGrad"(%y, %dy) {_replication_info = "step", _xla_outside_compilation = "0", device = "/cpu:0"} : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
    %b, %b_done = tf_executor.island(%dx_done) wraps "tf.Neg"(%y) : (tensor<*xf32>) -> tensor<*xf32>
    tf_executor.fetch %b : tensor<*xf32>
  }
  return %graph#0 : tensor<*xf32>
}
// ----- expected
module {
  func.func @main(%y: tensor<*xf32>, %dy: tensor<*xf32>) -> tensor<*xf32> {
    %graph = tf_executor.graph {
      %a, %ctl_a = tf_executor.island wraps "tf.Abs"(%y) : (tensor<*xf32>) -> tensor<*xf32>
      %dx_Const, %ctl_dx_Const = tf_executor.island wraps "tf.Const"() <{value = dense<0.0> : tensor<f32>}> {_replication_info = "step", _xla_outside_compilation = "0", device = "/cpu:0"} : () -> tensor<f32>
      %dx_Equal, %ctl_dx_Equal = tf_executor.island(%ctl_a) wraps "tf.Equal"(%dy, %dx_Const) {_replication_info = "step", _xla_outside_compilation = "0", device = "/cpu:0"} : (tensor<*xf32>, tensor<f32>) -> tensor<*xi1>
      %dx_Mul, %ctl_dx_Mul = tf_executor.island(%ctl_a) wraps "tf.Mul"(%dy, %y) {_replication_info = "step", _xla_outside_compilation = "0", device = "/cpu:0"} : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
      %dx_Const_11, %ctl_dx_Const_11 = tf_executor.island wraps "tf.Const"() <{value = dense<-0.5> : tensor<f32>}> {_replication_info = "step", _xla_outside_compilation = "0", device = "/cpu:0"} : () -> tensor<f32>
      %dx_Mul_13, %ctl_dx_Mul_13 = tf_executor.island wraps "tf.Mul"(%dx_Mul, %dx_Const_11) {_replication_info = "step", _xla_outside_compilation = "0", device = "/cpu:0"} : (tensor<*xf32>, tensor<f32>) -> tensor<*xf32>
      %dx_Square, %ctl_dx_Square = tf_executor.island(%ctl_a) wraps "tf.Square"(%y) {_replication_info = "step", _xla_outside_compilation = "0", device = "/cpu:0"} : (tensor<*xf32>) -> tensor<*xf32>
      %dx_Mul_17, %ctl_dx_Mul_17 = tf_executor.island wraps "tf.Mul"(%dx_Mul_13, %dx_Square) {_replication_info = "step", _xla_outside_compilation = "0", device = "/cpu:0"} : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
      %dx, %ctl_dx = tf_executor.island wraps "tf.SelectV2"(%dx_Equal, %dx_Const, %dx_Mul_17) {_replication_info = "step", _xla_outside_compilation = "0", device = "/cpu:0"} : (tensor<*xi1>, tensor<f32>, tensor<*xf32>) -> tensor<*xf32>
      %b, %ctl_b = tf_executor.island(%ctl_dx) wraps "tf.Neg"(%y) : (tensor<*xf32>) -> tensor<*xf32>
      tf_executor.fetch %b : tensor<*xf32>
    }
    return %graph : tensor<*xf32>
  }
}
