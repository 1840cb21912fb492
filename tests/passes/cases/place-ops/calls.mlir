// passes: place-ops
// An open callee is placed. One that a pinned call runs is left to that device.
!t = tensor<512x512xf32>
func.func @main(%x: !t) -> !t {
  %a = "tf.PartitionedCall"(%x) {f = @open} : (!t) -> !t
  %b = "tf.PartitionedCall"(%a) {f = @bound, device = "/gpu:0"} : (!t) -> !t
  return %b : !t
}
func.func private @open(%x: !t) -> !t {
  %y = "tf.MatMul"(%x, %x) : (!t, !t) -> !t
  return %y : !t
}
func.func private @bound(%x: !t) -> !t {
  %y = "tf.MatMul"(%x, %x) : (!t, !t) -> !t
  return %y : !t
}
// ----- expected
module {
  func.func @main(%x: tensor<512x512xf32>) -> tensor<512x512xf32> {
    %a = "tf.PartitionedCall"(%x) <{f = @open}> : (tensor<512x512xf32>) -> tensor<512x512xf32>
    %b_launch = "tf_device.launch"() <{device = "/device:GPU:0"}> ({
      %b = "tf.PartitionedCall"(%a) <{f = @bound}> : (tensor<512x512xf32>) -> tensor<512x512xf32>
      tf_device.return %b : tensor<512x512xf32>
    }) : () -> tensor<512x512xf32>
    return %b_launch : tensor<512x512xf32>
  }
  func.func private @open(%x: tensor<512x512xf32>) -> tensor<512x512xf32> {
    %y_launch = "tf_device.launch"() <{device = "/device:TPU:0"}> ({
      %y = "tf.MatMul"(%x, %x) : (tensor<512x512xf32>, tensor<512x512xf32>) -> tensor<512x512xf32>
      tf_device.return %y : tensor<512x512xf32>
    }) : () -> tensor<512x512xf32>
    return %y_launch : tensor<512x512xf32>
  }
  func.func private @bound(%x: tensor<512x512xf32>) -> tensor<512x512xf32> {
    %y = "tf.MatMul"(%x, %x) : (tensor<512x512xf32>, tensor<512x512xf32>) -> tensor<512x512xf32>
    return %y : tensor<512x512xf32>
  }
}
