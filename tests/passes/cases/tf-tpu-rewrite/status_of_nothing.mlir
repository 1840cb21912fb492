// passes: tf-tpu-rewrite
// No cluster has the name that the result asks for.
module attributes {tf.devices = ["/job:w/replica:0/task:0/device:CPU:0", "/job:w/replica:0/task:0/device:TPU_SYSTEM:0", "/job:w/replica:0/task:0/device:TPU:0", "/job:w/replica:0/task:0/device:TPU:1"], tf.versions = {producer = 1 : i32}} {
  func.func @run(%x: tensor<f32>) -> tensor<!tf_type.string> {
    %s = "tf.TPUCompilationResult"() {_tpu_compilation_status = "step"} : () -> tensor<!tf_type.string>
    return %s : tensor<!tf_type.string>
  }
  func.func private @step(%a: tensor<f32>) -> tensor<f32> {
    %b = "tf.Neg"(%a) : (tensor<f32>) -> tensor<f32>
    return %b : tensor<f32>
  }
}
// ----- rejected: unmatched-compilation-result
