// passes: tf-layout-assignment
// With tensor cores, f16 stays NHWC and f32 becomes NCHW, unless it is for a TPU.
module attributes {tf.devices = {"/device:GPU:0" = #tf_type.gpu_device_metadata<cc_major = 7, cc_minor = 0>}} {
func.func @main(%x: tensor<*xf32>, %w: tensor<3x3x4x4xf32>, %h: tensor<*xf16>, %v: tensor<3x3x4x4xf16>) -> (tensor<*xf32>, tensor<*xf16>, tensor<*xf32>) {
  %a = "tf.Conv2D"(%x, %w) {padding = "SAME", strides = [1, 2, 2, 1]} : (tensor<*xf32>, tensor<3x3x4x4xf32>) -> tensor<*xf32>
  %b = "tf.Conv2D"(%h, %v) {padding = "SAME", strides = [1, 2, 2, 1]} : (tensor<*xf16>, tensor<3x3x4x4xf16>) -> tensor<*xf16>
  %c = "tf.Conv2D"(%x, %w) {padding = "SAME", strides = [1, 2, 2, 1], _replication_info = "step"} : (tensor<*xf32>, tensor<3x3x4x4xf32>) -> tensor<*xf32>
  return %a, %b, %c : tensor<*xf32>, tensor<*xf16>, tensor<*xf32>
}
}
// ----- expected
module attributes {tf.devices = {"/device:GPU:0" = #tf_type.gpu_device_metadata<cc_major = 7, cc_minor = 0>}} {
  func.func @main(%x: tensor<*xf32>, %w: tensor<3x3x4x4xf32>, %h: tensor<*xf16>, %v: tensor<3x3x4x4xf16>) -> (tensor<*xf32>, tensor<*xf16>, tensor<*xf32>) {
    %a_Const = "tf.Const"() <{value = dense<[0, 3, 1, 2]> : tensor<4xi64>}> : () -> tensor<4xi64>
    %a_Transpose = "tf.Transpose"(%x, %a_Const) : (tensor<*xf32>, tensor<4xi64>) -> tensor<*xf32>
    %a_Conv2D = "tf.Conv2D"(%a_Transpose, %w) <{data_format = "NCHW", dilations = [1, 1, 1, 1], explicit_paddings = [], padding = "SAME", strides = [1, 1, 2, 2]}> : (tensor<*xf32>, tensor<3x3x4x4xf32>) -> tensor<*xf32>
    %a_Const_7 = "tf.Const"() <{value = dense<[0, 2, 3, 1]> : tensor<4xi64>}> : () -> tensor<4xi64>
    %a = "tf.Transpose"(%a_Conv2D, %a_Const_7) : (tensor<*xf32>, tensor<4xi64>) -> tensor<*xf32>
    %b = "tf.Conv2D"(%h, %v) <{padding = "SAME", strides = [1, 2, 2, 1]}> : (tensor<*xf16>, tensor<3x3x4x4xf16>) -> tensor<*xf16>
    %c = "tf.Conv2D"(%x, %w) <{padding = "SAME", strides = [1, 2, 2, 1]}> {_replication_info = "step"} : (tensor<*xf32>, tensor<3x3x4x4xf32>) -> tensor<*xf32>
    return %a, %b, %c : tensor<*xf32>, tensor<*xf16>, tensor<*xf32>
  }
}
