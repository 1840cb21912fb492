// passes: inline
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %a = "tf.PartitionedCall"(%x) {f = @layer, _noinline = true} : (tensor<f32>) -> tensor<f32>
  %b = "tf.PartitionedCall"(%a) {f = @layer, _XlaMustCompile = true} : (tensor<f32>) -> tensor<f32>
  %c = "tf.PartitionedCall"(%b) {f = @layer, _xla_compile_device_type = "CPU"} : (tensor<f32>) -> tensor<f32>
  %d = func.call @whole(%c) : (tensor<f32>) -> tensor<f32>
  %e = func.call @declared(%d) : (tensor<f32>) -> tensor<f32>
  return %e : tensor<f32>
}
func.func private @declared(tensor<f32>) -> tensor<f32>
func.func private @whole(%x: tensor<f32>) -> tensor<f32> attributes {tf._noinline = true} {
  %inner = func.call @layer(%x) : (tensor<f32>) -> tensor<f32>
  return %inner : tensor<f32>
}
func.func private @layer(%x: tensor<f32>) -> tensor<f32> {
  %relu = "tf.Relu"(%x) : (tensor<f32>) -> tensor<f32>
  return %relu : tensor<f32>
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) -> tensor<f32> {
    %a = "tf.PartitionedCall"(%x) <{f = @layer}> {_noinline = true} : (tensor<f32>) -> tensor<f32>
    %b = "tf.PartitionedCall"(%a) <{f = @layer}> {_XlaMustCompile = true} : (tensor<f32>) -> tensor<f32>
    %c = "tf.PartitionedCall"(%b) <{f = @layer}> {_xla_compile_device_type = "CPU"} : (tensor<f32>) -> tensor<f32>
    %d = "func.call"(%c) <{callee = @whole}> : (tensor<f32>) -> tensor<f32>
    %e = "func.call"(%d) <{callee = @declared}> : (tensor<f32>) -> tensor<f32>
    return %e : tensor<f32>
  }
  func.func private @declared(tensor<f32>) -> tensor<f32>
  func.func private @whole(%x: tensor<f32>) -> tensor<f32> attributes {tf._noinline = true} {
    %inner_relu = "tf.Relu"(%x) : (tensor<f32>) -> tensor<f32>
    return %inner_relu : tensor<f32>
  }
  func.func private @layer(%x: tensor<f32>) -> tensor<f32> {
    %relu = "tf.Relu"(%x) : (tensor<f32>) -> tensor<f32>
    return %relu : tensor<f32>
  }
}
