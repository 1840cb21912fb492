// passes: place-ops
// The products are worth their copies, and the Relu joins them. The last Neg is not worth two more.
!t = tensor<512x512xf32>
func.func @main(%x: !t, %w: !t) -> !t {
  %h = "tf.MatMul"(%x, %w) : (!t, !t) -> !t
  %r = "tf.Relu"(%h) : (!t) -> !t
  %y = "tf.MatMul"(%r, %w) : (!t, !t) -> !t
  %p = "tf.PyFunc"(%y) {token = "f"} : (!t) -> !t
  %n = "tf.Neg"(%p) : (!t) -> !t
  return %n : !t
}
// ----- expected
module {
  func.func @main(%x: tensor<512x512xf32>, %w: tensor<512x512xf32>) -> tensor<512x512xf32> {
    %h_launch = "tf_device.launch"() <{device = "/device:TPU:0"}> ({
      %h = "tf.MatMul"(%x, %w) : (tensor<512x512xf32>, tensor<512x512xf32>) -> tensor<512x512xf32>
      %r = "tf.Relu"(%h) : (tensor<512x512xf32>) -> tensor<512x512xf32>
      %y = "tf.MatMul"(%r, %w) : (tensor<512x512xf32>, tensor<512x512xf32>) -> tensor<512x512xf32>
      tf_device.return %y : tensor<512x512xf32>
    }) : () -> tensor<512x512xf32>
    %p_launch = "tf_device.launch"() <{device = "/device:CPU:0"}> ({
      %p = "tf.PyFunc"(%h_launch) {token = "f"} : (tensor<512x512xf32>) -> tensor<512x512xf32>
      %n = "tf.Neg"(%p) : (tensor<512x512xf32>) -> tensor<512x512xf32>
      tf_device.return %n : tensor<512x512xf32>
    }) : () -> tensor<512x512xf32>
    return %p_launch : tensor<512x512xf32>
  }
}
