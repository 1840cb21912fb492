// passes: tf-executor-update-control-dependencies
// A send follows only the sends with its key, and the fetch also waits for the unknown op.
func.func @main(%x: tensor<f32>, %s: tensor<!tf_type.string>, %n: tensor<i64>) {
  tf_executor.graph {
    %c0 = tf_executor.island wraps "tf.Custom"() : () -> ()
    %c1 = tf_executor.island wraps "tf._XlaSendFromHostV2"(%x, %s, %n) {key = "a"} : (tensor<f32>, tensor<!tf_type.string>, tensor<i64>) -> ()
    %c2 = tf_executor.island wraps "tf._XlaSendFromHostV2"(%x, %s, %n) {key = "b"} : (tensor<f32>, tensor<!tf_type.string>, tensor<i64>) -> ()
    %c3 = tf_executor.island wraps "tf._XlaSendFromHostV2"(%x, %s, %n) {key = "a"} : (tensor<f32>, tensor<!tf_type.string>, tensor<i64>) -> ()
    tf_executor.fetch
  }
  return
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>, %s: tensor<!tf_type.string>, %n: tensor<i64>) {
    tf_executor.graph {
      %c0 = tf_executor.island wraps "tf.Custom"() : () -> ()
      %c1 = tf_executor.island wraps "tf._XlaSendFromHostV2"(%x, %s, %n) <{key = "a"}> : (tensor<f32>, tensor<!tf_type.string>, tensor<i64>) -> ()
      %c2 = tf_executor.island wraps "tf._XlaSendFromHostV2"(%x, %s, %n) <{key = "b"}> : (tensor<f32>, tensor<!tf_type.string>, tensor<i64>) -> ()
      %c3 = tf_executor.island(%c1) wraps "tf._XlaSendFromHostV2"(%x, %s, %n) <{key = "a"}> : (tensor<f32>, tensor<!tf_type.string>, tensor<i64>) -> ()
      tf_executor.fetch %c0, %c2, %c3 : !tf_executor.control, !tf_executor.control, !tf_executor.control
    }
    return
  }
}
