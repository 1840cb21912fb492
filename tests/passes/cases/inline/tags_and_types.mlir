// passes: inline
func.func @main(%x: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  %call:2 = "tf.LegacyCall"(%x) {f = @layer, _tpu_replicate = "step", _xla_outside_compilation = "0"} : (tensor<f32>) -> (tensor<f32>, tensor<f32>)
  return %call#0, %call#1 : tensor<f32>, tensor<f32>
}
func.func private @declared(tensor<*xf32>) -> tensor<*xf32>
func.func @layer(%x: tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>) {
  %y = func.call @declared(%x) : (tensor<*xf32>) -> tensor<*xf32>
  return %y, %x : tensor<*xf32>, tensor<*xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
    %call_Cast = "tf.Cast"(%x) <{Truncate = false}> {_tpu_replicate = "step", _xla_outside_compilation = "0"} : (tensor<f32>) -> tensor<*xf32>
    %call_y = "func.call"(%call_Cast) <{callee = @declared}> {_tpu_replicate = "step", _xla_outside_compilation = "0"} : (tensor<*xf32>) -> tensor<*xf32>
    %call_Cast_3 = "tf.Cast"(%call_y) <{Truncate = false}> {_tpu_replicate = "step", _xla_outside_compilation = "0"} : (tensor<*xf32>) -> tensor<f32>
    return %call_Cast_3, %x : tensor<f32>, tensor<f32>
  }
  func.func private @declared(tensor<*xf32>) -> tensor<*xf32>
  func.func @layer(%x: tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>) {
    %y = "func.call"(%x) <{callee = @declared}> : (tensor<*xf32>) -> tensor<*xf32>
    return %y, %x : tensor<*xf32>, tensor<*xf32>
  }
}
